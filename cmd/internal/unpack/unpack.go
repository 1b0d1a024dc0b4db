// Package unpack gives the command and the C library the decompressor that package load leaves to its callers.
package unpack

import (
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/wavelift/wavelift/isa/load"
)

// Zstd is a value for [load.Options.Zstd].
func Zstd(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(load.MaxBundleBytes))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

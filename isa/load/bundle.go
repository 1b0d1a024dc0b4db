package load

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"crypto/md5"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

const (
	bundleMagic      = "__CLANG_OFFLOAD_BUNDLE__"
	compressedMagic  = "CCOB"
	maxBundleEntries = 1024
	maxBundleID      = 1024
)

var errOverlap = errors.New("a bundle's entries overlap")

var le = binary.LittleEndian

func isBundle(head []byte) bool {
	return bytes.HasPrefix(head, []byte(bundleMagic)) || bytes.HasPrefix(head, []byte(compressedMagic))
}

// bundles reads a run of bundles with zeros between them: a linker leaves one
// for each translation unit.
func (l *loader) bundles(r *io.SectionReader, decompressed bool) error {
	for at := skipZeros(r, 0); at < r.Size() && !l.stopped; {
		rest := io.NewSectionReader(r, at, r.Size()-at)
		head, err := readRange(rest, "a bundle", 0, uint64(min(rest.Size(), int64(len(bundleMagic)))))
		var size int64
		switch {
		case err != nil:
		case string(head) == bundleMagic:
			size, err = bundleEntries(rest, l.bundleEntry)
		case isBundle(head) && !decompressed:
			size, err = l.compressedBundle(rest)
		default:
			err = fmt.Errorf("no offload bundle starts at offset %d", at)
		}
		if err != nil {
			return err
		}
		at = skipZeros(r, at+size)
	}
	return nil
}

func skipZeros(r *io.SectionReader, at int64) int64 {
	rest := bufio.NewReader(io.NewSectionReader(r, at, r.Size()-at))
	for b, err := rest.ReadByte(); err == nil && b == 0; b, err = rest.ReadByte() {
		at++
	}
	return at
}

// bundleEntries visits the entries of the bundle at the start of r, and gives its length.
func bundleEntries(r *io.SectionReader, visit func(id string, content *io.SectionReader)) (int64, error) {
	at := uint64(len(bundleMagic))
	header, err := readRange(r, "a bundle's header", at, 8)
	if err != nil {
		return 0, err
	}
	count := le.Uint64(header)
	if count > maxBundleEntries {
		return 0, fmt.Errorf("a bundle has %d entries, over the limit of %d", count, maxBundleEntries)
	}
	at += 8
	var end, total uint64
	for range count {
		if header, err = readRange(r, "a bundle's header", at, 24); err != nil {
			return 0, err
		}
		offset, size, idSize := le.Uint64(header), le.Uint64(header[8:]), le.Uint64(header[16:])
		if idSize > maxBundleID {
			return 0, fmt.Errorf("a bundle entry's name has %d bytes, over the limit of %d", idSize, maxBundleID)
		}
		id, err := readRange(r, "a bundle's header", at+24, idSize)
		if err != nil {
			return 0, err
		}
		at += 24 + idSize
		content, err := subrange(r, fmt.Sprintf("bundle entry %q", id), offset, size)
		if err != nil {
			return 0, err
		}
		if end, total = max(end, offset+size), total+size; total > end {
			return 0, errOverlap
		}
		visit(string(id), content)
	}
	return int64(max(at, end)), nil
}

// bundleEntry reads one entry, whose id is like "hipv4-amdgcn-amd-amdhsa--gfx906:xnack-".
func (l *loader) bundleEntry(id string, r *io.SectionReader) {
	if !strings.Contains(id, "-amdgcn-") || r.Size() == 0 || l.stopped {
		return
	}
	target := ""
	if i := strings.Index(id, "-gfx"); i >= 0 {
		target = id[i+1:]
	}
	if arch, _ := isa.ParseArch(target); target != "" && l.Arch != 0 && arch != l.Arch {
		l.emit(Entry{Target: target, Err: ErrNotPicked})
		return
	}
	if err := l.codeObject(r, true); err != nil {
		l.emit(Entry{Target: target, Err: fmt.Errorf("bundle entry %q: %w", id, err)})
	}
}

// compressedBundle reads the compressed bundle at the start of r and gives its length.
func (l *loader) compressedBundle(r *io.SectionReader) (int64, error) {
	c, err := readCompressed(r)
	if err != nil {
		return 0, err
	}
	plain, err := l.decompressAll(c)
	if err != nil {
		return 0, err
	}
	return int64(c.size), l.bundles(inMemory(plain), true)
}

const aCompressedBundle = "a compressed bundle"

// compressed is what the header of a compressed bundle says.
type compressed struct {
	method          uint16
	size, plainSize uint64
	hash            []byte
	stream          *io.SectionReader
}

func readCompressed(r *io.SectionReader) (c compressed, err error) {
	header, err := readRange(r, aCompressedBundle, 0, 32)
	if err != nil {
		return c, err
	}
	var start uint64
	switch version := le.Uint16(header[4:]); version {
	case 1: // It has no length, so it can only be the last.
		start, c.size, c.plainSize = 20, uint64(r.Size()), uint64(le.Uint32(header[8:]))
	case 2:
		start, c.size, c.plainSize = 24, uint64(le.Uint32(header[8:])), uint64(le.Uint32(header[12:]))
	case 3:
		start, c.size, c.plainSize = 32, le.Uint64(header[8:]), le.Uint64(header[16:])
	default:
		return c, fmt.Errorf("%s has version %d; 1 to 3 are supported", aCompressedBundle, version)
	}
	if c.plainSize > MaxBundleBytes {
		return c, fmt.Errorf("%s holds %d bytes, over the limit of %d", aCompressedBundle, c.plainSize, MaxBundleBytes)
	}
	c.method, c.hash = le.Uint16(header[6:]), header[start-8:start]
	c.stream, err = subrange(r, aCompressedBundle, start, max(c.size, start)-start)
	return c, err
}

func (l *loader) decompressAll(c compressed) ([]byte, error) {
	plain, err := l.decompress(c.method, c.stream, int64(c.plainSize))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", aCompressedBundle, err)
	}
	if sum := md5.Sum(plain); !bytes.Equal(sum[:8], c.hash) {
		return nil, fmt.Errorf("%s is damaged: its content does not match its hash", aCompressedBundle)
	}
	return plain, nil
}

func (l *loader) decompress(method uint16, stream io.Reader, size int64) ([]byte, error) {
	open := zlib.NewReader
	switch {
	case method > 1:
		return nil, fmt.Errorf("unknown compression method %d", method)
	case method == 1 && l.Zstd == nil:
		return nil, errors.New("it needs Zstandard, and the options give no decompressor")
	case method == 1:
		open = l.Zstd
	}
	r, err := open(stream)
	if err != nil {
		return nil, err
	}
	defer r.Close() //nolint:errcheck // The hash decides whether the content is whole.
	return io.ReadAll(io.LimitReader(r, size))
}

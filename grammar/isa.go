package grammar

import (
	"embed"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
)

//go:embed isa/*.txt
var isaFiles embed.FS

// ISA returns the files of the ISA grammar, which docs/isa.md describes.
func ISA() fs.FS {
	files, _ := fs.Sub(isaFiles, "isa") // fails only for a malformed path
	return files
}

// ISAVersion returns a checksum of the ISA grammar's files, which have no releases.
func ISAVersion() string {
	sum := crc32.NewIEEE()
	files, _ := isaFiles.ReadDir("isa") // embedded files can always be read
	for _, f := range files {
		text, _ := isaFiles.Open("isa/" + f.Name())
		_, _ = io.Copy(sum, text)
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

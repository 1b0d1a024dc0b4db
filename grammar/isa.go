package grammar

import (
	"embed"
	"io/fs"
)

//go:embed isa/*.txt
var isaFiles embed.FS

// ISA returns the files of the ISA grammar, which docs/isa.md describes.
func ISA() fs.FS {
	files, _ := fs.Sub(isaFiles, "isa") // fails only for a malformed path
	return files
}

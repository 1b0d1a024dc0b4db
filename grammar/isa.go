package grammar

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
)

//go:embed isa/*.txt
var isaFiles embed.FS

// ISA returns the files of the ISA grammar, which docs/isa.md describes.
func ISA() fs.FS {
	files, _ := fs.Sub(isaFiles, "isa") // fails only for a malformed path
	return files
}

// ISAVersion returns the start of a digest of the ISA grammar's files, which have no releases.
func ISAVersion() string {
	digest := sha256.New()
	files, _ := isaFiles.ReadDir("isa") // embedded files can always be read
	for _, f := range files {
		text, _ := isaFiles.ReadFile("isa/" + f.Name())
		fmt.Fprintf(digest, "%s %d\n%s", f.Name(), len(text), text)
	}
	return fmt.Sprintf("%.6x", digest.Sum(nil))
}

// Package storefile knows the names of the files in a store, for those who write, load and walk one.
package storefile

import (
	"path"
	"slices"
	"strings"
)

const (
	// Marker is the file that makes a folder a store and gives its format.
	Marker = "wavelift-store.json"
	// ObjectFolder holds code objects, which carry their own contexts.
	ObjectFolder = "objects"
	// DrawFolder holds the lists of programs that are drawn together.
	DrawFolder = "draws"
	// DrawExtension ends the name of such a list.
	DrawExtension = ".draw"
	// CodeDigits is the length of the code's digest in a name.
	CodeDigits = 32
	// ContextDigits is that of the context's.
	ContextDigits = 16
)

// KeyOf gives the key of the record that a file completes, if it is the context
// of one or a code object. The path is within the store, with forward slashes.
func KeyOf(file string) (string, bool) {
	folder, name := path.Split(file)
	parts := strings.Split(name, ".")
	if strings.Count(folder, "/") != 1 || !isDigest(parts[0], CodeDigits) {
		return "", false
	}
	isObject := folder == ObjectFolder+"/" && len(parts) == 2 && parts[1] == "bin"
	if isObject || len(parts) == 3 && isDigest(parts[1], ContextDigits) && parts[2] == "json" {
		return strings.TrimSuffix(file, path.Ext(file)), true
	}
	return "", false
}

// Contexts picks the contexts of a program from the sorted names of the
// files in its folder. Those of NAME.bin are NAME.json and NAME.DIGEST.json,
// where DIGEST is 16 hex digits.
func Contexts(program string, folder []string) []string {
	prefix := strings.TrimSuffix(program, path.Ext(program)) + "."
	first, _ := slices.BinarySearch(folder, prefix)
	contexts := []string{}
	for _, name := range folder[first:] {
		rest, ok := strings.CutPrefix(name, prefix)
		if !ok {
			break
		}
		tag, ok := strings.CutSuffix(rest, ".json")
		if name != program && (rest == "json" || ok && isDigest(tag, ContextDigits)) {
			contexts = append(contexts, name)
		}
	}
	return contexts
}

func isDigest(s string, digits int) bool {
	return len(s) == digits && strings.Trim(s, "0123456789abcdef") == ""
}

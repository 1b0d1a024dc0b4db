// Package version names the build of the command and of the C library.
package version

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker in `make lib` and `make dist`.
var release string

// String is the module's version: a tag, or a name that holds the commit. It
// is "(devel)" if the build knew neither.
func String() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return cmp.Or(release, module, "(devel)")
}

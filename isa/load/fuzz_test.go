package load_test

import (
	"os/exec"
	"testing"

	"github.com/wavelift/wavelift/isa/load"
)

// FuzzBytes holds every program that loads to what the translator and the runner rely on.
func FuzzBytes(f *testing.F) {
	object := read(f, saxpy("gfx900"))
	f.Add(object, false)
	f.Add(read(f, saxpy("gfx1030O0")), true)
	f.Add(plainBundle(object), false)
	f.Add(zlibBundle(f, plainBundle(object)), false)
	f.Add(plainPixel.wrapped(), false)
	f.Add(plainPixel.withFooter(), false)
	for _, dump := range dumps {
		f.Add([]byte(dump), true)
	}
	if _, err := exec.LookPath("llvm-mc-22"); err == nil {
		f.Add(read(f, assemble(f, "gfx1030", "testdata/data.s", "-mattr=+wavefrontsize64")), false)
	}
	f.Fuzz(func(t *testing.T, data []byte, describe bool) {
		o, entries := withZstd, 0
		if describe {
			o.Arch = gfx1030.Arch
		}
		for e := range load.Bytes("fuzz", data, o) {
			if entries++; (e.Program == nil) == (e.Err == nil) {
				t.Fatalf("program %v with error %v", e.Program, e.Err)
			}
			if e.Program != nil {
				checkProgram(t, e)
			}
		}
		if entries == 0 {
			t.Fatal("no entry")
		}
	})
}

func checkProgram(t *testing.T, e load.Entry) {
	p := e.Program
	size := uint64(len(p.Image))
	if err := p.Context.Validate(); err != nil {
		t.Fatal(err)
	}
	if uint64(p.Entry) >= size || uint64(p.Entry)+uint64(p.CodeBytes) > size {
		t.Fatalf("%d bytes of code at %d, in an image of %d", p.CodeBytes, p.Entry, size)
	}
	for _, r := range p.Relocations {
		if uint64(r.Offset)+8 > size {
			t.Fatalf("a relocation at %d, in an image of %d", r.Offset, size)
		}
	}
	for _, offset := range p.Functions {
		if uint64(offset) >= size {
			t.Fatalf("a function at %d, in an image of %d", offset, size)
		}
	}
}

package guestgen

import (
	"bytes"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	data "github.com/wavelift/wavelift/grammar"
)

// edited returns the ISA grammar with the first of some text in one file replaced. With no such text, a line is added.
func edited(t *testing.T, file, old, replacement string) fs.FS {
	t.Helper()
	fsys := fstest.MapFS{}
	for _, name := range []string{"encodings.txt", "symbols.txt", "layouts.txt", "formats.txt", "features.txt", "registers.txt", "overlays.txt"} {
		text, err := fs.ReadFile(data.ISA(), name)
		switch {
		case err != nil:
			t.Fatal(err)
		case name != file:
		case old == "":
			text = append(text, replacement+"\n"...)
		case !bytes.Contains(text, []byte(old)):
			t.Fatalf("%s lacks %q", name, old)
		default:
			text = bytes.Replace(text, []byte(old), []byte(replacement), 1)
		}
		fsys[name] = &fstest.MapFile{Data: text}
	}
	return fsys
}

type badEdit struct{ file, old, replacement, want string }

func checkStops(t *testing.T, edits []badEdit) {
	t.Helper()
	for _, e := range edits {
		if _, err := generate(edited(t, e.file, e.old, e.replacement)); err == nil || !strings.Contains(err.Error(), e.want) {
			t.Errorf("%q for %q: got %v, want an error with %q", e.replacement, e.old, err, e.want)
		}
	}
}

func TestEveryArchitectureAnswersEveryQuestion(t *testing.T) {
	checkStops(t, []badEdit{
		{"encodings.txt", "archs gfx700 ", "archs gfx700 gfx9999 ", "no row for gfx9999"},
		{"features.txt", " +UnpackedD16", "", "gfx803 does not answer UnpackedD16"},
		{"features.txt", " -UnpackedD16", "", "gfx700 does not answer UnpackedD16"},
		{"features.txt", " Image=gfx9", "", "gfx900 does not answer Image"},
		{"features.txt", "Formats=split", "", "gfx700 does not answer Formats"},
		{"features.txt", "", "question Magic says so.", "gfx700 does not answer Magic"},
		{"layouts.txt", "", "layout Status other SCC=1", "gfx700 does not answer Status"},
		{"features.txt", "RangeCheck=ByStride", "RangeCheck=ByLuck", `answers RangeCheck with "ByLuck"`},
		{"features.txt", "RangeCheck=ByStride", "+RangeCheck", `answers RangeCheck with "+"`},
		{"features.txt", "+Wave32", "Wave32", `gfx1010 answers Wave32 with ""`},
		{"features.txt", "+Wave32", "+Wave32 -Wave32", "answers Wave32 twice"},
		{"features.txt", "+Wave32", "+Wave32 +Wave16", "Wave16, which is no question"},
		{"features.txt", "", "question Wave32 again", "Wave32 is defined twice"},
		{"features.txt", "", "arch gfx700", "gfx700 is defined twice"},
		{"features.txt", "", "arch gfx9999", "unknown architecture"},
	})
}

func TestBadLayoutsAndFormatsStopTheGenerator(t *testing.T) {
	checkStops(t, []badEdit{
		{"layouts.txt", "", "layout Buffer x @buffer Odd=48", "Odd overlaps Stride"},
		{"layouts.txt", "", "layout Buffer x +96 Odd=32", "Odd ends past the 4 words"},
		{"layouts.txt", "", "layout Buffer x A=1 A=2", "A is defined twice"},
		{"layouts.txt", "", "layout Buffer x A=0:7", "bad bit range"},
		{"layouts.txt", "", "layout Buffer x A=64:31", "bad bit range"},
		{"layouts.txt", "", "layout Buffer x @nothing", "unknown group"},
		{"layouts.txt", "", "layout Buffer gfx7 A=0", "Buffer gfx7 is defined twice"},
		{"layouts.txt", "", "layout Nothing x A=0", "unknown record"},
		{"layouts.txt", "", "layout Buffer", "at least 3 words"},
		{"layouts.txt", "", "record Long 17 a long one", "not 1 to 16"},
		{"layouts.txt", "", "immediate X SOPP A=nothing", "SOPP has no field nothing on gfx700"},
		{"layouts.txt", "", "values Select Red=4", "Red=4 collides with X"},
		{"layouts.txt", "", "values Register X=@HW_REG_NONE", "0 values for HW_REG_NONE"},
		{"layouts.txt", "", "layouts", "layouts.txt:"},
		{"formats.txt", "", "data 64 4 64", "64 collides with 32"},
		{"formats.txt", "", "unified gfx10 6_5_5 Unorm=22", "collides with 32 Float at 22"},
		{"formats.txt", "", "unified gfx10 64 Uint=100", "unknown data format 64"},
		{"formats.txt", "", "unified gfx10 8 Fixed=100", "unknown number format Fixed"},
	})
}

func TestFieldThatMovesIsNoConstant(t *testing.T) {
	files, err := generate(edited(t, "layouts.txt", "", "layout Sampler later ClampX=2:0 ForceUnnormalized=16"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"SamplerClampX ": true, "SamplerForceUnnormalized ": false} {
		if got := bytes.Contains(files["internal/guest/layouts_gen.go"], []byte(name)); got != want {
			t.Errorf("%sis a constant: %v, want %v", name, got, want)
		}
	}
}

func TestBadRegisters(t *testing.T) {
	checkStops(t, []badEdit{
		{"registers.txt", "", "register OTHER 0xa1b0 A=0", "OTHER has an address of SPI_PS_INPUT_CNTL_n"},
		{"registers.txt", "", "register DB_EQAA 0x1 A=0", "DB_EQAA is defined twice"},
		{"registers.txt", "", "register OTHER 0x1 A=3:0 Gfx9- ~B=3", "~B overlaps A"},
		{"registers.txt", "", "register OTHER 0x1 A=0 Gfx9 ~A=1", "A is defined twice"},
		{"registers.txt", "", "register OTHER 0x1 A=32", "ends past"},
		{"registers.txt", "", "register OTHER 0x1 Gfx6- A=0", `"Gfx6-" is no range`},
		{"registers.txt", "", "register OTHER_n 0x1 A=0", "count and stride"},
	})
}

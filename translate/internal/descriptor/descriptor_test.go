package descriptor_test

import (
	"testing"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

// The bits here are typed from the ISA manuals' buffer resource, apart from the generated layouts.
// Operations on constants fold, so each result is a constant.

func TestBaseAndStride(t *testing.T) {
	for _, arch := range []isa.Arch{isa.GFX700, isa.GFX900, isa.GFX1030} {
		f, chip := passtest.NewFunc(), guest.Of(arch)
		word0, word1 := f.U32(0x89abcdef), f.U32(0xc0104567)
		if got := descriptor.Base(f, chip, word0, word1); !f.IsConst(got, 0x456789abcdef) {
			t.Errorf("%v: the base is %#x, want bits 0 to 47", arch, f.At(got).Max)
		}
		if got := descriptor.Field(f, word1, chip.Buffer.Stride); !f.IsConst(got, 0x10) {
			t.Errorf("%v: the stride is %#x, want bits 48 to 61", arch, f.At(got).Max)
		}
	}
}

func TestLastWord(t *testing.T) {
	const addTID = 1 << 23
	for _, c := range []struct {
		name            string
		arch            isa.Arch
		word            uint32
		bound, addsLane ir.Value
	}{
		{"a data format", isa.GFX900, 4 << 15, ir.True, ir.False},
		{"a number format alone", isa.GFX900, 7<<12 | 0xfac, ir.False, ir.False},
		{"ADD_TID, under which the data format is stride", isa.GFX900, addTID, ir.True, ir.True},
		{"ADD_TID, before the stride was widened", isa.GFX700, addTID, ir.False, ir.True},
		{"a unified format", isa.GFX1030, 1 << 12, ir.True, ir.False},
		{"no unified format", isa.GFX1030, addTID | 0xfac, ir.False, ir.True},
	} {
		f, chip := passtest.NewFunc(), guest.Of(c.arch)
		if descriptor.IsBound(f, chip, f.U32(c.word)) != c.bound {
			t.Errorf("%s on %v: IsBound is not %t", c.name, c.arch, c.bound == ir.True)
		}
		if descriptor.AddsLane(f, chip, f.U32(c.word)) != c.addsLane {
			t.Errorf("%s on %v: AddsLane is not %t", c.name, c.arch, c.addsLane == ir.True)
		}
	}
}

func TestTypedFormatSelectsEveryChannel(t *testing.T) {
	// Each is a single 32-bit float: DFMT 4 with NFMT 7, or the unified format 22.
	for _, c := range []struct {
		arch  isa.Arch
		field uint8
		want  uint32
	}{{isa.GFX900, 7<<4 | 4, 4<<15 | 7<<12 | 0xfac}, {isa.GFX1030, 22, 22<<12 | 0xfac}} {
		if got := descriptor.TypedFormat(guest.Of(c.arch), c.field); got != c.want {
			t.Errorf("%v: got %#x, want %#x", c.arch, got, c.want)
		}
	}
}

package guest_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
)

func TestEachArchHasItsChip(t *testing.T) {
	archs := isa.Archs()
	for _, arch := range archs {
		if name := guest.Of(arch).Name; name != arch.String() {
			t.Errorf("%v has the chip of %q", arch, name)
		}
	}
	for _, arch := range []isa.Arch{0, isa.Arch(len(archs) + 1), 255} {
		if name := guest.Of(arch).Name; name != "" {
			t.Errorf("%v has the chip of %q", arch, name)
		}
	}
}

// The places are those of the RDNA 2 manual.
func TestFieldsAcrossWords(t *testing.T) {
	image, words := &guest.Of(isa.GFX1030).Image, make([]uint32, guest.ImageWords)
	image.BaseAddress.Put64(words, 0xff12_3456_789a)
	image.Width.Put(words, 0x2ab5)
	image.MetaDataAddress.Put64(words, 0xfe_dcba_9876)
	image.LastArray.Put(words, 0xffff) // which it lacks
	if want := []uint32{0x3456789a, 0x40000012, 0xaad, 0, 0, 0, 0x76000000, 0xfedcba98}; !slices.Equal(words, want) {
		t.Errorf("got %08x, want %08x", words, want)
	}
	got := []uint64{image.BaseAddress.Get64(words), image.Width.Get64(words), image.Width.Get64(words[:2]), image.Width.Get64(nil), image.LastArray.Get64(words)}
	if want := []uint64{0x12_3456_789a, 0x2ab5, 1, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("read %x, want %x", got, want)
	}
	if low, high := image.Width.Split(); low.Word() != 1 || low.Mask() != 0xc0000000 || high.Word() != 2 || high.Mask() != 0xfff {
		t.Errorf("the width splits into %#x of word %d and %#x of word %d", low.Mask(), low.Word(), high.Mask(), high.Word())
	}
	if low, high := image.Type.Split(); low != image.Type || high.Exists() {
		t.Error("a field that ends with its word is split")
	}
}

// The words are those that RADV writes for a storage buffer.
func TestBufferWords(t *testing.T) {
	for arch, want := range map[isa.Arch]uint32{isa.GFX700: 0x00027fac, isa.GFX900: 0x00027fac, isa.GFX1013: 0x31016fac} {
		chip := guest.Of(arch)
		got := chip.Buffer.EveryChannel() | chip.BufferWord(guest.Format{Data: guest.Data32, Num: guest.NumFloat}, guest.OOBSelectRaw)
		if mask := chip.Buffer.WholeFormat().Mask(); got != want || mask != 0x7f000 {
			t.Errorf("%v: got %#x with the format in %#x, want %#x and 0x7f000", arch, got, mask, want)
		}
	}
}

// The printer's names of formats are derived from llvm-mc.
func TestUnifiedFormatsAreLLVMs(t *testing.T) {
	const tbufferLoadFormatX, formatShift, lastBufferFormat = 0xe8000000, 19, 77
	numbers := map[guest.Num]string{
		guest.NumUnorm: "UNORM", guest.NumSnorm: "SNORM", guest.NumUscaled: "USCALED", guest.NumSscaled: "SSCALED",
		guest.NumUint: "UINT", guest.NumSint: "SINT", guest.NumFloat: "FLOAT",
	}
	formats := guest.Of(isa.GFX1030).Formats
	for number := uint32(2); number <= lastBufferFormat; number++ { // 1 is the default, which has no text
		var inst isa.Inst
		code := binary.LittleEndian.AppendUint64(nil, uint64(tbufferLoadFormatX|number<<formatShift))
		if err := isa.Decode(isa.GFX1030, isa.Wave32, code, &inst); err != nil {
			t.Fatal(err)
		}
		f := formats.At(number)
		name := numbers[f.Num]
		for _, width := range f.Data.Widths() {
			if width != 0 {
				name = fmt.Sprint(width, "_", name)
			}
		}
		if text := inst.String(); !strings.Contains(text, "[BUF_FMT_"+name+"]") || formats.Number(f) != number {
			t.Errorf("format %d is %s, whose number is %d, but LLVM prints %s", number, name, formats.Number(f), text)
		}
	}
}

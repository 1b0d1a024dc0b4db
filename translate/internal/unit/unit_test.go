package unit_test

import (
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

func TestWavesAndAbsentLanes(t *testing.T) {
	compute, pixel := stage.Of(program.StageCompute), stage.Of(program.StagePixel)
	for name, c := range map[string]struct {
		unit   unit.Unit
		waves  uint32
		absent bool
		mask   ir.Type
	}{
		"full waves of 32":     {unit.Unit{Stage: compute, Wave: 32, Group: [3]uint32{4, 4, 4}}, 2, false, ir.I32},
		"one thread over":      {unit.Unit{Stage: compute, Wave: 64, Group: [3]uint32{13, 5, 1}}, 2, true, ir.I64},
		"a partial last group": {unit.Unit{Stage: compute, Wave: 64, Group: [3]uint32{64, 1, 1}, Partial: true}, 1, true, ir.I64},
		"pixels":               {unit.Unit{Stage: pixel, Wave: 64, Group: [3]uint32{64, 1, 1}}, 1, true, ir.I64},
	} {
		if u := &c.unit; u.Waves() != c.waves || u.HasAbsentLanes() != c.absent || u.MaskType() != c.mask {
			t.Errorf("%s: %d waves, absent lanes %t, masks %v; want %d, %t, %v", name, u.Waves(), u.HasAbsentLanes(), u.MaskType(), c.waves, c.absent, c.mask)
		}
	}
}

func TestTextAtAnyOffset(t *testing.T) {
	u := unit.Unit{Context: &program.Context{Arch: isa.GFX900, Wave: isa.Wave64}, Code: []byte{0, 0, 0x81, 0xbf, 0xff, 0xff, 0xff, 0xff, 0, 0}}
	for offset, want := range map[uint32]string{0: "s_endpgm", 4: ".long 0xffffffff", 8: "", 400: ""} {
		if got := u.Text(offset); got != want {
			t.Errorf("at %d: got %q, want %q", offset, got, want)
		}
	}
}

func TestNoDistanceBothClipsAndCulls(t *testing.T) {
	vertex := program.Vertex{ClipMask: 0b0011, CullMask: 0b11110}
	for _, context := range []program.Context{{Vertex: &vertex}, {Primitive: &program.Primitive{Vertex: vertex}}} {
		u := unit.Unit{Context: &context}
		if clip, cull := u.Distances(); clip != 0b0011 || cull != 0b11100 {
			t.Errorf("the masks are %#b and %#b", clip, cull)
		}
		if clip, cull := u.DistanceCounts(); clip != 2 || cull != 3 {
			t.Errorf("the counts are %d and %d, want 2 and 3", clip, cull)
		}
	}
}

func TestFloatFeaturesAreThoseOfTheirWidth(t *testing.T) {
	for float, width := range map[ir.Type]string{ir.F16: "Float16", ir.F32: "Float32", ir.F64: "Float64"} {
		f := unit.FloatFeaturesOf(float)
		for control, feature := range map[string]string{
			"DenormPreserve": string(f.Preserve), "DenormFlushToZero": string(f.Flush), "RTE": string(f.Nearest),
			"RTZ": string(f.TowardZero), "InfNanPreserve": string(f.Specials), "Fma": string(f.FMA),
		} {
			if !strings.HasSuffix(feature, control+width) {
				t.Errorf("%v has %s for %s", float, feature, control)
			}
		}
	}
}

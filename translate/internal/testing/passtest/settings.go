package passtest

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Settings is what a golden file can say of its program and its host. By default the program is
// a compute shader for gfx1030 in a workgroup of two waves of 32, with the registers that package kit
// describes, and the host has subgroups of 32, no quirks and unknown features.
type Settings struct {
	Arch         isa.Arch
	Wave         isa.Wave
	Threads      uint32
	LDS, Scratch uint32
	// Pixel makes it a pixel shader, with the weights in v0 and v1, the position in v2 and v3,
	// two attributes of which the second is flat, and one target of floats.
	Pixel bool
	// Kernel makes it a kernel, if it is set.
	Kernel *program.Kernel

	Model                       reflection.WaveModel
	Partial, Paged, BindBuffers bool
	Buffers                     reflection.BufferMode
	Subgroup, PushBytes         uint32
	Features                    []reflection.Feature
}

func parseSettings(t *testing.T, text string) Settings {
	s := Settings{Arch: kit.GFX1030W32.Arch, Wave: kit.GFX1030W32.Wave, Threads: 64, Subgroup: 32, PushBytes: 128}
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(text, "{}")))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&s); err != nil {
		t.Fatalf("settings: %v", err)
	}
	return s
}

func (s Settings) unit(t *testing.T, code string) *unit.Unit {
	p := kit.Target{Arch: s.Arch, Wave: s.Wave}.Assemble(t, code+"s_endpgm", kit.Group(s.Threads, 1, 1), kit.LDS(s.LDS), kit.Scratch(s.Scratch))
	p.Kernel = s.Kernel
	u := &unit.Unit{
		Program: p, Context: &p.Context, Code: p.Image, Wave: uint32(s.Wave), Group: [3]uint32{s.Threads, 1, 1},
		LDSBytes: s.LDS, ScratchBytes: s.Scratch, PointerAlign: 2, Partial: s.Partial, Paged: s.Paged, BindBuffers: s.BindBuffers,
		Buffers: s.Buffers, ListRanges: s.Buffers != "", UniformBytes: 16 << 10,
		Device: unit.Device{
			Subgroup: s.Subgroup, PushBytes: s.PushBytes, Invocations: 1024, Features: s.Features,
			IndependentDenormals: unit.IndependentAll, IndependentRounding: unit.IndependentAll,
		},
	}
	if s.Kernel != nil {
		p.Context.UserSGPRs = s.Kernel.UserSGPRs.Count()
	}
	if s.Pixel {
		inputs := kit.Params(2)
		inputs[1].Flat = true
		kit.Pixel(program.Pixel{
			InputAddr: program.PerspectiveCenter | program.PositionX | program.PositionY, Inputs: inputs, Kill: true,
			ColorFormats: []program.ExportFormat{program.Export32R}, ColorTargets: []uint32{0},
		})(&p.Context)
		u.Group[0], u.Colors[0].Number = u.Wave, reflection.ColorFloat
	}
	if err := p.Context.Validate(); err != nil {
		t.Fatalf("settings: %v", err)
	}
	u.Stage = stage.Of(p.Context.Stage)
	return u
}

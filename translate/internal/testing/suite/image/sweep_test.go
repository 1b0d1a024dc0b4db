package image

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
)

// texCase is an image instruction and the image that it finds.
type texCase struct {
	code    []byte
	image   texImage
	sampler []uint32
	inst    isa.Inst
}

func isRay(op isa.Op) bool { return op == isa.ImageBvhIntersectRay || op == isa.ImageBvh64IntersectRay }

// texRefusal returns words from the reason why an operation cannot work on a dimension, or "".
func texRefusal(op isa.Op, dim isa.Dim) string {
	name := op.String() + "_"
	multisampled, gathers := dim >= isa.Dim2DMSAA, strings.Contains(name, "gather")
	switch {
	case isRay(op) && dim != isa.Dim1D:
		return "dim"
	case op == isa.ImageMsaaLoad && !multisampled:
		return "needs a multisample image"
	case multisampled && strings.Contains(name, "_mip_"):
		return "has no levels"
	case multisampled && (gathers || strings.Contains(name, "sample") || op == isa.ImageGetLod):
		return "cannot be sampled"
	case dim == isa.Dim3D && strings.Contains(name, "_c_"):
		return "no depth comparison"
	case gathers && (dim == isa.Dim1D || dim == isa.Dim1DArray || dim == isa.Dim3D):
		return "gathers only from"
	}
	return ""
}

// newTexCase gives an instruction random modifiers, where the architecture has them.
func newTexCase(t *testing.T, r *rand.Rand, tg kit.Target, op isa.Op, dim isa.Dim) (texCase, bool) {
	t.Helper()
	name := op.String()
	inst := isa.Inst{Op: op, Encoding: isa.MIMG, Arch: tg.Arch, Wave: tg.Wave}
	inst.Args[isa.Addr], inst.Args[isa.Resource] = isa.Operand{Kind: isa.Vector}, isa.Operand{Kind: isa.Scalar, Reg: 32}
	data := isa.Operand{Kind: isa.Vector, Reg: 16}
	inst.Image.DMask = uint8(1 + r.IntN(15))
	switch {
	case isRay(op):
		inst.Args[isa.Dst], inst.Image.DMask, inst.Image.UNorm, inst.Image.R128 = data, 15, tg.Arch.Generation() < 12, true
	case strings.Contains(name, "atomic"):
		inst.GLC, inst.Args[isa.Data], inst.Image.DMask = r.IntN(2) == 0, data, []uint8{1, 3}[r.IntN(2)]
		if strings.Contains(name, "cmpswap") {
			inst.Image.DMask = []uint8{3, 15}[r.IntN(2)]
		}
		if strings.Contains(name, "add_") {
			inst.Image.DMask = 1
		}
		if inst.GLC {
			inst.Args[isa.Dst] = data
		}
	case strings.Contains(name, "store"):
		inst.Args[isa.Data] = data
	case op == isa.ImageMsaaLoad && tg.Arch.Generation() >= 11:
		inst.Args[isa.Dst], inst.Image.DMask = data, 1<<r.IntN(4)
	case strings.Contains(name, "load") || op == isa.ImageGetResinfo:
		inst.Args[isa.Dst] = data
	default:
		inst.Args[isa.Dst], inst.Args[isa.Sampler] = data, isa.Operand{Kind: isa.Scalar, Reg: 40}
		if strings.Contains(name, "gather") {
			inst.Image.DMask = 1 << r.IntN(4)
		}
	}
	if tg.Arch.Generation() >= 10 {
		inst.Image.Dim = dim
	} else {
		inst.Image.DA = (dim >= isa.DimCube && dim != isa.Dim2DMSAA) != (r.IntN(8) == 0)
	}
	code, err := isa.Encode(nil, &inst)
	if err != nil {
		// The decoder itself turns some of the senseless pairs away.
		if texRefusal(op, dim) == "" {
			t.Error(err)
		}
		return texCase{}, false
	}
	for _, modify := range []func(*isa.Inst){
		func(i *isa.Inst) { i.Image.A16 = true }, func(i *isa.Inst) { i.Image.D16 = true }, func(i *isa.Inst) { i.Image.UNorm = true },
		func(i *isa.Inst) { i.TFE = true }, func(i *isa.Inst) { i.Image.LWE = true }, func(i *isa.Inst) { i.Image.R128 = true },
		func(i *isa.Inst) { i.GLC = true }, func(i *isa.Inst) { i.Image.NSA = 3 }, func(i *isa.Inst) { i.Image.Variant = true },
	} {
		changed := inst
		if modify(&changed); isRay(op) && (changed.Image.D16 || changed.TFE || changed.Image.LWE) {
			continue
		}
		if other, err := isa.Encode(nil, &changed); err == nil && r.IntN(4) == 0 {
			inst, code = changed, other
		}
	}
	image := texImage{dim: dim, format: []texFormat{texFloat4, texUint4, texSint4}[r.IntN(3)], width: 4, height: 4, depth: 6, levels: 1}
	sampler := slices.Clone(texPoint)
	switch r.IntN(12) {
	case 0:
		image.format = texFormat{44, 8, 0, 1} // 10_10_10_2, which Vulkan lacks
	case 1:
		sampler[0] |= 5 | 1<<20 // mirror once to half a border, and forced degamma
	case 2:
		image.depth = 4
	}
	return texCase{code, image, sampler, inst}, true
}

// texFrame is the code around the cases. It makes their operands unknown and their results count.
type texFrame struct {
	kit.Target
	stage               program.Stage
	start, between, end []byte
}

func newTexFrame(t *testing.T, tg kit.Target, stage program.Stage, general bool) *texFrame {
	t.Helper()
	index, dim := "s_mov_b32 s30, 0", ""
	if general {
		index = "s_buffer_load_dword s30, s[12:15], 0"
	}
	if tg.Arch.Generation() >= 10 {
		dim = " dim:SQ_RSRC_IMG_2D"
	}
	ends := map[program.Stage]string{
		program.StagePixel: "exp mrt0 v30, v30, v30, v30 done vm", program.StageVertex: "exp pos0 v30, v30, v30, v30 done",
	}
	store, interpolate := "v[0:1], s[32:39] dmask:1"+dim+" unorm", "v_interp_p1_f32 v2, v0, attr0.x\nv_interp_p2_f32 v2, v1, attr0.x"
	if tg.Arch.Generation() >= 11 {
		ends[program.StagePixel] = strings.TrimSuffix(ends[program.StagePixel], " vm")
		store, interpolate = "[v0, v1], s[32:39] dmask:1"+dim, "lds_param_load v3, attr0.x\nv_interp_p10_f32 v2, v3, v0, v3\nv_interp_p2_f32 v2, v3, v1, v2"
	}
	start := index + `
		s_load_dwordx8 s[32:39], s[8:9], s30
		s_load_dwordx4 s[40:43], s[10:11], s30
		.irp i, 1,2,3,4,5,6,7,8,9,10,11,12,13,16,17,18,19,20,30
		v_xor_b32 v\i, \i, v0
		.endr`
	if stage == program.StagePrimitive {
		start = "s_mov_b64 exec, -1\n" + strings.ReplaceAll(start, ", v0", ", v31")
		start = "v_mov_b32 v31, v5\n" + start
	}
	if stage == program.StagePixel {
		start = interpolate + "\nv_mov_b32 v0, v2\n" + start
	}
	return &texFrame{
		Target: tg, stage: stage, start: tg.Assemble(t, start).Image,
		between: tg.Assemble(t, ".irp i, 16,17,18,19,20\nv_xor_b32 v30, v\\i, v30\n.endr").Image,
		end:     tg.Assemble(t, "image_store v30, "+store+"\n"+ends[stage]+"\ns_endpgm").Image,
	}
}

func (f *texFrame) program(cases []texCase, o translate.Options) (*program.Program, translate.Options) {
	p := f.Raw(slices.Clone(f.start))
	if f.stage != program.StageCompute {
		p.Context = program.DefaultContext(f.Arch, f.stage)
		p.Context.Wave = f.Wave
	}
	for _, c := range cases {
		o.Snapshot.Add(reflection.SampledImage, c.image.descriptor(f.Arch), uint32(len(p.Image)))
		o.Snapshot.Add(reflection.Sampler, c.sampler, uint32(len(p.Image)))
		p.Image = append(append(p.Image, c.code...), f.between...)
	}
	p.Image = append(p.Image, f.end...)
	return p, o
}

// validate names the cases at fault if a program of them all is not valid.
func (f *texFrame) validate(t *testing.T, cases []texCase, o translate.Options) {
	t.Helper()
	p, options := f.program(cases, o)
	_, err := kit.Validate(t, p, options)
	if half := len(cases) / 2; err != nil && half > 0 {
		f.validate(t, cases[:half], o)
		if !t.Failed() {
			f.validate(t, cases[half:], o)
		}
	}
	if err != nil && !t.Failed() {
		t.Errorf("%v on a %s image, and %d more: %v", cases[0].inst, texDimNames[cases[0].image.dim], len(cases)-1, err)
	}
}

// TestImageSweep holds every image instruction on every dimension to the validator, or to the refusal that is expected.
func TestImageSweep(t *testing.T) {
	t.Parallel()
	const casesInProgram = 200
	for n, row := range []struct {
		kit.Target
		stage   program.Stage
		general bool
		translate.Options
	}{
		{kit.GFX1030W64, program.StageCompute, false, suite.SweepOptions[0]},
		{kit.GFX1030W32, program.StageCompute, true, suite.SweepOptions[1]},
		{kit.GFX1013W64, program.StageCompute, false, suite.SweepOptions[2]},
		{kit.GFX1030W64, program.StagePixel, false, translate.Options{}},
		{kit.GFX1010W32, program.StagePixel, true, translate.Options{ReportMisses: true}},
		{kit.GFX1030W64, program.StageVertex, true, translate.Options{}},
		{kit.GFX1030W64, program.StagePrimitive, false, translate.Options{}},
		{kit.GFX900, program.StageCompute, true, suite.SweepOptions[2]},
		{kit.GFX900, program.StagePixel, false, translate.Options{}},
		{kit.GFX803, program.StageCompute, false, suite.SweepOptions[1]},
		{kit.GFX803, program.StagePixel, true, translate.Options{}},
		{kit.GFX700, program.StageCompute, true, suite.SweepOptions[0]},
		{kit.GFX700, program.StagePixel, false, translate.Options{}},
		{kit.GFX700, program.StageVertex, false, translate.Options{}},
		{suite.LoadingTargets[0], program.StagePixel, false, translate.Options{}},
		{suite.LoadingTargets[1], program.StageCompute, false, suite.SweepOptions[0]},
	} {
		t.Run(fmt.Sprintf("%v/%s/general=%v", row.Target, row.stage, row.general), func(t *testing.T) {
			t.Parallel()
			r, frame := rand.New(rand.NewPCG(uint64(n), 0)), newTexFrame(t, row.Target, row.stage, row.general)
			var cases []texCase
			for _, support := range translate.Coverage(row.Arch) {
				for dim := isa.Dim1D; dim <= isa.Dim2DMSAAArray && support.Op.Family() == isa.FamilyImage && support.Refusal == ""; dim++ {
					c, ok := newTexCase(t, r, row.Target, support.Op, dim)
					if reason := texRefusal(support.Op, dim); ok && reason == "" {
						cases = append(cases, c)
					} else if ok {
						_, err := translate.Translate(frame.program([]texCase{c}, row.Options))
						if _, refused := errors.AsType[*translate.RefusedError](err); !refused || !strings.Contains(err.Error(), reason) {
							t.Errorf("%v on a %s image: %v, want a refusal that says %q", c.inst, texDimNames[dim], err, reason)
						}
					}
				}
			}
			for some := range slices.Chunk(cases, casesInProgram) {
				frame.validate(t, some, row.Options)
			}
		})
	}
}

func TestImageCoverage(t *testing.T) {
	t.Parallel()
	lacking := []isa.Op{isa.ImageGather4hPck, isa.ImageGather8hPck, isa.ImageBvhDualIntersectRay, isa.ImageBvh8IntersectRay}
	for _, arch := range isa.Archs() {
		for _, s := range translate.Coverage(arch) {
			if s.Op.Family() == isa.FamilyImage && (s.Refusal != "") != slices.Contains(lacking, s.Op) {
				t.Errorf("%v on %v: the refusal is %q", s.Op, arch, s.Refusal)
			}
		}
	}
}

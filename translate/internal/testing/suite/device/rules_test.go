package device

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// with returns the device of a profile, with more features.
func with(t *testing.T, name string, more ...reflection.Feature) translate.Device {
	p, err := profile.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	p.Device.Features = append(p.Device.Features, more...)
	return p.Device
}

// A sample is a program's text and its stage.
type sample struct {
	text  string
	stage kit.Setting
}

func (s sample) program(t *testing.T) *program.Program {
	return kit.GFX1030W64.Assemble(t, s.text+"\ns_endpgm", s.stage)
}

const (
	store  = "\nv_lshlrev_b32 v0, 2, v0\nglobal_store_dword v0, v1, s[0:1]"
	export = "\nexp mrt0 v4, v5, v6, v7 done vm"
	// sampleTexture takes derivatives, and inBranch skips what follows it in some quads.
	sampleTexture = "image_sample v[4:7], v[0:1], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_2D"
	inBranch      = "s_wqm_b64 exec, exec\nv_cmp_lt_f32 vcc, 4.0, v0\ns_cbranch_vccz past\n"
)

var (
	oneWave = kit.Group(64, 1, 1)
	pixel   = suite.OneTarget(program.Pixel{InputAddr: program.PositionX | program.PositionY})

	alone       = sample{"v_mov_b32 v1, v0" + store, oneWave}
	ballot      = sample{"v_cmp_lt_u32 vcc, 5, v0\nv_mov_b32 v1, vcc_hi" + store, oneWave}
	fused       = sample{"v_cvt_f32_u32 v1, v0\nv_fma_f32 v1, v1, s2, v1" + store, oneWave}
	sum         = sample{"v_add_f32 v1, s2, v0" + store, oneWave}
	sampled     = sample{sampleTexture + export, pixel}
	sampledIn   = sample{inBranch + sampleTexture + "\npast:" + export, pixel}
	swapped     = sample{"v_mov_b32_dpp v4, v0 quad_perm:[1,0,3,2]" + export, pixel}
	gathered    = sample{"image_gather4_lz_o v[4:7], v[0:2], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D" + export, pixel}
	storedTexel = sample{"image_load v[4:7], v[0:1], s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D glc\nimage_store v[4:7], v[1:2], s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D", oneWave}
)

func TestWhatAModuleDeclaresAndWarnsOf(t *testing.T) {
	t.Parallel()
	const (
		maximal, uniform = reflection.ShaderMaximalReconvergence, reflection.ShaderSubgroupUniformControlFlow
		quads, controls2 = reflection.ShaderQuadControl, reflection.ShaderFloatControls2
		lags, specials   = reflection.WarnReconvergence, reflection.WarnSpecialValues
	)
	for name, c := range map[string]struct {
		sample
		device      translate.Device
		has, hasNot string
		kind        reflection.WarningKind
		warned      bool
	}{
		"lanes alone":               {alone, with(t, "pascal", maximal), "OpStore", "MaximallyReconverges", lags, false},
		"maximal reconvergence":     {ballot, with(t, "pascal", maximal), "MaximallyReconverges", "SubgroupUniformControlFlow", lags, false},
		"uniform control flow":      {ballot, with(t, "pascal", uniform), "SubgroupUniformControlFlowKHR", "MaximallyReconverges", lags, false},
		"no reconvergence":          {ballot, with(t, "pascal"), "OpGroupNonUniformBallot", "MaximallyReconverges", lags, true},
		"no sure subgroup size":     {ballot, with(t, "moltenvk"), "OpLoopMerge", "OpGroupNonUniform", lags, false},
		"derivatives in no branch":  {sampled, with(t, "pascal"), "ImplicitLod", "QuadDerivatives", lags, false},
		"derivatives in a branch":   {sampledIn, with(t, "pascal", maximal, quads), "QuadDerivativesKHR", "RequireFullQuads", lags, false},
		"no quad control":           {sampledIn, with(t, "pascal", maximal), "MaximallyReconverges", "QuadDerivatives", lags, true},
		"fast-math default":         {fused, with(t, "pascal", controls2), "FPFastMathDefault", "NoContraction", specials, false},
		"fma without that default":  {fused, with(t, "pascal"), "SignedZeroInfNanPreserve", "FPFastMathDefault", specials, true},
		"a sum without it":          {sum, with(t, "pascal"), "SignedZeroInfNanPreserve", "FPFastMathDefault", specials, false},
		"gather offsets of 6 bits":  {gathered, with(t, "pascal"), "ImageGatherExtended", "OpFDiv", lags, false},
		"gather offsets of 4 bits":  {gathered, with(t, "moltenvk"), "OpFDiv", "ImageGatherExtended", lags, false},
		"storage without a feature": {storedTexel, with(t, "minimal"), "StorageImageReadWithoutFormat", "Int64", lags, false},
	} {
		text, warnings := suite.ModuleText(t, c.program(t), translate.Options{Device: c.device})
		if !strings.Contains(text, c.has) || strings.Contains(text, c.hasNot) {
			t.Errorf("%s: want %s and no %s in\n%s", name, c.has, c.hasNot, text)
		}
		if slices.Contains(warnings, c.kind) != c.warned {
			t.Errorf("%s: the warnings are %v; want %s among them: %t", name, warnings, c.kind, c.warned)
		}
	}
}

func TestLimitsAreRefusedByName(t *testing.T) {
	t.Parallel()
	// The position takes 4 components, so 15 varyings fill 64.
	varyings := func(n int) translate.Options {
		o := translate.Options{Device: with(t, "minimal")}
		for i := range uint32(n) {
			o.Varyings = append(o.Varyings, reflection.Varying{Location: i})
		}
		return o
	}
	vertex := sample{"exp pos0 v0, v0, v0, v0 done\nexp param0 v0, v0, v0, v0", kit.Vertex(program.Vertex{PosExports: 1, ParamExports: 1})}
	computeOnly, fewSubgroups, noFunctions := with(t, "adreno"), with(t, "adreno"), with(t, "pascal", reflection.PortabilitySubset)
	computeOnly.WithoutSubgroups, fewSubgroups.WorkgroupSubgroups = translate.StageFragment, 1
	atTwoPlaces := sample{
		"v_interp_p1_f32 v4, v0, attr0.x\nv_interp_p2_f32 v4, v1, attr0.x\nv_interp_p1_f32 v5, v2, attr0.x\nv_interp_p2_f32 v5, v3, attr0.x" + export,
		suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter | program.PerspectiveCentroid, Inputs: kit.Params(1), Samples: 4}),
	}
	for _, c := range []struct {
		sample
		options translate.Options
		want    string
	}{
		{vertex, varyings(15), ""},
		{vertex, varyings(16), "68 output components, and the device has 64"},
		{swapped, translate.Options{Device: with(t, "adreno")}, ""},
		{swapped, translate.Options{Device: computeOnly}, "subgroup operations, which the device lacks in this stage"},
		{ballot, translate.Options{Device: with(t, "moltenvk"), Model: reflection.Split}, "subgroup operations, which the device lacks in this stage"},
		{sample{ballot.text, kit.Group(128, 1, 1)}, translate.Options{Device: fewSubgroups}, ""},
		{sample{ballot.text, kit.Group(128, 1, 1)}, translate.Options{Device: fewSubgroups, Model: reflection.Split}, "device's 1 subgroups"},
		{atTwoPlaces, translate.Options{Device: with(t, "moltenvk")}, ""},
		{atTwoPlaces, translate.Options{Device: noFunctions}, "shaderSampleRateInterpolationFunctions"},
	} {
		_, err := kit.Validate(t, c.program(t), c.options)
		if _, refused := errors.AsType[*translate.RefusedError](err); refused != (c.want != "") || err != nil && (!refused || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestNullDescriptorIsListedWhereItCanBeHad(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		sample
		device translate.Device
		want   bool
	}{{sampled, translate.Device{}, true}, {sampled, with(t, "pascal"), true}, {sampled, with(t, "moltenvk"), false}, {alone, translate.Device{}, false}} {
		result, err := translate.Translate(c.program(t), translate.Options{Device: c.device})
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Reflection.Features; slices.Contains(got, reflection.NullDescriptor) != c.want {
			t.Errorf("%s needs %v; want nullDescriptor among them: %t", c.text, got, c.want)
		}
	}
}

func TestQuadOperationsImplyTheBasicOnes(t *testing.T) {
	t.Parallel()
	device := translate.Device{Features: []reflection.Feature{reflection.SubgroupQuad, reflection.VulkanMemoryModel}}
	result, err := translate.Translate(swapped.program(t), translate.Options{Device: device})
	if err != nil || !slices.Contains(result.Reflection.Features, reflection.SubgroupQuad) {
		t.Errorf("a device that lists only subgroupQuad should run a quad's swap: %v", err)
	}
}

func TestPointsTakeTheDrawsSize(t *testing.T) {
	t.Parallel()
	result := suite.Scene{Corners: []suite.Corner{suite.CornerAt(3.5, 5.5, 1, [4]uint32{9})}, Draw: runner.Draw{Topology: program.Points}}.Render(t, kit.GFX700)
	if !result.Reflection.Vertex.PointSize {
		t.Error("the module writes no size")
	}
	suite.WantTexels(t, result.Pictures[0], func(x, y int) [4]uint32 { return [4]uint32{9 * uint32(truth(x == 3 && y == 5))} })
}

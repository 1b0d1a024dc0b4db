package matrix

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
)

var matrixSeed = flag.Uint64("matrix.seed", 1, "the seed of the matrices and the modifiers")

var targets = []kit.Target{kit.GFX942, kit.GFX90A, kit.GFX908, kit.GFX1200W32, kit.GFX1200W64, kit.GFX1100W32, kit.GFX1100W64}

// The registers of the operands. Each lane's row of memory has those from a on, and then the result.
const (
	regA, regB, regIndices, regC, regD isa.Reg = 8, 16, 24, 32, 64

	inputWords = int(regD - regA)
)

// matrixForms returns a target's matrix instructions.
func matrixForms(tg kit.Target) (forms []isa.Form) {
	for op := range tg.Arch.Ops() {
		if op.Family() == isa.FamilyMatrix {
			form, _ := op.Form(tg.Arch, tg.Wave, op.Encodings(tg.Arch)[0])
			forms = append(forms, form)
		}
	}
	return forms
}

// plain returns an instruction on the registers above.
func plain(form isa.Form) isa.Inst {
	inst := form.Template
	args := &inst.Args
	args[isa.Dst].Reg, args[isa.Src0].Reg, args[isa.Src1].Reg, args[isa.Src2].Reg = regD, regA, regB, regC
	if args[isa.Src3].Kind != isa.None {
		args[isa.Src2].Reg, args[isa.Src3].Reg = regIndices, regD
	}
	return inst
}

// varied returns an instruction with random modifiers and kinds of operands.
func varied(form isa.Form, r *rand.Rand) isa.Inst {
	inst := plain(form)
	s, args, coin := shapeOf(&inst), &inst.Args, func() bool { return r.IntN(2) == 0 }
	sums := args[isa.Dst].Acc || coin()
	for role, acc := range [...]bool{isa.Dst: sums, isa.Src0: coin(), isa.Src1: coin(), isa.Src2: sums && !s.sparse, isa.Src3: sums && s.sparse} {
		args[role].Acc = args[role].Acc || acc && s.isCDNA() && (role > int(isa.Dst) && role < int(isa.Src2) || form.Operands[isa.Dst]&isa.AllowAcc != 0)
	}
	switch fields := &inst.Matrix; {
	case s.sparse && s.isCDNA():
		fields.CBSZ, fields.ABID = uint8(r.IntN(4)/3), uint8(r.IntN(32/s.indexBits()))
	case s.sparse:
		inst.OpSel = uint8(r.IntN(32 / s.indexBits()))
	case s.sums == "f64" && inst.Arch == isa.GFX942:
		fields.BLGP = uint8(r.IntN(8))
	case s.isCDNA() && s.sums != "f64":
		fields.CBSZ, fields.BLGP = uint8(r.IntN(1+int(math.Log2(float64(s.blocks))))), uint8(r.IntN(8))
		fields.ABID = uint8(r.IntN(1 << fields.CBSZ))
	case s.isRDNA3() && bitsOf(s.sums) == 16:
		inst.OpSel = uint8(4 * r.IntN(2))
	}
	if !s.isCDNA() && (s.sums == "i32" || bitsOf(s.factors[0]) == 16) {
		args[isa.Src0].Neg, args[isa.Src1].Neg, inst.Clamp = coin(), coin(), s.sums == "i32" && coin()
		if s.sums != "i32" {
			inst.NegHi, args[isa.Src2].Neg = uint8(r.IntN(4)), !s.sparse && coin()
		}
		if s.sums != "i32" && !s.sparse && coin() {
			inst.NegHi |= 4
		}
	}
	if c := &args[isa.Src2]; form.Operands[isa.Src2]&isa.AllowInline != 0 && r.IntN(4) == 0 {
		c.Kind, c.Reg, c.Acc, c.Value = isa.InlineFloat, 0, false, math.Float32bits(-2)
		if s.sums == "i32" {
			c.Kind, c.Value = isa.InlineInt, 1<<32-7
		}
	}
	return inst
}

// randomInputs returns the registers from regA on. Each byte is a moderate number as the top of any format, and each pair of indices rises.
func randomInputs(tg kit.Target, r *rand.Rand) registers {
	in := make(registers, inputWords)
	for word := range in {
		for lane := range 64 {
			for range 4 {
				in[word][lane] = in[word][lane]<<8 | (0x3c + r.Uint32N(8)) | r.Uint32N(2)<<7
			}
			if tg.Arch.Generation() == 11 && isa.Reg(word)+regA < regIndices {
				in[word][lane] = in[word][lane%16]
			}
			for n := 0; n < 8 && isa.Reg(word)+regA == regIndices; n++ {
				in[word][lane] = in[word][lane]<<4 | [...]uint32{0x4, 0x8, 0xc, 0x9, 0xd, 0xe}[r.IntN(6)]
			}
		}
	}
	return in
}

// assemble returns a program that runs instructions on one set of inputs, each with most lanes off, and stores each result in a row of its own.
func assemble(t *testing.T, tg kit.Target, insts []isa.Inst, settings ...kit.Setting) *program.Program {
	var text strings.Builder
	line := func(format string, a, b int) { fmt.Fprintf(&text, format+"\n", a, b) }
	each := func(format string, from isa.Reg, o isa.Operand) {
		for i := range int(o.Width) {
			line(format, int(o.Reg)+i, int(from)+i)
		}
	}
	line("v_mbcnt_lo_u32_b32 v0, -1, 0\nv_mbcnt_hi_u32_b32 v0, -1, v0\nv_mul_u32_u24 v1, %d, v0\nv_mul_u32_u24 v2, %d, v0", 4*inputWords, 4*32*len(insts))
	for i := 0; i < inputWords; i += 4 {
		line("global_load_dwordx4 v[%[1]d:%[1]d+3], v1, s[0:1] offset:%[2]d", int(regA)+i, 4*i)
	}
	for n, inst := range insts {
		dst := inst.Args[isa.Dst]
		// D starts as C, which shows in the halves that an instruction leaves.
		each("v_mov_b32 v%d, v%d", regC, dst)
		for _, o := range inst.Args[:isa.Src3] {
			if o.Acc {
				each("v_accvgpr_write_b32 a%d, v%d", o.Reg, o)
			}
		}
		fmt.Fprintf(&text, "s_mov_b32 exec_lo, s4\n%v\ns_mov_b32 exec_lo, -1\n", inst)
		if dst.Acc {
			each("v_accvgpr_read_b32 v%d, a%d", regD, dst)
		}
		for i := 0; i < int(dst.Width); i += 4 {
			line("global_store_dwordx4 v2, v[%[1]d:%[1]d+3], s[2:3] offset:%[2]d", int(regD)+i, 4*i)
		}
		if n+1 < len(insts) {
			text.WriteString("v_mad_u32_u24 v2, 32, 4, v2\n")
		}
	}
	return tg.Assemble(t, text.String()+"s_endpgm", settings...)
}

// run returns what each instruction leaves in D.
func run(t *testing.T, tg kit.Target, insts []isa.Inst, in registers, o translate.Options, settings ...kit.Setting) []registers {
	var words []uint32
	for lane := range int(tg.Wave) {
		for word := range in {
			words = append(words, in[word][lane])
		}
	}
	o.Addressing = reflection.Direct
	out := kit.Run(t, assemble(t, tg, insts, settings...), kit.Job{
		Buffers:  []kit.Buffer{{Name: "in", Words: words}, {Name: "out", Words: make([]uint32, 64*32*len(insts))}},
		UserData: []uint32{0x00100401}, Options: o,
	}).Buffers["out"]
	results := make([]registers, len(insts))
	for n := range results {
		results[n] = make(registers, 32)
		for i := range 32 * 64 {
			results[n][i%32][i/32] = out[(i/32*len(insts)+n)*32+i%32]
		}
	}
	return results
}

// check holds instructions to the model.
func check(t *testing.T, tg kit.Target, insts []isa.Inst, in registers, o translate.Options) {
	from := operands{in, in[regB-regA:], in[regC-regA:], in[regIndices-regA:]}
	for n, got := range run(t, tg, insts, in, o) {
		s, wrong := shapeOf(&insts[n]), 0
		for e := range s.blocks * s.n * s.n {
			block, i, j := e/s.n/s.n, e/s.n%s.n, e%s.n
			at := s.sumAt(block, i, j)
			have, want := s.number(s.sums, got.get(at, bitsOf(s.sums)), true), s.element(&from, block, i, j)
			at.item ^= 1
			if have != want || s.isRDNA3() && bitsOf(s.sums) == 16 && got.get(at, 16) != from.c.get(at, 16) {
				if wrong++; wrong == 1 {
					t.Errorf("%v: element %d,%d of block %d is %v, want %v, with the rest of its register kept", insts[n], i, j, block, have, want)
				}
			}
		}
	}
}

// TestLayouts holds instructions with random modifiers to the places and the order of sums that the manuals give.
// A sample has at most one instruction of each layout, under one wave model.
func TestLayouts(t *testing.T) {
	t.Parallel()
	seen, programs := map[string]bool{}, 0
	for _, tg := range targets {
		r := rand.New(rand.NewPCG(*matrixSeed, uint64(tg.Arch)<<8|uint64(tg.Wave)))
		var insts []isa.Inst
		forms := matrixForms(tg)
		r.Shuffle(len(forms), func(i, j int) { forms[i], forms[j] = forms[j], forms[i] })
		for _, form := range forms {
			inst := varied(form, r)
			s := shapeOf(&inst)
			layout := fmt.Sprint(tg.Arch.Generation(), tg.Wave, s.n, s.blocks, s.sparse, bitsOf(s.sums))
			if tg.Arch.Generation() == 12 {
				layout = fmt.Sprint(tg, s.sparse, s.k, bitsOf(s.factors[0]))
			}
			format := fmt.Sprint(tg.Arch.Generation(), s.factors[0], s.sums)
			if testenv.Exhaustive() || !seen[layout] || !seen[format] {
				seen[layout], seen[format], insts = true, true, append(insts, inst)
			}
		}
		in := randomInputs(tg, r)
		for _, some := range testenv.SampleFor(tg.String(), 2, slices.Collect(slices.Chunk(insts, 3))) {
			// Auto is lane where a subgroup holds the wave, and split elsewhere.
			models := []reflection.WaveModel{reflection.Auto, reflection.Whole}
			if programs++; !testenv.Exhaustive() {
				models = models[programs%2:][:1]
			}
			for _, model := range models {
				t.Run(fmt.Sprintf("%v/%v/%s", tg, some[0].Op, model), func(t *testing.T) {
					t.Parallel()
					check(t, tg, some, in, translate.Options{Model: model})
				})
			}
		}
	}
}

// TestSweep validates every instruction, under each wave model in turn.
func TestSweep(t *testing.T) {
	t.Parallel()
	options := append([]translate.Options{{Device: translate.Device{SubgroupSize: 32}}}, suite.SweepOptions...)
	for i, tg := range targets {
		r := rand.New(rand.NewPCG(*matrixSeed, uint64(i)))
		insts := make([][]isa.Inst, len(options))
		for n, form := range matrixForms(tg) {
			for k := range options {
				if testenv.Exhaustive() || (n+i)%len(options) == k {
					insts[k] = append(insts[k], varied(form, r))
				}
			}
		}
		for k, o := range options {
			if _, err := kit.Validate(t, assemble(t, tg, insts[k]), o); err != nil {
				t.Errorf("%v, %+v: %v", tg, o, err)
			}
		}
	}
}

func named(t *testing.T, tg kit.Target, text string) isa.Inst {
	var inst isa.Inst
	if err := isa.Decode(tg.Arch, tg.Wave, tg.Assemble(t, text).Image, &inst); err != nil {
		t.Fatal(err)
	}
	return inst
}

// TestEdges gives every element of A, of B and of C one value.
func TestEdges(t *testing.T) {
	t.Parallel()
	const (
		halves  = "v_mfma_f32_4x4x4f16 v[64:67], v[8:9], v[16:17], v[32:35]"
		singles = "v_mfma_f32_4x4x1f32 v[64:67], v8, v16, v[32:35]"
		bytes   = "v_mfma_i32_4x4x4i8 v[64:67], v8, v16, v[32:35]"
		one     = 0x3f800000
		ones    = 0x3c003c00
	)
	for _, c := range []struct {
		name string
		kit.Target
		text          string
		floats        program.FloatMode
		limit         bool
		a, b, c, want uint32
	}{
		{"CDNA2 flushes halves", kit.GFX90A, halves, 0xf0, false, 0x00010001, ones, 0, 0},
		{"CDNA3 keeps halves", kit.GFX942, halves, 0, false, 0x00010001, ones, 0, 0x34800000},
		{"factors follow the mode", kit.GFX942, singles, 0xc0, false, 1, one, 2, 2},
		{"sums follow the mode", kit.GFX90A, singles, 0xc0, false, 1, one, 2, 0},
		{"subnormals are kept", kit.GFX90A, singles, 0xf0, false, 1, one, 2, 3},
		{"rounding is to nearest", kit.GFX942, singles, 0xf1, false, 0x30000000, one, one, one},
		{"integers wrap", kit.GFX942, bytes, 0xf0, false, 0x01010101, 0x01010101, math.MaxInt32, 0x80000003},
		{"FP16_OVFL limits integers", kit.GFX942, bytes, 0xf0, true, 0x01010101, 0x01010101, math.MaxInt32, math.MaxInt32},
		{"FP16_OVFL limits floats", kit.GFX942, singles, 0xf0, true, 0x7f000000, 0xff000000, 0, 0xff7fffff},
		{"clamp", kit.GFX1200W64, "v_wmma_i32_16x16x16_iu8 v[64:67], v8, v16, v[32:35] neg_lo:[1,0,0] clamp", 0xf0, false, 1<<32 - 1, 1<<32 - 1, 0x80000009, 0x80000000},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			in := make(registers, inputWords)
			for word := range in {
				in[word] = [64]uint32(slices.Repeat([]uint32{c.a, c.b, 0, c.c}[min(word/8, 3):][:1], 64))
			}
			got := run(t, c.Target, []isa.Inst{named(t, c.Target, c.text)}, in, translate.Options{ExactDenormals: true, Model: reflection.Whole},
				func(context *program.Context) { context.FloatMode, context.FP16Overflow = c.floats, c.limit })[0]
			if got[0][0] != c.want || got[3][63] != c.want {
				t.Errorf("got %#x and %#x, want %#x", got[0][0], got[3][63], c.want)
			}
		})
	}
}

func TestUndefinedBroadcastsAreRefused(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"v_mfma_f32_32x32x2f32 a[0:15], v0, v1, 0 cbsz:1":           "more blocks",
		"v_mfma_f32_16x16x1f32 a[0:15], v0, v1, 0 cbsz:1 abid:2":    "ABID",
		"v_mfma_f64_4x4x4f64 a[0:1], v[0:1], v[2:3], a[0:1] blgp:1": "BLGP",
	} {
		if _, err := translate.Translate(kit.GFX90A.Assemble(t, text+"\ns_endpgm"), translate.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

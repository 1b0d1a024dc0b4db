package probe

import (
	"math"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// The slots of a program of divisions.
const singleQuotient, doubleQuotient = 0, 2

// divisions returns a program that divides the first source by the second, in
// 32 and in 64 bits, with the instructions that LLVM uses. A program that
// flushes subnormals keeps them for the middle steps.
func (tr Trial) divisions() *Program {
	p := NewProgram(tr.Target, int(tr.Target.Wave))
	p.used = 4
	// The scaled numerator and denominator, the reciprocal, the error and the quotient.
	n, d, r, e, q := vgpr(40), vgpr(42), vgpr(44), vgpr(46), vgpr(48)
	minusD, one := d, isa.Operand{Kind: isa.InlineFloat, Value: math.Float32bits(1)}
	minusD.Neg = true
	scale := func(op isa.Op, numerator, denominator isa.Operand) {
		for _, operands := range [][2]isa.Operand{{d, denominator}, {n, numerator}} {
			inst := p.inst(op, operands[0], operands[1], denominator, numerator)
			inst.Args[isa.SDst] = sgpr(isa.VCCLo)
			p.step(inst)
		}
	}

	numerator, denominator := laneInput(singles), laneInput(singles+1)
	scale(isa.VDivScaleF32, numerator, denominator)
	p.do(isa.VRcpF32, r, d)
	p.setMode(singleDenormalsField, uint32(program.KeepDenormals))
	p.do(isa.VFmaF32, e, minusD, r, one)
	p.do(isa.VFmaF32, r, e, r, r)
	p.do(isa.VMulF32, q, n, r)
	p.do(isa.VFmaF32, e, minusD, q, n)
	p.do(isa.VFmaF32, q, e, r, q)
	p.do(isa.VFmaF32, e, minusD, q, n)
	p.setMode(singleDenormalsField, uint32(tr.Mode.Floats.Denormals32()))
	p.do(isa.VDivFmasF32, q, e, r, q)
	p.do(isa.VDivFixupF32, vgpr(firstSlot+singleQuotient), q, denominator, numerator)

	numerator, denominator = laneInput(doubles), laneInput(doubles+2)
	scale(isa.VDivScaleF64, numerator, denominator)
	p.do(isa.VRcpF64, r, d)
	for range 2 {
		p.do(isa.VFmaF64, e, minusD, r, one)
		p.do(isa.VFmaF64, r, r, e, r)
	}
	p.do(isa.VMulF64, q, n, r)
	p.do(isa.VFmaF64, e, minusD, q, n)
	p.do(isa.VDivFmasF64, q, e, r, q)
	p.do(isa.VDivFixupF64, vgpr(firstSlot+doubleQuotient), q, denominator, numerator)
	return p
}

// Divide holds the sequences for division to the quotients that Go computes.
// If the translator warns of subnormals, it is held to those that have none
// among their operands and result, whatever arises in between.
func (tr Trial) Divide(t *testing.T) {
	t.Helper()
	inputs := makeRows(tr.Seed)
	outcome, err := tr.dispatch(t, tr.divisions(), inputs, len(inputs))
	if err != nil {
		t.Fatal(err)
	}
	tr.checkQuotients(t, inputs, outcome.Buffers["out"], !warnsOfSubnormals(outcome) || tr.Options.ExactDenormals)
}

func (tr Trial) checkQuotients(t *testing.T, inputs []row, output []uint32, subnormals bool) {
	t.Helper()
	wrong := 0
	check := func(bits int, epsilon, tiny, a, b, got float64, divide func(a, b float64) float64) {
		isSubnormal := func(x float64) bool { return x != 0 && math.Abs(x) < tiny }
		want := divide(a, b)
		if isSubnormal(a) || isSubnormal(b) || isSubnormal(want) || math.Abs(want) == tiny && math.Abs(a/b) < tiny {
			if !subnormals || bits == 32 && tr.Mode.Floats.Denormals32() != program.KeepDenormals {
				return
			}
		}
		// Newton's steps can stop one short of the reciprocal of a fraction that is all
		// ones, so there the quotient's last bit rests on the estimate that they began with.
		if fraction, _ := math.Frexp(math.Abs(b)); fraction == 1-epsilon && math.Abs(got-want) <= 2*epsilon*max(math.Abs(want), tiny) {
			return
		}
		if math.Float64bits(got) != math.Float64bits(want) && (!math.IsNaN(got) || !math.IsNaN(want)) {
			if wrong++; wrong <= 8 {
				t.Errorf("f%d: %x / %x = %x, want %x", bits, a, b, got, want)
			}
		}
	}
	narrow := func(words []uint32) float64 { return float64(math.Float32frombits(words[0])) }
	wide := func(words []uint32) float64 { return math.Float64frombits(uint64(words[0]) | uint64(words[1])<<32) }
	for i, in := range inputs {
		out := output[i*outputWords:]
		check(32, 0x1p-24, 0x1p-126, narrow(in[singles:]), narrow(in[singles+1:]), narrow(out[singleQuotient:]),
			func(a, b float64) float64 { return float64(float32(a) / float32(b)) })
		check(64, 0x1p-53, 0x1p-1022, wide(in[doubles:]), wide(in[doubles+2:]), wide(out[doubleQuotient:]),
			func(a, b float64) float64 { return a / b })
	}
	if wrong > 0 {
		t.Errorf("%d of %d quotients are wrong", wrong, 2*len(inputs))
	}
}

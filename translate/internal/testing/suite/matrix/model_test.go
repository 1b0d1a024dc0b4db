package matrix

import (
	"math"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/oracle"
)

// registers holds an operand: its words, each in all lanes.
type registers [][64]uint32

func (r registers) get(at place, bits int) uint64 {
	first := at.item * bits
	if bits == 64 {
		return uint64(r[first/32][at.lane]) | uint64(r[first/32+1][at.lane])<<32
	}
	return uint64(r[first/32][at.lane]) >> (first % 32) & (1<<bits - 1)
}

// operands are the inputs of an instruction.
type operands struct{ a, b, c, indices registers }

func (s shape) number(format string, bits uint64, signed bool) float64 {
	switch width := bitsOf(format); format {
	case "f64":
		return math.Float64frombits(bits)
	case "f32":
		return float64(math.Float32frombits(uint32(bits)))
	case "xf32":
		return float64(math.Float32frombits(uint32(bits) >> 13 << 13))
	case "bf16":
		return float64(math.Float32frombits(uint32(bits) << 16))
	case "f16":
		return oracle.Half(uint16(bits))
	case "fp8", "bf8":
		return oracle.ByteFloat(s.inst.Arch, format, uint8(bits))
	default:
		if format[:2] != "iu" || signed {
			return float64(int64(bits<<(64-width)) >> (64 - width))
		}
		return float64(bits)
	}
}

// isNegated reports whether an item of a source changes its sign.
func (s shape) isNegated(operand, item int) bool {
	switch {
	case s.sums == "f64":
		return s.inst.Matrix.BLGP>>operand&1 != 0
	case s.sums == "i32":
		return false
	case operand < 2 && item%2 != 0:
		return s.inst.NegHi>>operand&1 != 0
	}
	return s.inst.Args[isa.Src0+isa.Role(operand)].Neg
}

func (s shape) factor(operand int, from registers, at place) float64 {
	at.lane = s.broadcast(operand, at.lane)
	format := s.factors[operand]
	x := s.number(format, from.get(at, bitsOf(format)), s.inst.Args[isa.Src0+isa.Role(operand)].Neg)
	if s.isNegated(operand, at.item) {
		return -x
	}
	return x
}

func (s shape) addend(in *operands, at place) float64 {
	source := s.inst.Args[isa.Src2]
	x := s.number(s.sums, in.c.get(at, bitsOf(s.sums)), true)
	switch {
	case s.sparse:
		return x
	case source.Kind == isa.InlineFloat:
		x = float64(math.Float32frombits(source.Value))
	case source.Kind == isa.InlineInt:
		x = float64(int32(source.Value))
	}
	if s.inst.NegHi&4 != 0 {
		x = math.Abs(x)
	}
	if s.isNegated(2, 0) {
		return -x
	}
	return x
}

// element returns one of D: C, and then each product in the order of the terms, with one rounding for each.
func (s shape) element(in *operands, block, i, j int) float64 {
	sum := s.addend(in, s.sumAt(block, i, j))
	for k := range s.k {
		at, term := s.factorAt(0, block, i, k), k
		if s.sparse {
			if k%4 >= 2 {
				continue
			}
			first := s.indexSet()*s.indexBits() + at.item&^3 + 2*(k%4)
			term, at.item = k&^3+int(in.indices[0][at.lane]>>first&3), at.item/4*2+k%4
		}
		sum = math.FMA(s.factor(0, in.a, at), s.factor(1, in.b, s.factorAt(1, block, j, term)), sum)
		if s.sums != "f64" && s.sums != "i32" {
			sum = float64(float32(sum))
		}
	}
	switch s.sums {
	case "i32":
		if s.inst.Clamp {
			return min(max(sum, math.MinInt32), math.MaxInt32)
		}
		return float64(int32(int64(sum)))
	case "f16":
		return roundedTo(sum, 11, -13)
	case "bf16":
		return roundedTo(sum, 8, -125)
	}
	return sum
}

// roundedTo rounds to a number of significant bits, of which the first is worth at least 2^(least-1).
func roundedTo(x float64, bits, least int) float64 {
	_, exponent := math.Frexp(x)
	unit := math.Ldexp(1, max(exponent, least)-bits)
	return math.RoundToEven(x/unit) * unit
}

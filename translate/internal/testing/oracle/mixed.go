package oracle

import (
	"math"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// mixedSource returns a source of a mix instruction, which op_sel_hi makes an f16.
func (l *lane) mixedSource(n int, fused bool) float64 {
	k := f32
	if l.inst.OpSelHi>>n&1 != 0 {
		k = f16
	}
	x := k.format.decode(l.source(n, k))
	if l.flushes = !fused; k == f16 && half.isSubnormal(x) {
		l.flushes = !fused && l.either()
	}
	return l.flush(k.format, x, program.KeepInputDenormals)
}

// mixed multiplies and adds in 32 bits. The unfused forms flush 32-bit
// subnormals as v_mad_f32 does; Mesa holds that they flush 16-bit ones too,
// and the manuals are silent.
func mixed(fused bool) func(*lane) value {
	return func(l *lane) value {
		// The meaning is shared, and its rule for subnormals changes from step to step.
		shared, own := l.meaning, *l.meaning
		l.meaning = &own
		defer func() { l.meaning = shared }()

		a, b, c := l.mixedSource(0, fused), l.mixedSource(1, fused), l.mixedSource(2, fused)
		if l.flushes = !fused; !fused {
			a, b = l.scaledIn(single, a, b, 0), 1
		}
		x := l.fusedIn(single, a, b, c, 0)
		if l.dst == f32 {
			return number(x)
		}
		// No manual says whether a 16-bit result is rounded once or by way of 32 bits.
		mode := l.rounding(half)
		result, direct := exactly(x), single.fused(a, b, c, 0, mode)
		if finite(x) && half.round(direct, mode) != half.round(result, mode) && l.either() {
			result = direct
		}
		l.flushes = !fused && half.isSubnormal(result.near) && l.either()
		return number(l.roundTo(half, result, mode))
	}
}

// halves returns the products of the low and of the high halves of two packed sources.
func halves[T int64 | float64](l *lane, source func(int) T) (products [2]T) {
	shared, own := l.meaning, *l.meaning
	own.shape, l.meaning = packed, &own
	for l.part = range 2 {
		products[l.part] = source(0) * source(1)
	}
	l.meaning, l.part = shared, 0
	return products
}

// floatDot adds in the order that RDNA3's manual gives.
func floatDot(l *lane) value {
	products, c := halves(l, l.f), l.f(2)
	total := l.add(l.add(products[0], products[1]).lo, c)
	// LLVM holds that it flushes 32-bit subnormals whatever the mode; the manuals are silent.
	if single.isSubnormal(c) && l.either() {
		return l.add(l.add(products[0], products[1]).lo, math.Copysign(0, c))
	}
	return total
}

// shortDot is for the dot products that have a 16-bit sum, or factors of bf16. No manual gives the
// precision of their steps, so it follows docs/floats.md, and leaves open the ends of the range.
func shortDot(l *lane) value {
	products, c := halves(l, l.f), l.f(2)
	total := l.fusedIn(single, l.fusedIn(single, products[0], 1, products[1], 0), 1, c, 0)
	result := l.round(total)
	for _, p := range products {
		l.open = l.open || single.isSubnormal(p) || finite(p) && math.Abs(p) > single.huge
	}
	l.open = l.open || l.subnormal && l.src[0] == bf16 || l.rounding(single) != program.RoundNearestEven || l.rounding(half) != program.RoundNearestEven
	return result
}

// dotBySigns takes a factor's Neg to say that its parts are signed.
func dotBySigns(size int) func(*lane) value {
	return func(l *lane) value {
		total := extend(l.whole(2, i32), 32)
		for offset := 0; offset < 32; offset += size {
			total += int64(bitField(l.whole(0, u32), l.inst.Args[isa.Src0].Neg, offset, size) * bitField(l.whole(1, u32), l.inst.Args[isa.Src1].Neg, offset, size))
		}
		return l.integer(total)
	}
}

func integerDot(size int) func(*lane) value {
	return func(l *lane) value {
		total := l.i(2)
		for offset := 0; offset < 32; offset += size {
			total += int64(bitField(l.u(0), l.dst.signed, offset, size) * bitField(l.u(1), l.dst.signed, offset, size))
		}
		return l.integer(total)
	}
}

func init() {
	for stem, fused := range map[string]bool{"v_mad_mix": false, "v_fma_mix": true} {
		vector(stem+"_f32", mixed(fused), f32, f32, f32, f32)
		vector(stem+"lo_f16 "+stem+"hi_f16", mixed(fused), f16, f32, f32, f32)
	}

	vector("v_dot2_f32_f16 v_dot2c_f32_f16", floatDot, f32, f16, f16, f32)
	vector("v_dot2_f16_f16", shortDot, f16, f16, f16, f16)
	vector("v_dot2_bf16_bf16", shortDot, bf16, bf16, bf16, bf16)
	vector("v_dot2_f32_bf16 v_dot2acc_f32_bf16", shortDot, f32, bf16, bf16, f32)
	vector("v_dot4_i32_iu8", dotBySigns(8), i32, u32, u32, i32)
	vector("v_dot8_i32_iu4", dotBySigns(4), i32, u32, u32, i32)
	dot2 := func(l *lane) value {
		products := halves(l, l.i)
		return l.integer(products[0] + products[1] + l.i(2))
	}
	vector("v_dot2_i32_i16 v_dot2c_i32_i16", dot2, i32, i16, i16, i32)
	vector("v_dot2_u32_u16", dot2, u32, u16, u16, u32)
	vector("v_dot4_i32_i8 v_dot4c_i32_i8", integerDot(8), i32, i32, i32, i32)
	vector("v_dot4_u32_u8", integerDot(8), u32, u32, u32, u32)
	vector("v_dot8_i32_i4 v_dot8c_i32_i4", integerDot(4), i32, i32, i32, i32)
	vector("v_dot8_u32_u4", integerDot(4), u32, u32, u32, u32)
}

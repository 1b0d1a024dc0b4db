package oracle

import (
	"fmt"
	"math"

	"github.com/wavelift/wavelift/isa/program"
)

// saturated drops the fraction of x and limits it to a kind. A NaN gives zero.
func saturated(x float64, k kind) value {
	if math.IsNaN(x) {
		return value{}
	}
	return wrapped(limited(int64(min(max(x, -0x1p40), 0x1p40)), k))
}

// whole rounds x to an integer.
func whole(x float64, mode program.Rounding) float64 {
	return [...]func(float64) float64{
		program.RoundNearestEven: math.RoundToEven, program.RoundUp: math.Ceil,
		program.RoundDown: math.Floor, program.RoundTowardZero: math.Trunc,
	}[mode](x)
}

// floored is the integer below x. For a NaN, the manuals give zero, and CLRX
// measured the limit on the side of its sign.
func (l *lane) floored(x float64) value {
	if math.IsNaN(x) && l.either() {
		return wrapped(math.MaxInt32 + l.u(0)>>31)
	}
	return saturated(math.Floor(x), i32)
}

// normalised converts to a fraction of the greatest 16-bit integer.
func normalised(l *lane) value {
	x := min(max(l.f(0), -1), 1) * float64(limited(1<<16, l.dst))
	// No manual says whether the product is rounded to a float first, nor whether the mode applies.
	if near := float64(float32(x)); math.RoundToEven(near) != math.RoundToEven(x) && finite(x) && l.either() {
		x = near
	}
	if mode := l.rounding(l.src[0].format); mode != program.RoundNearestEven && l.either() {
		x = whole(x, mode)
	}
	return saturated(math.RoundToEven(x), l.dst)
}

func init() {
	for _, types := range []string{"f16_f32", "f32_f16", "f32_f64", "f64_f32"} {
		vector("v_cvt_"+types, func(l *lane) value { return l.round(l.f(0)) }, kindOf(types[:3]), kindOf(types))
	}
	for _, types := range [][2]string{{"f16", "i16"}, {"f16", "u16"}, {"f32", "i32"}, {"f32", "u32"}, {"f64", "i32"}, {"f64", "u32"}} {
		float, integer := kindOf(types[0]), kindOf(types[1])
		vector("v_cvt_"+types[0]+"_"+types[1], func(l *lane) value { return l.round(float64(l.i(0))) }, float, integer)
		vector("v_cvt_"+types[1]+"_"+types[0], func(l *lane) value { return saturated(l.f(0), integer) }, integer, float)
	}
	for n := range 4 {
		vector(fmt.Sprint("v_cvt_f32_ubyte", n), func(l *lane) value { return number(float64(l.u(0) >> (8 * n) & 255)) }, f32, u32)
	}
	vector("v_cvt_off_f32_i4", func(l *lane) value { return number(float64(extend(l.u(0), 4)) / 16) }, f32, u32)
	vector("v_cvt_flr_i32_f32", func(l *lane) value { return l.floored(l.f(0)) }, i32, f32)
	vector("v_cvt_rpi_i32_f32", func(l *lane) value {
		x := l.f(0) + 0.5
		// The manuals say "nearest", and also give a sum that might be rounded to a float.
		if near := float64(float32(x)); finite(x) && math.Floor(near) != math.Floor(x) && l.either() {
			x = near
		}
		return l.floored(x)
	}, i32, f32)
	vector("v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32", func(l *lane) value {
		offset := 8 * (l.u(1) & 3)
		return wrapped(l.u(2)&^(255<<offset) | saturated(whole(l.f(0), l.rounding(single)), kind{bits: 8}).bits<<offset)
	}, u32, f32, u32, u32)
	vector("v_cvt_i32_i16", func(l *lane) value { return wrapped(l.i(0)) }, i32, i16)
	vector("v_cvt_u32_u16", func(l *lane) value { return wrapped(l.u(0)) }, u32, u16)
	vector("v_cvt_norm_i16_f16", normalised, i16, f16)
	vector("v_cvt_norm_u16_f16", normalised, u16, f16)

	both := func(name string, dst, src kind, compute func(*lane) value) {
		define(name, (&meaning{dst: dst, src: []kind{src}, shape: pair, compute: compute}).run)
	}
	both("v_cvt_pknorm_i16_f16", i16, f16, normalised)
	both("v_cvt_pknorm_u16_f16", u16, f16, normalised)
	both("v_cvt_pknorm_i16_f32", i16, f32, normalised)
	both("v_cvt_pknorm_u16_f32", u16, f32, normalised)
	both("v_cvt_pk_i16_i32", i16, i32, func(l *lane) value { return wrapped(limited(l.i(0), i16)) })
	both("v_cvt_pk_u16_u32", u16, u32, func(l *lane) value { return wrapped(limited(l.i(0), u16)) })
	both("v_cvt_pk_i16_f32", i16, f32, func(l *lane) value { return saturated(l.f(0), i16) })
	both("v_cvt_pk_u16_f32", u16, f32, func(l *lane) value { return saturated(l.f(0), u16) })
	both("v_cvt_pkrtz_f16_f32", f16, f32, func(l *lane) value {
		return number(l.roundTo(half, exactly(l.f(0)), program.RoundTowardZero))
	})
	both("v_pack_b32_f16", f16, f16, func(l *lane) value {
		// The manuals copy the halves; LLVM and Mesa take it to flush as arithmetic does.
		if x := l.unflushed(0); !half.isSubnormal(x) || l.either() {
			return number(x)
		}
		return l.round(l.f(0))
	})
}

package oracle

import (
	"math"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// Half returns the number that the bits of an f16 stand for.
func Half(bits uint16) float64 { return half.decode(uint64(bits)) }

// A byteFormat is a row of the manuals' tables of 8-bit floats.
type byteFormat struct {
	fraction, bias int
	huge           float64
	// fnuz says that 0x80 is the NaN.
	fnuz bool
}

func byteFormatOf(arch isa.Arch, name string) byteFormat {
	switch cdna := arch == isa.GFX942; {
	case cdna && name == "fp8":
		return byteFormat{3, 8, 240, true}
	case cdna:
		return byteFormat{2, 16, 57344, true}
	case name == "fp8":
		return byteFormat{3, 7, 448, false}
	}
	return byteFormat{2, 15, 57344, false}
}

// size returns what a magnitude would stand for if none were special.
func (f byteFormat) size(magnitude int) float64 {
	exponent, fraction := magnitude>>f.fraction, magnitude%(1<<f.fraction)
	if exponent != 0 {
		fraction += 1 << f.fraction
	}
	return math.Ldexp(float64(fraction), max(exponent, 1)-f.bias-f.fraction)
}

// ByteFloat returns the number that a byte stands for as an architecture's "fp8" or "bf8".
func ByteFloat(arch isa.Arch, name string, bits uint8) float64 {
	f := byteFormatOf(arch, name)
	x := f.size(int(bits & 0x7f))
	switch {
	case x > f.huge && bits&0x7f == 0x7c:
		x = math.Inf(1)
	case x > f.huge, f.fnuz && bits == 0x80:
		return math.NaN()
	}
	return math.Copysign(x, float64(int8(bits)))
}

// toByte searches the format's numbers for the nearest to a size, or the one below it.
func (l *lane) toByte(name string, x, size float64, truncate bool) uint64 {
	f, sign := byteFormatOf(l.inst.Arch, name), bit(math.Signbit(x))<<7
	nan := func() uint64 {
		if f.fnuz {
			return 0x80
		}
		l.open = l.open || name == "bf8" // which has three
		return bit(l.either())<<7 | 0x7f
	}
	if math.IsNaN(x) {
		return nan()
	}
	n := 0
	for f.size(n) <= f.huge && f.size(n+1) <= size {
		n++
	}
	if middle := (f.size(n) + f.size(n+1)) / 2; !truncate && f.size(n) <= f.huge && (size > middle || size == middle && n%2 != 0) {
		n++
	}
	switch {
	case n == 0 && f.fnuz:
		return 0
	case f.size(n) <= f.huge:
		return sign | uint64(n)
	case l.Mode.FP16Overflow:
		return sign | uint64(n-1)
	case name == "bf8" && !f.fnuz:
		return sign | 0x7c
	}
	return nan()
}

// byteSource returns byte i of a source, to which no modifier or selection applies.
func (l *lane) byteSource(n int, name string, i int) float64 {
	return ByteFloat(l.inst.Arch, name, uint8(l.whole(n, u32)>>(8*i)))
}

// rawSingle returns a 32-bit float with only abs and neg applied.
func (l *lane) rawSingle(n int) float64 { return single.decode(l.source(n, f32)) }

// unmodified defines an instruction that ignores clamp, omod, and all of SDWA that it does not read itself.
func unmodified(name string, m *meaning) {
	define(name, func(machine *Machine, inst *isa.Inst) Result {
		plain := *inst
		plain.Clamp, plain.OMod, plain.SDWA.DstSel, plain.SDWA.DstUnused = false, isa.OModNone, isa.SelDword, isa.UnusedPad
		return m.run(machine, &plain)
	})
}

func defineByteFloats(name string) {
	unmodified("v_cvt_f32_"+name, &meaning{dst: f32, src: []kind{u32}, compute: func(l *lane) value {
		i := [...]int{0, 2, 1, 3}[l.inst.OpSel&3]
		if offset, size := selection(l.inst.SDWA.SrcSel[0]); size == 8 {
			i = offset / 8
		}
		return number(l.byteSource(0, name, i))
	}})
	unmodified("v_cvt_pk_f32_"+name, &meaning{dst: f32, src: []kind{u32}, shape: words, compute: func(l *lane) value {
		return number(l.byteSource(0, name, l.part+2*int(bit(l.inst.OpSel&1 != 0 || l.inst.SDWA.SrcSel[0] == isa.SelWord1))))
	}})
	insert := func(l *lane, x uint64, offset uint8, size int) value {
		return value{bits: uint64(l.old())&^(ones(size)<<offset) | x<<offset}
	}
	unmodified("v_cvt_pk_"+name+"_f32", &meaning{dst: u32, src: []kind{f32, f32}, compute: func(l *lane) value {
		x, y := l.rawSingle(0), l.rawSingle(1)
		return insert(l, l.toByte(name, x, math.Abs(x), false)|l.toByte(name, y, math.Abs(y), false)<<8, l.inst.OpSel>>3&1*16, 16)
	}})
	unmodified("v_cvt_sr_"+name+"_f32", &meaning{dst: u32, src: []kind{f32, u32}, compute: func(l *lane) value {
		// The random bits count in units of the source's last place.
		x := l.rawSingle(0)
		size := math.Abs(x)
		if finite(x) {
			size += single.ulp(x) * float64(l.u(1)>>(9+byteFormatOf(l.inst.Arch, name).fraction))
		}
		return insert(l, l.toByte(name, x, size, true), l.inst.OpSel>>2&3*8, 8)
	}})
	for _, other := range []string{"fp8", "bf8"} {
		vector("v_dot4_f32_"+name+"_"+other, func(l *lane) value {
			sum := l.f(2)
			for i := range 4 {
				sum = l.roundTo(single, single.fused(l.byteSource(0, name, i), l.byteSource(1, other, i), sum, 0, program.RoundNearestEven), program.RoundNearestEven)
			}
			return number(sum)
		}, f32, u32, u32, f32)
	}
}

func init() {
	defineByteFloats("fp8")
	defineByteFloats("bf8")
}

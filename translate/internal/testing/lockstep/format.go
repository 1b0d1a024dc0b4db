package lockstep

import (
	"math"
	"slices"

	"github.com/wavelift/wavelift/isa"
)

// A numberFormat says what a channel's bits stand for. The values are those of NFMT.
type numberFormat uint32

const (
	unorm numberFormat = iota
	snorm
	uscaled
	sscaled
	unsigned
	signed
	_
	float
)

func (n numberFormat) isSigned() bool  { return n == snorm || n == sscaled || n == signed }
func (n numberFormat) isInteger() bool { return n == unsigned || n == signed }

// A format is the sizes of an element's channels in bits, from the lowest up, and their meaning.
type format struct {
	channels []int
	number   numberFormat
}

// dataFormats is indexed by DFMT. The manuals name the channels from the highest down.
var dataFormats = [...][]int{
	1: {8}, {16}, {8, 8}, {32}, {16, 16}, {11, 11, 10}, {10, 11, 11}, {2, 10, 10, 10}, {10, 10, 10, 2},
	{8, 8, 8, 8}, {32, 32}, {16, 16, 16, 16}, {32, 32, 32}, {32, 32, 32, 32},
}

// formats has those that exist. Generation 10 numbers them in this order from 1, and the others by [format.split].
var formats = func() (all []format) {
	for _, channels := range dataFormats[1:] {
		numbers := []numberFormat{unorm, snorm, uscaled, sscaled, unsigned, signed}
		switch widest := slices.Max(channels); widest {
		case 32:
			numbers = []numberFormat{unsigned, signed, float}
		case 16, 11:
			numbers = append(numbers, float)
		}
		for _, number := range numbers {
			all = append(all, format{channels, number})
		}
	}
	return all
}()

// lastingFormats has those of generation 11, which numbers them without gaps.
var lastingFormats = slices.DeleteFunc(slices.Clone(formats), format.endedWithRDNA)

// split returns DFMT + NFMT<<4.
func (f format) split() uint32 {
	return uint32(slices.IndexFunc(dataFormats[:], func(c []int) bool { return slices.Equal(c, f.channels) })) | uint32(f.number)<<4
}

// Formats returns the numbers of an architecture's buffer formats.
func Formats(arch isa.Arch) (numbers []uint32) {
	for i, f := range formats {
		switch {
		case arch.Generation() < 10:
			numbers = append(numbers, f.split())
		case arch.Generation() >= 11 && !f.endedWithRDNA():
			numbers = append(numbers, uint32(len(numbers)+1))
		case arch < isa.GFX1030 || !f.endedWithRDNA():
			numbers = append(numbers, uint32(i+1))
		}
	}
	return numbers
}

// endedWithRDNA reports whether the table of the RDNA2 manual leaves a format out.
func (f format) endedWithRDNA() bool {
	return slices.Contains(f.channels, 11) && f.number != float || f.channels[0] == 2 && (f.number == uscaled || f.number == sscaled)
}

// WordFormat returns the number of the format 32_FLOAT, which compilers give to raw buffers.
func WordFormat(arch isa.Arch) uint32 {
	i := slices.IndexFunc(formats, func(f format) bool { return f.number == float && f.channels[0] == 32 })
	return Formats(arch)[i]
}

func formatOf(arch isa.Arch, number uint32) (format, bool) {
	i := int(number) - 1
	if arch.Generation() < 10 {
		i = slices.IndexFunc(formats, func(f format) bool { return uint32(f.number) == number>>4 && f.split() == number })
	}
	numbered := formats
	if arch.Generation() >= 11 {
		numbered = lastingFormats
	}
	if i < 0 || i >= len(numbered) {
		return format{}, false
	}
	return numbered[i], true
}

// start returns the first bit of a channel.
func (f format) start(channel int) (bits int) {
	for _, size := range f.channels[:channel] {
		bits += size
	}
	return bits
}

func (f format) bytes() int { return f.start(len(f.channels)) / 8 }

func (f format) alignment() int { return min(f.bytes(), 4) }

// A converter takes a channel to a component of 32 bits, or with d16 of 16, and back.
type converter struct {
	*wave
	number numberFormat
	d16    bool
}

func (c converter) one() uint32 {
	if c.number.isInteger() {
		return 1
	}
	return c.fromFloat(1)
}

// limits returns the range of the integers that a channel holds.
func (c converter) limits(size int) (lo, hi int64) {
	if c.number.isSigned() {
		return -1 << (size - 1), 1<<(size-1) - 1
	}
	return 0, 1<<size - 1
}

func (c converter) integer(bits uint32, size int) int64 {
	if c.number.isSigned() {
		return signExtend(uint64(bits), size)
	}
	return int64(field(bits, 0, size))
}

func (c converter) load(bits uint32, size int) uint32 {
	n := c.integer(bits, size)
	switch _, greatest := c.limits(size); c.number {
	case unorm, snorm:
		return c.fromFloat(max(float64(n)/float64(greatest), -1))
	case uscaled, sscaled:
		return c.fromFloat(float64(n))
	case float:
		if size < 32 {
			return c.fromFloat(c.fromSmall(bits, size))
		}
		if c.d16 {
			return c.toSmall(float64(math.Float32frombits(bits)), 16, math.Trunc)
		}
	}
	if c.d16 {
		c.openIf(c.integer(uint32(n), 16) != n, "no manual says how an integer is narrowed")
		return field(uint32(n), 0, 16)
	}
	return uint32(n)
}

func (c converter) store(component uint32, size int) uint32 {
	lo, hi := c.limits(size)
	if c.number.isInteger() {
		return uint32(min(max(c.integer(component, 32>>bit(c.d16)), lo), hi))
	}
	x := float64(math.Float32frombits(component))
	if c.d16 {
		x = c.fromSmall(component, 16)
	}
	switch {
	case c.number == float && size == 32 && !c.d16:
		return component
	case c.number == float && size == 32:
		return math.Float32bits(float32(x))
	case c.number == float:
		return c.toSmall(x, size, math.RoundToEven)
	}
	c.openIf(math.IsNaN(x), "it converts a NaN")
	c.openIf(c.number == uscaled || c.number == sscaled, "the manuals allow no store in a scaled format")
	scaled := min(max(x, float64(max(lo, -1))), 1) * float64(hi)
	c.openIf(math.RoundToEven(scaled) != math.RoundToEven(float64(float32(scaled))), "it matters how the product is rounded")
	return uint32(int32(math.RoundToEven(scaled)))
}

func (c converter) fromFloat(x float64) uint32 {
	if !c.d16 {
		return math.Float32bits(float32(x))
	}
	bits := c.toSmall(x, 16, math.RoundToEven)
	c.openIf(bits != c.toSmall(float64(float32(x)), 16, math.RoundToEven), "it matters whether it is rounded twice")
	return bits
}

// The floats of 10, 11 and 16 bits have five bits of exponent. Only the last has a sign.
const smallBias, smallInfinity = 15, 31

func fractionBits(size int) int { return min(size-5, 10) }

func (c converter) fromSmall(bits uint32, size int) float64 {
	n := fractionBits(size)
	fraction, exponent := float64(field(bits, 0, n)), int(field(bits, n, 5))
	x := math.Ldexp(fraction+float64(bit(exponent != 0)<<n), max(exponent, 1)-smallBias-n)
	if exponent == smallInfinity {
		c.openIf(fraction != 0, "it converts a NaN")
		x = math.Inf(1)
	}
	if size == 16 && bits>>15&1 != 0 {
		return -x
	}
	return x
}

func (c converter) toSmall(x float64, size int, round func(float64) float64) uint32 {
	c.openIf(math.IsNaN(x), "it converts a NaN")
	n, sign := fractionBits(size), bit(math.Signbit(x))<<15
	switch {
	case size < 16 && sign != 0:
		return 0
	case math.IsInf(x, 0):
		return sign | smallInfinity<<n
	}
	_, exponent := math.Frexp(max(math.Abs(x), math.Ldexp(1, 1-smallBias)))
	// The leading one of a normal number carries into the exponent.
	bits := uint32(exponent+smallBias-2)<<n + uint32(round(math.Ldexp(math.Abs(x), n+1-exponent)))
	c.openIf(bits >= smallInfinity<<n, "no manual says what an overflow gives")
	return sign | bits
}

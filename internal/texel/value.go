package texel

import (
	"math"
	"slices"
)

// Value is red, green, blue and alpha. A float64 holds any 32-bit integer.
// The values of an sRGB format are as stored, not linear.
type Value [4]float64

// Decode reads the texel at the start of data. Absent channels are zero.
func (f Format) Decode(data []byte) (v Value) {
	at := uint(0)
	for i, width := range f.Bits[:f.Channels()] {
		var bits uint64
		for n := (at + uint(width) + 7) / 8; n > at/8; n-- {
			bits = bits<<8 | uint64(data[n-1])
		}
		v[f.Order[i]] = DecodeChannel(f.Number, uint(width), bits>>(at%8)&(1<<width-1))
		at += uint(width)
	}
	return v
}

// Append adds the nearest texel to data.
func (f Format) Append(data []byte, v Value) []byte {
	var texel [16]byte
	at := uint(0)
	for i, width := range f.Bits[:f.Channels()] {
		bits := EncodeChannel(f.Number, uint(width), v[f.Order[i]]) << (at % 8)
		for n := at / 8; bits != 0; n, bits = n+1, bits>>8 {
			texel[n] |= byte(bits)
		}
		at += uint(width)
	}
	return append(data, texel[:f.Bytes]...)
}

// Step gives the distance from a value of a channel to the next that the format holds, or zero for integers.
func (f Format) Step(channel int, value float64) float64 {
	switch width := uint(f.Bits[max(slices.Index(f.Order[:], uint8(channel)), 0)]); {
	case width == 0:
		return 0
	case f.Number == Unorm || f.Number == SRGB:
		return 1 / float64(uint64(1)<<width-1)
	case f.Number == Snorm:
		return 1 / float64(uint64(1)<<(width-1)-1)
	case f.Number == Float && width < 32:
		return math.Ldexp(math.Abs(value), -int(fractionBits(width)))
	}
	return 0
}

// DecodeChannel reads the bits of one channel.
func DecodeChannel(n Number, width uint, bits uint64) float64 {
	signed := float64(int64(bits<<(64-width)) >> (64 - width))
	switch {
	case n == Unorm || n == SRGB:
		return float64(bits) / float64(uint64(1)<<width-1)
	case n == Snorm:
		return max(signed/float64(uint64(1)<<(width-1)-1), -1)
	case n == Sint || n == Sscaled:
		return signed
	case n != Float:
		return float64(bits)
	case width == 64:
		return math.Float64frombits(bits)
	case width == 32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return decodeSmallFloat(fractionBits(width), bits)
}

// EncodeChannel gives the bits of the nearest value of a channel.
func EncodeChannel(n Number, width uint, value float64) uint64 {
	mask := uint64(1)<<width - 1
	most, half := float64(mask), float64(mask>>1)
	switch {
	case n == Unorm || n == SRGB:
		return uint64(math.Round(min(max(value, 0), 1) * most))
	case n == Snorm:
		return uint64(int64(math.Round(min(max(value, -1), 1)*half))) & mask
	case n == Sint || n == Sscaled:
		return uint64(int64(math.Round(min(max(value, -half-1), half)))) & mask
	case n != Float:
		return uint64(math.Round(min(max(value, 0), most)))
	case width == 64:
		return math.Float64bits(value)
	case width == 32:
		return uint64(math.Float32bits(float32(value)))
	case width == 16 && math.Signbit(value):
		return 1<<15 | encodeSmallFloat(10, -value)
	}
	return encodeSmallFloat(fractionBits(width), max(value, 0))
}

// fractionBits is for floats of 16 bits or fewer, which all have five bits of exponent. Only the widest has a sign.
func fractionBits(width uint) uint { return min(width-5, 10) }

func decodeSmallFloat(fraction uint, bits uint64) float64 {
	sign, exponent, low := 1-2*float64(bits>>15), int(bits>>fraction&31), bits&(1<<fraction-1)
	switch {
	case exponent == 31 && low != 0:
		return math.NaN()
	case exponent == 31:
		return math.Inf(int(sign))
	case exponent > 0:
		low |= 1 << fraction
	}
	return sign * math.Ldexp(float64(low), max(exponent, 1)-15-int(fraction))
}

func encodeSmallFloat(fraction uint, value float64) uint64 {
	infinity := uint64(31) << fraction
	if math.IsNaN(value) {
		return infinity | 1
	}
	value = min(value, 1<<16)
	_, exponent := math.Frexp(max(value, 0x1p-14))
	// The leading one adds itself to the exponent field, as does a carry out of the fraction.
	return min(uint64(exponent+13)<<fraction+uint64(math.RoundToEven(math.Ldexp(value, int(fraction)+1-exponent))), infinity)
}

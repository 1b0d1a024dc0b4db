package corpus

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
)

// ElementType is "i", "u" or "f" followed by a width in bits.
type ElementType string

var elementBytes = map[ElementType]int{
	"i8": 1, "u8": 1, "i16": 2, "u16": 2, "f16": 2, "i32": 4, "u32": 4, "f32": 4, "i64": 8, "u64": 8, "f64": 8,
}

// Tolerance passes a float within ULP units in the last place, or within
// Abs + Rel×|want|. The zero Tolerance asks for the same bits. Any NaN matches any NaN.
type Tolerance struct {
	ULP      uint64
	Abs, Rel float64
	// SignlessZero lets the two zeros match even where the bounds are all zero.
	SignlessZero bool
}

// UnmarshalJSON reads "exact" or an object of bounds.
func (t *Tolerance) UnmarshalJSON(text []byte) error {
	if string(text) == `"exact"` {
		*t = Tolerance{}
		return nil
	}
	type bounds Tolerance
	*t = Tolerance{SignlessZero: true}
	return json.Unmarshal(text, (*bounds)(t))
}

// Compare describes the first element that differs, and counts those that do.
func Compare(got, want []byte, element ElementType, t Tolerance) error {
	size := elementBytes[element]
	if size == 0 || len(want)%size != 0 {
		return fmt.Errorf("%d bytes are no array of %q", len(want), element)
	}
	if len(got) != len(want) {
		return fmt.Errorf("got %d bytes, want %d", len(got), len(want))
	}
	if bytes.Equal(got, want) {
		return nil
	}
	var first string
	count := 0
	for at := 0; at < len(want); at += size {
		g, w := bitsOf(got[at:at+size]), bitsOf(want[at:at+size])
		if g == w || element[0] == 'f' && t.passes(g, w, size) {
			continue
		}
		if count++; count > 1 {
			continue
		}
		first = fmt.Sprintf("element %d is %#x, want %#x", at/size, g, w)
		if element[0] == 'f' {
			first += fmt.Sprintf(" (%g and %g)", floatOf(g, size), floatOf(w, size))
		}
	}
	if count == 0 {
		return nil
	}
	return fmt.Errorf("%s; %d of %d differ", first, count, len(want)/size)
}

func (t Tolerance) passes(gotBits, wantBits uint64, size int) bool {
	got, want := floatOf(gotBits, size), floatOf(wantBits, size)
	if math.IsNaN(got) || math.IsNaN(want) {
		return math.IsNaN(got) && math.IsNaN(want)
	}
	if t == (Tolerance{}) || math.IsInf(got, 0) || math.IsInf(want, 0) {
		return false
	}
	sign := uint64(1) << (8*size - 1)
	g, w := gotBits&^sign, wantBits&^sign
	ulps := max(g, w) - min(g, w)
	if (gotBits^wantBits)&sign != 0 {
		ulps = g + w
	}
	return ulps <= t.ULP || math.Abs(got-want) <= t.Abs+t.Rel*math.Abs(want)
}

func bitsOf(element []byte) uint64 {
	var wide [8]byte
	copy(wide[:], element)
	return binary.LittleEndian.Uint64(wide[:])
}

func floatOf(bits uint64, size int) float64 {
	switch size {
	case 8:
		return math.Float64frombits(bits)
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

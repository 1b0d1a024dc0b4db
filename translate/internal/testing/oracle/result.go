package oracle

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Result says how an instruction's results may differ from those that it left in the registers.
type Result struct {
	// Open has the lanes whose results no manual gives.
	Open uint64
	// Subnormal has the lanes that met a subnormal number, as an input or on the way.
	Subnormal uint64

	// allowed lists the patterns of each lane's vector destination, if any lane has more than one value.
	allowed *[64][]pattern
}

// A pattern is a set of values of a vector destination: its bits, but for up to two floats.
type pattern struct {
	words  [4]uint32
	floats [2]span
}

// A span is the floats from lo to hi, with -0 below +0, at a bit offset. If lo
// is a NaN, it is every NaN.
type span struct {
	format *format
	offset int
	lo, hi float64
}

func (s span) has(x float64) bool {
	if math.IsNaN(s.lo) || math.IsNaN(x) {
		return math.IsNaN(s.lo) && math.IsNaN(x)
	}
	return !before(x, s.lo) && !before(s.hi, x)
}

func before(a, b float64) bool { return a < b || a == b && math.Signbit(a) && !math.Signbit(b) }

func (p *pattern) isExact() bool { return p.floats[0].format == nil && p.floats[1].format == nil }

func (p *pattern) has(got []uint32) bool {
	words := p.words
	copy(words[:], got)
	low, want := uint64(words[0])|uint64(words[1])<<32, uint64(p.words[0])|uint64(p.words[1])<<32
	var free uint64
	for _, s := range p.floats {
		if s.format == nil {
			continue
		}
		if !s.has(s.format.decode(low >> s.offset & ones(s.format.bits))) {
			return false
		}
		free |= ones(s.format.bits) << s.offset
	}
	return (low^want)&^free == 0 && slices.Equal(words[2:], p.words[2:])
}

// Allows reports whether got is one of several values that a lane's vector destination may have.
func (r *Result) Allows(lane int, got []uint32) bool {
	return r.allowed != nil && slices.ContainsFunc(r.allowed[lane], func(p pattern) bool { return p.has(got) })
}

// Describe lists in words what [Result.Allows] allows. It is empty if that is nothing.
func (r *Result) Describe(lane int) string {
	if r.allowed == nil {
		return ""
	}
	var texts []string
	for _, p := range r.allowed[lane] {
		text := fmt.Sprintf("%#x", uint64(p.words[0])|uint64(p.words[1])<<32)
		for _, s := range p.floats {
			if s.format != nil {
				text += fmt.Sprintf(" with an f%d in [%g, %g] at bit %d", s.format.bits, s.lo, s.hi, s.offset)
			}
		}
		texts = append(texts, text)
	}
	return strings.Join(slices.Compact(texts), " or ")
}

// IsUnique reports whether the registers hold the only result that is allowed.
func (r *Result) IsUnique() bool {
	if r.allowed != nil {
		for _, patterns := range r.allowed {
			if slices.ContainsFunc(patterns, func(p pattern) bool { return !p.isExact() || p.words != patterns[0].words }) {
				return false
			}
		}
	}
	return r.Open == 0
}

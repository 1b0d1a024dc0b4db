package privatelds

import (
	"math"
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A sum is lane × the lane's number + constant + the terms, modulo 2³².
type sum struct {
	lane, constant uint32
	terms          []term
}

// A part is (value − lane × the lane's number − constant) & mask.
type part struct {
	value                ir.Value
	lane, constant, mask uint32
}

// A term is a part times a factor. The part is at most max, and its lowest align bits are zero.
type term struct {
	part
	factor uint32
	max    uint64
	align  int
}

func (t term) alignment() int { return bits.TrailingZeros32(t.factor) + t.align }
func (t term) reach() int64   { return int64(min(uint64(t.factor)*t.max, math.MaxUint32)) }

// reach is the most that the terms add.
func (s *sum) reach() (total int64) {
	for _, t := range s.terms {
		total += t.reach()
	}
	return total
}

// alignment counts the low bits that are zero in the constant and in each term.
func (s *sum) alignment() int {
	least := bits.TrailingZeros32(s.constant)
	for _, t := range s.terms {
		least = min(least, t.alignment())
	}
	return least
}

func (s *sum) add(other sum, factor uint32) {
	s.lane, s.constant = s.lane+factor*other.lane, s.constant+factor*other.constant
	for _, t := range other.terms {
		t.factor *= factor
		if i := slices.IndexFunc(s.terms, func(known term) bool { return known.part == t.part }); i >= 0 {
			s.terms[i].factor += t.factor
		} else {
			s.terms = append(s.terms, t)
		}
	}
	s.terms = slices.DeleteFunc(s.terms, func(t term) bool { return t.factor == 0 })
}

// maxSteps bounds the work on one address.
const maxSteps = 400

// A parser takes addresses apart.
type parser struct {
	f *ir.Func
	// fromLane marks the values that are computed from the lane's number.
	fromLane []bool
	steps    int
	// inChoice leaves choices whole, while the operands of one are taken apart.
	inChoice bool
}

func isChoice(op ir.Op) bool { return op == ir.Phi || op == ir.Select || op == ir.Masked }

// numbers returns the operands of a value without a choice's condition.
func numbers(f *ir.Func, v ir.Value) []ir.Value {
	if op := f.Op(v); op == ir.Select || op == ir.Masked {
		return f.Args(v)[1:]
	}
	return f.Args(v)
}

func newParser(f *ir.Func) *parser {
	p := &parser{f: f, fromLane: make([]bool, len(f.Insts))}
	// The second pass is for the phis of loops. A value that is missed only stays whole.
	for range 2 {
		for v := ir.Zero; v < f.Next(); v++ {
			op := f.Op(v)
			p.fromLane[v] = op == ir.LaneID || !op.IsAccess() && slices.ContainsFunc(numbers(f, v), func(arg ir.Value) bool { return p.fromLane[arg] })
		}
	}
	return p
}

func (p *parser) address(v ir.Value) sum {
	p.steps = 0
	return p.sumOf(v)
}

func (p *parser) sumOf(v ir.Value) (s sum) {
	f, in := p.f, p.f.At(v)
	x, y := in.Args[0], in.Args[1]
	switch p.steps++; {
	case in.Op == ir.Const:
		s.constant = uint32(in.Max)
	case in.Op == ir.LaneID:
		s.lane = 1
	case p.steps > maxSteps:
		return p.whole(v)
	case in.Op == ir.Add, (in.Op == ir.Or || in.Op == ir.Xor) && (liesBelow(f, x, y) || liesBelow(f, y, x)):
		s = p.sumOf(x)
		s.add(p.sumOf(y), 1)
	case in.Op == ir.Sub:
		s = p.sumOf(x)
		s.add(p.sumOf(y), math.MaxUint32)
	case in.Op == ir.Shl && f.Op(y) == ir.Const:
		s.add(p.sumOf(x), 1<<(f.At(y).Max%32))
	case in.Op == ir.Mul && f.Op(y) == ir.Const:
		s.add(p.sumOf(x), uint32(f.At(y).Max))
	case in.Op == ir.And && f.Op(y) == ir.Const && bits.OnesCount32(-uint32(f.At(y).Max)) == 1:
		return p.roundedDown(v, p.sumOf(x), uint32(f.At(y).Max))
	case isChoice(in.Op) && p.fromLane[v] && !p.inChoice:
		return p.choice(v)
	default:
		return p.whole(v)
	}
	return s
}

func (p *parser) whole(v ir.Value) sum {
	in := p.f.At(v)
	return sum{terms: []term{{part{value: v, mask: math.MaxUint32}, 1, min(in.Max, math.MaxUint32), int(in.Align)}}}
}

// roundedDown returns v, which is a sum without its low bits. One term at most may have any of those.
func (p *parser) roundedDown(v ir.Value, s sum, mask uint32) sum {
	low := bits.TrailingZeros32(mask)
	unaligned := func(t term) bool { return t.alignment() < low }
	i := slices.IndexFunc(s.terms, unaligned)
	if (s.lane|s.constant)&^mask != 0 || i >= 0 && (s.terms[i].factor != 1 || slices.ContainsFunc(s.terms[i+1:], unaligned)) {
		return p.whole(v)
	}
	if i >= 0 {
		s.terms[i].mask, s.terms[i].align = s.terms[i].mask&mask, low
	}
	return s
}

// choice takes apart a pointer that branches, masks or a loop give several values. All that it starts from must have one stride.
func (p *parser) choice(v ir.Value) sum {
	p.inChoice = true
	defer func() { p.inChoice = false }()
	rest := term{part: part{value: v, mask: math.MaxUint32}, factor: 1, align: 32}
	var starts []sum
	for i, found := 0, []ir.Value{v}; i < len(found); i++ {
		for _, arg := range numbers(p.f, found[i]) {
			if p.f.Op(arg) == ir.Undef {
				continue
			}
			s := p.sumOf(arg)
			at := slices.IndexFunc(s.terms, func(t term) bool {
				return isChoice(p.f.Op(t.value)) && p.fromLane[t.value] && t.factor == 1 && t.mask == math.MaxUint32
			})
			if at < 0 || s.lane != 0 {
				starts = append(starts, s)
				continue
			}
			if next := s.terms[at].value; !slices.Contains(found, next) {
				found = append(found, next)
			}
			// What is left is a step, which a loop may take any number of times.
			if s.terms = slices.Delete(s.terms, at, at+1); s.constant != 0 || len(s.terms) > 0 {
				rest.max, rest.align = math.MaxUint32, min(rest.align, s.alignment())
			}
		}
		if p.steps > maxSteps {
			return p.whole(v)
		}
	}
	if len(starts) == 0 || slices.ContainsFunc(starts, func(s sum) bool { return s.lane != starts[0].lane }) {
		return p.whole(v)
	}
	rest.lane, rest.constant = starts[0].lane, starts[0].constant
	for _, s := range starts {
		rest.constant = min(rest.constant, s.constant)
	}
	for _, s := range starts {
		s.constant -= rest.constant
		rest.max, rest.align = max(rest.max, min(uint64(s.constant)+uint64(s.reach()), math.MaxUint32)), min(rest.align, s.alignment())
	}
	return sum{rest.lane, rest.constant, []term{rest}}
}

// liesBelow reports whether every bit of x is below every bit of y.
func liesBelow(f *ir.Func, x, y ir.Value) bool { return f.At(x).Max>>f.At(y).Align == 0 }

package privatelds

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A sum is lane × the lane's number + constant + the terms, modulo 2³².
type sum struct {
	lane, constant uint32
	terms          []term
}

type term struct {
	value  ir.Value
	factor uint32
}

// maxSteps bounds the work on one address.
const maxSteps = 100

func sumOf(f *ir.Func, address ir.Value) (s sum) {
	work := []term{{address, 1}}
	for steps := 0; len(work) > 0; steps++ {
		t := work[len(work)-1]
		work = work[:len(work)-1]
		in := f.At(t.value)
		x, y := in.Args[0], in.Args[1]
		switch {
		case in.Op == ir.Const:
			s.constant += t.factor * uint32(in.Max)
		case in.Op == ir.LaneID:
			s.lane += t.factor
		case steps >= maxSteps:
			s.add(t)
		case in.Op == ir.Add, (in.Op == ir.Or || in.Op == ir.Xor) && (liesBelow(f, x, y) || liesBelow(f, y, x)):
			work = append(work, term{x, t.factor}, term{y, t.factor})
		case in.Op == ir.Sub:
			work = append(work, term{x, t.factor}, term{y, -t.factor})
		case in.Op == ir.Shl && f.Op(y) == ir.Const:
			work = append(work, term{x, t.factor << (f.At(y).Max % 32)})
		case in.Op == ir.Mul && f.Op(y) == ir.Const:
			work = append(work, term{x, t.factor * uint32(f.At(y).Max)})
		default:
			s.add(t)
		}
	}
	s.terms = slices.DeleteFunc(s.terms, func(t term) bool { return t.factor == 0 })
	return s
}

func (s *sum) add(t term) {
	if i := slices.IndexFunc(s.terms, func(known term) bool { return known.value == t.value }); i >= 0 {
		s.terms[i].factor += t.factor
	} else {
		s.terms = append(s.terms, t)
	}
}

// liesBelow reports whether every bit of x is below every bit of y.
func liesBelow(f *ir.Func, x, y ir.Value) bool { return f.At(x).Max>>f.At(y).Align == 0 }

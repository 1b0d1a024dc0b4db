package oracle

import (
	"cmp"
	"math"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// An order is a set of the ways that two numbers can stand to each other.
type order uint8

const (
	less order = 1 << iota
	equal
	greater
	unordered

	anyOrder = less | equal | greater | unordered
)

func orderOf[T cmp.Ordered](a, b T) order {
	switch {
	case a < b:
		return less
	case a > b:
		return greater
	case a == b:
		return equal
	}
	return unordered
}

var conditions = map[string]order{
	"f": 0, "lt": less, "eq": equal, "le": less | equal, "gt": greater, "ge": greater | equal,
	"lg": less | greater, "ne": less | greater, "o": anyOrder ^ unordered, "u": unordered, "t": anyOrder, "tru": anyOrder,
	"nlt": anyOrder ^ less, "neq": anyOrder ^ equal, "nle": greater | unordered, "ngt": anyOrder ^ greater,
	"nge": less | unordered, "nlg": equal | unordered,
}

// The signalling compares differ only in the exceptions that they raise, and
// those that write EXEC only in their destinations.
func init() {
	for op := range isa.Op(isa.NumOps) {
		if op.Family() != isa.FamilyCompare {
			continue
		}
		name := op.String()
		k, condition := kindOf(name), strings.Split(name, "_")[2]
		if outcomes, ok := conditions[condition]; ok {
			vector(name, func(l *lane) value { l.maskOut = outcomes&l.order() != 0; return value{} }, kind{}, k, k)
		} else if condition == "class" {
			classes := u32
			if k == f16 {
				classes = f16
			}
			vector(name, func(l *lane) value { l.maskOut = l.u(1)>>class(k.format, l.u(0))&1 != 0; return value{} }, kind{}, k, classes)
		}
	}
}

func (l *lane) order() order {
	switch k := l.src[0]; {
	case k.format != nil:
		return orderOf(l.f(0), l.f(1))
	case k.signed:
		return orderOf(l.i(0), l.i(1))
	}
	return orderOf(l.u(0), l.u(1))
}

// class returns the bit of v_cmp_class for a number: after the two NaNs, the
// classes run from negative to positive infinity.
func class(f *format, bits uint64) int {
	x, fromZero := f.decode(bits), 2
	switch {
	case f.isSignalling(bits):
		return 0
	case math.IsNaN(x):
		return 1
	case x == 0:
		fromZero = 0
	case f.isSubnormal(x):
		fromZero = 1
	case math.IsInf(x, 0):
		fromZero = 3
	}
	if math.Signbit(x) {
		return 5 - fromZero
	}
	return 6 + fromZero
}

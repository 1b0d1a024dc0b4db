package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// dual lifts both operations of VOPD. The first one's result is held back until the second has read its sources.
func (l *lifter) dual(first meaning) {
	both, r := l.inst, l.arg(isa.Dst).Reg
	before := l.fresh[r]
	l.lanes = ir.None
	first(l)
	result := l.fresh[r]
	l.fresh[r], l.second = before, both.Second()
	l.inst = &l.second
	l.ops.meanings[l.inst.Op](l)
	l.fresh[r], l.inst = result, both
}

package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// setSkip sets VSKIP in the MODE register. While it is set, no vector instruction is issued.
func (l *lifter) setSkip() {
	l.setMode(guest.ModeVSkip, l.AndK(l.Shr(l.read(isa.Src0), l.read(isa.Src1)), 1))
}

// issues returns whether the wave issues vector instructions.
func (l *lifter) issues() ir.Value { return l.EqK(l.scalar(regSkip), 0) }

func isVector(op isa.Op) bool {
	family := op.Family()
	return family != isa.FamilyScalarALU && family != isa.FamilyControl && family != isa.FamilyScalarMemory
}

// unlessSkipped lifts a vector instruction that may be skipped. That is more
// than having no active lane: the masks and the scalars that it writes stay too.
func (l *lifter) unlessSkipped(lift meaning) {
	issued := l.issues()
	l.flush()
	before := l.save(1)
	l.lanes = issued
	lift(l)
	l.flush()
	for i, old := range l.saved(&before) {
		if written := l.regs[i]; written != old {
			l.regs[i] = old
			l.regs[i] = l.Select(issued, l.asWord(i, written), l.asWord(i, l.register(i)))
		}
	}
	l.active = ir.None
	l.release(&before)
}

package lift

import (
	"fmt"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The accumulation registers follow the last possible VGPR in regs, in a program that writes any.
// They are written too seldom to be worth keeping fresh, so each write gets its mask at once.

// storedAccumulator returns an accumulation register in all lanes.
func (l *lifter) storedAccumulator(r isa.Reg) ir.Value {
	v := l.Undef(ir.I32)
	if i := flow.FirstAccumulator + int(r); i < l.firstExport {
		v = l.register(i)
	}
	return v
}

// accumulator returns one for use in the active lanes only.
func (l *lifter) accumulator(r isa.Reg) ir.Value { return l.unmasked(l.storedAccumulator(r)) }

// setAccumulator writes one in the lanes where the instruction acts.
func (l *lifter) setAccumulator(r isa.Reg, v ir.Value) {
	if l.lanes != ir.None {
		v = l.Select(l.lanes, v, l.accumulator(r))
	}
	if active := l.execBit(); active != ir.True {
		v = l.Make(ir.Masked, ir.I32, 0, active, v, l.storedAccumulator(r))
	}
	l.setWholeAccumulator(r, v)
}

func (l *lifter) setWholeAccumulator(r isa.Reg, v ir.Value) {
	if i := flow.FirstAccumulator + int(r); i < l.firstExport {
		l.regs[i] = v
	}
}

// accumulatorSource returns v, which was found in an accumulation register, as an operand.
func (l *lifter) accumulatorSource(role isa.Role, r isa.Reg, v ir.Value) ir.Value {
	if role != isa.Dst && l.Op(v) == ir.Undef {
		return l.unloaded(ir.AGPR + ir.Register(r))
	}
	return v
}

// checkAccumulators warns of a program whose VGPRs run on into the accumulation registers of the same file.
func (l *lifter) checkAccumulators() {
	if offset := int(l.u.Context.VGPRs); l.chip.Accumulators == guest.AccumulatorsUnified && l.graph.VGPRs > offset {
		l.report.Warn(l.u.Program.Entry, reflection.WarnUnconfirmed, fmt.Sprintf(
			"it writes v%d, but the accumulation registers start after v%d; the two are kept apart", l.graph.VGPRs-1, offset-1))
	}
}

package lift

import (
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// trap is the meaning of traps, halts and illegal instructions. The flow
// graph ends the wave; a kernel's also leaves word of that for the host.
// The message of s_sendmsghalt is for a debugger, and is dropped.
func (l *lifter) trap() {
	switch {
	case !flow.Traps(l.u, l.inst):
	case l.u.Program.Kernel == nil:
		l.report.Warn(l.Site, reflection.WarnMachineState, "it halts the wave or is illegal, and nothing would resume it; the wave ends there")
	default:
		l.traps = append(l.traps, l.Site)
		// Every thread reports, whatever EXEC says, so that no lane has to stand for its wave.
		word := l.suppliedAddress(ir.TrapReport, 2)
		when, access := l.And(l.NonZero(word), l.holdsThread()), (ir.Global | ir.Supplied).Sized(4).Doing(ir.AtomicUMax)
		l.Make(ir.Atomic, ir.I32, uint32(access), when, word, l.U32(l.Site+1), ir.Zero)
	}
}

// suppliedAddress returns an address from the host, which promises that its low bits are zero.
func (l *lifter) suppliedAddress(source ir.Parameter, bits uint8) ir.Value {
	return l.Pack(l.Param(source.Aligned(bits)), l.Param(source+1))
}

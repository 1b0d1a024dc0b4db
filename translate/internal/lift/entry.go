package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// entryVGPRs is the most VGPRs that the hardware loads.
const entryVGPRs = 3

// enterProgram sets the registers that the hardware loads.
func (l *lifter) enterProgram() {
	l.enterMode()
	for i := range l.u.Context.UserSGPRs {
		l.setScalar(isa.Reg(i), l.Param(ir.UserData+ir.Parameter(i)))
	}
	if l.u.Program.Kernel != nil {
		l.enterKernel()
	}
	if l.u.Context.Stage == program.StageCompute {
		l.enterCompute()
	}
}

func (l *lifter) enterCompute() {
	u, c := l.u, l.u.Context.Compute
	next := isa.Reg(u.Context.UserSGPRs)
	for axis, loaded := range c.GroupIDs {
		if loaded {
			l.setScalar(next, l.Make(ir.GroupID, ir.I32, uint32(axis)))
			next++
		}
	}
	if c.GroupInfo {
		first := l.Select(l.EqK(l.waveID(), 0), l.U32(1<<31), ir.Zero)
		l.setScalar(next, l.Or(l.Or(l.Bounded(ir.WaveCount, 0, u.Waves()), l.ShlK(l.waveID(), 6)), first))
		next++
	}
	// Scratch memory is the invocation's own, so the wave's offset in it is zero.
	l.setScalar(next, ir.Zero)

	for axis := range c.ThreadIDComponents {
		l.setWholeVGPR(isa.Reg(axis), l.Bounded(ir.ThreadID, axis, u.Group[axis]-1))
	}
	present := ir.True
	if u.HasAbsentLanes() {
		present = l.Make(ir.Present, ir.Bool, 0)
	}
	l.setScalar(isa.ExecHi, ir.Zero)
	l.setScalars(isa.ExecLo, l.ballot(present))
}

// leaveProgram is the last thing that a wave does.
func (l *lifter) leaveProgram() {}

// outlivesProgram reports whether leaveProgram reads a register.
func outlivesProgram(int) bool { return false }

func (l *lifter) sendMessage() {
	l.refuse("messages to fixed-function hardware have no meaning in a compute shader")
}

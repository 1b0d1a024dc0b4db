package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// What a wave asks of the hardware around it: registers, the time, and barriers that come in two steps.

// deallocates reports whether an s_sendmsg only gives back the VGPRs of a wave that is about to end.
func (l *lifter) deallocates(inst *isa.Inst) bool {
	return l.chip.DeallocMessage && guest.WideMessage(inst.SImm16) == guest.WideMessageDeallocVGPRs
}

// allocateVGPRs always succeeds, since a wave here has every register that its code names.
func (l *lifter) allocateVGPRs() { l.setSCC(ir.True) }

func (l *lifter) askMessage() {
	answer := l.U64(0)
	if guest.WideMessage(l.arg(isa.Src0).Value) == guest.WideMessageRealTime {
		answer = l.clock()
	} else {
		l.report.Warn(l.Site, reflection.WarnMachineState, "it asks about the queue, the trap handler or the wave's place in the machine, and is given zero")
	}
	if l.arg(isa.Dst).Width == 1 {
		answer = l.Lo(answer)
	}
	l.write(isa.Dst, answer)
}

// A wave that has signalled a barrier may go on until it waits for it. Here the waves meet at the wait,
// which is one of the orders in which the hardware may run them, and the first wave is the first to signal.

func (l *lifter) signalBarrier() {
	o := l.arg(isa.Src0)
	if !o.IsConstant() {
		l.refuse(reasonNamedBarrier)
		return
	}
	counts := l.checkBarrier(guest.Barrier(uint8(o.Value))) && l.u.Stage.Workgroup
	if l.inst.Op == isa.SBarrierSignalIsfirst {
		// A wave that is alone in its workgroup does not count as being in one.
		several := l.ULt(l.U32(1), l.Bounded(ir.WaveCount, 0, l.u.Waves()))
		l.setSCC(l.And(ir.Truth(counts), l.And(several, l.EqK(l.waveID(), 0))))
	}
}

func (l *lifter) waitForBarrier() {
	if l.checkBarrier(guest.Barrier(uint8(l.inst.SImm16))); flow.IsBarrier(l.inst) {
		l.barrier()
	}
}

// checkBarrier reports whether a barrier is the workgroup's. Outside a trap handler, that handler's own does nothing.
func (l *lifter) checkBarrier(b guest.Barrier) bool {
	if b != guest.BarrierWorkgroup && b != guest.BarrierTrap && b != guest.BarrierNone {
		l.refuse(reasonNamedBarrier)
	}
	return b == guest.BarrierWorkgroup
}

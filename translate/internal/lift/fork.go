package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// The branch stack of fork and join lies in the SGPRs from s0, with four for each
// entry: a mask, then an address. Its pointer is MODE.CSP.
const entrySGPRs = 4

func (l *lifter) stackPointer() ir.Value {
	return l.FieldU(l.scalar(regMode), l.chip.Mode.CSP.Shift(), l.chip.Mode.CSP.Width())
}

func (l *lifter) setStackPointer(v ir.Value) {
	csp := l.chip.Mode.CSP
	l.setScalar(regMode, l.insertField(l.scalar(regMode), v, csp.Shift(), csp.Width()))
}

// eachStackWord visits the SGPRs of each entry that a pointer can name, with whether it does.
func (l *lifter) eachStackWord(pointer ir.Value, visit func(r isa.Reg, named ir.Value)) {
	first, end, _ := l.reach(pointer, 1<<l.chip.Mode.CSP.Width())
	for r := first * entrySGPRs; r < end*entrySGPRs; r++ {
		visit(isa.Reg(r), l.EqK(pointer, uint64(r/entrySGPRs)))
	}
}

// fork takes the side with fewer lanes first, and leaves the other on the stack.
func (l *lifter) fork() {
	next := l.Site + uint32(l.inst.Size)
	target := l.codeAddress(next + 4*uint32(l.inst.SImm16))
	if l.inst.Op == isa.SCbranchGFork {
		target = l.read(isa.Src1)
		l.setScalar(regTarget, l.Lo(target))
	}
	exec, condition := l.mask(isa.ExecLo), l.read(isa.Src0)
	pass, fail := l.And(exec, condition), l.And(exec, l.Not(condition))
	splits := l.And(l.NonZero(pass), l.NonZero(fail))
	failsFirst := l.ULt(sCount(l, fail, ir.None), sCount(l, pass, ir.None))
	l.taken = l.Select(splits, l.Not(failsFirst), l.EqK(fail, 0))

	mask, address := l.Select(failsFirst, pass, fail), l.Select(failsFirst, target, l.codeAddress(next))
	entry, pointer := [entrySGPRs]ir.Value{l.Lo(mask), l.Hi(mask), l.Lo(address), l.Hi(address)}, l.stackPointer()
	l.eachStackWord(pointer, func(r isa.Reg, named ir.Value) {
		l.setScalar(r, l.Select(l.And(splits, named), entry[r%entrySGPRs], l.storedScalar(r)))
	})
	l.setStackPointer(l.Add(pointer, l.Bit(splits)))
	l.setScalars(isa.ExecLo, l.Select(splits, l.Select(failsFirst, fail, pass), exec))
}

// joinFork resumes the last side on the stack, until that is as deep as it was at the first fork.
func (l *lifter) joinFork() {
	l.taken = l.Ne(l.stackPointer(), l.read(isa.Src0))
	l.setStackPointer(l.Sub(l.stackPointer(), l.Bit(l.taken)))
	entry := [entrySGPRs]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero}
	l.eachStackWord(l.stackPointer(), func(r isa.Reg, named ir.Value) {
		entry[r%entrySGPRs] = l.Select(named, l.storedScalar(r), entry[r%entrySGPRs])
	})
	l.setScalar(regTarget, entry[2])
	l.setScalars(isa.ExecLo, l.Select(l.taken, l.Pack(entry[0], entry[1]), l.mask(isa.ExecLo)))
}

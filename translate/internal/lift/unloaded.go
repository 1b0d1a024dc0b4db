package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// unloaded stands for a register into which nothing has been put on any path to here.
func (l *lifter) unloaded(r ir.Register) ir.Value {
	l.readsUnloaded = true
	return l.Make(ir.Unloaded, ir.I32, uint32(r))
}

// asSource returns v, which was found in a VGPR, as the source of an instruction.
func (l *lifter) asSource(r isa.Reg, v ir.Value) ir.Value {
	if l.Op(v) == ir.Undef {
		return l.unloaded(ir.VGPR + ir.Register(r))
	}
	return v
}

// markUnstarted returns next, which a loop's back edge brings to the phi of register i. If that is a sum or a product to which
// nothing gave a first value, it is made to depend on an unloaded register. Other phis often enter a compiler's loop undefined.
func (l *lifter) markUnstarted(i int, phi, next ir.Value) ir.Value {
	const depth = 4 // enough for the high word of a pointer under a mask
	if args := l.Args(phi); len(args) != 2 || l.Op(args[0]) != ir.Undef || i >= l.firstExport || !l.growsFrom(next, phi, depth) {
		return next
	}
	r := ir.Register(i)
	switch {
	case i >= flow.FirstVector:
		r = ir.VGPR + ir.Register(i-flow.FirstVector)
	case i >= isa.NumScalars:
		return next
	}
	defer func(site uint32) { l.Site = site }(l.Site)
	l.Site = l.At(next).Site
	return l.Or(next, l.unloaded(r))
}

// growsFrom reports whether v is arithmetic on a phi.
func (l *lifter) growsFrom(v, phi ir.Value, depth int) bool {
	in := l.At(v)
	operands := in.Args[:3]
	switch in.Op {
	case ir.Masked:
		operands = in.Args[1:2]
	case ir.Add, ir.Sub, ir.Mul, ir.FAdd, ir.FSub, ir.FMul, ir.FMA, ir.Lo, ir.Hi, ir.Pack:
	default:
		return false
	}
	for _, a := range operands {
		if a == phi || a > phi && depth > 1 && l.growsFrom(a, phi, depth-1) {
			return true
		}
	}
	return false
}

package structure

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A pixel shader's early end is reached from within its loops and ifs. To leave those
// one by one would send every value that is live after them through a variable.

// findDrop returns a block from which a pixel only goes on to be discarded, or NoBlock.
func (p *Plan) findDrop() ir.BlockID {
	f, last := p.f, ir.BlockID(len(p.f.Blocks)-1)
	survives := ir.None
	for _, v := range p.schedule.Values(last) {
		switch op := f.Op(v); {
		case op == ir.Discard:
			if _, survives = f.Survival(v); f.Op(survives) != ir.Phi || f.At(survives).Block != last {
				return ir.NoBlock
			}
		case op.Is(ir.Effect) && op != ir.Output && op != ir.Fence:
			return ir.NoBlock
		}
	}
	if survives == ir.None || len(f.Blocks[last].Preds) < 2 {
		return ir.NoBlock
	}
	acts := func(v ir.Value) bool { return f.Op(v).Is(ir.Effect) }
	for i, b := range slices.Backward(f.Blocks[last].Preds) {
		if f.Args(survives)[i] == ir.False && f.Blocks[b].Kind == ir.Jump && !slices.ContainsFunc(p.schedule.Values(b), acts) {
			return b
		}
	}
	return ir.NoBlock
}

// adoptEnd places the last block as if the one that drops did not lead to it.
func (p *Plan) adoptEnd() {
	last, parent := ir.BlockID(len(p.f.Blocks)-1), ir.NoBlock
	for _, b := range p.f.Blocks[last].Preds {
		switch {
		case b == p.exit:
		case parent == ir.NoBlock:
			parent = b
		default:
			parent = p.schedule.Common(parent, b)
		}
	}
	p.adopt(last, parent)
	p.need[last]--
}

package resources

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Code reads an image's size and DST_SEL from its descriptor. A host has those words already, for the binding, so
// it can give them as parameters, and the module need not reach the guest's descriptors at all.

// A field is a value that the host computes, by a step of the trace.
type field struct {
	value ir.Value
	step  uint32
}

// worthAParameter is the number of operations from which on the host computes a value rather than the words behind it.
const worthAParameter = 4

// giveFields makes parameters of the words of traced images and samplers, and of what takes long to compute from them alone.
func (p *planner) giveFields() {
	f := p.f
	p.work = p.work[:0]
	for v := range f.Next() {
		in, work := f.At(v), 0
		switch {
		case in.Op == ir.Word && f.Op(in.Args[0]) == ir.Load && p.isBoundWord(v):
			if len(p.work) == 0 {
				p.work = ir.Cleared(p.work, len(f.Insts))
			}
			p.work[v], p.fields = 1, append(p.fields, field{v, uint32(p.word(v))})
			continue
		case len(p.work) == 0 || in.Varying || in.Op.Is(ir.Pinned):
			continue
		}
		for _, a := range f.Args(v) {
			if work += int(p.work[a]); p.work[a] == 0 && f.Op(a) != ir.Const {
				work = 0
				break
			}
		}
		if work == 0 || p.word(v) == lost {
			continue
		}
		if p.work[v] = uint8(min(work, worthAParameter) + 1); in.Type == ir.I32 && work >= worthAParameter {
			p.fields = append(p.fields, field{v, uint32(p.word(v))})
		}
	}
	for _, x := range p.fields {
		in := f.At(x.value) // which keeps its bounds, since the buffers were planned by them
		in.Op, in.Imm, in.Args = ir.Param, uint32(ir.TraceValue), [4]ir.Value{}
	}
}

// isBoundWord reports whether a value is a word of the descriptor of some image or sampler binding.
func (p *planner) isBoundWord(v ir.Value) bool {
	s := p.word(v)
	return s != lost && slices.ContainsFunc(p.out.Bindings, func(b reflection.Binding) bool {
		return b.Kind != reflection.StorageBuffer && slices.Contains(b.Words, uint32(s))
	})
}

// nameFields gives the parameters their steps, once those have their last numbers.
func (p *Plan) nameFields(f *ir.Func) {
	for _, x := range p.fields {
		f.At(x.value).Imm += x.step
	}
}

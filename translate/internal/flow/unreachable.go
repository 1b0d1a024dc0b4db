package flow

import (
	"slices"

	"github.com/wavelift/wavelift/translate/reflection"
)

// A compiler emits nothing for a place that it takes to be unreachable, such as
// that after a call which never returns. A path to one runs off the end of its function.

// nowhere stands for the offset at which a function ends. A wave that gets there ends too.
const nowhere = ^uint32(0)

// endOfFunction returns where a code object's function that holds an offset
// ends: exactly for the kernel, and for any other where the next is known to start.
func (g *Graph) endOfFunction(offset uint32) uint32 {
	p, end := g.u.Program, nowhere
	switch {
	case p.Kernel == nil || p.CodeBytes == 0:
		return nowhere
	case offset < p.Entry:
		end = p.Entry
	case offset-p.Entry < p.CodeBytes:
		return p.Entry + p.CodeBytes
	}
	if i, _ := slices.BinarySearch(p.Functions, offset+1); i < len(p.Functions) {
		end = min(end, p.Functions[i])
	}
	return end
}

// keepWithin sets where a step goes on, and cuts its ways to the end of its function.
func (g *Graph) keepWithin(s *step, end uint32) {
	s.onward = s.next()
	if s.onward == end && (s.ending.continues() || s.ending == calls) {
		s.onward = nowhere
	}
	if s.target == end && (s.ending == jumps || s.ending == branches) {
		s.target = nowhere
	}
	if s.onward == nowhere || s.target == nowhere {
		g.report.Warn(s.offset, reflection.WarnMachineState, "it can run off the end of its function, as unreachable code does; a wave that does so ends")
	}
}

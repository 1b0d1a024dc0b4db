package executor

import (
	"math"
	"slices"

	"github.com/wavelift/wavelift/spirv"
)

// A function has its blocks in an order in which a construct comes before its continue target and its merge block.
// So invocations reconverge if those at the earliest block always run first.
type function struct {
	result     *object
	parameters []*object
	blocks     []*block
	byLabel    map[uint32]*block
}

type block struct {
	label  uint32
	rank   int
	steps  []step
	phis   []*instruction
	ending *instruction
	// merges has the merge block and the continue target that the block declares.
	merges []uint32
	// edges has the default or the false target first. Each other is taken for its value of the selector.
	edges    []edge
	selector slot
}

type edge struct {
	value uint64
	label uint32
	to    *block
	// The phis of the target are copies, all at once, from sources to results.
	sources, results []slot
}

// maxBlocks is many times what a subgroup of any test runs.
const maxBlocks = 1 << 24

func (f *function) add(in *instruction) {
	switch in.Op {
	case spirv.OpFunctionParameter:
		f.parameters = append(f.parameters, in.result())
	case spirv.OpLabel:
		f.blocks = append(f.blocks, &block{label: uint32(in.Result)})
	case spirv.OpFunctionEnd:
		f.link()
	default:
		f.blocks[len(f.blocks)-1].add(in, f)
	}
}

func (b *block) add(in *instruction, f *function) {
	b.ending = in
	switch in.Op {
	case spirv.OpPhi:
		b.phis = append(b.phis, in)
	case spirv.OpSelectionMerge:
		b.merges = []uint32{in.word(0)}
	case spirv.OpLoopMerge:
		b.merges = []uint32{in.word(0), in.word(1)}
	case spirv.OpBranch:
		b.edges = []edge{{label: in.word(0)}}
	case spirv.OpBranchConditional:
		b.selector, b.edges = in.arg(0).slot, []edge{{label: in.word(2)}, {value: 1, label: in.word(1)}}
	case spirv.OpSwitch:
		b.selector, b.edges = in.arg(0).slot, []edge{{label: in.word(1)}}
		for i := 2; i < len(in.Operands); i += 2 {
			b.edges = append(b.edges, edge{value: number(in.Operands[i]), label: in.word(i + 1)})
		}
	case spirv.OpReturn:
	case spirv.OpReturnValue:
		b.steps = append(b.steps, gather(f.result.slot, in.arg(0)))
	case spirv.OpUnreachable:
		b.steps = append(b.steps, func(*subgroup) { fail(ErrUndefined, "at the OpUnreachable of block %%%d", b.label) })
	default:
		if run := in.compile(); run != nil {
			b.steps = append(b.steps, run)
		}
	}
}

// link joins the blocks, and puts them in reverse postorder.
func (f *function) link() {
	f.byLabel = make(map[uint32]*block, len(f.blocks))
	for _, b := range f.blocks {
		f.byLabel[b.label] = b
	}
	entry := f.blocks[0]
	f.blocks = nil
	f.visit(entry)
	slices.Reverse(f.blocks)
	for rank, b := range f.blocks {
		b.rank = rank
	}
}

func (f *function) visit(b *block) {
	if b.rank != 0 {
		return
	}
	b.rank = -1
	for _, label := range b.merges {
		f.visit(f.byLabel[label])
	}
	for i := range b.edges {
		e := &b.edges[i]
		e.to = f.byLabel[e.label]
		for _, phi := range e.to.phis {
			for j := 0; j < len(phi.Operands); j += 2 {
				for k := 0; phi.word(j+1) == b.label && k < len(phi.result().scalars); k++ {
					e.sources, e.results = append(e.sources, phi.arg(j).slot+slot(k)), append(e.results, phi.result().slot+slot(k))
				}
			}
		}
		f.visit(e.to)
	}
	f.blocks = append(f.blocks, b)
}

// call runs a function for the active invocations.
func (s *subgroup) call(f *function) {
	const returned = math.MaxInt
	var moved []cell
	callers, next := s.active, make([]int, s.width)
	s.active = make([]lane, 0, len(callers))
	for rank := 0; rank != returned; {
		b := f.blocks[rank]
		s.active = s.active[:0]
		for _, l := range callers {
			if next[l] == rank {
				s.active = append(s.active, l)
			}
		}
		if s.blocksRun++; s.blocksRun > maxBlocks {
			fail(ErrEndless, "in block %%%d", b.label)
		}
		for _, run := range b.steps {
			run(s)
		}
		for _, l := range s.active {
			if len(b.edges) == 0 {
				next[l] = returned
				continue
			}
			e := s.choose(b, l)
			next[l], moved = e.to.rank, moved[:0]
			for _, from := range e.sources {
				moved = append(moved, *s.at(from, l))
			}
			for i, to := range e.results {
				*s.at(to, l) = moved[i]
			}
		}
		rank = returned
		for _, l := range callers {
			rank = min(rank, next[l])
		}
	}
	s.active = callers
}

func (s *subgroup) choose(b *block, l lane) *edge {
	for i := 1; i < len(b.edges); i++ {
		if b.edges[i].value == s.need(s.at(b.selector, l), b.ending.at) {
			return &b.edges[i]
		}
	}
	return &b.edges[0]
}

func (in *instruction) functionCall() step {
	callee, result := in.arg(0).function, gather(in.result().slot, in.arg(0))
	return func(s *subgroup) {
		for i, parameter := range callee.parameters {
			s.move(parameter.slot, in.arg(1+i))
		}
		s.call(callee)
		result(s)
	}
}

// controlBarrier has nothing to wait for in a subgroup, whose active invocations run together.
func (in *instruction) controlBarrier() step {
	return func(s *subgroup) {
		if spirv.Scope(s.at(in.arg(0).slot, 0).bits) == spirv.ScopeSubgroup {
			return
		}
		if len(s.active) != s.width {
			fail(ErrUndefined, "at %v, which only some invocations of a subgroup reach", in.Instruction)
		}
		if !s.wait(in.at) {
			panic(stop{}) // Another subgroup has failed.
		}
	}
}

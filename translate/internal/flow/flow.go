// Package flow finds a program's flow graph.
//
// It decodes what is reachable, gives each call a copy of its callee, makes
// the graph reducible, and orders the blocks as package ir wants them.
package flow

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// The limits on a program, which keep time and memory in proportion to its size.
const (
	// MaxInstructions counts each copy of a function that is called from several places.
	MaxInstructions = 1_000_000
	// MaxLoopDepth is how deep loops may nest.
	MaxLoopDepth = 200
)

// Kind is how a block ends.
type Kind uint8

// The kinds of block.
const (
	// Jump goes to Succs[0].
	Jump Kind = iota
	// Branch goes to Succs[0] if its last instruction branches, else to Succs[1].
	Branch
	// TestTarget goes to Succs[0] if the last computed jump was to offset Key, else to Succs[1].
	TestTarget
	// SetSelector sets the selector, a scalar register of the graph's own, to Key, and jumps.
	SetSelector
	// TestSelector goes to Succs[0] if the selector is less than Key, else to Succs[1].
	TestSelector
	// Launch sets the selector to 1 in a wave that exists, and to Ended in any other, and jumps.
	// In a program that polls, a wave starts as Yielded.
	Launch
	// Meet is a barrier. It goes to Succs[1] if the selector of every wave is Ended, else to Succs[0].
	Meet
	// Hold is a barrier that takes Yielded off the selector. It goes to Succs[0]
	// if another wave had that and this one did not, else to Succs[1].
	Hold
	// Exit is the last block, and is empty.
	Exit
)

// Ended is the selector of a wave that has ended, and only keeps the others company at a Meet.
const Ended = 0

// Yielded is added to the selector of a wave that comes to a Meet only to let the others run.
const Yielded = 1 << 31

// Block is a run of instructions, perhaps empty.
type Block struct {
	// Start and End are offsets in the code.
	Start, End uint32
	Kind       Kind
	Key        uint32
	Succs      [2]ir.BlockID
	// Loop, Outer and Last are as an ir.Block's Loop, Outer and End.
	Loop, Outer, Last ir.BlockID
	// Writes holds the registers that the instructions name as results. For
	// a loop header it covers the loop.
	Writes Registers
}

// Targets returns the successors.
func (b *Block) Targets() []ir.BlockID {
	switch b.Kind {
	case Exit:
		return nil
	case Jump, SetSelector, Launch:
		return b.Succs[:1]
	}
	return b.Succs[:]
}

// FirstVector is the number of v0 in a set of registers. Scalar registers have their isa.Reg.
const FirstVector = 160

// NumRegisters is one more than the number of the last VGPR.
const NumRegisters = FirstVector + 256

// Registers is a set of registers.
type Registers [(NumRegisters + 63) / 64]uint64

// Add adds one register.
func (r *Registers) Add(reg int) { r[reg/64] |= 1 << (reg % 64) }

// Has reports whether reg is in the set.
func (r *Registers) Has(reg int) bool { return r[reg/64]>>(reg%64)&1 != 0 }

// AddAll adds the registers of another set.
func (r *Registers) AddAll(other *Registers) {
	for i := range r {
		r[i] |= other[i]
	}
}

// span is the registers of an operand.
type span struct {
	first uint16
	count uint8
}

func spanOf(o *isa.Operand) span {
	switch o.Kind {
	case isa.Scalar:
		return span{uint16(o.Reg), o.Width}
	case isa.Vector:
		return span{FirstVector + uint16(o.Reg), o.Width}
	}
	return span{}
}

// Graph is a flow graph. It keeps its storage between uses.
type Graph struct {
	// Blocks is in order: the entry first and the exit last.
	Blocks []Block
	// Instructions counts the distinct instructions.
	Instructions int
	// VGPRs is one more than the last VGPR that an instruction writes.
	VGPRs int
	// Barriers says whether any instruction is s_barrier.
	Barriers bool
	// Sleeps holds the offset of each s_sleep.
	Sleeps []uint32
	// OneBarrier is set by the caller to make every s_barrier, and the end of
	// the program, lead to one Meet block. It is for programs whose waves take
	// different ways, since Vulkan needs all to reach the same barrier.
	OneBarrier bool

	u *unit.Unit
	scanner
	tracker
	inliner
	orderer
}

// Build finds the graph of a unit's program, or records why it has none and
// returns false. Instructions that cannot be decoded are blockers too, but the
// graph is still built around them.
func (g *Graph) Build(u *unit.Unit) bool {
	g.u = u
	g.forget()
	return g.discover() && g.inline() && g.order()
}

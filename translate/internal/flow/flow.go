// Package flow finds a program's flow graph, in four steps:
//
//   - scan.go decodes the instructions that can be reached from the entry.
//   - track.go follows code addresses through registers, to learn where computed jumps go, and gives each call a copy of its callee.
//   - inline.go links the blocks of those copies.
//   - order.go makes the graph reducible, and orders the blocks as package ir wants them.
//
// Some flow that the guest has cannot be written with plain branches. For that the
// graph has a register of its own, the selector, and empty blocks that set and test it.
package flow

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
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

// The kinds of block that the guest's own branches give.
const (
	// Jump goes to Succs[0].
	Jump Kind = iota
	// Branch goes to Succs[0] if its last instruction branches, else to Succs[1].
	Branch
	// TestTarget goes to Succs[0] if the last computed jump was to offset Key, else to Succs[1].
	TestTarget
	// TestTargetBelow goes to Succs[0] if it was to a lower offset than Key in the same part of the program, else to Succs[1].
	TestTargetBelow
	// Exit is the last block, and is empty.
	Exit
)

// The kinds of block that use the selector. A loop with several entries gets a single
// header this way: each edge sets the selector, and the header finds the entry that it names.
const (
	// SetSelector sets the selector to Key, and jumps.
	SetSelector Kind = Exit + 1 + iota
	// TestSelector goes to Succs[0] if the selector is less than Key, else to Succs[1].
	TestSelector

	// Under a [SharedBarrier] the whole program is a loop around one barrier,
	// and the selector names the place where a wave resumes after it.

	// Launch comes before that loop. It sets the selector to the program's entry in a
	// wave that exists, and to Ended in any other. In a program that polls, it adds Yielded.
	Launch
	// Meet is the barrier. It goes to Succs[1], the exit, once the selector of every wave is Ended, else to Succs[0].
	Meet
	// Hold is a second barrier, in a program that polls. A wave that is at a real s_barrier must wait while
	// any other has only yielded, and then goes to Succs[0], the Meet. Otherwise it goes on to Succs[1], without Yielded.
	Hold
)

// Ended is the selector of a wave that has ended, and only keeps the others company at a Meet.
const Ended = 0

// Yielded is added to the selector of a wave that comes to a Meet only to let the others run.
const Yielded = 1 << 31

// SharedBarrier makes every s_barrier, and the end of the program, lead to one Meet block.
// Vulkan needs all invocations to reach the same barrier, where the guest's waves may each reach another.
type SharedBarrier struct {
	// Wanted is false if each s_barrier can stay where it is.
	Wanted bool
	// Polls holds the offsets, in order, of the instructions after which a wave goes
	// round that barrier too, since it may be waiting for another wave of its workgroup.
	Polls []uint32
}

// Block is a run of instructions, perhaps empty.
type Block struct {
	// Start and End are offsets in the code.
	Start, End uint32
	Kind       Kind
	// Key is the number that a block of some kinds sets or tests for.
	Key   uint32
	Succs [2]ir.BlockID
	// Loop is the header of the innermost loop around the block. A header's
	// Outer is that of the next loop out, and Last is its loop's last block.
	Loop, Outer, Last ir.BlockID
	// Writes holds, for a loop header, the registers that the loop's instructions name as results.
	Writes Registers
	// count is the number of instructions.
	count int32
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

// Graph is a flow graph. It keeps its storage between uses.
type Graph struct {
	// Blocks is in order: the entry first and the exit last.
	Blocks []Block
	// Instructions counts the distinct instructions.
	Instructions int
	// VGPRs is one more than the last VGPR that an instruction writes.
	VGPRs int
	// Accumulators is the same for the accumulation registers.
	Accumulators int
	// HasBarrier says whether any instruction is s_barrier.
	HasBarrier bool
	// CountsInOrder says whether a wave can wait for its turn at a ds_ordered_count.
	CountsInOrder bool
	// CountsInRounds says whether one of those releases the unit and is not the wave's last.
	CountsInRounds bool
	// Waits holds the offset of each ds_ordered_count, and of each s_sleep.
	Waits []uint32
	// Shared is as it was given to Build.
	Shared SharedBarrier

	u      *unit.Unit
	report *report.Report
	scanner
	tracker
	inliner
	orderer
}

// Build finds the graph of a unit's program, or reports why it has none. Instructions
// that cannot be decoded are refused too, but the graph is still built around them.
func (g *Graph) Build(u *unit.Unit, shared SharedBarrier, to *report.Report) (built bool) {
	g.u, g.Shared, g.report = u, shared, to
	g.forget()
	defer func() { g.tracker = tracker{} }()
	if !g.discover(u.Program.Entry) || g.computed && !g.track() {
		return false
	}
	g.Instructions = len(g.steps)
	return g.inline() && g.order()
}

package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The first word of the memory for the launch order numbers the workgroups. Each other counts the waves that have had their turn in a round.

// drawNumber numbers the workgroups in the order in which they start. One that waits
// for a lower number then waits for a workgroup that is running, whatever order the device takes.
func (e *emitter) drawNumber() {
	word, words := e.typeOf(ir.I32), e.sharedWords(2, false)
	pointer := e.TypePointer(spirv.StorageClassWorkgroup, word)
	shared := e.AccessChain(pointer, words, e.ConstU32(0))
	e.ended = e.AccessChain(pointer, words, e.ConstU32(1))
	e.onlyIf(e.IEqual(e.typeOf(ir.Bool), e.hostInput(ir.LocalIndex), e.ConstU32(0)), func() {
		number := e.AtomicIAdd(word, e.launchWord(0), e.ConstScope(spirv.ScopeQueueFamily), e.ConstU32(0), e.ConstU32(1))
		e.Store(shared, number, spirv.MemoryAccess{}.NonPrivatePointer())
		e.Store(e.ended, e.ConstU32(0), spirv.MemoryAccess{}.NonPrivatePointer())
	})
	e.synchronize(spirv.ScopeWorkgroup)
	e.drawn = e.Load(word, shared, spirv.MemoryAccess{}.NonPrivatePointer())
}

func (e *emitter) launchWord(n uint32) spirv.Value {
	at := pair{e.parameter(ir.LaunchOrder), e.parameter(ir.LaunchOrder + 1)}
	if n != 0 {
		at = e.addPairs(at, pair{e.ConstU32(4 * n), e.ConstU32(0)})
	}
	return e.devicePointer(e.typeOf(ir.I32), e.pack(at.lo, at.hi))
}

// passTurns has a workgroup's last invocation give up the turns that its waves have not taken.
// The hardware can number whole workgroups, and then only one wave of each counts.
func (e *emitter) passTurns() {
	if e.drawn == 0 {
		return
	}
	word, truth, size := e.typeOf(ir.I32), e.typeOf(ir.Bool), e.out.GroupSize
	scope, ordered := e.ConstScope(spirv.ScopeQueueFamily), e.ConstSemantics(spirv.MemorySemanticsAcquireRelease|spirv.MemorySemanticsUniformMemory)
	before := e.AtomicIAdd(word, e.ended, e.ConstScope(spirv.ScopeWorkgroup),
		e.ConstSemantics(spirv.MemorySemanticsAcquireRelease|spirv.MemorySemanticsUniformMemory|spirv.MemorySemanticsWorkgroupMemory), e.ConstU32(1))
	e.onlyIf(e.IEqual(truth, before, e.ConstU32(size[0]*size[1]*size[2]-1)), func() {
		waves := e.ConstU32(e.u.Waves())
		first, words := e.IMul(word, e.drawn, waves), uint32(2)
		if e.inRounds {
			words = reflection.LaunchOrderBytes / 4
		}
		for n := uint32(1); n < words; n++ {
			released, loop, body, latch, done := e.launchWord(n), e.NewLabel(), e.NewLabel(), e.NewLabel(), e.NewLabel()
			e.Branch(loop)
			e.begin(loop)
			e.LoopMerge(done, latch, spirv.LoopControl{}.DontUnroll())
			e.Branch(body)
			e.begin(body)
			e.BranchConditional(e.ULessThan(truth, e.AtomicLoad(word, released, scope, e.ConstU32(0)), first), latch, done)
			e.begin(latch)
			e.Branch(loop)
			e.begin(done)
			e.AtomicUMax(word, released, scope, ordered, e.IAdd(word, first, waves))
		}
	})
}

package emit

import (
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// maxMarkProbes bounds the search for a slot, which every access to a page that finds none repeats.
const maxMarkProbes = 32

func (e *emitter) markPage(in *ir.Inst) spirv.Value {
	words := [...]spirv.Value{e.bits(in.Args[1]), e.bits(in.Args[2]), e.bits(in.Args[3])}
	if !e.marksOnce() {
		return e.callMarker(words)
	}
	for i, variable := range e.lastMark() {
		e.Store(variable, words[i])
	}
	return 0
}

func (e *emitter) callMarker(words [3]spirv.Value) spirv.Value {
	if e.marker == 0 {
		e.marker = e.NewFunc()
	}
	return e.FunctionCall(e.TypeVoid(), e.marker, words[:]...)
}

func isPageMarks(b reflection.Binding) bool { return b.Kind == reflection.PageMarks }

// marksOnce is false in a pixel shader, which can write nothing once it has discarded its pixel.
func (e *emitter) marksOnce() bool {
	return e.u.MarkOnce && e.out.Pixel == nil && slices.ContainsFunc(e.out.Bindings, isPageMarks)
}

// lastMark returns the variables that hold an invocation's latest mark: the words of the address, and the marks.
func (e *emitter) lastMark() [3]spirv.Value {
	const class = spirv.StorageClassPrivate
	for i, variable := range e.pendingMark {
		if variable == 0 {
			e.pendingMark[i] = e.Variable(e.TypePointer(class, e.typeOf(ir.I32)), class, e.ConstU32(0))
		}
	}
	return e.pendingMark
}

// writeLastMark comes before each return from the main function.
func (e *emitter) writeLastMark() {
	if !e.marksOnce() {
		return
	}
	var words [3]spirv.Value
	for i, variable := range e.lastMark() {
		words[i] = e.Load(e.typeOf(ir.I32), variable)
	}
	e.onlyIf(e.INotEqual(e.typeOf(ir.Bool), words[2], e.ConstU32(0)), func() { e.callMarker(words) })
}

// finishMarks writes the function that fills a [reflection.PageMarks] buffer. It reads before it
// writes, so that all but the first accesses to a page make no atomic update.
func (e *emitter) finishMarks() {
	if e.marker == 0 {
		return
	}
	e.needStores()
	binding := slices.IndexFunc(e.out.Bindings, isPageMarks)
	buffer := e.bindingVariable(&e.out.Bindings[binding], spirv.StorageClassStorageBuffer, e.wordsBlock())
	word, truth, k := e.typeOf(ir.I32), e.typeOf(ir.Bool), e.ConstU32
	zero, one, scope := k(0), k(1), e.ConstScope(spirv.ScopeQueueFamily)
	at := func(index spirv.Value) spirv.Value {
		return e.AccessChain(e.TypePointer(spirv.StorageClassStorageBuffer, word), buffer, zero, index)
	}

	e.Into(e.marker).Function(e.TypeVoid(), spirv.FunctionControlDontInline, e.TypeFunction(e.TypeVoid(), word, word, word))
	low, high, marks := e.FunctionParameter(word), e.FunctionParameter(word), e.FunctionParameter(word)
	entry := e.Label()
	const highMask = 1<<(reflection.DirectoryShift+reflection.DirectoryBits-32) - 1
	shift := reflection.PageBits + uint32(bits.TrailingZeros(reflection.MarkSlotPages))
	group := e.BitwiseOr(word, e.ShiftLeftLogical(word, e.BitwiseAnd(word, high, k(highMask)), k(32-shift)), e.ShiftRightLogical(word, low, k(shift)))
	key, last := e.IAdd(word, group, one), e.Load(word, at(zero))
	hash := e.IMul(word, key, k(reflection.TableHashFactor))
	hash = e.BitwiseXor(word, hash, e.ShiftRightLogical(word, hash, k(16)))

	loop, body, latch, done, next := e.NewLabel(), e.NewLabel(), e.NewLabel(), e.NewLabel(), e.NewValue()
	e.Branch(loop)
	e.begin(loop)
	probes := e.Phi(word, spirv.Incoming{Value: zero, Parent: entry}, spirv.Incoming{Value: next, Parent: latch})
	e.LoopMerge(done, latch, spirv.LoopControl{}.DontUnroll())
	e.Branch(body)
	e.begin(body)
	slot := e.ShiftLeftLogical(word, e.IAdd(word, e.BitwiseAnd(word, e.IAdd(word, hash, probes), last), one), one)
	seen := e.AtomicLoad(word, at(slot), scope, zero)
	var claimed spirv.Value
	taken, skipped := e.onlyIf(e.IEqual(truth, seen, zero), func() {
		claimed = e.AtomicCompareExchange(word, at(slot), scope, zero, zero, key, zero)
	})
	owner := e.Phi(word, spirv.Incoming{Value: claimed, Parent: taken}, spirv.Incoming{Value: seen, Parent: skipped})
	found := e.LogicalOr(truth, e.IEqual(truth, owner, key), e.IEqual(truth, owner, zero))
	e.BranchConditional(e.LogicalOr(truth, found, e.IEqual(truth, probes, k(maxMarkProbes-1))), done, latch)
	e.begin(latch)
	e.Into(next).IAdd(word, probes, one)
	e.Branch(loop)

	e.begin(done)
	if e.u.MarkPages&reflection.MarkAddress != 0 {
		// The access that claims the high word writes the low one.
		wild, after := e.BitwiseAnd(word, marks, k(uint32(reflection.MarkMissed|reflection.MarkDropped))), e.ShiftLeftLogical(word, e.IAdd(word, last, k(2)), one)
		claim := e.BitwiseOr(word, e.BitwiseAnd(word, high, k(highMask)), e.ShiftLeftLogical(word, wild, k(16)))
		e.onlyIf(e.INotEqual(truth, wild, zero), func() {
			before := e.AtomicCompareExchange(word, at(e.IAdd(word, after, one)), scope, zero, zero, claim, zero)
			e.AtomicOr(word, at(after), scope, zero, e.Select(word, e.IEqual(truth, before, zero), low, zero))
		})
	}
	// Without a slot, the marks go to the second word of the buffer.
	page := e.BitwiseAnd(word, e.ShiftRightLogical(word, low, k(reflection.PageBits)), k(reflection.MarkSlotPages-1))
	marks = e.Select(word, found, e.ShiftLeftLogical(word, marks, e.IMul(word, page, k(reflection.MarkBits))), marks)
	target := at(e.Select(word, found, e.IAdd(word, slot, one), one))
	e.onlyIf(e.INotEqual(truth, e.BitwiseAnd(word, e.AtomicLoad(word, target, scope, zero), marks), marks), func() {
		e.AtomicOr(word, target, scope, zero, marks)
	})
	e.Return()
	e.FunctionEnd()
}

package emit

import (
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// lookupState is what the emitter has declared of the descriptor table.
type lookupState struct {
	table spirv.Value
	// header has the table's first rows, which no module writes, as the entry has loaded them.
	header [headerRows]spirv.Value
	// searches has the function for samplers and that for images, whose keys have one row and two.
	searches [2]spirv.Func
}

// The rows of the table's header.
const (
	sizesRow = iota
	imageMaskRow
	_
	samplerMaskRow
)

func (e *emitter) startLookups() {
	last := len(e.out.Bindings) - 1
	if e.out.Bindings[last].Kind != reflection.DescriptorTable {
		return
	}
	table := e.declareTable()
	e.table = table.variable
	for i := range e.header {
		e.header[i] = table.row(e.ConstU32(uint32(i)))
	}
}

// lookUp finds a descriptor in the host's table.
func (e *emitter) lookUp(in *ir.Inst) spirv.Value {
	binding, masks := &e.out.Bindings[in.Imm], e.header[imageMaskRow:samplerMaskRow]
	if binding.Kind == reflection.Sampler {
		masks = e.header[samplerMaskRow:]
	}
	search := &e.searches[len(masks)-1]
	if *search == 0 {
		*search = e.NewFunc()
	}
	args := [...]spirv.Value{e.ConstU32(binding.Binding), e.ConstU32(in.Site), e.header[sizesRow], 0, 0}
	for i, mask := range masks {
		args[searchArguments+i] = e.BitwiseAnd(e.typeOf(ir.Vec4), e.bits(in.Args[i]), mask)
	}
	return e.FunctionCall(e.typeOf(ir.I32), *search, args[:searchArguments+len(masks)]...)
}

// searchArguments is the number of those before the key.
const searchArguments = 3

// tableRows reaches the table as rows of four words.
type tableRows struct {
	*emitter
	variable spirv.Value
}

const (
	headerRows = reflection.TableHeaderWords / 4
	slotRows   = reflection.TableSlotWords / 4
)

func (t tableRows) pointer(to ir.Type, indexes ...spirv.Value) spirv.Value {
	all := [3]spirv.Value{t.ConstU32(0)}
	n := copy(all[1:], indexes)
	return t.AccessChain(t.TypePointer(spirv.StorageClassStorageBuffer, t.typeOf(to)), t.variable, all[:1+n]...)
}

func (t tableRows) row(i spirv.Value) spirv.Value {
	return t.Load(t.typeOf(ir.Vec4), t.pointer(ir.Vec4, i))
}

func (t tableRows) plus(x spirv.Value, k uint32) spirv.Value {
	return t.IAdd(t.typeOf(ir.I32), x, t.ConstU32(k))
}

// slot returns the first row of a slot.
func (t tableRows) slot(i spirv.Value) spirv.Value {
	return t.plus(t.IMul(t.typeOf(ir.I32), i, t.ConstU32(slotRows)), headerRows)
}

func (e *emitter) declareTable() tableRows {
	rows := e.TypeRuntimeArray(e.typeOf(ir.Vec4))
	e.Decorate(rows, spirv.DecorationArrayStride(16))
	block := e.TypeStruct(rows)
	e.Decorate(block, spirv.DecorationBlock())
	e.MemberDecorate(block, 0, spirv.DecorationOffset(0))
	variable := e.bindingVariable(&e.out.Bindings[len(e.out.Bindings)-1], spirv.StorageClassStorageBuffer, block)
	if !e.u.ReportMisses {
		e.Decorate(variable, spirv.DecorationNonWritable())
	}
	return tableRows{e, variable}
}

func (e *emitter) finishImages() {
	for i, search := range e.searches {
		if search != 0 {
			e.writeSearch(search, i+1)
		}
	}
}

// writeSearch writes the search that [reflection.Table] describes, for a key of some rows. It ends even in a table that is full.
func (e *emitter) writeSearch(search spirv.Func, rows int) {
	word, vector, truth, table := e.typeOf(ir.I32), e.typeOf(ir.Vec4), e.typeOf(ir.Bool), tableRows{e, e.table}
	parameters := append([]spirv.Type{word, word}, slices.Repeat([]spirv.Type{vector}, 1+rows)...)
	e.Into(search).Function(word, spirv.FunctionControlNone, e.TypeFunction(word, parameters...))
	binding, site, sizes := e.FunctionParameter(word), e.FunctionParameter(word), e.FunctionParameter(vector)
	key := make([]spirv.Value, rows)
	for i := range key {
		key[i] = e.FunctionParameter(vector)
	}
	entry, zero, hash := e.Label(), e.ConstU32(0), binding
	for i := range uint32(4 * rows) {
		factor := uint32(reflection.TableHashFactor)
		if rows == 1 && i == 3 { // each of the four zeros that follow only multiplies once more
			factor *= factor * factor * factor * factor
		}
		hash = e.IMul(word, e.BitwiseXor(word, hash, e.CompositeExtract(word, key[i/4], i%4)), e.ConstU32(factor))
	}
	hash = e.BitwiseXor(word, hash, e.ShiftRightLogical(word, hash, e.ConstU32(16)))
	last := e.CompositeExtract(word, sizes, 0)

	loop, latch, done, next := e.NewLabel(), e.NewLabel(), e.NewLabel(), e.NewValue()
	e.Branch(loop)
	e.begin(loop)
	probes := e.Phi(word, spirv.Incoming{Value: zero, Parent: entry}, spirv.Incoming{Value: next, Parent: latch})
	at := table.slot(e.BitwiseAnd(word, e.IAdd(word, hash, probes), last))
	head := table.row(at)
	owner := e.CompositeExtract(word, head, 0)
	found := e.IEqual(truth, owner, binding)
	for i, half := range key {
		found = e.LogicalAnd(truth, found, e.All(truth, e.IEqual(e.TypeVector(truth, 4), half, table.row(table.plus(at, uint32(1+i))))))
	}
	stop := e.LogicalOr(truth, found, e.LogicalOr(truth, e.IEqual(truth, owner, zero), e.IEqual(truth, probes, last)))
	e.LoopMerge(done, latch, spirv.LoopControl{}.DontUnroll())
	e.BranchConditional(stop, done, latch)
	e.begin(latch)
	e.Into(next).IAdd(word, probes, e.ConstU32(1))
	e.Branch(loop)
	e.begin(done)

	if e.u.ReportMisses {
		e.onlyIf(e.LogicalNot(truth, found), func() {
			at := table.slot(e.IAdd(word, table.plus(last, 1), e.BitwiseAnd(word, hash, e.CompositeExtract(word, sizes, 1))))
			owner := e.AtomicCompareExchange(word, table.pointer(ir.I32, at, zero), e.ConstScope(spirv.ScopeQueueFamily), zero, zero, binding, zero)
			e.onlyIf(e.IEqual(truth, owner, zero), func() {
				e.Store(table.pointer(ir.I32, at, e.ConstU32(1)), site)
				for i, row := range slices.Concat(key, []spirv.Value{e.ConstantNull(vector)})[:slotRows-1] {
					e.Store(table.pointer(ir.Vec4, table.plus(at, uint32(1+i))), row)
				}
			})
		})
		e.needStores()
	}
	e.ReturnValue(e.Select(word, found, e.CompositeExtract(word, head, 1), zero))
	e.FunctionEnd()
}

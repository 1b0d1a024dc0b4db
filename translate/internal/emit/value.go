package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/budget"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// valueState maps IR values, which are plain bits, to typed SPIR-V values.
type valueState struct {
	defs  []definition
	types [ir.NumTypes]spirv.Type
	// choices lists the phis and selects.
	choices []ir.Value
	// open says of each scope whether its code dominates the present point.
	// Scope 0 is the function.
	open   []bool
	scopes []int32
	// guarded says that a predicate's branch is open.
	guarded bool
}

type definition struct {
	id spirv.Value
	// other is the same bits as otherType, made in scope.
	other          spirv.Value
	scope          int32
	typ, otherType ir.Type
	// fragile marks a phi or a select that may give a constant whose bits a float need not keep.
	fragile bool
	// isWord marks a word of a vector.
	isWord bool
}

func (e *emitter) startValues() {
	e.defs = ir.Cleared(e.defs, len(e.f.Insts))
	e.open, e.scopes = append(e.open[:0], true), append(e.scopes[:0], 0)
	if e.paired {
		e.pairs = ir.Cleared(e.pairs, len(e.f.Insts))
	}
	e.chooseTypes()
}

// chooseTypes gives a phi or a select a float type if its operands have one, and a vector's word
// if it is taken for one, which saves casts. The second round carries that over back edges.
func (e *emitter) chooseTypes() {
	homes := e.schedule.Home
	all, defs := e.f.Insts[:len(homes)], e.defs[:len(homes)]
	e.choices = e.choices[:0]
	again := false
	for v := range all {
		in := &all[v]
		switch defs[v].typ = in.Type; {
		case homes[v] == ir.NoBlock:
		case in.Op == ir.Phi, in.Op == ir.Select, in.Op == ir.Masked:
			again = again || in.Op == ir.Phi && e.f.IsHeader(in.Block)
			e.choices = append(e.choices, ir.Value(v))
			e.chooseCommonType(ir.Value(v))
		case in.Op == ir.Word:
			defs[v].isWord = true
		case in.Type == ir.F32 && (in.Op == ir.FAdd || in.Op == ir.FSub || in.Op == ir.FMul || in.Op == ir.FMA):
			defs[in.Args[0]].takeForFloat()
			defs[in.Args[1]].takeForFloat()
			defs[in.Args[2]].takeForFloat()
		}
	}
	for i := 0; again && i < len(e.choices); i++ {
		e.chooseCommonType(e.choices[i])
	}
}

func (d *definition) takeForFloat() {
	if d.isWord {
		d.typ = ir.F32
	}
}

func (e *emitter) chooseCommonType(v ir.Value) {
	d, choices := &e.defs[v], e.f.Args(v)
	if e.f.Op(v) != ir.Phi {
		choices = choices[1:]
	}
	d.typ = e.f.Type(v)
	common := d.typ
	for _, c := range choices {
		switch in, t := e.f.At(c), e.defs[c].typ; {
		case e.defs[c].fragile, in.Op == ir.Const && isFragile(d.typ, in.Max):
			d.typ, d.fragile = d.typ.Bits(), true
			return
		case in.Type.IsFloat() && in.Type != ir.F16:
			common = in.Type
		case t.IsFloat() && t != ir.F16:
			common = t
		}
	}
	d.typ = common
}

// isFragile reports whether a constant would be a NaN or a subnormal as a float. A driver
// may quiet the one and flush the other, and the guest may mean an integer by it.
func isFragile(t ir.Type, bits uint64) bool {
	float := ir.F32
	switch t.Bits() {
	case ir.Bool:
		return false
	case ir.I64:
		float = ir.F64
	}
	magnitude := bits &^ float.SignBit()
	return magnitude > float.Inf() || magnitude != 0 && magnitude < float.MinNormal()
}

// enter and leave bracket code that does not dominate what follows it. A helper
// function cannot use the values of the main one at all.
func (e *emitter) enter() {
	e.scopes, e.open = append(e.scopes, int32(len(e.open))), append(e.open, true)
}

func (e *emitter) leave() {
	last := len(e.scopes) - 1
	e.open[e.scopes[last]], e.scopes = false, e.scopes[:last]
}

// typeOf returns the SPIR-V type of an IR type. Integers are unsigned.
func (e *emitter) typeOf(t ir.Type) spirv.Type {
	if e.types[t] != 0 {
		return e.types[t]
	}
	switch t {
	case ir.Void:
		e.types[t] = e.TypeVoid()
	case ir.Bool:
		e.types[t] = e.TypeBool()
	case ir.I32:
		e.types[t] = e.TypeInt(32, 0)
	case ir.I64:
		if e.paired {
			e.types[t] = e.typeOf(ir.Vec2)
		} else {
			e.types[t] = e.TypeInt(64, 0)
		}
	case ir.F16:
		e.types[t] = e.TypeFloat(16)
	case ir.F32, ir.F64:
		e.types[t] = e.TypeFloat(t.Width())
	default:
		e.types[t] = e.TypeVector(e.typeOf(ir.I32), uint32(t.Len()))
	}
	return e.types[t]
}

// bits returns v as a boolean, an integer or a vector of words.
func (e *emitter) bits(v ir.Value) spirv.Value { return e.as(v, e.f.Type(v).Bits()) }

// as returns v as a type of the same storage.
func (e *emitter) as(v ir.Value, t ir.Type) spirv.Value {
	d := &e.defs[v]
	switch {
	case d.typ == t && d.id != 0:
		return d.id
	case d.otherType == t && e.open[d.scope]:
		return d.other
	}
	d.otherType = t
	switch in := e.f.At(v); {
	case in.Op == ir.Const || in.Op == ir.Undef:
		d.other, d.scope = e.constant(t, in.Max), 0
	case d.id == 0:
		d.other, d.scope = e.cast(e.pack(e.pairs[v].lo, e.pairs[v].hi), d.typ, t), e.scopes[len(e.scopes)-1]
	default:
		d.other, d.scope = e.cast(d.id, d.typ, t), e.scopes[len(e.scopes)-1]
	}
	return d.other
}

// asFloats returns a vector of words as one of floats.
func (e *emitter) asFloats(v ir.Value) spirv.Value {
	d := &e.defs[v]
	if d.otherType != ir.F32 || !e.open[d.scope] {
		cast := e.Bitcast(e.floats(uint32(e.f.Type(v).Len())), e.bits(v))
		d.other, d.otherType, d.scope = cast, ir.F32, e.scopes[len(e.scopes)-1]
	}
	return d.other
}

func (e *emitter) constant(t ir.Type, bits uint64) spirv.Value {
	if t == ir.I64 && e.paired {
		return e.ConstantComposite(e.typeOf(t), e.ConstU32(uint32(bits)), e.ConstU32(uint32(bits>>32)))
	}
	switch t {
	case ir.Bool:
		return e.ConstBool(bits != 0)
	case ir.I32, ir.I64, ir.F16, ir.F32, ir.F64:
		return e.Constant(e.typeOf(t), bits&t.Ones())
	}
	return e.ConstantNull(e.typeOf(t))
}

// cast keeps the bits. An F16 is the low half of a word.
func (e *emitter) cast(id spirv.Value, from, to ir.Type) spirv.Value {
	switch {
	case from == to, from == ir.I64 && to == ir.Vec2 && e.paired:
		return id
	case to == ir.F64:
		return e.castWide(e.typeOf(to), id)
	case from == ir.F16:
		pair := e.CompositeConstruct(e.TypeVector(e.typeOf(ir.F16), 2), id, e.ConstF16Bits(0))
		return e.Bitcast(e.typeOf(to), pair)
	case to == ir.F16:
		return e.CompositeExtract(e.typeOf(to), e.Bitcast(e.TypeVector(e.typeOf(ir.F16), 2), id), 0)
	}
	return e.Bitcast(e.typeOf(to), id)
}

// define records the SPIR-V value of v, of the given type.
func (e *emitter) define(v ir.Value, id spirv.Value, t ir.Type) { e.defs[v].id, e.defs[v].typ = id, t }

// values writes the values of a block, but for its phis.
func (e *emitter) values(b ir.BlockID) {
	values := e.schedule.Values(b)
	for i := 0; i < len(values); i++ {
		v := values[i]
		switch in := e.f.At(v); {
		case in.Op == ir.Phi || in.Op == ir.Const || in.Op == ir.Undef:
		case in.Op.Is(ir.Predicated) && e.f.Args(v)[0] != ir.True:
			n := e.samePredicate(values[i:])
			e.predicated(values[i : i+n])
			i += n - 1
		default:
			e.value(v)
		}
	}
}

// samePredicate counts the operations at the start of a list that can share one branch.
func (e *emitter) samePredicate(values []ir.Value) int {
	predicate := e.f.Args(values[0])[0]
	for n, v := range values {
		if !e.f.Op(v).Is(ir.Predicated) || e.f.Args(v)[0] != predicate {
			return n
		}
	}
	return len(values)
}

func (e *emitter) predicated(values []ir.Value) {
	if e.listed != nil {
		e.comesFrom(e.f.At(values[0]).Site)
	}
	condition, from := e.bits(e.f.Args(values[0])[0]), e.label
	body, merge := e.NewLabel(), e.NewLabel()
	e.SelectionMerge(merge, spirv.SelectionControlNone)
	e.BranchConditional(condition, body, merge)
	e.enter()
	e.begin(body)
	e.guarded = true
	for _, v := range values {
		e.value(v)
	}
	e.guarded = false
	e.leave()
	e.Branch(merge)
	last := e.label
	e.begin(merge)
	for _, v := range values {
		if d := &e.defs[v]; d.typ != ir.Void {
			d.id = e.Phi(e.typeOf(d.typ),
				spirv.Incoming{Value: d.id, Parent: last}, spirv.Incoming{Value: e.constant(d.typ, 0), Parent: from})
		}
	}
}

// value writes one value. The result of each family's method has the type in defs, which is
// the value's own unless the method changes it. A predicate has already been tested.
func (e *emitter) value(v ir.Value) {
	if e.listed != nil {
		e.comesFrom(e.f.At(v).Site)
	}
	var id spirv.Value
	in := e.f.At(v)
	switch {
	case in.Op.IsFloat():
		id = e.float(in)
	case in.Op == ir.Call:
		id, e.defs[v].typ = e.call(in.Routine(), e.f.Args(v)), passed(in.Type)
	case in.Op.IsMemory():
		id = e.memory(v, in)
	case in.Op.IsStage():
		id = e.stageOp(v, in)
	case in.Op.IsImage():
		id = e.image(v, in)
	case e.isPairwise(v, in):
		id = e.pairwise(v, in)
	case in.Op == ir.Select || in.Op == ir.Masked:
		t := e.defs[v].typ
		id = e.Select(e.typeOf(t), e.bits(in.Args[0]), e.as(in.Args[1], t), e.as(in.Args[2], t))
	case in.Op == ir.Word && e.defs[v].typ == ir.F32:
		id = e.CompositeExtract(e.typeOf(ir.F32), e.asFloats(in.Args[0]), in.Imm)
	case in.Op >= ir.And && in.Op <= ir.Word:
		id = e.integer(in)
	default:
		id = e.machine(in)
	}
	budget.CheckID(uint32(id), in.Site)
	e.defs[v].id = id
	e.nameValue(id)
}

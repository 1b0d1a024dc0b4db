package emit

import (
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// routineState holds the routines that the module calls, and storage for writing their bodies.
type routineState struct {
	routines    []routine
	routineFunc ir.Func
	routineDefs []definition
	routineLive []bool
}

type routine struct {
	ir.Routine
	operands int
	id       spirv.Func
}

// passed is the type in which a value enters or leaves a routine, which then needs no 16-bit type.
func passed(t ir.Type) ir.Type {
	if t == ir.F16 {
		return ir.I32
	}
	return t
}

func (e *emitter) callRoutine(v ir.Value, in *ir.Inst) spirv.Value {
	e.defs[v].typ = passed(in.Type)
	return e.call(in.Routine(), e.f.Args(v))
}

func (e *emitter) call(r ir.Routine, args []ir.Value) spirv.Value {
	r.Dividing = false
	i := slices.IndexFunc(e.routines, func(known routine) bool { return known.Routine == r })
	if i < 0 {
		i, e.routines = len(e.routines), append(e.routines, routine{r, len(args), e.NewFunc()})
	}
	var ids [4]spirv.Value
	for n, a := range args {
		ids[n] = e.as(a, passed(r.Operand(n)))
	}
	return e.FunctionCall(e.typeOf(passed(r.To)), e.routines[i].id, ids[:len(args)]...)
}

// defineRoutines writes a function for each routine that was called, and for those that they call.
func (e *emitter) defineRoutines() {
	program, defs := e.f, e.defs
	e.f = &e.routineFunc
	for i := 0; i < len(e.routines); i++ { //nolint:intrange // the list grows
		e.f.Reset(0)
		e.f.Floats = program.Floats
		e.defineRoutine(e.routines[i])
	}
	e.f, e.defs = program, defs
}

func (e *emitter) defineRoutine(r routine) {
	var args [4]ir.Value
	var types [4]spirv.Type
	for i := range r.operands {
		args[i], types[i] = e.f.Make(ir.Param, r.Operand(i), uint32(i)), e.typeOf(passed(r.Operand(i)))
	}
	var result, exact ir.Value
	if r.Quick {
		result, exact = e.f.Shortcut(r.Routine, args)
	} else {
		result = e.f.Expand(r.Routine, args)
	}
	e.routineDefs = ir.Cleared(e.routineDefs, len(e.f.Insts))
	e.defs = e.routineDefs

	to := e.typeOf(passed(r.To))
	e.Into(r.id).Function(to, spirv.FunctionControlInline, e.TypeFunction(to, types[:r.operands]...))
	for i, a := range args[:r.operands] {
		e.define(a, e.FunctionParameter(types[i]), passed(r.Operand(i)))
	}
	start := e.Label()
	e.routineValues(result, exact)
	id := e.as(result, passed(r.To))
	if r.Quick {
		condition, general, merge := e.bits(exact), e.NewLabel(), e.NewLabel()
		e.SelectionMerge(merge, spirv.SelectionControlDontFlatten)
		e.BranchConditional(condition, merge, general)
		e.begin(general)
		other := e.call(r.General(), args[:r.operands])
		e.Branch(merge)
		e.begin(merge)
		id = e.Phi(to, spirv.Incoming{Value: id, Parent: start}, spirv.Incoming{Value: other, Parent: general})
	}
	e.ReturnValue(id)
	e.FunctionEnd()
}

// routineValues writes what the results of a routine depend on.
func (e *emitter) routineValues(results ...ir.Value) {
	e.routineLive = ir.Cleared(e.routineLive, len(e.f.Insts))
	live := e.routineLive
	for _, v := range results {
		live[v] = true
	}
	for v := e.f.Next() - 1; v > ir.None; v-- {
		for _, a := range e.f.Args(v) {
			live[a] = live[a] || live[v]
		}
	}
	for v := ir.None + 1; v < e.f.Next(); v++ {
		in := e.f.At(v)
		if !live[v] || in.Op == ir.Const || in.Op == ir.Param {
			continue
		}
		if e.defs[v].typ = in.Type; in.Op == ir.Select {
			e.defs[v].typ = e.commonType(in.Type, in.Args[1:3])
		}
		e.value(v)
	}
}

package emit

import (
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/memory"
)

// memoryRoutines lists the memory routines that have been called. They are written after the main function.
type memoryRoutines struct {
	called     []calledRoutine
	bodies     memory.Bodies
	callValues []spirv.Value
	callTypes  []spirv.Type
}

type calledRoutine struct {
	which memory.Routine
	id    spirv.Func
}

// memoryRoutine returns the function that a routine will be.
func (e *emitter) memoryRoutine(which memory.Routine) spirv.Func {
	i := slices.IndexFunc(e.called, func(r calledRoutine) bool { return r.which == which })
	if i < 0 {
		i, e.called = len(e.called), append(e.called, calledRoutine{which, e.NewFunc()})
	}
	return e.called[i].id
}

func (e *emitter) callMemory(which memory.Routine, t ir.Type, args []ir.Value) spirv.Value {
	id := e.memoryRoutine(which)
	e.callValues = e.callValues[:0]
	for _, a := range args {
		e.callValues = append(e.callValues, e.bits(a))
	}
	return e.FunctionCall(e.typeOf(t), id, e.callValues...)
}

// finishMemory writes the routines, and those that they call in turn.
func (e *emitter) finishMemory() {
	f, schedule := e.f, e.schedule
	for i := 0; i != len(e.called); i++ { // the list grows
		body := e.bodies.Of(e.u, e.called[i].which)
		e.f, e.schedule = &body.Func, &body.Schedule
		e.startValues()
		e.writeCalled(e.called[i].id, body)
	}
	e.f, e.schedule = f, schedule
}

func (e *emitter) writeCalled(id spirv.Func, body *memory.Body) {
	e.callTypes = e.callTypes[:0]
	for _, a := range body.Arguments {
		e.callTypes = append(e.callTypes, e.typeOf(e.f.Type(a)))
	}
	result := e.typeOf(e.f.Type(body.Result).Bits())
	e.Into(id).Function(result, spirv.FunctionControlNone, e.TypeFunction(result, e.callTypes...))
	for i, a := range body.Arguments {
		e.define(a, e.FunctionParameter(e.callTypes[i]), e.f.Type(a))
	}
	e.label = e.Label()
	if body.Again == ir.None {
		e.values(0)
	} else {
		e.repeat(body)
	}
	if body.Result == ir.None {
		e.Return()
	} else {
		e.ReturnValue(e.bits(body.Result))
	}
	e.FunctionEnd()
}

// repeat writes a routine's block as a loop.
func (e *emitter) repeat(body *memory.Body) {
	entry, header, first, latch, merge := e.label, e.NewLabel(), e.NewLabel(), e.NewLabel(), e.NewLabel()
	e.Branch(header)
	e.begin(header)
	base := len(e.operands)
	for _, pair := range body.Carried {
		t, back := e.f.Type(pair[0]), e.NewValue()
		e.operands = append(e.operands, back)
		e.define(pair[0], e.Phi(e.typeOf(t),
			spirv.Incoming{Value: e.constant(t, 0), Parent: entry}, spirv.Incoming{Value: back, Parent: latch}), t)
	}
	e.LoopMerge(merge, latch, spirv.LoopControl{}.DontUnroll())
	e.Branch(first)
	e.begin(first)
	e.values(0)
	for i, pair := range body.Carried {
		e.Into(e.operands[base+i]).CopyObject(e.typeOf(e.f.Type(pair[0])), e.bits(pair[1]))
	}
	again := e.bits(body.Again)
	e.Branch(latch)
	e.begin(latch)
	e.BranchConditional(again, header, merge)
	e.begin(merge)
}

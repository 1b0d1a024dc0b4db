package emit

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/routines"
	"github.com/wavelift/wavelift/translate/internal/verify"
)

// routineState lists the routines that have been called. They are written after the main function.
type routineState struct {
	called     []calledRoutine
	bodies     routines.Cache
	setting    routines.Setting
	callValues []spirv.Value
	callTypes  []spirv.Type
	// writing is the routine that is being written, once the main function is done.
	writing ir.Routine
}

type calledRoutine struct {
	which ir.Routine
	body  *ir.Body
	id    spirv.Func
}

func (e *emitter) startRoutines() {
	e.called, e.setting = e.called[:0], routines.Setting{Arch: e.u.Context.Arch, Paged: e.u.Paged, AlignsBuffers: e.u.AlignsBuffers(), Marks: e.u.MarkPages, Floats: e.f.Floats}
}

// passed is the type in which a value enters or leaves a routine, which then needs no 16-bit type.
func passed(t ir.Type) ir.Type {
	if t == ir.F16 {
		return ir.I32
	}
	return t
}

// routine returns the function that a routine will be.
func (e *emitter) routine(which ir.Routine) calledRoutine {
	which = which.Canonical()
	i := slices.IndexFunc(e.called, func(r calledRoutine) bool { return r.which == which })
	if i < 0 {
		i, e.called = len(e.called), append(e.called, calledRoutine{which, e.bodies.Body(which, e.setting), e.NewFunc()})
	}
	return e.called[i]
}

func (e *emitter) call(which ir.Routine, args []ir.Value) spirv.Value {
	r := e.routine(which)
	e.callValues = e.callValues[:0]
	for i, a := range args {
		e.callValues = append(e.callValues, e.as(a, passed(r.body.Func.Type(r.body.Arguments[i]))))
	}
	return e.FunctionCall(e.typeOf(passed(r.body.Type)), r.id, e.callValues...)
}

// finishRoutines writes the routines, and those that they call in turn.
func (e *emitter) finishRoutines() error {
	f, schedule := e.f, e.schedule
	defer func() { e.f, e.schedule = f, schedule }()
	for i := 0; i != len(e.called); i++ { // the list grows
		r := e.called[i]
		if verify.Enabled() {
			if err := r.body.Func.Verify(ir.InRoutine); err != nil {
				return fmt.Errorf("routine %v: %w", r.which, err)
			}
		}
		e.f, e.schedule, e.writing = &r.body.Func, &r.body.Schedule, r.which
		e.startValues()
		e.defineRoutine(r)
	}
	return nil
}

func (e *emitter) defineRoutine(r calledRoutine) {
	body, control := r.body, spirv.FunctionControlNone
	if r.which.IsFloat() {
		control = spirv.FunctionControlInline // it stands for one instruction
	}
	e.callTypes = e.callTypes[:0]
	for _, a := range body.Arguments {
		e.callTypes = append(e.callTypes, e.typeOf(passed(e.f.Type(a))))
	}
	result := e.typeOf(passed(body.Type))
	e.Into(r.id).Function(result, control, e.TypeFunction(result, e.callTypes...))
	for i, a := range body.Arguments {
		e.define(a, e.FunctionParameter(e.callTypes[i]), passed(e.f.Type(a)))
	}
	e.label = e.Label()
	if body.Again == ir.None {
		e.values(0)
	} else {
		e.repeat(body)
	}
	switch {
	case body.Result == ir.None:
		e.Return()
	case body.Exact == ir.None:
		e.ReturnValue(e.as(body.Result, passed(body.Type)))
	default:
		e.ReturnValue(e.orFallback(body))
	}
	e.FunctionEnd()
}

// orFallback returns a routine's result where that is exact, and otherwise its fallback's.
func (e *emitter) orFallback(body *ir.Body) spirv.Value {
	quick, from := e.as(body.Result, passed(body.Type)), e.label
	exact, general, merge := e.bits(body.Exact), e.NewLabel(), e.NewLabel()
	e.SelectionMerge(merge, spirv.SelectionControlDontFlatten)
	e.BranchConditional(exact, merge, general)
	e.begin(general)
	slow := e.call(body.Fallback, body.Arguments)
	e.Branch(merge)
	e.begin(merge)
	return e.Phi(e.typeOf(passed(body.Type)), spirv.Incoming{Value: quick, Parent: from}, spirv.Incoming{Value: slow, Parent: general})
}

// repeat writes a routine's block as a loop.
func (e *emitter) repeat(body *ir.Body) {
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

package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/structure"
)

// controlState follows a plan, and carries the operands of phis along its edges.
type controlState struct {
	// label is that of the SPIR-V block being written.
	label  spirv.Label
	labels []planLabel
	// operands holds runs of values, one for each phi of a block. inHand is the start of the present run.
	operands []spirv.Value
	inHand   int32
	arrivals []arrival
	// backward has, for each loop header, the start of the run that its continue target defines.
	backward []int32
	// variables holds the variable of each phi of a far block.
	variables []spirv.Value
	selector  spirv.Value
	incoming  []spirv.Incoming
	// wraps marks the headers of the loops whose counters may wrap.
	wraps []bool
	// skippable marks the blocks that a branch can lead around, and current is the block being written.
	skippable []bool
	current   ir.BlockID
}

type planLabel struct {
	id spirv.Label
	// last is the latest arrival, or 0.
	last int32
}

type arrival struct {
	from           spirv.Label
	operands, next int32
}

// begin starts a SPIR-V block.
func (e *emitter) begin(label spirv.Label) {
	e.label = e.Into(label).Label()
	e.restateLine()
}

func (e *emitter) labelOf(l structure.Label) spirv.Label {
	if e.labels[l].id == 0 {
		e.labels[l].id = e.NewLabel()
	}
	return e.labels[l].id
}

// phis returns the live phis of a block.
func (e *emitter) phis(b ir.BlockID) []ir.Value {
	values := e.schedule.Values(b)
	for n, v := range values {
		if e.f.Op(v) != ir.Phi {
			return values[:n]
		}
	}
	return values
}

func (e *emitter) body() {
	e.labels, e.backward = ir.Cleared(e.labels, int(e.plan.Labels)), ir.Cleared(e.backward, len(e.f.Blocks))
	e.operands, e.arrivals = e.operands[:0], append(e.arrivals[:0], arrival{})
	e.variables, e.selector = e.variables[:0], 0
	e.findWrappingLoops()
	e.findSkippableBlocks()
	for i := range e.plan.Steps {
		e.step(&e.plan.Steps[i])
	}
}

func (e *emitter) step(s *structure.Step) {
	switch s.Kind {
	case structure.Start:
		e.sourceLine = 0
		e.begin(e.labelOf(s.Label))
		if s.Block != ir.NoBlock {
			e.merge(s.Label, s.Block)
		}
	case structure.Values:
		e.current = s.Block
		e.bindPhis(s.Block)
		e.values(s.Block)
		if e.listed != nil {
			e.comesFrom(e.f.Blocks[s.Block].Site)
		}
		e.leaveFar(s.Block)
	case structure.Take:
		e.take(s.Block, s.Sides[0].Target)
	case structure.Jump:
		e.arrive(s.Label)
		e.Branch(e.labelOf(s.Label))
	case structure.Branch:
		for _, side := range s.Sides {
			e.take(s.Block, side.Target)
			e.arrive(side.Label)
		}
		e.branch(s, e.bits(e.f.Blocks[s.Block].Cond))
	case structure.Select:
		word := e.typeOf(ir.I32)
		e.branch(s, e.IEqual(e.typeOf(ir.Bool), e.Load(word, e.selectorVariable()), e.ConstU32(uint32(s.Block))))
	case structure.Loop:
		e.loopHeader(s)
	case structure.Continue:
		e.continueTarget(s)
	case structure.Once:
		zero := e.ConstU32(0)
		e.SelectionMerge(e.labelOf(s.Label), spirv.SelectionControlNone)
		e.Switch(zero, e.labelOf(s.Sides[0].Label))
	case structure.Switch:
		e.switchBy(&e.plan.Tables[s.Table], s.Label)
	case structure.TakeCase:
		if to := s.Sides[0].Target; e.isFar(s.Block, to) {
			e.storeFar(s.Block, to)
			e.Store(e.selectorVariable(), e.ConstU32(uint32(to)))
		}
		e.take(s.Block, s.Sides[0].Target)
	case structure.Hoist:
		e.values(s.Block)
	case structure.Return:
		e.writeLastMark()
		e.passTurns()
		e.Return()
	case structure.Drop:
		e.discard()
		e.Return()
	case structure.Unreachable:
		e.Unreachable()
	case structure.Enter:
		e.enter()
	case structure.Leave:
		e.leave()
	}
}

func (e *emitter) branch(s *structure.Step, condition spirv.Value) {
	if s.Label != 0 {
		e.SelectionMerge(e.labelOf(s.Label), spirv.SelectionControlNone)
	}
	e.BranchConditional(condition, e.labelOf(s.Sides[0].Label), e.labelOf(s.Sides[1].Label))
}

func (e *emitter) switchBy(table *structure.Table, merge structure.Label) {
	selector, cases := e.bits(table.Selector), make([]spirv.Case, len(table.Cases))
	for i, c := range table.Cases {
		cases[i] = spirv.Case{Literal: uint64(c.Key), Target: e.labelOf(c.Label)}
	}
	e.SelectionMerge(e.labelOf(merge), spirv.SelectionControlNone)
	e.Switch(selector, e.labelOf(table.Default), cases...)
}

// isFar reports whether an edge passes its operands through variables.
func (e *emitter) isFar(from, to ir.BlockID) bool {
	return e.plan.Far[to] && (from >= to || !e.f.IsHeader(to))
}

// take picks up the operands of an edge.
func (e *emitter) take(from, to ir.BlockID) {
	phis := e.phis(to)
	if len(phis) == 0 || e.isFar(from, to) {
		return
	}
	edge := e.f.PredIndex(from, to)
	e.inHand = int32(len(e.operands))
	for _, phi := range phis {
		e.operands = append(e.operands, e.as(e.f.Args(phi)[edge], e.defs[phi].typ))
	}
}

func (e *emitter) arrive(at structure.Label) {
	e.arrivals = append(e.arrivals, arrival{e.label, e.inHand, e.labels[at].last})
	e.labels[at].last = int32(len(e.arrivals) - 1)
}

// gather lists the operands of phi i that arrive at a label, and reports whether they are all one.
func (e *emitter) gather(at structure.Label, i int) (same bool) {
	e.incoming, same = e.incoming[:0], true
	for a := e.labels[at].last; a != 0; a = e.arrivals[a].next {
		in := spirv.Incoming{Value: e.operands[int(e.arrivals[a].operands)+i], Parent: e.arrivals[a].from}
		e.incoming = append(e.incoming, in)
		same = same && in.Value == e.incoming[0].Value
	}
	return same
}

// merge takes in hand the operands, for the phis of a block, that arrive at a label.
func (e *emitter) merge(at structure.Label, target ir.BlockID) {
	if last := e.arrivals[e.labels[at].last]; last.next == 0 {
		e.inHand = last.operands
		return
	}
	if e.plan.Far[target] {
		return
	}
	e.inHand = int32(len(e.operands))
	for i, phi := range e.phis(target) {
		if e.gather(at, i) {
			e.operands = append(e.operands, e.incoming[0].Value)
		} else {
			e.operands = append(e.operands, e.Phi(e.typeOf(e.defs[phi].typ), e.incoming...))
		}
	}
}

func (e *emitter) bindPhis(b ir.BlockID) {
	if e.f.IsHeader(b) {
		return
	}
	for i, phi := range e.phis(b) {
		if d := &e.defs[phi]; e.plan.Far[b] {
			d.id = e.Load(e.typeOf(d.typ), e.variable(phi))
		} else {
			d.id = e.operands[int(e.inHand)+i]
		}
	}
}

func (e *emitter) loopHeader(s *structure.Step) {
	entry, continueAt := e.arrivals[len(e.arrivals)-1], e.labelOf(s.Sides[1].Label)
	e.backward[s.Block] = int32(len(e.operands))
	for i, phi := range e.phis(s.Block) {
		back := e.NewValue()
		e.operands = append(e.operands, back)
		e.defs[phi].id = e.Phi(e.typeOf(e.defs[phi].typ),
			spirv.Incoming{Value: e.operands[int(entry.operands)+i], Parent: entry.from},
			spirv.Incoming{Value: back, Parent: continueAt})
	}
	control := spirv.LoopControl{}
	if e.f.Blocks[s.Block].Rolled || e.wraps[s.Block] {
		control = control.DontUnroll()
	}
	e.LoopMerge(e.labelOf(s.Label), continueAt, control)
	e.Branch(e.labelOf(s.Sides[0].Label))
}

func (e *emitter) continueTarget(s *structure.Step) {
	e.sourceLine = 0
	e.begin(e.labelOf(s.Label))
	for i, phi := range e.phis(s.Block) {
		t, into := e.typeOf(e.defs[phi].typ), e.Into(e.operands[int(e.backward[s.Block])+i])
		if e.plan.Far[s.Block] {
			into.Load(t, e.variable(phi))
		} else {
			e.gather(s.Label, i)
			into.Phi(t, e.incoming...)
		}
	}
	e.Branch(e.labelOf(s.Sides[0].Label))
}

func (e *emitter) local(t ir.Type) spirv.Value {
	return e.Variable(e.TypePointer(spirv.StorageClassFunction, e.typeOf(t)), spirv.StorageClassFunction)
}

func (e *emitter) variable(phi ir.Value) spirv.Value {
	if len(e.variables) == 0 {
		e.variables = ir.Cleared(e.variables, len(e.f.Insts))
	}
	if e.variables[phi] == 0 {
		e.variables[phi] = e.local(e.defs[phi].typ)
	}
	return e.variables[phi]
}

func (e *emitter) selectorVariable() spirv.Value {
	if e.selector == 0 {
		e.selector = e.local(ir.I32)
	}
	return e.selector
}

func (e *emitter) storeFar(from, to ir.BlockID) {
	edge := e.f.PredIndex(from, to)
	for _, phi := range e.phis(to) {
		e.Store(e.variable(phi), e.as(e.f.Args(phi)[edge], e.defs[phi].typ))
	}
}

// leaveFar stores what the far edges out of a block carry. Storing for an edge
// that is then not taken is harmless: the one that is taken stores again.
func (e *emitter) leaveFar(b ir.BlockID) {
	block := &e.f.Blocks[b]
	var choice spirv.Value
	for _, to := range block.Targets() {
		if !e.isFar(b, to) {
			continue
		}
		e.storeFar(b, to)
		if name := e.ConstU32(uint32(to)); choice == 0 {
			choice = name
		} else {
			choice = e.Select(e.typeOf(ir.I32), e.bits(block.Cond), choice, name)
		}
	}
	if choice != 0 {
		e.Store(e.selectorVariable(), choice)
	}
}

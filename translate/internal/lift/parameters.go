package lift

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// From generation 11 a parameter load puts P0, P10 and P20 into the first three lanes of each quad. An
// interpolation reads them from there, and so does the DPP move of a flat input. Where such a read plainly
// finds a load's result, it is lifted as the older instructions are, and no lane needs another.

// parameterState is what the lifter has seen of parameter loads.
type parameterState struct {
	loads []parameterLoad
	// spreads says that some interpolation reads a register that is not plainly a load's result, so each load must give its true lanes.
	spreads bool
}

type parameterLoad struct {
	attribute
	input *program.PixelInput
	// value is what it has put in the register to.
	value ir.Value
	to    isa.Reg
}

var paramsByLane = [...]isa.InterpParam{isa.P0, isa.P10, isa.P20}

func (l *lifter) loadParameters() {
	input := l.inputOfAttribute()
	if input == nil {
		return
	}
	a := l.attribute(input)
	load := parameterLoad{attribute: a, input: input, to: l.arg(isa.Dst).Reg}
	switch {
	case a.level != ir.None:
		load.value = l.ByQuadLane(l.laneID(), a.level, ir.Zero, ir.Zero)
	case l.spreads || input.FP16:
		load.value = l.ByQuadLane(l.laneID(), l.inLane(&load, 0), l.inLane(&load, 1), l.inLane(&load, 2))
	default:
		load.value = l.Make(ir.Parameters, ir.F32, uint32(a.Attribute))
	}
	l.loads = append(l.loads, load)
	l.writeQuads(load.value)
}

// loadDirect is lds_direct_load.
func (l *lifter) loadDirect() {
	if !l.u.HasLDS() {
		l.refuse("it reads LDS as the hardware lays it out, and this stage has none here")
		return
	}
	l.writeQuads(l.ldsDirect())
}

// writeQuads writes Dst in every lane of each quad that has an active one.
func (l *lifter) writeQuads(v ir.Value) {
	r := l.arg(isa.Dst).Reg
	switch quads := l.known(l.Make(ir.QuadAny, ir.Bool, 0, l.bitOf(isa.ExecLo))); {
	case l.execBit() == ir.True:
		l.setVGPR(r, v)
	case l.alone && quads != ir.True:
		l.setWholeVGPR(r, l.Make(ir.Masked, ir.I32, 0, l.execBit(), v, l.foreign(ir.I32)))
	default:
		l.setWholeVGPR(r, l.Make(ir.Masked, ir.I32, 0, quads, v, l.withFresh(r)))
	}
}

// inLane returns what a load has put in one lane of the quad.
func (l *lifter) inLane(load *parameterLoad, lane int) ir.Value {
	if lane >= len(paramsByLane) {
		return ir.Zero
	}
	return l.corner(load.attribute, load.input, paramsByLane[lane])
}

// findLoad returns the load whose result a source holds in all four lanes of each quad that has an active one, or nil.
func (l *lifter) findLoad(role isa.Role) *parameterLoad {
	o := l.arg(role)
	if o.Kind != isa.Vector {
		return nil
	}
	v := l.withFresh(o.Reg)
	if in := l.At(v); in.Op == ir.Masked && l.holdsAroundActive(in) {
		v = in.Args[1]
	}
	for i := len(l.loads) - 1; i >= 0; i-- {
		// A lane that runs alone cannot tell whether its neighbours have made a copy too.
		if load := &l.loads[i]; load.value == v && (!l.alone || load.to == o.Reg) {
			return load
		}
	}
	return nil
}

// holdsAroundActive reports whether a masked write has reached the whole quad of each active lane.
func (l *lifter) holdsAroundActive(write *ir.Inst) bool {
	switch mask := write.Args[0]; {
	case l.Op(mask) == ir.Present:
		return true
	case l.Op(write.Args[2]) == ir.Foreign:
		return l.coversActive(mask)
	case l.Op(mask) == ir.QuadAny && l.coversActive(l.Arg(mask, 0)):
		return true
	default:
		return l.isByQuads(mask, maxMaskDepth) && l.coversActive(mask)
	}
}

// isByQuads reports whether a bit is plainly the same in the four lanes of each quad.
func (l *lifter) isByQuads(bit ir.Value, depth int) bool {
	switch in := l.At(bit); {
	case in.Op == ir.Present || in.Op == ir.QuadAny || in.Op == ir.Const:
		return true
	case in.Op == ir.And && depth > 0:
		return l.isByQuads(in.Args[0], depth-1) && l.isByQuads(in.Args[1], depth-1)
	}
	return false
}

// fromQuad returns a source of an interpolation as one lane of the quad has it, active or not.
func (l *lifter) fromQuad(role isa.Role, lane int) ir.Value {
	if load := l.findLoad(role); load != nil {
		return l.inLane(load, lane)
	}
	if l.giveUp(); !l.spreads && l.u.Stage.Quads {
		l.spreads, l.complete = true, false
	}
	return l.shuffle(l.whole(role), l.within(4, l.U32(uint32(lane))), 4)
}

// interpolateInQuad is either step of VINTERP.
func (l *lifter) interpolateInQuad() {
	op, traits := l.inst.Op, mixed|keepsSources
	second := op == isa.VInterpP2F32Inreg || op == isa.VInterpP2F16F32 || op == isa.VInterpP2RtzF16F32
	truncates := op == isa.VInterpP10RtzF16F32 || op == isa.VInterpP2RtzF16F32
	if !second && l.u.Stage.Quads {
		traits |= selects // only the last step's result is flushed: the host takes both steps as one
	}
	l.startVector(0, traits)
	v := l.stepOnLoad(second)
	if v == ir.None {
		v = l.stepOnLanes(second, truncates)
	}
	if truncates && second {
		v, l.ft = vHalfTowardZero(l, v, ir.None, ir.None), ir.F16
	}
	l.write(isa.Dst, l.placed(l.floatResult(v, [3]ir.Value{ir.None, ir.None, v})))
	l.traits = 0
}

// stepOnLoad returns a step on an attribute that the host may interpolate, or None if this is no such step.
func (l *lifter) stepOnLoad(second bool) ir.Value {
	load, halves, high := l.findLoad(isa.Src0), l.arg(isa.Src0).Type == isa.F16, l.inst.OpSel&1 != 0
	if load == nil || l.arg(isa.Src0).Neg || load.level == ir.None && (halves != load.input.FP16 || halves && load.input.PerVertex) {
		return ir.None
	}
	a := l.attributeHalf(load.attribute, halves, high)
	if second {
		return l.addSecondWeight(a, l.floatOperand(isa.Src1), l.floatOperand(isa.Src2))
	}
	if start := l.findLoad(isa.Src2); start == nil || start.value != load.value || l.arg(isa.Src2).Neg || halves && high != (l.inst.OpSel&4 != 0) {
		return ir.None
	}
	return l.addFirstWeight(a, l.floatOperand(isa.Src1))
}

// stepOnLanes returns a step on whatever its sources hold.
func (l *lifter) stepOnLanes(second, truncates bool) ir.Value {
	l.traits &^= keepsSources | selects
	source := func(role isa.Role, bits ir.Value) ir.Value {
		o := l.arg(role)
		return l.modified(o.Type, bits, l.inst.OpSel>>(role-isa.Src0)&1 != 0, false, o.Neg)
	}
	var slope, start ir.Value
	if second {
		slope, start = l.fromQuad(isa.Src0, 2), l.read(isa.Src2)
	} else {
		slope, start = l.fromQuad(isa.Src0, 1), l.fromQuad(isa.Src2, 0)
	}
	x, y, z := source(isa.Src0, slope), source(isa.Src1, l.read(isa.Src1)), source(isa.Src2, start)
	if truncates {
		return l.Call(ir.FloatRoutine{Kind: ir.SoftFMA, From: ir.F32, To: ir.F32, Rounding: ir.TowardZero}, x, y, z)
	}
	return l.fma(ir.F32, x, y, z)
}

// quadPermutation returns the lane of its own quad that each of the four reads through DPP, if all quads do alike.
func quadPermutation(inst *isa.Inst) (lanes [4]uint8, ok bool) {
	switch dpp := &inst.DPP; inst.Encoding.Extension() {
	case isa.DPP:
		for i := range lanes {
			lanes[i] = uint8(dpp.Ctrl >> (2 * i) & 3)
		}
		return lanes, guest.DPP(dpp.Ctrl) < guest.DPPRowShl
	case isa.DPP8:
		ok = true
		for i := range lanes {
			lanes[i], ok = dpp.Lanes[i], ok && dpp.Lanes[i] < 4 && dpp.Lanes[4+i] == 4+dpp.Lanes[i]
		}
	}
	return lanes, ok
}

// broadcastLane returns the lane that all four of a quad read, if there is one.
func broadcastLane(inst *isa.Inst) (lane int, ok bool) {
	lanes, ok := quadPermutation(inst)
	return int(lanes[0]), ok && lanes == [4]uint8{lanes[0], lanes[0], lanes[0], lanes[0]}
}

// readParameter returns what DPP reads, if that is one of the three parameters, and otherwise None.
func (l *lifter) readParameter(r route, zero bool) ir.Value {
	if len(l.loads) == 0 {
		return ir.None
	}
	lane, broadcasts := broadcastLane(l.inst)
	load, reachesSource := l.findLoad(isa.Src0), l.inst.DPP.FI || l.isByQuads(l.bitOf(isa.ExecLo), maxMaskDepth)
	switch {
	case broadcasts && load != nil && reachesSource:
		return l.inLane(load, lane)
	case l.alone && slices.Contains(l.idioms.flatReads, l.inst):
		l.giveUp()
	case broadcasts && load != nil && zero:
		return l.Select(l.shuffle(l.execBit(), r.source, r.span), l.inLane(load, lane), ir.Zero)
	case broadcasts && load != nil:
		l.narrow(l.shuffle(l.execBit(), r.source, r.span))
		return l.inLane(load, lane)
	}
	return ir.None
}

// scanParameters notes, for the idioms, the DPP instructions that seem to read a load's result. The lifter makes sure.
func (l *lifter) scanParameters(inst *isa.Inst) {
	all, source, dst := &l.idioms, &inst.Args[isa.Src0], &inst.Args[isa.Dst]
	if _, ok := broadcastLane(inst); ok && source.Kind == isa.Vector && all.loaded[source.Reg] {
		all.flatReads = append(all.flatReads, inst)
	}
	if dst.Kind == isa.Vector {
		all.loaded[dst.Reg] = inst.Op == isa.LdsParamLoad
	}
}

// onlyWidensLoads reports whether an instruction is an s_wqm of EXEC after which only parameter loads
// come until EXEC is set again. Those write whole quads anyway.
func (l *lifter) onlyWidensLoads(inst *isa.Inst, next uint32) bool {
	isExec := func(o *isa.Operand) bool {
		return o.Kind == isa.Scalar && o.Reg == isa.ExecLo && o.Width == l.maskWords()
	}
	if inst.Op != isa.SWqmB32 && inst.Op != isa.SWqmB64 || !l.chip.ParameterLoads || !l.chip.PlainExports || !isExec(&inst.Args[isa.Dst]) || !isExec(&inst.Args[isa.Src0]) {
		return false
	}
	for loads := false; int(next) < len(l.u.Code); next += uint32(l.second.Size) {
		if l.u.Decode(next, &l.second) != nil {
			break
		}
		switch from := &l.second.Args[isa.Src0]; l.second.Op {
		case isa.LdsParamLoad:
			loads = true
		case isa.SNop, isa.SDelayAlu, isa.SWaitcnt, isa.SWaitcntDepctr, isa.SWaitExpcnt:
		case isa.SMovB32, isa.SMovB64:
			return loads && isExec(&l.second.Args[isa.Dst]) && from.Kind == isa.Scalar && from.Reg < isa.M0
		default:
			return false
		}
	}
	return false
}

func (l *lifter) wholeQuadMode() {
	if l.onlyWidensLoads(l.inst, l.Site+uint32(l.inst.Size)) {
		l.setSCC(l.anyOf(isa.ExecLo))
		return
	}
	l.scalarALU()
}

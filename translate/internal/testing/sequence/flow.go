package sequence

import (
	"strings"

	"github.com/wavelift/wavelift/isa"
)

var exec = sgpr(isa.ExecLo)

// nest writes a construct one level deeper.
func (w *writer) nest(write func()) {
	w.level++
	w.construct(write)
	w.level--
}

// saved, counter and laneCounter are the registers of the current level.
func (w *writer) saved() isa.Operand       { return sgpr(sLevels + 4*isa.Reg(w.level)) }
func (w *writer) counter() isa.Operand     { return sgpr(w.saved().Reg + 2) }
func (w *writer) laneCounter() isa.Operand { return vgpr(vCounters + isa.Reg(w.level)) }

func (w *writer) body() { w.statements(1 + w.IntN(3)) }

// maskedBody is a body that some lanes leave out, and that the wave may skip if all do.
func (w *writer) maskedBody() {
	end := w.newLabel()
	if !w.oneIn(3) {
		w.branch(isa.SCbranchExecz, end)
	}
	w.divergent++
	w.body()
	w.divergent--
	w.place(end)
}

// function writes code that no jump leaves.
func (w *writer) function(write func()) {
	outer := w.pending
	w.pending = nil
	write()
	for _, l := range w.pending {
		w.place(l)
	}
	w.pending = outer
}

func (w *writer) flow() {
	constructs := []func(){w.laneIf, w.laneIf, w.laneIf, w.laneLoop, w.laneLoop, w.waveLoop, func() { w.waveIf(w.condition()) }}
	if w.mayWriteScalars() {
		constructs = append(constructs, w.jump, w.spill, w.barrier)
	}
	if w.isWild() {
		constructs = append(constructs, w.waterfall, w.anyLanes, w.jump)
	}
	w.nest(pick(w.Rand, append(constructs, func() { w.call(isa.SSwappcB64) })...))
}

func (w *writer) barrier() {
	if w.severalWaves() || !w.isWild() {
		w.meet()
	}
}

// meet writes the workgroup's barrier, which from generation 12 has two steps.
func (w *writer) meet() {
	if w.generation() < 12 {
		w.do(isa.SBarrier, none)
		return
	}
	w.do(isa.SBarrierSignal, none, constant(1<<32-1))
	w.immediate(isa.SBarrierWait, -1, none)
}

func (w *writer) laneIf() {
	w.do(w.forWave(isa.SAndSaveexecB64), w.saved(), w.compare())
	if w.oneIn(2) {
		w.do(w.forWave(isa.SXorB64), w.saved(), exec, w.saved())
		w.maskedBody()
		w.do(w.forWave(isa.SOrSaveexecB64), w.saved(), w.saved())
		w.do(w.forWave(isa.SXorB64), exec, exec, w.saved())
	}
	w.maskedBody()
	w.do(w.forWave(isa.SOrB64), exec, exec, w.saved())
}

// underExecOf runs a body under the EXEC that an instruction writes.
func (w *writer) underExecOf(op isa.Op) {
	if w.Wave == isa.Wave32 && strings.HasSuffix(op.String(), "exec_b64") {
		op = w.forWave(op)
	}
	w.moveMask(w.saved().Reg, exec)
	w.leaf(func() { w.compute(op) })
	w.maskedBody()
	w.moveMask(isa.ExecLo, w.saved())
}

// anyLanes runs a body in lanes that need not have been on, or even launched.
func (w *writer) anyLanes() {
	w.moveMask(w.saved().Reg, exec)
	w.moveMask(isa.ExecLo, pick(w.Rand, constant(1<<32-1), constant(1<<32-1), constant(w.Uint32()>>1), constant(1), w.scalar(2), w.mask()))
	w.maskedBody()
	w.moveMask(isa.ExecLo, w.saved())
}

// A loop shifts a counter of this many bits until it is zero.
const counterBits = 7

func (w *writer) laneLoop() {
	top := w.newLabel()
	w.moveMask(w.saved().Reg, exec)
	w.do(isa.VAndB32, w.laneCounter(), constant(counterBits), pick(w.Rand, w.vector(1), vgpr(thread)))
	w.place(top)
	w.maskedBody()
	w.divergent++
	defer func() { w.divergent-- }()
	if w.oneIn(3) {
		w.do(w.forWave(isa.SAndn2B64), exec, exec, w.compare())
		w.maskedBody()
	}
	stay := sgpr(isa.VCCLo)
	w.do(isa.VLshrrevB32, w.laneCounter(), constant(1), w.laneCounter())
	w.do(isa.VCmpNeU32, stay, constant(0), w.laneCounter())
	w.do(w.forWave(isa.SAndB64), exec, exec, stay)
	w.branch(pick(w.Rand, isa.SCbranchExecnz, isa.SCbranchExecnz, isa.SCbranchScc1), top)
	w.moveMask(isa.ExecLo, w.saved())
}

func (w *writer) waveLoop() {
	top := w.newLabel()
	w.someBits(w.counter(), counterBits)
	w.place(top)
	w.body()
	w.do(isa.SLshrB32, w.counter(), w.counter(), constant(1))
	w.branch(isa.SCbranchScc1, top)
}

// waterfall runs a body once for each value that the lanes have.
func (w *writer) waterfall() {
	top, value := w.newLabel(), w.scalar(1)
	w.moveMask(w.saved().Reg, exec)
	w.do(isa.VAndB32, w.laneCounter(), constant(3), w.vector(1))
	w.place(top)
	w.do(isa.VReadfirstlaneB32, value, w.laneCounter())
	w.do(isa.VCmpEqU32, w.counter(), value, w.laneCounter())
	w.do(w.forWave(isa.SAndSaveexecB64), w.counter(), w.counter())
	w.body()
	w.do(w.forWave(isa.SXorB64), exec, exec, w.counter())
	w.branch(isa.SCbranchExecnz, top)
	w.moveMask(isa.ExecLo, w.saved())
}

// condition returns a branch, after setting up what it tests.
func (w *writer) condition() isa.Op {
	if !w.isWild() || w.oneIn(2) {
		w.do(isa.SBitcmp1B32, none, w.scalar(1), constant(w.Uint32N(12)))
		return pick(w.Rand, isa.SCbranchScc0, isa.SCbranchScc1)
	}
	w.do(w.forWave(isa.SAndB64), sgpr(isa.VCCLo), w.compare(), exec)
	return pick(w.Rand, isa.SCbranchScc0, isa.SCbranchScc1, isa.SCbranchVccz, isa.SCbranchVccnz, isa.SCbranchExecz, isa.SCbranchExecnz)
}

func (w *writer) waveIf(branch isa.Op) {
	other, end := w.newLabel(), w.newLabel()
	w.branch(branch, other)
	w.body()
	otherwise := w.oneIn(2)
	if otherwise {
		w.branch(isa.SBranch, end)
	}
	if w.place(other); otherwise {
		w.body()
	}
	w.place(end)
}

// jump goes to some later statement, which may be outside the constructs
// around it or inside others. That makes breaks, and loops with several entries.
func (w *writer) jump() {
	to := w.newLabel()
	w.pending = append(w.pending, to)
	w.branch(w.condition(), to)
}

// spill keeps a scalar in a lane for the length of a body.
func (w *writer) spill() {
	lane := constant(w.Uint32N(uint32(w.Wave)))
	w.do(isa.VWritelaneB32, vgpr(vSpills), w.scalar(1), lane)
	w.body()
	w.do(isa.VReadlaneB32, w.scalar(1), vgpr(vSpills), lane)
}

// addressOf sets a pair to the address of a later label.
func (w *writer) addressOf(pair isa.Reg, l label) {
	w.do(isa.SGetpcB64, sgpr(pair))
	w.do(isa.SAddU32, sgpr(pair), sgpr(pair), isa.Operand{Kind: isa.Literal, Value: 1 << 16})
	w.aim(l)
	w.do(isa.SAddcU32, sgpr(pair+1), sgpr(pair+1), constant(0))
}

// call writes a function with two entries, and one or two calls of it.
func (w *writer) call(op isa.Op) {
	entries, end := []label{w.newLabel(), w.newLabel()}, w.newLabel()
	for range 1 + w.IntN(2) {
		if op == isa.SCallB64 {
			w.immediate(op, 0, w.saved())
			w.aim(pick(w.Rand, entries...))
			continue
		}
		w.addressOf(sAddress, entries[0])
		if w.oneIn(2) {
			w.addressOf(sOffset, entries[1])
			w.do(isa.SBitcmp1B32, none, w.scalar(1), constant(w.Uint32N(12)))
			w.do(isa.SCselectB64, sgpr(sAddress), sgpr(sAddress), sgpr(sOffset))
		}
		w.do(op, w.saved(), sgpr(sAddress))
	}
	w.branch(isa.SBranch, end)
	w.function(func() {
		for _, entry := range entries {
			w.place(entry)
			w.statements(1 + w.IntN(2))
		}
	})
	w.do(isa.SSetpcB64, none, w.saved())
	w.place(end)
	// A jump into a later construct would take the address for its saved mask.
	w.do(isa.SMovB64, w.saved(), constant(0))
}

// control writes a piece around an operation that steers the wave or works on its state.
func (w *writer) control(op isa.Op) {
	var write func()
	switch {
	case op == isa.SCallB64, op == isa.SSwappcB64:
		write = func() { w.call(op) }
	case op == isa.SGetpcB64, op == isa.SSetpcB64:
		write = w.longBranch
	case named(op, "fork"), op == isa.SCbranchJoin:
		write = func() { w.forkAndJoin(op == isa.SCbranchGFork) }
	case named(op, "branch"):
		write = func() { w.waveIf(op) }
	case named(op, "endpgm"), named(op, "halt"), op == isa.STrap, op == isa.SSetkill, op == isa.SCodeEnd, op == isa.VIllegal:
		write = func() { w.earlyEnd(op) }
	case op == isa.SBarrier, op == isa.SBarrierSignal, op == isa.SBarrierWait:
		write = w.meet
	case op == isa.SGetWaveidInWorkgroup:
		write = func() { w.do(op, w.scalar(1)) }
	case op == isa.SGetregB32:
		write = func() { w.immediate(op, modeField(w.IntN(5), 1+w.IntN(6)), w.scalar(1)) }
	case named(op, "subvector") && w.Wave == isa.Wave64:
		write = w.halves
	case named(op, "gpr_idx"):
		write = func() { w.indexed(op) }
	case op == isa.SSetvskip:
		write = w.skipped
	case w.Exact && (named(op, "setreg") || named(op, "_mode")):
		write = func() { w.underMode(op) }
	default:
		return
	}
	w.nest(write)
}

// longBranch is how compilers go further than a branch reaches.
func (w *writer) longBranch() {
	near, far := w.newLabel(), w.newLabel()
	w.branch(w.condition(), near)
	w.addressOf(sAddress, far)
	w.do(isa.SSetpcB64, none, sgpr(sAddress))
	w.place(near)
	w.body()
	w.place(far)
}

// earlyEnd ends some waves, which later barriers must not wait for. Their rows keep the inputs.
func (w *writer) earlyEnd(op isa.Op) {
	on := w.newLabel()
	w.branch(w.condition(), on)
	w.branch(w.condition(), on)
	if op == isa.SSethalt || op == isa.SSetkill {
		w.immediate(op, w.IntN(2), none)
	} else {
		w.do(op, none)
	}
	w.place(on)
}

// forkAndJoin is an if with an else. The stack's first entry takes the SGPRs that point to memory, which are put aside.
func (w *writer) forkAndJoin(throughRegisters bool) {
	passed, end := w.newLabel(), w.newLabel()
	w.moveMask(w.saved().Reg, exec)
	w.moveMask(sWide, sgpr(memoryBase))
	w.moveMask(sWide+2, sgpr(slab))
	w.do(isa.SMovB32, w.counter(), constant(0))
	if mask := w.compare(); throughRegisters {
		w.addressOf(sAddress, passed)
		w.do(isa.SCbranchGFork, none, mask, sgpr(sAddress))
	} else {
		w.immediate(isa.SCbranchIFork, 0, none, mask)
		w.aim(passed)
	}
	w.straight(vectorALU, vectorALU, scalarALU)
	w.branch(isa.SBranch, end)
	w.place(passed)
	w.straight(vectorALU, vectorALU, scalarALU)
	w.place(end)
	w.do(isa.SCbranchJoin, none, w.counter())
	w.moveMask(memoryBase, sgpr(sWide))
	w.moveMask(slab, sgpr(sWide+2))
	w.moveMask(isa.ExecLo, w.saved())
}

// straight writes a few instructions that neither branch nor touch EXEC.
func (w *writer) straight(of ...class) {
	for range 1 + w.IntN(3) {
		if c := pick(w.Rand, of...); w.allows(c) {
			w.operation(w.opOf(c))
		}
	}
}

func (w *writer) halves() {
	top, end := w.newLabel(), w.newLabel()
	w.immediate(isa.SSubvectorLoopBegin, 0, w.counter())
	w.aim(end)
	w.place(top)
	w.straight(vectorALU, vectorALU, scalarALU, flat)
	w.immediate(isa.SSubvectorLoopEnd, 0, w.counter())
	w.aim(top)
	w.place(end)
}

func (w *writer) skipped() {
	w.do(isa.SSetvskip, none, w.scalar(1), constant(w.Uint32N(32)))
	w.straight(vectorALU, vectorCompare, scalarALU, flat)
	w.do(isa.SSetvskip, none, constant(0), constant(0))
}

// indexed runs an instruction with VGPR indexing on, within the pool.
func (w *writer) indexed(op isa.Op) {
	const half = poolSize / 2
	w.someBits(w.counter(), half-1)
	w.do(isa.SSetGprIdxOn, none, w.counter(), isa.Operand{Kind: isa.Immediate, Value: w.Uint32N(16)})
	switch op {
	case isa.SSetGprIdxIdx:
		w.do(op, none, constant(w.Uint32N(half)))
	case isa.SSetGprIdxMode:
		w.immediate(op, w.IntN(16), none)
	}
	low := func() isa.Operand { return vgpr(vPool + isa.Reg(w.IntN(half))) }
	w.emit(pick(w.Rand, w.inst(isa.VMovB32, low(), low()), w.inst(isa.VXorB32, low(), low(), low()), w.inst(isa.VBfiB32, low(), low(), low(), low())))
	w.do(isa.SSetGprIdxOff, none)
}

// modeField returns the immediate by which s_getreg and s_setreg name bits of the MODE register.
func modeField(offset, size int) int { return 1 | offset<<6 | (size-1)<<11 }

// underMode runs some arithmetic under another rounding or subnormal mode.
func (w *writer) underMode(op isa.Op) {
	offset := 4 * w.IntN(2)
	if named(op, "_mode") {
		offset = map[isa.Op]int{isa.SRoundMode: 0, isa.SDenormMode: 4}[op]
	}
	set := func(x uint32) {
		switch op {
		case isa.SSetregB32:
			w.do(isa.SMovB32, w.counter(), constant(x))
			w.immediate(op, modeField(offset, 4), none, w.counter())
		case isa.SSetregImm32B32:
			w.immediate(op, modeField(offset, 4), none, isa.Operand{Kind: isa.Literal, Value: x})
		default:
			w.immediate(op, int(x), none)
		}
	}
	set(w.Uint32N(16))
	w.straight(vectorALU)
	set(uint32(w.Floats) >> offset & 15)
}

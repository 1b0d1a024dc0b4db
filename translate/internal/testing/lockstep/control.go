package lockstep

import (
	"regexp"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/oracle"
)

// The bits of the MODE register above the float modes.
const (
	modeDX10Clamp    = 8
	modeIEEE         = 9
	modeFP16Overflow = 23
	modeIndexing     = 27
	modeVSkip        = 28
)

// indexEnables is the first of the bits of M0 that say which operands are indexed.
const indexEnables = 12

// The hardware registers of s_getreg and s_setreg.
const (
	hwMode                           = 1
	hwFlatScratchLo, hwFlatScratchHi = 20, 21
)

// idle matches what only waits, hints, or tends a cache. Here every access is done at once.
var idle = regexp.MustCompile(`^(s_(nop|wait|sleep|wakeup|setprio|clause|inst_prefetch|version|ttracedata|..cperflevel|` +
	`.cache_|gl1_inv|atc_probe|delay_alu|(buffer_)?prefetch)|global_(inv|wb)|buffer_(gl._inv|wbinvl1|inv|wbl2)|ds_nop)`)

// IsIdle reports whether an operation changes no register and no memory, and goes on to the next.
func IsIdle(op isa.Op) bool { return idle.MatchString(op.String()) }

func controlOperation(op isa.Op) operation {
	if IsIdle(op) {
		return func(*wave, *isa.Inst) {}
	}
	switch op {
	case isa.SEndpgm, isa.SEndpgmOrderedPsDone, isa.SEndpgmSaved, isa.SSendmsghalt, isa.SCodeEnd, isa.VIllegal:
		return func(w *wave, _ *isa.Inst) { w.ended = true }
	case isa.SSethalt, isa.SSetkill:
		// Nothing would resume the wave.
		return func(w *wave, inst *isa.Inst) { w.ended = inst.SImm16&1 != 0 }
	case isa.STrap:
		// Only a code object has a handler.
		return func(w *wave, _ *isa.Inst) { w.ended = w.Program.Kernel != nil }
	case isa.SCbranchIFork, isa.SCbranchGFork:
		return (*wave).fork
	case isa.SCbranchJoin:
		return (*wave).join
	case isa.SBarrier:
		return func(w *wave, _ *isa.Inst) { w.waiting = true }
	case isa.SBarrierWait:
		return func(w *wave, inst *isa.Inst) { w.waiting = inst.SImm16 == -1 }
	case isa.SBarrierSignal, isa.SSendmsg:
		// A compute program's only message gives back its VGPRs.
		return func(*wave, *isa.Inst) {}
	case isa.SBarrierSignalIsfirst, isa.SSendmsgRtnB32, isa.SSendmsgRtnB64, isa.SAllocVgpr:
		return func(w *wave, _ *isa.Inst) { w.openIf(true, "the answer depends on the other waves, or on the machine") }
	case isa.SBranch:
		return (*wave).jump
	case isa.SCbranchScc0, isa.SCbranchScc1:
		return branchIf(func(w *wave) bool { return w.SCC == (op == isa.SCbranchScc1) })
	case isa.SCbranchVccz, isa.SCbranchVccnz:
		return branchIf(func(w *wave) bool { return w.mask(isa.VCCLo) == 0 == (op == isa.SCbranchVccz) })
	case isa.SCbranchExecz, isa.SCbranchExecnz:
		return branchIf(func(w *wave) bool { return w.mask(isa.ExecLo) == 0 == (op == isa.SCbranchExecz) })
	case isa.SCbranchCdbgsys, isa.SCbranchCdbguser, isa.SCbranchCdbgsysOrUser, isa.SCbranchCdbgsysAndUser:
		// No debugger is attached.
		return branchIf(func(*wave) bool { return false })
	case isa.SGetpcB64, isa.SSetpcB64, isa.SSwappcB64, isa.SCallB64:
		return (*wave).call
	case isa.SSubvectorLoopBegin:
		return (*wave).beginHalves
	case isa.SSubvectorLoopEnd:
		return (*wave).endHalf
	case isa.SGetregB32, isa.SSetregB32, isa.SSetregImm32B32:
		return (*wave).hardwareRegister
	case isa.SRoundMode, isa.SDenormMode, isa.SSetvskip, isa.SSetGprIdxOn, isa.SSetGprIdxOff, isa.SSetGprIdxIdx, isa.SSetGprIdxMode:
		return (*wave).changeMode
	case isa.SGetWaveidInWorkgroup:
		return func(w *wave, inst *isa.Inst) { w.setNumber(inst.Args[isa.Dst], 0, 1, 0, uint64(w.index)) }
	case isa.SMemtime, isa.SMemrealtime:
		return func(w *wave, inst *isa.Inst) {
			w.openIf(true, "it reads a clock")
			w.setNumber(inst.Args[isa.Dst], 0, 2, 0, uint64(w.step))
		}
	}
	return nil
}

func (w *wave) jump(inst *isa.Inst) { w.pc += uint64(4 * int64(inst.SImm16)) }

func branchIf(taken func(*wave) bool) operation {
	return func(w *wave, inst *isa.Inst) {
		if taken(w) {
			w.jump(inst)
		}
	}
}

// call runs the instructions that save the PC, set it, or both.
func (w *wave) call(inst *isa.Inst) {
	next := w.pc
	switch inst.Op {
	case isa.SCallB64:
		w.jump(inst)
	case isa.SSetpcB64, isa.SSwappcB64:
		w.pc = w.pair(inst.Args[isa.Src0].Reg)
	}
	w.setNumber(inst.Args[isa.Dst], 0, 2, 0, next)
}

func (w *wave) beginHalves(inst *isa.Inst) {
	saved, low, high := &w.Scalars[inst.Args[isa.Dst].Reg], &w.Scalars[isa.ExecLo], &w.Scalars[isa.ExecHi]
	switch {
	case *low == 0 && *high == 0:
		w.jump(inst)
	case *low == 0:
		*saved = 0
	default:
		*saved, *high = *high, 0
	}
}

func (w *wave) endHalf(inst *isa.Inst) {
	saved, low, high := &w.Scalars[inst.Args[isa.Dst].Reg], &w.Scalars[isa.ExecLo], &w.Scalars[isa.ExecHi]
	switch {
	case *high != 0:
		*low = *saved
	case *saved != 0:
		*high, *saved, *low = *saved, *low, 0
		w.jump(inst)
	}
}

func (w *wave) setMode(mode uint32) {
	if w.mode = mode; w.generation() >= 12 {
		// The two bits are gone, and the ALU is as if only the first were set.
		w.mode = withField(mode, modeDX10Clamp, 2, 0)
		mode = withField(mode, modeDX10Clamp, 2, 1)
	}
	w.Mode = oracle.Mode{
		Floats: program.FloatMode(mode), DX10Clamp: mode>>modeDX10Clamp&1 != 0,
		IEEE: mode>>modeIEEE&1 != 0, FP16Overflow: w.generation() >= 9 && mode>>modeFP16Overflow&1 != 0,
	}
}

// field returns size bits of a word from offset on, and withField replaces them.
func field(word uint32, offset, size int) uint32 { return word >> offset & (1<<size - 1) }

func withField(word uint32, offset, size int, x uint32) uint32 {
	return word ^ field(word>>offset^x, 0, size)<<offset
}

func (w *wave) hardwareRegister(inst *isa.Inst) {
	id := uint32(uint16(inst.SImm16))
	register, offset, size := field(id, 0, 6), int(field(id, 6, 5)), int(field(id, 11, 5))+1
	switch reads := inst.Op == isa.SGetregB32; {
	case register == hwMode && reads:
		w.setNumber(inst.Args[isa.Dst], 0, 1, 0, uint64(field(w.mode, offset, size)))
	case register == hwMode:
		w.setMode(withField(w.mode, offset, size, w.scalar(inst.Args[isa.Src0])))
	default:
		// Scratch memory is the wave's own, wherever its base is.
		w.openIf(reads || register != hwFlatScratchLo && register != hwFlatScratchHi, "the register belongs to the machine")
	}
}

func (w *wave) changeMode(inst *isa.Inst) {
	set := func(offset, size int, x uint32) { w.setMode(withField(w.mode, offset, size, x)) }
	a, b, m0 := w.scalar(inst.Args[isa.Src0]), w.scalar(inst.Args[isa.Src1]), &w.Scalars[isa.M0]
	switch inst.Op {
	case isa.SRoundMode:
		set(0, 4, uint32(inst.SImm16))
	case isa.SDenormMode:
		set(4, 4, uint32(inst.SImm16))
	case isa.SSetvskip:
		set(modeVSkip, 1, a>>(b&31))
	case isa.SSetGprIdxOn:
		*m0 = withField(withField(*m0, 0, 8, a), indexEnables, 4, b)
		set(modeIndexing, 1, 1)
	case isa.SSetGprIdxOff:
		set(modeIndexing, 1, 0)
	case isa.SSetGprIdxIdx:
		*m0 = withField(*m0, 0, 8, a)
	case isa.SSetGprIdxMode:
		*m0 = withField(*m0, indexEnables, 4, uint32(inst.SImm16))
	}
}

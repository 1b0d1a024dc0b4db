package lift

import (
	"slices"
	"strings"
	"sync"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A memoryOp is what a memory mnemonic says. The families share their words, so it is read from those.
type memoryOp struct {
	lift   meaning
	atomic ir.AtomicOp
	// bytes is the size of a byte, a half, an atomic or one of a pair. Otherwise it is zero, and the operands decide.
	bytes uint8
	// components is the number of a formatted access's components, or zero.
	components uint8
	// pair is the unit of the two offsets of an LDS instruction that has two, in elements; or zero.
	pair uint8

	signed, d16, high, addsLane, throughDescriptor, intoLDS bool
}

// memoryOps is filled when it is first needed.
var (
	memoryOps     [isa.NumOps]memoryOp
	memoryOpsOnce sync.Once
)

func readMnemonics() {
	for op := range isa.Op(isa.NumOps) {
		switch op.Family() {
		case isa.FamilyScalarMemory, isa.FamilyLDS, isa.FamilyFlat, isa.FamilyGlobal, isa.FamilyScratch,
			isa.FamilyBuffer, isa.FamilyTypedBuffer:
			if lift := irregularMemory(op); lift != nil {
				memoryOps[op].lift = lift
			} else if refusals[op] == "" {
				memoryOps[op] = readMnemonic(op.String())
			}
		}
	}
}

// memoryMeaning returns the meaning of a memory operation, or nil.
func memoryMeaning(op isa.Op) meaning {
	memoryOpsOnce.Do(readMnemonics)
	return memoryOps[op].lift
}

// memoryOp returns the description of the current instruction.
func (l *lifter) memoryOp() *memoryOp { return &memoryOps[l.inst.Op] }

// readMnemonic reads a mnemonic of the form UNIT_VERB_DETAILS. It gives no meaning
// to one with a word that it does not know, or with words that do not belong together.
func readMnemonic(mnemonic string) (m memoryOp) {
	words := strings.Split(compoundVerbs.Replace(mnemonic), "_")
	scalar := words[0] == "s"
	if scalar {
		words = words[1:]
	}
	unit := ""
	if len(words) > 0 && slices.Contains(memoryUnits, words[0]) {
		unit, words = words[0], words[1:]
	}
	if len(words) > 0 && words[0] == "atomic" {
		words = words[1:]
	}
	if len(words) == 0 || unit == "" && !scalar || !m.readVerb(words[0]) {
		return memoryOp{}
	}
	m.throughDescriptor = unit == "buffer" || unit == "tbuffer"
	var kind byte // of the type: b, u, i or f, or h and g for two f16 and two bf16
	for _, word := range words[1:] {
		switch word {
		case "ubyte", "sbyte", "byte", "u8", "i8", "b8":
			m.bytes, m.signed = 1, word == "sbyte" || word == "i8"
		case "ushort", "sshort", "short", "u16", "i16", "b16":
			m.bytes, m.signed = 2, word == "sshort" || word == "i16"
		case "b32", "u32", "i32", "f32":
			m.bytes, kind = 4, word[0]
		case "b64", "u64", "i64", "f64", "x2":
			m.bytes, kind = 8, word[0]
		case "f16":
			kind = 'h'
		case "bf16":
			kind = 'g'
		case "x", "xy", "xyz", "xyzw":
			m.components = uint8(len(word))
		case "d16":
			m.d16 = true
		case "hi":
			m.high = true
		case "addtid":
			m.addsLane = true
		case "lds":
			if words[0] != "load" || unit != "global" && unit != "scratch" || scalar {
				return memoryOp{}
			}
			m.lift, m.intoLDS = (*lifter).loadIntoLDS, true
		case "src2":
			m.lift = (*lifter).combineInLDS
		case "dword", "dwordx2", "dwordx3", "dwordx4", "dwordx8", "dwordx16", "b96", "b128", "rtn", "format":
			// The operands, or the components, say as much.
		default:
			return memoryOp{}
		}
	}
	if m.atomic != 0 {
		if m.atomic = typedAtomic(m.atomic, kind); m.atomic == 0 {
			return memoryOp{}
		}
	}
	if scalar && m.bytes%4 != 0 && words[0] == "load" && unit != "scratch" && !m.d16 {
		m.lift = (*lifter).loadScalarPart
		return m
	}
	// Atomics, pairs and the scalar unit's other accesses move whole words.
	if partial := m.bytes%4 != 0 || m.d16 || m.components != 0; partial && (scalar || m.atomic != 0 || m.pair != 0) {
		return memoryOp{}
	}
	if scalar && unit == "scratch" {
		m.lift = (*lifter).scalarScratch
	}
	return m
}

// compoundVerbs makes one word of each verb that has two.
var compoundVerbs = strings.NewReplacer("_sub_clamp_", "_csub_", "_cond_sub_", "_condsub_", "_pk_add_", "_pkadd_")

var memoryUnits = []string{"ds", "flat", "global", "scratch", "buffer", "tbuffer"}

// readVerb reports whether it knows the word.
func (m *memoryOp) readVerb(word string) bool {
	switch word {
	case "load", "read":
		m.lift = (*lifter).loadMemory
	case "store", "write":
		m.lift = (*lifter).storeMemory
	case "read2", "read2st64":
		m.lift, m.pair = (*lifter).loadPair, 1
	case "write2", "write2st64":
		m.lift, m.pair = (*lifter).storePair, 1
	case "wrxchg2", "wrxchg2st64":
		m.lift, m.pair = (*lifter).exchangePair, 1
	default:
		m.lift, m.atomic, m.bytes = (*lifter).atomicMemory, atomicNamed(word), 4
		return m.atomic != 0
	}
	if strings.HasSuffix(word, "st64") {
		m.pair = 64
	}
	return true
}

func atomicNamed(word string) ir.AtomicOp {
	switch word {
	case "swap", "wrxchg":
		return ir.AtomicSwap
	case "cmpswap", "cmpst":
		return ir.AtomicCompareSwap
	case "fcmpswap":
		return ir.AtomicFCompareSwap
	case "add":
		return ir.AtomicAdd
	case "sub":
		return ir.AtomicSub
	case "rsub":
		return ir.AtomicReverseSub
	case "csub":
		return ir.AtomicClampedSub
	case "smin":
		return ir.AtomicSMin
	case "umin", "min":
		return ir.AtomicUMin
	case "fmin":
		return ir.AtomicFMin
	case "smax":
		return ir.AtomicSMax
	case "umax", "max":
		return ir.AtomicUMax
	case "fmax":
		return ir.AtomicFMax
	case "and":
		return ir.AtomicAnd
	case "or":
		return ir.AtomicOr
	case "xor":
		return ir.AtomicXor
	case "inc":
		return ir.AtomicInc
	case "dec":
		return ir.AtomicDec
	case "mskor":
		return ir.AtomicMaskOr
	case "pkadd":
		return ir.AtomicFAddHalves
	case "wrap", "condsub": // which has no second data
		return ir.AtomicWrap
	}
	return 0
}

// typedAtomic applies the type that ends a mnemonic. It gives zero if there is no such atomic.
func typedAtomic(op ir.AtomicOp, kind byte) ir.AtomicOp {
	switch {
	case kind == 'g' && op == ir.AtomicFAddHalves:
		return ir.AtomicFAddBrains
	case (kind == 'h' || kind == 'g') != (op == ir.AtomicFAddHalves):
		return 0
	case kind == 'i' && op == ir.AtomicUMin:
		return ir.AtomicSMin
	case kind == 'i' && op == ir.AtomicUMax:
		return ir.AtomicSMax
	case kind != 'f':
		return op
	case op == ir.AtomicUMin:
		return ir.AtomicFMin
	case op == ir.AtomicUMax:
		return ir.AtomicFMax
	case op == ir.AtomicAdd:
		return ir.AtomicFAdd
	case op == ir.AtomicCompareSwap:
		return ir.AtomicFCompareSwap
	}
	return 0
}

func irregularMemory(op isa.Op) meaning {
	switch op {
	case isa.DsNop, isa.SAtcProbe, isa.SAtcProbeBuffer, isa.SDcacheDiscard, isa.SDcacheDiscardX2:
		// What a discarded line holds is undefined, so it may as well stay.
		return nothing
	case isa.SPrefetchData, isa.SPrefetchDataPcRel, isa.SBufferPrefetchData, isa.SPrefetchInst, isa.SPrefetchInstPcRel:
		return nothing
	case isa.GlobalLoadBlock, isa.GlobalStoreBlock, isa.ScratchLoadBlock, isa.ScratchStoreBlock:
		return (*lifter).moveBlock
	case isa.GlobalInv, isa.GlobalWb, isa.GlobalWbinv, isa.BufferInv, isa.BufferInvl2, isa.BufferWbl2:
		return (*lifter).controlScope
	case isa.GlobalLoadTrB64, isa.GlobalLoadTrB128:
		return (*lifter).loadTransposed
	case isa.DsAppend, isa.DsConsume:
		return (*lifter).appendOrConsume
	case isa.DsCondxchg32RtnB64:
		return (*lifter).exchangeIfMarked
	case isa.BufferStoreLdsDword:
		return (*lifter).storeFromLDS
	case isa.SMemtime, isa.SMemrealtime:
		return (*lifter).readClock
	case isa.BufferGl0Inv, isa.BufferGl1Inv, isa.BufferWbinvl1, isa.BufferWbinvl1Vol,
		isa.SDcacheInv, isa.SDcacheInvVol, isa.SGl1Inv, isa.SDcacheWb, isa.SDcacheWbVol:
		return (*lifter).controlCache
	}
	return nil
}

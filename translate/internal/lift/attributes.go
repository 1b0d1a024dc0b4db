package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// From generation 11 a primitive shader stores its params in the attribute ring, whose layout the hardware fixes:
// a row has one param of 32 vertices. A lane that stores to its own vertex does what an export did, and is lifted as
// one. Package rings sees that the vertex is the lane's own, and refuses every other access to that ring.
const (
	paramBytes   = 16
	attributeRow = 32 * paramBytes
)

// storeParams lifts a store to the attribute ring, and reports whether the instruction plainly is one.
func (l *lifter) storeParams() bool {
	words := l.storedWords()
	if words == 0 || !l.inst.IdxEn {
		return false
	}
	inRing := false
	rows, rowsKnown := l.Constant(l.Substituted(l.word(isa.SOffset, 0), func(in *ir.Inst) ir.Value {
		if in.Op != ir.RingOffset || ir.Ring(in.Imm) != ir.Attributes {
			return ir.None
		}
		inRing = true
		return in.Args[0]
	}))
	if !inRing {
		return false
	}
	offset := l.U32(uint32(l.inst.Offset))
	if l.inst.OffEn {
		offset = l.Add(offset, l.word(isa.Addr, 1))
	}
	start, startKnown := l.Constant(offset)
	if !rowsKnown || !startKnown || rows%attributeRow != 0 || start%4 != 0 {
		return false
	}

	v, first := l.u.Vertex(), rows/attributeRow*4+start/4
	if first+uint64(words) > 4*uint64(v.ParamExports) {
		l.refuse("the context's param_exports leaves no room for it")
		return true
	}
	l.Make(ir.Unproved, ir.Void, uint32(ir.StoresOwnVertex), l.And(l.And(l.mayHaveVertex(), l.exec()), l.Ne(l.word(isa.Addr, 0), l.thread())))
	for i := range words {
		// Compilers store whole vectors, with whatever the registers hold in the components that are not used.
		at, word := 4*int(v.PosExports)+int(first)+i, l.vgpr(l.arg(isa.Data).Reg+isa.Reg(i))
		if l.vectorsWritten |= 1 << (at / 4); !l.isOfPrimitive(word) {
			l.exportWord(exportVectors+at, word)
		}
	}
	return true
}

// mayHaveVertex is false in the lanes whose params nothing can read.
func (l *lifter) mayHaveVertex() ir.Value {
	if l.u.Form == unit.WholePrimitive {
		return ir.True
	}
	return l.here()
}

// storedWords returns the number of words that a buffer store writes as they are, or zero if it writes anything else.
func (l *lifter) storedWords() int {
	m, words := l.memoryOp(), int(l.arg(isa.Data).Width)
	switch family := l.inst.Op.Family(); {
	case m.bytes != 0 || m.d16:
	case family == isa.FamilyBuffer && m.components == 0:
		return words
	case family == isa.FamilyTypedBuffer:
		var plain [4]uint8
		for i := range words {
			plain[i] = 32
		}
		if l.chip.Formats.At(uint32(l.inst.Format)).Data.Widths() == plain {
			return words
		}
	}
	return 0
}

// isOfPrimitive reports whether a word is just what the hardware loaded for the lane's primitive, in a wave that has none.
// The lanes of vertices and of primitives have nothing to do with each other, so no param can mean that.
func (l *lifter) isOfPrimitive(word ir.Value) bool {
	return !l.u.Stage.Workgroup && (word == l.Input(ir.UnknownPrimitive) || word == l.unknownCorners())
}

package sequence

import (
	"math/bits"
	"math/rand/v2"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// A pieceID is an index in a writer's pieces, from 1.
type pieceID int

type piece struct {
	// write is nil for a piece that cannot be written again, such as a construct.
	write              func()
	attempt, divergent int
}

// A writer makes the lines of a sequence.
type writer struct {
	Shape
	*rand.Rand
	seed uint64
	// wildness is the chance of doing what compilers seldom do, and what makes
	// a lane depend on others. With none, most sequences can take the lane model.
	wildness float64

	lines   []line
	labels  label
	pieces  []piece
	current pieceID
	// attempt counts the times that the current piece was written before.
	attempt int

	// level is the depth of nesting, and divergent counts the levels that turn lanes off.
	level, divergent int
	// pending has the labels that the current function jumps to and has yet to place.
	pending []label
}

func newWriter(shape Shape, seed uint64) *writer {
	w := &writer{Shape: shape, Rand: rand.New(rand.NewPCG(seed, 1)), seed: seed, pieces: make([]piece, 1)}
	w.wildness = pick(w.Rand, 0, 0, 0.05, 0.3, 1)
	return w
}

func (w *writer) generation() int    { return w.Arch.Generation() }
func (w *writer) oneIn(n int) bool   { return w.IntN(n) == 0 }
func (w *writer) isWild() bool       { return w.Float64() < w.wildness }
func (w *writer) severalWaves() bool { return w.Lanes > uint32(w.Wave) }
func named(op isa.Op, s string) bool { return strings.Contains(op.String(), s) }

// construct makes a piece of the lines that write adds, other than those of pieces within it.
func (w *writer) construct(write func()) {
	outer := w.current
	w.current, w.pieces = pieceID(len(w.pieces)), append(w.pieces, piece{})
	write()
	w.current = outer
}

// leaf makes a piece that has none within it.
func (w *writer) leaf(write func()) {
	w.construct(func() {
		w.pieces[w.current] = piece{write: write, divergent: w.divergent}
		write()
	})
}

// again returns new lines for a piece, or none if it has had its attempts.
func (w *writer) again(id pieceID) []line {
	p := &w.pieces[id]
	if p.attempt++; p.write == nil || p.attempt == attempts {
		return nil
	}
	w.lines, w.current, w.attempt, w.divergent = nil, id, p.attempt, p.divergent
	p.write()
	return w.lines
}

var none isa.Operand

func vgpr(r isa.Reg) isa.Operand { return isa.Operand{Kind: isa.Vector, Reg: r} }
func sgpr(r isa.Reg) isa.Operand { return isa.Operand{Kind: isa.Scalar, Reg: r} }

func constant(x uint32) isa.Operand {
	if -16 <= int32(x) && int32(x) <= 64 {
		return isa.Operand{Kind: isa.InlineInt, Value: x}
	}
	return isa.Operand{Kind: isa.Literal, Value: x}
}

// vector and scalar return registers of the pools, with room for that many dwords.
func (w *writer) vector(dwords uint8) isa.Operand {
	return vgpr(vPool + isa.Reg(w.IntN(poolSize+1-int(dwords))))
}

func (w *writer) scalar(dwords uint8) isa.Operand {
	return sgpr(sPool + isa.Reg(w.IntN(poolSize)&-(1<<bits.Len8(dwords-1))))
}

// mask returns a mask to read, and newMask one to write. Where some lanes are
// off, a tame sequence writes only VCC, which it does not keep.
func (w *writer) mask() isa.Operand {
	if w.isWild() && w.oneIn(2) {
		return sgpr(isa.VCCLo)
	}
	return sgpr(pick(w.Rand, masks, masks+2))
}

func (w *writer) newMask() isa.Operand {
	if !w.mayWriteScalars() || w.oneIn(3) {
		return sgpr(isa.VCCLo)
	}
	return w.mask()
}

// mayWriteScalars is false in most places where other lanes decide whether the wave gets there.
func (w *writer) mayWriteScalars() bool { return w.divergent == 0 || w.isWild() }

// inst returns an operation in its first encoding, or in VOP3 if that lets it take any mask.
// An absent dst leaves the destination alone.
func (w *writer) inst(op isa.Op, dst isa.Operand, src ...isa.Operand) isa.Inst {
	encoding := op.Encodings(w.Arch)[0]
	if op.Family() == isa.FamilyCompare || op == isa.VCndmaskB32 || op == w.addWithCarry() || op == w.addCarry() {
		encoding = isa.VOP3
	}
	form, _ := op.Form(w.Arch, w.Wave, encoding)
	inst := form.Template
	if dst.Kind != isa.None {
		inst.Args[isa.Dst] = dst
	}
	copy(inst.Args[isa.Src0:], src)
	return inst
}

func (w *writer) emit(inst isa.Inst) { w.lines = append(w.lines, line{inst: inst, piece: w.current}) }

func (w *writer) do(op isa.Op, dst isa.Operand, src ...isa.Operand) { w.emit(w.inst(op, dst, src...)) }

// immediate appends an instruction with the given SIMM16.
func (w *writer) immediate(op isa.Op, x int, dst isa.Operand, src ...isa.Operand) {
	inst := w.inst(op, dst, src...)
	inst.SImm16 = int16(x)
	w.emit(inst)
}

func (w *writer) wait() {
	if w.generation() < 12 {
		w.immediate(isa.SWaitcnt, 0, none)
		return
	}
	for _, op := range []isa.Op{isa.SWaitLoadcntDscnt, isa.SWaitKmcnt} {
		w.immediate(op, 0, none)
	}
}

func (w *writer) newLabel() label {
	w.labels++
	return w.labels
}

func (w *writer) place(l label) { w.lines = append(w.lines, line{label: l, piece: w.current}) }

// aim gives the last instruction a target.
func (w *writer) aim(l label) { w.lines[len(w.lines)-1].target = l }

func (w *writer) branch(op isa.Op, to label) {
	w.immediate(op, 0, none)
	w.aim(to)
}

// forWave returns the form of a 64-bit operation that has the width of a mask.
func (w *writer) forWave(op isa.Op) isa.Op {
	if w.Wave == isa.Wave32 {
		op, _ = isa.LookupOp(strings.TrimSuffix(op.String(), "64") + "32")
	}
	return op
}

func (w *writer) moveMask(dst isa.Reg, src isa.Operand) { w.do(w.forWave(isa.SMovB64), sgpr(dst), src) }

// Each generation has its own names for the addition that writes a carry, and the one that reads it too.
func (w *writer) addWithCarry() isa.Op {
	return [...]isa.Op{isa.VAddI32, isa.VAddU32, isa.VAddCoU32, isa.VAddCoU32}[min(w.generation(), 10)-7]
}

func (w *writer) addCarry() isa.Op {
	return [...]isa.Op{isa.VAddcU32, isa.VAddcU32, isa.VAddcCoU32, isa.VAddCoCiU32}[min(w.generation(), 10)-7]
}

// pointAt sets sAddress to a place in the slab.
func (w *writer) pointAt(offset uint32) {
	w.do(isa.SAddU32, sgpr(sAddress), sgpr(slab), constant(offset))
	w.do(isa.SAddcU32, sgpr(sAddress+1), sgpr(slab+1), constant(0))
}

// addToPointer sets vAddress to sAddress plus a VGPR.
func (w *writer) addToPointer(offset isa.Reg) {
	low := w.inst(w.addWithCarry(), vgpr(vAddress), sgpr(sAddress), vgpr(offset))
	high := w.inst(w.addCarry(), vgpr(vAddress+1), constant(0), vgpr(vAddress+1), sgpr(sOffset))
	low.Args[isa.SDst], high.Args[isa.SDst] = sgpr(sOffset), sgpr(sOffset)
	w.emit(low)
	w.do(isa.VMovB32, vgpr(vAddress+1), sgpr(sAddress+1))
	w.emit(high)
}

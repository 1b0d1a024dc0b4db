package sequence

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/probe"
)

// The VGPRs. Only the pool's values reach memory, and only the others hold addresses.
const (
	thread     isa.Reg = 0
	rowOffset  isa.Reg = 1 // from the first row
	vAddress   isa.Reg = 2 // a pair
	vTemporary isa.Reg = 4 // a pair
	vSpills    isa.Reg = 6
	vPool      isa.Reg = 8
	vCounters  isa.Reg = 16 // one for each level of nesting
	vgprs              = 20
)

// The SGPRs.
const (
	memoryBase isa.Reg = 0 // a pair
	slab       isa.Reg = 2 // a pair
	groupID    isa.Reg = kit.UserSGPRs
	entryExec  isa.Reg = 18
	sPool      isa.Reg = 24
	masks      isa.Reg = 32 // two pairs
	descriptor isa.Reg = 36 // four
	sAddress   isa.Reg = 40 // a pair
	sOffset    isa.Reg = 42
	sTemporary isa.Reg = 43
	// Each level of nesting has four: a saved mask or a return address, and a counter.
	sLevels isa.Reg = 44
	sWide   isa.Reg = 64 // sixteen
)

const (
	poolSize = 8
	levels   = 3
	// blockVGPRs is how many registers a block load or store names.
	blockVGPRs = 32
)

// groups is the number of groups that run each sequence, so that uniform branches can go both ways.
const groups = 2

// Each group has a slab of memory to itself. It starts with the area of the
// scalar unit, whose cache does not see vector stores. Then each thread has a
// row, which starts with its pool, and the absent lanes of a wave share one more.
// The rest is an arena that any lane may use.
const (
	scalarBytes = 256
	rowBytes    = 64
	arenaBytes  = 4096
)

// A thread has this much of LDS, and of scratch memory.
const ldsRowBytes, scratchBytes = 16, 32

func (s Shape) arena() uint32     { return (scalarBytes + (s.Lanes+1)*rowBytes + 255) &^ 255 }
func (s Shape) slabBytes() uint32 { return s.arena() + arenaBytes }

// describe says what a byte of a sequence's memory is.
func (s Shape) describe(offset uint32) string {
	group, at := offset/s.slabBytes(), offset%s.slabBytes()
	switch row := at - scalarBytes; {
	case at >= s.arena():
		return fmt.Sprintf("group %d, byte %d of the arena", group, at-s.arena())
	case at < scalarBytes:
		return fmt.Sprintf("group %d, byte %d of the scalar area", group, at)
	case row%rowBytes < 4*poolSize:
		return fmt.Sprintf("group %d, thread %d, v%d", group, row/rowBytes, uint32(vPool)+row%rowBytes/4)
	default:
		return fmt.Sprintf("group %d, thread %d, byte %d of its row", group, row/rowBytes, row%rowBytes)
	}
}

// A word with these bits kept and set is a number near one, whether it is read
// as a float, as two halves, or as the high word of a double.
const moderateKept, moderateSet = 0x87ff87ff, 0x38003800

// inputs returns the memory that a sequence starts from. Each column of the rows has its own kind of value.
func inputs(s Shape, seed uint64) []byte {
	r := rand.New(rand.NewPCG(seed, 2))
	moderate := func() uint32 { return r.Uint32()&moderateKept | moderateSet }
	of := func(t isa.Type) func() uint32 { return func() uint32 { return probe.Value(r, t) } }
	kind := func() func() uint32 {
		same := probe.Value(r, isa.U32)
		return pick(r, moderate, moderate, of(isa.U32), of(isa.U32), r.Uint32, of(pick(r, isa.F32, isa.F16, isa.U16, isa.F64)),
			func() uint32 { return r.Uint32N(4) }, func() uint32 { return same + r.Uint32N(64)/63 })
	}
	data := make([]byte, 0, groups*s.slabBytes())
	for range groups {
		var columns [rowBytes / 4]func() uint32
		for i := range columns {
			columns[i] = kind()
		}
		arena := pick(r, moderate, moderate, r.Uint32, kind())
		for at := uint32(0); at < s.slabBytes(); at += 4 {
			value := columns[at%rowBytes/4]
			if at >= s.arena() {
				value = arena
			}
			data = binary.LittleEndian.AppendUint32(data, value())
		}
	}
	return data
}

// link makes a program in which each sequence has its groups. They share the code
// that fills and stores the pools and memories. It also returns the offsets of the last sequence's lines.
func link(shape Shape, all []*Sequence) (*program.Program, []int, error) {
	f, err := frameOf(shape)
	if err != nil {
		return nil, nil, err
	}
	const linesBetween = 5
	size := len(f.prologue) + 1 + len(f.epilogue)
	for _, s := range all {
		size += len(s.lines) + linesBetween
	}
	w := &writer{Shape: shape, lines: append(make([]line, 0, size), f.prologue...)}
	end, first, count := w.newLabel(), 0, 0
	for i, s := range all {
		next := w.newLabel()
		w.do(isa.SCmpLtU32, none, sgpr(groupID), constant(uint32(i+1)*groups))
		w.branch(isa.SCbranchScc0, next)
		w.do(isa.SBitcmp1B32, none, sgpr(sPool), constant(0))
		first, count = len(w.lines), len(s.lines)
		base := w.labels
		for _, l := range s.lines {
			for _, n := range []*label{&l.label, &l.target} {
				if *n != 0 {
					*n += base
					w.labels = max(w.labels, *n)
				}
			}
			w.lines = append(w.lines, l)
		}
		w.branch(isa.SBranch, end)
		w.place(next)
	}
	w.place(end)
	code, starts, err := assemble(append(w.lines, f.epilogue...))
	if err != nil {
		return nil, nil, err
	}
	p := shape.Raw(code, kit.Group(shape.Lanes, 1, 1), kit.Modes(shape.Floats, shape.IEEE, shape.DX10Clamp))
	if p.Context.VGPRs = vgprs; shape.Scratch {
		p.Context.ScratchBytes = scratchBytes
	}
	if shape.Arch.Generation() >= 12 {
		p.Context.VGPRs = uint32(vPool) + blockVGPRs
	}
	if shape.LDS {
		p.Context.LDSBytes = shape.Lanes * ldsRowBytes
	}
	return p, starts[first:][:count+1], nil
}

// A frame is the code before and after the sequences of a shape, encoded.
type frame struct {
	shape              Shape
	prologue, epilogue []line
}

// lastFrame serves the many programs that a block's sequences are tried in.
var lastFrame atomic.Pointer[frame]

func frameOf(shape Shape) (*frame, error) {
	if f := lastFrame.Load(); f != nil && f.shape == shape {
		return f, nil
	}
	w := &writer{Shape: shape}
	w.prologue()
	n := len(w.lines)
	w.epilogue()
	code, starts, err := assemble(w.lines)
	if err != nil {
		return nil, err
	}
	for i := range w.lines {
		w.lines[i].code = code[starts[i]:starts[i+1]]
	}
	f := &frame{shape, w.lines[:n], w.lines[n:]}
	lastFrame.Store(f)
	return f, nil
}

// epilogue brings the pool and the memories into the thread's row.
func (w *writer) epilogue() {
	w.moveMask(isa.ExecLo, sgpr(entryExec))
	if w.LDS {
		w.meet()
		w.wholeLDSRow(isa.DsReadB128)
	}
	if w.Scratch {
		w.wholeScratch(isa.BufferLoadDwordx4, isa.ScratchLoadDwordx4)
	}
	w.separate()
	w.transferRow(isa.GlobalStoreDwordx4, isa.FlatStoreDwordx4, isa.Data)
	w.do(isa.SEndpgm, none)
}

// prologue gives a value to every register and byte that a sequence may read.
func (w *writer) prologue() {
	if w.generation() >= 12 {
		w.do(isa.SMovB32, sgpr(groupID), sgpr(isa.TTMP0+9))
	}
	for r := sPool + poolSize; r < sWide+16; r += 2 {
		w.do(isa.SMovB64, sgpr(r), constant(0))
	}
	w.do(isa.SMovB64, sgpr(isa.VCCLo), constant(0))
	w.do(isa.SMovB32, sgpr(isa.M0), constant(0))
	w.do(isa.SMulI32, sgpr(slab), sgpr(groupID), constant(w.slabBytes()))
	w.do(isa.SAddU32, sgpr(slab), sgpr(memoryBase), sgpr(slab))
	w.do(isa.SAddcU32, sgpr(slab+1), sgpr(memoryBase+1), constant(0))
	load := w.inst(isa.SLoadDwordx8, sgpr(sPool))
	load.Args[isa.Base], load.Args[isa.SOffset] = sgpr(slab), none
	w.emit(load)
	w.moveMask(entryExec, sgpr(isa.ExecLo))

	clearVGPRs := func() {
		for r := vAddress; r < vgprs; r++ {
			w.do(isa.VMovB32, vgpr(r), constant(0))
		}
		w.do(isa.VMulU32U24, vgpr(rowOffset), constant(rowBytes), vgpr(thread))
	}
	if w.Lanes%uint32(w.Wave) != 0 {
		w.do(w.forWave(isa.SNotB64), sgpr(isa.ExecLo), sgpr(entryExec))
		w.do(isa.VMovB32, vgpr(thread), constant(w.Lanes))
		clearVGPRs()
		w.moveMask(isa.ExecLo, sgpr(entryExec))
	}
	clearVGPRs()
	w.transferRow(isa.GlobalLoadDwordx4, isa.FlatLoadDwordx4, isa.Dst)
	w.wait()
	w.separate()
	if w.LDS {
		w.wholeLDSRow(isa.DsWriteB128)
		w.meet()
	}
	if w.Scratch {
		w.wholeScratch(isa.BufferStoreDwordx4, isa.ScratchStoreDwordx4)
	}
	for i, mask := range []isa.Reg{isa.VCCLo, masks, masks + 2} {
		w.do(isa.VCmpLtU32, sgpr(mask), vgpr(vPool+isa.Reg(i)), vgpr(vPool+isa.Reg(i)+4))
	}
}

// separate keeps the accesses around it from making lanes depend on each other.
// The translator sees such a dependence through global memory only in a group of one wave.
func (w *writer) separate() {
	if !w.severalWaves() {
		w.meet()
	}
}

// transferRow loads or stores the pool.
func (w *writer) transferRow(global, flat isa.Op, role isa.Role) {
	// The mask changes nothing, and spares the driver the code for an unaligned address.
	w.pointAt(scalarBytes)
	w.do(isa.SAndB32, sgpr(sAddress), sgpr(sAddress), constant(^uint32(15)))
	for r := isa.Reg(0); r < poolSize; r += 4 {
		inst := w.inst(flat, none)
		if w.generation() >= 9 {
			inst = w.inst(global, none)
			inst.Args[isa.Addr], inst.Args[isa.Base], inst.Offset = vgpr(rowOffset), sgpr(sAddress), 4*int32(r)
		} else {
			w.addToPointer(rowOffset)
			inst.Args[isa.Addr] = vgpr(vAddress)
			w.do(isa.SAddU32, sgpr(sAddress), sgpr(sAddress), constant(16))
			w.do(isa.SAddcU32, sgpr(sAddress+1), sgpr(sAddress+1), constant(0))
		}
		inst.Args[role] = vgpr(vPool + r)
		w.emit(inst)
	}
}

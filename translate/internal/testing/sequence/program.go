package sequence

import (
	"regexp"
	"sync"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/lockstep"
	"github.com/wavelift/wavelift/translate/internal/testing/oracle"
	"github.com/wavelift/wavelift/translate/internal/testing/probe"
)

// ComputeOps returns the translated operations that a compute program can have, images and matrices aside.
func ComputeOps(arch isa.Arch) (ops []isa.Op) {
	for _, s := range translate.Coverage(arch) {
		switch s.Op.Family() {
		case isa.FamilyImage, isa.FamilyMatrix, isa.FamilyExport, isa.FamilyInterpolation:
		default:
			// Messages go to the units around the graphics stages. An ordered count
			// ties the groups of a dispatch together, and the interpreter runs each alone.
			// The stream-out registers lie in the global data share, which it lacks.
			isShared := s.Op == isa.DsOrderedCount || named(s.Op, "_gs_reg_")
			if s.Refusal == "" && s.Op != isa.SSendmsg && !named(s.Op, "_load_tr_") && !isShared {
				ops = append(ops, s.Op)
			}
		}
	}
	return ops
}

// A class is a set of operations that a statement picks from, so that large families do not crowd out small ones.
type class uint8

const (
	vectorALU class = iota
	vectorCompare
	scalarALU
	acrossLanes
	relative
	execWrite
	idle
	control
	scalarMemory
	lds
	flat
	scratch
	buffer
	classes
)

var (
	acrossLanesName = regexp.MustCompile(`lane|mbcnt|permute|swizzle`)
	relativeName    = regexp.MustCompile(`movrel|swaprel`)
	execWriteName   = regexp.MustCompile(`exec_b|^v_cmps?x`)

	familyClasses = map[isa.Family]class{
		isa.FamilyScalarALU: scalarALU, isa.FamilyVectorALU: vectorALU, isa.FamilyPacked: vectorALU, isa.FamilyCompare: vectorCompare,
		isa.FamilyScalarMemory: scalarMemory, isa.FamilyLDS: lds, isa.FamilyFlat: flat, isa.FamilyGlobal: flat,
		isa.FamilyScratch: scratch, isa.FamilyBuffer: buffer, isa.FamilyTypedBuffer: buffer,
	}
)

func classOf(op isa.Op) class {
	switch name, c := op.String(), familyClasses[op.Family()]; {
	case lockstep.IsIdle(op):
		return idle
	case acrossLanesName.MatchString(name):
		return acrossLanes
	case relativeName.MatchString(name):
		return relative
	case execWriteName.MatchString(name):
		return execWrite
	case !oracle.Has(op) && (c < scalarMemory || op == isa.SGetWaveidInWorkgroup || named(op, "time")):
		return control
	default:
		return c
	}
}

var opsByClass = sync.OnceValue(func() map[isa.Arch]*[classes][]isa.Op {
	all := map[isa.Arch]*[classes][]isa.Op{}
	for _, arch := range isa.Archs() {
		all[arch] = new([classes][]isa.Op)
		for _, op := range ComputeOps(arch) {
			list := &all[arch][classOf(op)]
			*list = append(*list, op)
		}
	}
	return all
})

// opOf picks an operation that has a form at the wave's size: some exist only in a dual instruction, which needs 32 lanes.
func (w *writer) opOf(c class) isa.Op {
	for {
		if op := pick(w.Rand, opsByClass()[w.Arch][c]...); len(probe.Forms(w.Target, op)) > 0 {
			return op
		}
	}
}

// program writes a whole sequence: a body, and then what brings some of the scalars and masks into the pool.
func (w *writer) program(body func()) {
	w.function(body)
	w.construct(func() { w.moveMask(isa.ExecLo, sgpr(entryExec)) })
	for r := range isa.Reg(poolSize) {
		if w.isWild() || w.oneIn(2) {
			w.construct(func() { w.do(isa.VXorB32, vgpr(vPool+r), sgpr(sPool+r), vgpr(vPool+r)) })
		}
	}
	for _, mask := range []isa.Reg{isa.VCCLo, masks, masks + 2} {
		if w.oneIn(2) && (mask != isa.VCCLo || w.isWild()) {
			w.construct(func() { w.observeMask(sgpr(mask)) })
		}
	}
}

// observeMask makes the pool depend on a mask.
func (w *writer) observeMask(mask isa.Operand) {
	to := w.vector(1)
	w.do(isa.VCndmaskB32, vgpr(vTemporary), constant(0), constant(1+w.Uint32N(64)), mask)
	w.do(isa.VXorB32, to, vgpr(vTemporary), to)
}

func (w *writer) statements(n int) {
	for range n {
		if len(w.pending) > 0 && w.oneIn(3) {
			w.place(w.pending[0])
			w.pending = w.pending[1:]
		}
		w.statement()
	}
}

func (w *writer) statement() {
	switch n := w.IntN(100); {
	case n < 16 && w.level < levels:
		w.flow()
	case n < 20:
		w.leaf(w.maskLogic)
	case n < 23:
		w.leaf(func() { w.feed(w.vector(1), isa.U32, w.oneIn(2)) })
	default:
		c := w.class()
		w.operation(w.opOf(c))
		if c >= scalarMemory && w.divergent == 0 && (!w.isWild() || w.oneIn(3)) {
			w.construct(w.barrier)
		}
	}
}

// class picks one that suits the sequence at this point.
func (w *writer) class() class {
	for {
		c := pick(w.Rand, vectorALU, vectorALU, vectorALU, vectorALU, vectorALU, vectorALU, vectorALU, vectorCompare, vectorCompare,
			scalarALU, scalarALU, scalarALU, scalarALU, acrossLanes, acrossLanes, pick(w.Rand, relative, execWrite, idle), control,
			scalarMemory, lds, lds, lds, flat, flat, scratch, buffer, buffer)
		switch {
		case len(opsByClass()[w.Arch][c]) == 0, !w.allows(c):
		case (c == execWrite || c == control) && w.level >= levels:
		case c == acrossLanes && !w.isWild():
		case (c == scalarALU || c == scalarMemory || c == control || c == relative) && !w.mayWriteScalars():
		default:
			return c
		}
	}
}

// allows reports whether the shape has the memory that a class needs. Before
// generation 9, flat and buffer instructions are the only ways to scratch memory.
func (w *writer) allows(c class) bool {
	switch c {
	case lds:
		return w.LDS
	case scratch:
		return w.Scratch
	case flat, buffer:
		return w.Global || w.Scratch
	}
	return c != scalarMemory || w.Global
}

// operation writes a piece that has an operation, if the shape allows that.
func (w *writer) operation(op isa.Op) {
	switch c := classOf(op); {
	case c == execWrite:
		w.nest(func() { w.underExecOf(op) })
	case c == control:
		w.control(op)
	case c == idle:
		w.leaf(func() { w.idle(op) })
	case c == scalarMemory:
		w.leaf(func() { w.accessScalar(op) })
	case op.Family() == isa.FamilyLDS:
		w.leaf(func() { w.accessLDS(op) })
	case c == flat, c == scratch:
		w.leaf(func() { w.accessFlat(op) })
	case c == buffer:
		w.leaf(func() { w.accessBuffer(op) })
	default:
		w.leaf(func() { w.compute(op) })
	}
}

func (w *writer) idle(op isa.Op) {
	inst := w.inst(op, none)
	if base := &inst.Args[isa.Base]; base.Kind != isa.None {
		// s_dcache_discard drops the writes to a line, so it gets one that the scalar unit never writes.
		w.pointAt(w.arena())
		base.Reg, inst.Args[isa.SOffset] = sAddress, none
	}
	if src := &inst.Args[isa.Src0]; src.Kind == isa.Scalar {
		src.Reg = sPool
	}
	w.emit(inst)
}

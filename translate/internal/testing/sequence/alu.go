package sequence

import (
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/probe"
)

var sources = []isa.Role{isa.Src0, isa.Src1, isa.Src2}

// compute writes an ALU instruction in any of its forms, with any modifiers.
func (w *writer) compute(op isa.Op) {
	inst := w.aluInst(op)
	if classOf(op) == relative {
		w.boundIndex(&inst)
	}
	// At times all sources are uniform, or even constants, which leaves the result to the folder.
	uniform := w.oneIn(3)
	constants := uniform && !w.oneIn(3)
	for _, role := range sources {
		switch o := inst.Args[role]; {
		case !inPool(o), o.Kind == isa.Scalar && !w.mayWriteScalars():
		case uniform || w.oneIn(10):
			w.feed(o, o.Type, constants || !uniform && w.oneIn(2))
		case o.Type.IsFloat() && w.attempt >= 2:
			w.moderate(o)
		}
	}
	w.emitWithCopies(inst)
	switch {
	case op.Family() == isa.FamilyScalarALU && w.oneIn(2):
		to := w.scalar(1)
		w.do(isa.SAddcU32, to, to, constant(0))
	case inst.Args[isa.Dst].Type == isa.Mask && w.oneIn(2):
		w.observeMask(inst.Args[isa.Dst])
	case uniform && w.oneIn(3):
		w.readFirstLane(inst.Args[isa.Dst])
	}
}

// emitWithCopies keeps an instruction's accumulation registers the same as the VGPRs of their numbers.
func (w *writer) emitWithCopies(inst isa.Inst) {
	before, after := probe.CopyAccumulators(&inst)
	for _, each := range slices.Concat(before, []isa.Inst{inst}, after) {
		w.emit(each)
	}
}

// readFirstLane spreads one lane's result over the wave. That shows whether the translator was right to take it for uniform.
func (w *writer) readFirstLane(result isa.Operand) {
	if result.Kind == isa.Vector {
		w.do(isa.VReadfirstlaneB32, sgpr(sTemporary), vgpr(result.Reg))
		w.do(isa.VMovB32, w.vector(1), sgpr(sTemporary))
	}
}

func inPool(o isa.Operand) bool {
	return o.Kind == isa.Vector && vPool <= o.Reg && o.Reg < vPool+poolSize || o.Kind == isa.Scalar && sPool <= o.Reg && o.Reg < sPool+poolSize
}

// aluInst returns an instruction on the pools and the masks, as the decoder gives it.
func (w *writer) aluInst(op isa.Op) isa.Inst {
	for {
		form := pick(w.Rand, probe.Forms(w.Target, op)...)
		if form.Template.Encoding.Extension() != 0 && !w.isWild() {
			continue
		}
		c := probe.Plain(form)
		if !w.oneIn(3) {
			c = c.Mixed(w.Rand)
		}
		inst := c.Inst
		for role := range isa.Src3 {
			if o := &inst.Args[role]; form.Operands[role] != 0 && (o.Kind == isa.Vector || o.Kind == isa.Scalar) {
				o.Reg = w.register(&inst, role)
			}
		}
		w.obeyRules(&inst)
		// The encoder is the judge of what goes together.
		if code, err := isa.Encode(nil, &inst); err == nil && isa.Decode(w.Arch, w.Wave, code, &inst) == nil {
			return inst
		}
	}
}

// register chooses the register of an operand. A wild choice takes a mask for data, or data for a mask.
func (w *writer) register(inst *isa.Inst, role isa.Role) isa.Reg {
	o := inst.Args[role]
	crossed := w.oneIn(4) && w.isWild() && classOf(inst.Op) != relative
	switch fits := uint8(w.Wave / 32); {
	case o.Kind == isa.Vector && role >= isa.Src0 && o.Width == 1 && w.oneIn(16) && classOf(inst.Op) != relative && !named(inst.Op, "v_swap"):
		return thread
	case o.Kind == isa.Vector:
		return w.vector(o.Width).Reg
	case (o.Type == isa.Mask || named(inst.Op, "exec_b")) == crossed || o.Width > fits:
		return w.scalar(o.Width).Reg
	case crossed && role >= isa.Src0 && w.oneIn(3):
		return isa.ExecLo + isa.Reg(w.IntN(int(fits-o.Width+1)))
	case role < isa.Src0:
		return w.newMask().Reg + isa.Reg(w.IntN(int(fits-o.Width+1)))
	default:
		return w.mask().Reg + isa.Reg(w.IntN(int(fits-o.Width+1)))
	}
}

// obeyRules keeps to the limits that an instruction puts on its operands together.
func (w *writer) obeyRules(inst *isa.Inst) {
	switch args := &inst.Args; {
	case named(inst.Op, "div_scale"):
		args[isa.Src0] = args[pick(w.Rand, isa.Src1, isa.Src2)]
	case inst.Encoding == isa.VOPD:
		inst.Dual.Dst, inst.Dual.Src0 = vgpr(w.vector(1).Reg&^1|^args[isa.Dst].Reg&1), pick(w.Rand, w.vector(1), vgpr(args[isa.Dst].Reg))
		if inst.Dual.Src1.Kind != isa.None {
			inst.Dual.Src1 = w.vector(1)
		}
	case inst.Op == isa.VWritelaneB32 && args[isa.Src0].Kind == isa.Scalar && w.generation() < 10:
		args[isa.Src1] = constant(w.Uint32N(uint32(w.Wave)))
	case inst.Op.Family() == isa.FamilyScalarALU && args[isa.Src1].Kind == isa.Scalar && args[isa.Src1].Width == 1 && w.oneIn(8) && w.isWild():
		args[isa.Src1] = isa.Operand{Kind: isa.Special, Reg: pick(w.Rand, isa.SCC, isa.VCCZ, isa.EXECZ)}
	}
}

// boundIndex sets M0 for an instruction that adds it to its registers' numbers, so that they stay in the pools.
func (w *writer) boundIndex(inst *isa.Inst) {
	for _, role := range []isa.Role{isa.Dst, isa.Src0} {
		if o := &inst.Args[role]; inPool(*o) {
			o.Reg &^= poolSize / 2
		}
	}
	offsets := poolSize/2 - uint32(inst.Args[isa.Dst].Width)
	if named(inst.Op, "_2_") || inst.Op == isa.VSwaprelB32 {
		offsets *= 0x10001
	}
	w.someBits(sgpr(isa.M0), offsets)
}

// someBits sets an SGPR to some of the given bits, which are a constant or come from the pool.
func (w *writer) someBits(dst isa.Operand, bits uint32) {
	if w.oneIn(3) {
		w.do(isa.SMovB32, dst, constant(w.Uint32()&bits))
	} else {
		w.do(isa.SAndB32, dst, w.scalar(1), constant(bits))
	}
}

// feed sets the registers of an operand to constants, or to values that are the same in every lane.
func (w *writer) feed(o isa.Operand, t isa.Type, constants bool) {
	move := isa.SMovB32
	if o.Kind == isa.Vector {
		move = isa.VMovB32
	}
	for n := range isa.Reg(max(o.Width, 1)) {
		value := w.scalar(1)
		if constants {
			value = constant(probe.Value(w.Rand, t))
		}
		w.do(move, isa.Operand{Kind: o.Kind, Reg: o.Reg + n}, value)
	}
}

// moderate makes an operand a number near one, with the sign and the fraction that it had.
func (w *writer) moderate(o isa.Operand) {
	and, or := isa.SAndB32, isa.SOrB32
	if o.Kind == isa.Vector {
		and, or = isa.VAndB32, isa.VOrB32
	}
	for n := range isa.Reg(o.Width) {
		r := isa.Operand{Kind: o.Kind, Reg: o.Reg + n}
		w.do(and, r, constant(moderateKept), r)
		w.do(or, r, constant(moderateSet), r)
	}
}

// maskLogic combines masks as compilers do.
func (w *writer) maskLogic() {
	op := pick(w.Rand, isa.SAndB64, isa.SOrB64, isa.SXorB64, isa.SAndn2B64, isa.SOrn2B64, isa.SXnorB64, isa.SCselectB64)
	w.do(w.forWave(op), w.newMask(), w.mask(), pick(w.Rand, w.mask(), w.mask(), sgpr(isa.ExecLo), constant(0), constant(1<<32-1)))
}

// compare returns a mask that it has just set, or that was set before.
func (w *writer) compare() isa.Operand {
	mask := w.newMask()
	switch w.IntN(5) {
	case 0:
		return w.mask()
	case 1:
		w.do(pick(w.Rand, isa.VCmpLtU32, isa.VCmpEqU32, isa.VCmpGtU32), mask, constant(w.Uint32N(65)), vgpr(thread))
	default:
		op := pick(w.Rand, isa.VCmpLtU32, isa.VCmpGeI32, isa.VCmpEqU32, isa.VCmpNeU32)
		w.do(op, mask, pick(w.Rand, w.vector(1), w.scalar(1), constant(w.Uint32N(3))), w.vector(1))
	}
	return mask
}

package isa_test

import (
	"bytes"
	"iter"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// llvmLacks reports the forms of additions.txt, which TestFormsThatLLVMLacks checks.
func llvmLacks(inst isa.Inst) bool {
	switch inst.Op {
	case isa.VReadfirstlaneB32:
		return inst.Encoding == isa.VOP3
	case isa.VReadlaneB32, isa.VWritelaneB32:
		return inst.Encoding == isa.VOP3 && inst.Arch.Generation() == 7
	case isa.VPkFmacF16:
		return inst.Encoding == isa.SDWA // it has this one, but drops its source modifiers
	}
	return inst.Op == isa.ImageGather4hPck || inst.Op == isa.ImageGather8hPck
}

// forms iterates over every form of every operation that LLVM has too.
func (tg target) forms() iter.Seq[isa.Form] {
	return func(yield func(isa.Form) bool) {
		for op := range tg.arch.Ops() {
			for _, encoding := range op.Encodings(tg.arch) {
				form, ok := op.Form(tg.arch, tg.wave, encoding)
				if !ok && encoding == isa.VOPD && tg.wave == isa.Wave64 {
					continue
				}
				if !ok {
					panic("no template for " + op.String() + " in " + encoding.String())
				}
				if tg.arch == isa.GFX942 && strings.HasSuffix(op.Mnemonic(tg.arch), "_f64") {
					form.Modifiers &^= isa.ModSC1 // LLVM drops the bit from some of these atomics when they return
				}
				if !llvmLacks(form.Template) && !yield(form) {
					return
				}
			}
		}
	}
}

// models has, for a target, one with the same operand codes whose forms are mostly its own too.
var models = map[target]target{
	{isa.GFX904, isa.Wave64}: {isa.GFX900, isa.Wave64}, {isa.GFX906, isa.Wave64}: {isa.GFX904, isa.Wave64},
	{isa.GFX908, isa.Wave64}: {isa.GFX906, isa.Wave64}, {isa.GFX90A, isa.Wave64}: {isa.GFX908, isa.Wave64},
	{isa.GFX942, isa.Wave64}:  {isa.GFX90A, isa.Wave64},
	{isa.GFX1011, isa.Wave32}: {isa.GFX1010, isa.Wave32}, {isa.GFX1011, isa.Wave64}: {isa.GFX1010, isa.Wave64},
	{isa.GFX1013, isa.Wave32}: {isa.GFX1010, isa.Wave32}, {isa.GFX1013, isa.Wave64}: {isa.GFX1010, isa.Wave64},
	{isa.GFX1100, isa.Wave64}: {isa.GFX1100, isa.Wave32}, {isa.GFX1200, isa.Wave64}: {isa.GFX1200, isa.Wave32},
	{isa.GFX1150, isa.Wave32}: {isa.GFX1100, isa.Wave32}, {isa.GFX1150, isa.Wave64}: {isa.GFX1100, isa.Wave64},
}

// ownForms iterates over the forms that differ from those of the target's model, and every eighth other one.
func (tg target) ownForms() iter.Seq[isa.Form] {
	return func(yield func(isa.Form) bool) {
		model, n := models[tg], 0
		for form := range tg.forms() {
			other, _ := form.Template.Op.Form(model.arch, model.wave, form.Template.Encoding)
			otherCode, _ := isa.Encode(nil, &other.Template)
			code, _ := isa.Encode(nil, &form.Template)
			other.Template.Arch, other.Template.Wave = tg.arch, tg.wave
			if n++; (other != form || !bytes.Equal(code, otherCode) || n%8 == 0) && !yield(form) {
				return
			}
		}
	}
}

// A varier makes well-formed instructions from a form.
type varier struct {
	*rand.Rand
	form isa.Form
	inst isa.Inst
}

func (v *varier) coin() bool { return v.IntN(2) == 0 }

func (v *varier) bits(n int) uint8 { return uint8(v.IntN(1 << n)) }

func pick[T any](v *varier, choices ...T) T { return choices[v.IntN(len(choices))] }

// variants returns the template, and instructions that between them have every
// kind of every operand and every modifier.
func variants(r *rand.Rand, form isa.Form) []isa.Inst {
	type choice struct {
		role isa.Role
		kind isa.Allowed
	}
	var choices []choice
	for role, allowed := range form.Operands {
		for _, kind := range []isa.Allowed{isa.AllowScalar, isa.AllowInline, isa.AllowLiteral, isa.AllowImmediate} {
			if allowed&kind != 0 {
				choices = append(choices, choice{isa.Role(role), kind})
			}
		}
	}
	var modifiers []isa.Modifiers
	for m := isa.Modifiers(1); m != 0; m <<= 1 {
		if form.Modifiers&m != 0 {
			modifiers = append(modifiers, m)
		}
	}

	insts := []isa.Inst{form.Template}
	for i := range max(len(choices), len(modifiers), 1) {
		v := varier{r, form, form.Template}
		v.registers()
		if len(choices) > 0 {
			v.operand(choices[i%len(choices)].role, choices[i%len(choices)].kind)
		}
		v.commonFields()
		// The first variant of a memory instruction also tries the order of its flags.
		if i == 0 {
			v.modifier(form.Modifiers & (isa.ModOffset | isa.ModSLC | isa.ModDLC | isa.ModUNorm | isa.ModDA | isa.ModClamp | isa.ModOMod | isa.ModOpSel | isa.ModHigh))
		}
		if i < len(modifiers) {
			v.modifier(modifiers[i])
		}
		if v.inst.Encoding == isa.VOPD {
			v.second()
		}
		insts = append(insts, v.inst)
	}
	return insts
}

// registers moves the VGPRs, apart from each other, and sets source modifiers.
func (v *varier) registers() {
	places, acc := v.Perm(15), v.coin()
	for role, allowed := range v.form.Operands {
		o := &v.inst.Args[role]
		switch {
		case allowed&isa.AllowVector == 0 || o.Kind != isa.Vector:
		case v.inst.Op.Family() == isa.FamilyMatrix || o.Width > 16:
			o.Reg += isa.Reg(64)
		case v.inst.Arch == isa.GFX90A || v.inst.Arch == isa.GFX942: // which want runs to start at even registers
			o.Reg = isa.Reg(places[role]*16 + 2*v.IntN(2))
		default:
			o.Reg = isa.Reg(places[role]*17 + v.IntN(4))
		}
		if allowed&isa.AllowHalf != 0 && o.Kind == isa.Vector {
			o.Reg %= 128
			v.inst.OpSel |= v.bits(1) * opSelBit(isa.Role(role))
		}
		if isFactor := v.inst.Encoding == isa.MAI && (isa.Role(role) == isa.Src0 || isa.Role(role) == isa.Src1); allowed&isa.AllowAcc != 0 && o.Kind == isa.Vector {
			o.Acc = acc != (isFactor && v.coin())
		}
		o.Neg = allowed&isa.AllowNeg != 0 && v.coin()
		o.Abs = allowed&isa.AllowAbs != 0 && v.coin()
		o.Sext = allowed&isa.AllowSext != 0 && v.coin()
	}
}

func opSelBit(role isa.Role) uint8 {
	if role == isa.Dst {
		return 8
	}
	return 1 << (role - isa.Src0)
}

// second gives VOPD a second operation, whose registers are in other banks than those of the first.
func (v *varier) second() {
	x := &v.inst.Args
	vector := func(beside isa.Role) isa.Operand { return isa.Operand{Kind: isa.Vector, Reg: x[beside].Reg ^ 0x41} }
	y := isa.DualFields{Op: pick(v, isa.VMovB32, isa.VAddNcU32, isa.VLshlrevB32, isa.VAndB32, isa.VMulF32, isa.VFmaakF32, isa.VFmacF32)}
	y.Dst, y.Src0, y.Src1 = vector(isa.Dst), vector(isa.Src0), vector(isa.Src1)
	hasLiteral := x[isa.Src0].Kind == isa.Literal || x[isa.Src1].Kind == isa.Literal || x[isa.Src2].Kind == isa.Literal
	if y.Op == isa.VFmaakF32 && (hasLiteral || x[isa.Src2].Kind != isa.None) || y.Op == isa.VFmacF32 && x[isa.Src2].Kind != isa.None {
		y.Op = isa.VSubF32
	}
	switch {
	case y.Op == isa.VMovB32:
		y.Src1 = isa.Operand{}
	case y.Op == isa.VFmaakF32:
		y.Src2 = isa.Operand{Kind: isa.Literal, Value: 0x12345}
	case x[isa.Src0].Kind == isa.Vector && v.coin():
		y.Src0 = isa.Operand{Kind: isa.Scalar, Reg: 9}
	}
	v.inst.Dual = y
}

func (v *varier) operand(role isa.Role, kind isa.Allowed) {
	o, generation := &v.inst.Args[role], v.inst.Arch.Generation()
	o.Reg, o.Acc = 0, false
	if v.form.Operands[role]&isa.AllowHalf != 0 {
		v.inst.OpSel &^= opSelBit(role)
	}
	switch kind {
	case isa.AllowScalar:
		regs := []isa.Reg{isa.Reg(4 * v.IntN(21)), isa.Reg(4 * v.IntN(21))}
		if o.Width <= 4 && o.Width != 3 {
			regs = append(regs, isa.TTMP0+isa.Reg(4*v.IntN(3)))
		}
		if o.Width <= 2 && !strings.HasPrefix(v.inst.Op.String(), "v_s_") {
			regs = append(regs, isa.VCCLo)
		}
		if v.form.Operands[role]&isa.AllowInline != 0 && o.Width <= 2 {
			regs = append(regs, isa.ExecLo)
			if generation < 10 {
				regs = append(regs, isa.FlatScratchLo)
			}
			if o.Width == 1 {
				regs = append(regs, isa.M0, isa.ExecHi, isa.VCCHi, isa.Reg(v.IntN(100)))
			}
		}
		o.Kind, o.Reg, o.Value = isa.Scalar, pick(v, regs...), 0
		// Before RDNA an instruction reads one scalar register.
		if v.inst.Op == isa.VWritelaneB32 && role == isa.Src1 && generation < 10 {
			v.operand(isa.Src0, isa.AllowInline)
		}
	case isa.AllowInline:
		o.Kind, o.Value = isa.InlineInt, uint32(v.IntN(81)-16)
		// LLVM cannot parse this operation's sext around a number.
		o.Sext = o.Sext && v.inst.Op != isa.VLdexpF16
		// LLVM takes no float for a 16-bit integer.
		if v.coin() && (o.Type.IsFloat() || o.Type.Bits() != 16) {
			o.Kind, o.Value = isa.InlineFloat, math.Float32bits(pick[float32](v, 0.5, -0.5, 1, -1, 2, -2, 4, -4))
		}
	case isa.AllowLiteral:
		// It is finite as an f64, since LLVM cannot spell a NaN under a modifier.
		o.Kind, o.Value = isa.Literal, v.Uint32N(0x7ff00000)|0x101
		if o.Type.Bits() == 16 {
			o.Value &= 0xffef // LLVM makes a negative inline integer of a half even under lit
		}
		// There is one literal for all operands.
		for i := range v.inst.Args {
			if other := &v.inst.Args[i]; other.Kind == isa.Literal {
				other.Value = o.Value
			}
		}
	case isa.AllowImmediate:
		o.Value = uint32(v.bits(4))
		if v.inst.Encoding == isa.SOPK {
			o.Value = uint32(uint16(v.Uint32()))
			if o.Type == isa.I32 {
				o.Value = uint32(int16(o.Value))
			}
		}
	}
}

// commonFields varies what every instruction of the encoding may set.
func (v *varier) commonFields() {
	inst, generation := &v.inst, v.inst.Arch.Generation()
	switch inst.Encoding {
	case isa.SOPP, isa.SOPK:
		switch text := v.form.Template.String(); {
		case inst.Op == isa.SSetGprIdxMode:
			inst.SImm16 = int16(v.bits(4))
		case text != inst.Op.String():
			inst.SImm16 = int16(v.Uint32())
		}
	case isa.SDWA:
		inst.SDWA.SrcSel[0] = isa.Sel(v.IntN(7))
		if inst.Args[isa.Src1].Kind != isa.None {
			inst.SDWA.SrcSel[1] = isa.Sel(v.IntN(7))
		}
	case isa.DPP, isa.VOP3DPP:
		ctrls := []uint16{uint16(v.bits(8)), 0x101, 0x11f, 0x127, 0x140, 0x141, 0x130, 0x13c, 0x142, 0x143}
		if generation >= 10 || inst.Arch == isa.PS4Pro {
			ctrls = append(ctrls[:6], 0x153, 0x16e)
		}
		if inst.DPP.Ctrl == 0x151 { // row_newbcast is all that a 64-bit operation can have
			ctrls = []uint16{0x150, 0x15f}
		}
		inst.DPP = isa.DPPFields{Ctrl: pick(v, ctrls...), RowMask: v.bits(4), BankMask: v.bits(4), BoundCtrl: v.coin()}
	case isa.DPP8, isa.VOP3DPP8:
		for i := range inst.DPP.Lanes {
			inst.DPP.Lanes[i] = v.bits(3)
		}
	case isa.GLOBAL, isa.SCRATCH:
		if inst.Encoding == isa.SCRATCH && v.coin() {
			inst.Args[isa.Addr] = isa.Operand{}
		}
		if v.coin() && v.form.Operands[isa.Base] != 0 {
			inst.Args[isa.Base] = isa.Operand{}
			canLackBoth := inst.Arch == isa.GFX1030 || inst.Arch == isa.GFX942 || generation >= 11
			if v.form.Operands[isa.Addr] != 0 && (inst.Encoding == isa.GLOBAL || !canLackBoth || v.coin()) {
				inst.Args[isa.Addr] = isa.Operand{Kind: isa.Vector, Reg: 254}
			}
		}
	case isa.VINTERP:
		inst.Interp.Wait = v.bits(3)
	case isa.LDSDIR:
		inst.Interp.Wait, inst.Interp.WaitVM = v.bits(4), generation >= 12 && v.coin()
	case isa.MTBUF:
		inst.Format = v.bits(7)
	case isa.MIMG:
		v.image()
	case isa.EXP:
		inst.Export = isa.ExportFields{Target: pick[uint8](v, 0, 7, 8, 9, 12, 15, 32, 63), Enable: v.bits(4), Done: v.coin(), VM: v.coin()}
		if generation >= 11 {
			inst.Export.Target, inst.Export.VM, inst.Export.Row = pick[uint8](v, 0, 7, 8, 12, 16, 20, 21, 22), false, v.coin()
		}
		for i := range isa.Role(4) {
			if inst.Export.Enable>>i&1 == 0 {
				inst.Args[isa.Src0+i] = isa.Operand{}
			}
		}
	}
	switch inst.Encoding {
	case isa.SMEM, isa.FLAT, isa.GLOBAL, isa.SCRATCH, isa.MUBUF, isa.MTBUF, isa.MIMG:
		if moves := inst.Args[isa.Dst].Kind != isa.None || inst.Args[isa.Data].Kind != isa.None; generation >= 12 && moves && inst.Op != isa.ImageGetResinfo && !strings.Contains(inst.Op.String(), "_bvh") {
			inst.Scope, inst.Hint = isa.Scope(v.bits(2)), 2*v.bits(1)
			if inst.Scope == isa.ScopeSystem {
				inst.Hint = 0 // LLVM takes this pair in an atomic that returns for a bypass, and refuses it
			}
		}
	}
	if inst.Op.Family() == isa.FamilyInterpolation && inst.Encoding != isa.VINTERP && inst.Op != isa.LdsDirectLoad {
		inst.Interp.Attr, inst.Interp.Chan = v.bits(5), v.bits(2)
		if inst.Op == isa.VInterpMovF32 {
			inst.Interp.Param = pick(v, isa.P0, isa.P10, isa.P20)
		}
	}
}

func (v *varier) image() {
	image := &v.inst.Image
	image.NSA = 0
	clear(image.Addrs[:])
	if strings.Contains(v.inst.Op.String(), "_bvh") {
		return // ray intersection has nothing to choose
	}
	switch data, dst := v.inst.Args[isa.Data], v.inst.Args[isa.Dst]; {
	case dst.Width == 4: // a gather
		image.DMask = 1 << v.bits(2)
	case data.Kind != isa.None && v.form.Modifiers&isa.ModD16 == 0: // an atomic, of 32 or 64 bits
		image.DMask = pick(v, image.DMask, image.DMask<<data.Width|image.DMask)
	default:
		image.DMask = 1 + uint8(v.IntN(15))
	}
	if v.inst.Arch.Generation() >= 10 {
		image.Dim |= isa.Dim(v.bits(3))
		// A multisampled image has no levels and cannot be sampled.
		if v.inst.Args[isa.Sampler].Kind != isa.None || strings.Contains(v.inst.Op.String(), "_mip") {
			image.Dim %= isa.Dim2DMSAA
		}
	}
}

// useNSA scatters the address registers of a decoded image instruction.
func useNSA(r *rand.Rand, inst *isa.Inst) bool {
	more := inst.Args[isa.Addr].Width - 1
	if inst.Encoding != isa.MIMG || inst.Arch.Generation() < 10 || more == 0 {
		return false
	}
	if inst.Arch.Generation() >= 11 {
		// Only the second register is moved, if it has a place of its own. Ray intersection takes runs.
		inst.Image.NSA = 1
		for i := range more {
			inst.Image.Addrs[i] = isa.Reg(100 + i)
		}
		if !strings.Contains(inst.Op.String(), "_bvh") {
			inst.Image.Addrs[0] = isa.Reg(r.IntN(256))
		} else if inst.Op != isa.ImageBvhIntersectRay {
			inst.Args[isa.Addr].Reg = 99
		}
		return true
	}
	inst.Image.NSA = (more + 3) / 4
	for i := range more {
		inst.Image.Addrs[i] = isa.Reg(r.IntN(256))
	}
	return true
}

func (v *varier) modifier(m isa.Modifiers) {
	inst := &v.inst
	for bit, flag := range map[isa.Modifiers]*bool{
		isa.ModClamp: &inst.Clamp, isa.ModHigh: &inst.Interp.High, isa.ModSLC: &inst.SLC, isa.ModDLC: &inst.DLC,
		isa.ModGDS: &inst.GDS, isa.ModLDS: &inst.LDS, isa.ModTFE: &inst.TFE, isa.ModOffEn: &inst.OffEn,
		isa.ModIdxEn: &inst.IdxEn, isa.ModAddr64: &inst.Addr64, isa.ModUNorm: &inst.Image.UNorm,
		isa.ModDA: &inst.Image.DA, isa.ModR128: &inst.Image.R128, isa.ModA16: &inst.Image.A16,
		isa.ModD16: &inst.Image.D16, isa.ModLWE: &inst.Image.LWE, isa.ModFI: &inst.DPP.FI, isa.ModSC1: &inst.SC1,
	} {
		*flag = *flag || m&bit != 0
	}
	sources := 2
	if inst.Args[isa.Src2].Kind != isa.None {
		sources = 3
	}
	if m&isa.ModOMod != 0 {
		inst.OMod = pick(v, isa.OModMul2, isa.OModMul4, isa.OModDiv2)
	}
	if m&isa.ModOpSel != 0 {
		v.opSel(sources)
	}
	if m&isa.ModOffset != 0 {
		v.offset()
	}
	switch m {
	case isa.ModOpSelHi:
		inst.OpSelHi = v.bits(sources)
	case isa.ModNegLo:
		if inst.Encoding == isa.MAI {
			inst.Matrix.BLGP = v.bits(3)
		} else {
			inst.Args[isa.Src0].Neg = true
		}
	case isa.ModBLGP:
		inst.Matrix.BLGP = v.bits(3)
	case isa.ModBroadcast:
		inst.Matrix.CBSZ, inst.Matrix.ABID = v.bits(3), v.bits(4)
	case isa.ModIndexKey:
		if inst.Op != isa.VSwmmacI3216x16x64Iu4 { // whose indices fill a register in a wave of 32
			inst.OpSel = 1
		}
	case isa.ModByteSel:
		if inst.OpSel = v.bits(2); inst.Args[isa.Src1].Kind != isa.None {
			inst.OpSel <<= 2
		}
	case isa.ModNegHi:
		inst.NegHi = 1
	case isa.ModDstSel:
		inst.SDWA.DstSel, inst.SDWA.DstUnused = isa.Sel(v.IntN(7)), isa.Unused(v.IntN(3))
	case isa.ModOffset01:
		inst.Offset0, inst.Offset1 = v.bits(8), v.bits(8)
	case isa.ModGLC:
		// The template of a flat atomic returns.
		if inst.GLC = !inst.GLC; !inst.GLC {
			inst.Args[isa.Dst] = isa.Operand{}
		}
	case isa.ModLDS:
		inst.Args[isa.Dst] = isa.Operand{}
	case isa.ModOffEn, isa.ModIdxEn, isa.ModAddr64:
		inst.OffEn = inst.OffEn || inst.IdxEn && v.coin()
		inst.Args[isa.Addr] = isa.Operand{Kind: isa.Vector, Reg: 254}
	}
}

func (v *varier) opSel(sources int) {
	switch inst := &v.inst; {
	case inst.Op.Family() == isa.FamilyMatrix:
		inst.OpSel = 4
	case inst.Op.Family() == isa.FamilyPacked:
		inst.OpSel = v.bits(sources)
	case v.form.Operands[isa.Dst]&isa.AllowHalf != 0 || v.form.Operands[isa.Src2]&isa.AllowHalf != 0: // the registers have chosen
	case strings.HasSuffix(inst.Op.String(), "8_f32"):
		inst.OpSel = 8
	case strings.HasPrefix(inst.Op.String(), "v_cvt_pk_f32"):
		inst.OpSel = 1
	case strings.HasPrefix(inst.Op.String(), "v_permlane"):
		inst.OpSel = v.bits(2)
	case inst.Op.Family() == isa.FamilyInterpolation:
		inst.OpSel = v.bits(4) &^ 2 // there is no Src1
	default:
		inst.OpSel = v.bits(sources) | v.bits(1)<<3
	}
}

// offset picks one from the whole range that the manuals give.
func (v *varier) offset() {
	inst, generation := &v.inst, v.inst.Arch.Generation()
	flatBits := map[int]int{9: 13, 10: 12, 11: 13, 12: 24}[generation]
	signed := func(bits int) int32 { return v.Int32N(1<<bits) - 1<<(bits-1) }
	switch inst.Encoding {
	case isa.SMRD:
		inst.Offset, inst.Args[isa.SOffset] = 4*v.Int32N(pick[int32](v, 256, 1<<29)), isa.Operand{}
	case isa.SMEM:
		inst.Offset = 1 + v.Int32N(1<<20-1)
		if generation >= 9 && inst.Args[isa.Base].Width == 2 {
			inst.Offset = signed(21)
		}
		if generation < 9 || v.coin() {
			inst.Args[isa.SOffset] = isa.Operand{}
		}
	case isa.DS:
		inst.Offset = v.Int32N(1 << 16)
	case isa.FLAT:
		inst.Offset = v.Int32N(1 << (flatBits - 1))
	case isa.GLOBAL, isa.SCRATCH:
		inst.Offset = signed(flatBits)
	default:
		inst.Offset = v.Int32N(1 << max(flatBits-1, 12))
	}
}

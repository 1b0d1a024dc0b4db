// Package probe makes programs that try instructions one at a time: each gets
// inputs that are not known until run time, and its results are stored. Only
// tests import it.
package probe

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

// A Case is one instruction with its sources chosen. A [Program] chooses its destinations.
type Case struct {
	Inst isa.Inst
	// Masked runs it with some lanes off.
	Masked bool

	form isa.Form
	// scalarMask takes a mask that it reads from scalar data, not from a compare.
	scalarMask bool
}

// Forms returns each encoding of an operation on a target.
func Forms(tg kit.Target, op isa.Op) []isa.Form {
	var forms []isa.Form
	for _, encoding := range op.Encodings(tg.Arch) {
		if form, ok := op.Form(tg.Arch, tg.Wave, encoding); ok {
			forms = append(forms, form)
		}
	}
	return forms
}

func named(op isa.Op, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(op.String(), part) {
			return true
		}
	}
	return false
}

func isMix(op isa.Op) bool      { return named(op, "_mix") }
func isRelative(op isa.Op) bool { return named(op, "movrel", "swaprel") }
func isSwap(op isa.Op) bool     { return named(op, "v_swap") }
func isPermute(op isa.Op) bool  { return named(op, "permlane16", "permlanex16") }

var sources = []isa.Role{isa.Src0, isa.Src1, isa.Src2}

// Plain returns an instruction with no modifiers that reads registers wherever it can.
func Plain(form isa.Form) Case {
	c := Case{Inst: form.Template, form: form}
	for n, role := range sources {
		c.readInput(role, n, form.Operands[role]&isa.AllowVector != 0)
	}
	for n, role := range []isa.Role{isa.Addr, isa.Data, isa.Data1, isa.Base, isa.Resource, isa.Sampler, isa.SOffset} {
		if o := &c.Inst.Args[role]; o.Kind == isa.Vector {
			o.Reg = vectorInputs + isa.Reg(4*n)
		} else if o.Kind == isa.Scalar {
			o.Reg = scalarInputs + isa.Reg(4*(n-1))
		}
	}
	if c.Inst.SDWA = (isa.SDWAFields{}); c.Inst.Encoding.Extension() == isa.DPP {
		c.Inst.DPP = isa.DPPFields{Ctrl: 0x1b, RowMask: 15, BankMask: 15}
		if c.Inst.Args[isa.Src0].Width == 2 {
			c.Inst.DPP.Ctrl = 0x153 // row_newbcast
		}
	}
	c.settle(isa.Src1)
	return c
}

// column returns the inputs that suit source n.
func (c *Case) column(n int) column {
	op, o := c.Inst.Op, c.Inst.Args[sources[n]]
	switch {
	case n == 1 && named(op, "ldexp", "trig_preop"):
		return exponents
	case n == 1 && named(op, "class"):
		return ints + 1
	case isMix(op) && c.Inst.OpSelHi>>n&1 == 0:
		return singles + column(n)
	case o.Width > 2:
		return longs + 2
	}
	return columnOf(o.Type, n)
}

// readInput points a source at the inputs, if it can be a register of that kind.
func (c *Case) readInput(role isa.Role, n int, vector bool) {
	o, allowed := &c.Inst.Args[role], c.form.Operands[role]
	switch {
	case o.Type == isa.Mask:
	case vector:
		o.Kind, o.Reg, o.Value = isa.Vector, vectorInputs+isa.Reg(c.column(n)), 0
	case allowed&isa.AllowScalar != 0:
		o.Kind, o.Reg, o.Value = isa.Scalar, scalarInputs+isa.Reg(c.column(n)), 0
	}
}

// settle keeps the rule of v_div_scale that its first source is one of the others,
// and the rule that only a VGPR's number can name a half.
func (c *Case) settle(same isa.Role) {
	for n, role := range sources {
		if o := c.Inst.Args[role]; c.form.Operands[role]&isa.AllowHalf != 0 && o.Kind != isa.Vector && (c.form.Modifiers&isa.ModOpSel == 0 || o.IsConstant()) {
			c.Inst.OpSel &^= 1 << n
		}
	}
	if named(c.Inst.Op, "div_scale") {
		c.Inst.Args[isa.Src0] = c.Inst.Args[same]
	}
}

// A Change alters one aspect of a case at random, and reports false if the case has no such aspect.
type Change func(*Case, *rand.Rand) bool

// With returns the case after changes, and whether any of them applied.
func (c Case) With(r *rand.Rand, changes ...Change) (Case, bool) {
	changed := false
	for _, change := range changes {
		changed = change(&c, r) || changed
	}
	c.settle(pick(r, isa.Src1, isa.Src2))
	return c, changed
}

// Mixed returns the case with its selections, and about half of everything else, changed.
func (c Case) Mixed(r *rand.Rand) Case {
	changes := []Change{Select}
	for _, change := range []Change{pick(r, Scalar, Inline, Inline, Literal, Alias), Signs, Clamp, OMod, Mask} {
		if r.IntN(2) == 0 {
			changes = append(changes, change)
		}
	}
	c, _ = c.With(r, changes...)
	return c
}

func coin(r *rand.Rand) bool { return r.IntN(2) == 0 }

// Mask turns some lanes off.
func Mask(c *Case, r *rand.Rand) bool {
	inst := &c.Inst
	// No manual says what a mask gets from a lane that DPP turns off.
	if inst.Op.Family() == isa.FamilyScalarALU || inst.Encoding.Extension() == isa.DPP && c.writesMask() {
		return false
	}
	c.Masked, c.scalarMask = true, c.readsMask() && coin(r)
	return true
}

func (c *Case) writesMask() bool {
	return c.Inst.Args[isa.Dst].Type == isa.Mask || c.Inst.Args[isa.SDst].Kind != isa.None
}

func (c *Case) readsMask() bool {
	return c.Inst.Args[isa.Src2].Type == isa.Mask || c.Inst.Args[isa.Src3].Type == isa.Mask
}

// Clamp sets the clamp bit.
func Clamp(c *Case, _ *rand.Rand) bool {
	// No manual says whether v_pack_b32_f16 or v_pk_mov_b32 has a float result to clamp.
	c.Inst.Clamp = c.form.Modifiers&isa.ModClamp != 0 && c.Inst.Op != isa.VPackB32F16 && c.Inst.Op != isa.VPkMovB32
	return c.Inst.Clamp
}

// OMod sets an output modifier.
func OMod(c *Case, r *rand.Rand) bool {
	if c.form.Modifiers&isa.ModOMod == 0 {
		return false
	}
	c.Inst.OMod = pick(r, isa.OModMul2, isa.OModMul4, isa.OModDiv2)
	return true
}

// Signs sets neg, abs and sext.
func Signs(c *Case, r *rand.Rand) bool {
	changed := false
	for n, role := range sources {
		o, allowed := &c.Inst.Args[role], c.form.Operands[role]
		// No manual says which halves of a packed source the modifiers of DPP change.
		pair := o.Type == isa.F16x2 || o.Type == isa.BF16x2
		if pair && c.Inst.Op.Family() != isa.FamilyPacked {
			continue
		}
		set := func(bit *bool, possible bool) {
			*bit = possible && (coin(r) || !changed)
			changed = changed || *bit
		}
		// Negation has no documented meaning for packed integers, but where it gives a factor's signedness.
		packed := c.form.Modifiers&isa.ModNegLo != 0 && (o.Type.IsFloat() || n < 2 && named(c.Inst.Op, "_iu"))
		set(&o.Neg, allowed&isa.AllowNeg != 0 || packed)
		set(&o.Abs, allowed&isa.AllowAbs != 0)
		set(&o.Sext, allowed&isa.AllowSext != 0)
		if packed && (pair || o.Type == isa.F32x2) && coin(r) {
			o.Neg = coin(r)
			c.Inst.NegHi |= 1 << n
		} else if changed && o.Abs && coin(r) {
			o.Neg = false
		}
	}
	return changed
}

// Select sets whatever picks parts of registers or lanes: op_sel, SDWA and DPP. It also picks the second operation of VOPD.
func Select(c *Case, r *rand.Rand) bool {
	inst, halved := &c.Inst, false
	for role, bit := range [...]uint8{isa.Src0: 1, isa.Src1: 2, isa.Src2: 4, isa.Dst: 8} {
		if c.form.Operands[role]&isa.AllowHalf != 0 {
			inst.OpSel, halved = inst.OpSel&^bit|bit&uint8(r.Uint32()), true
		}
	}
	switch {
	case inst.Encoding == isa.VOPD:
		inst.Dual.Op, inst.Dual.Src1 = pick(r, isa.VAndB32, isa.VLshlrevB32, isa.VAddNcU32), laneInput(ints+1)
	case inst.Encoding == isa.SDWA:
		c.selectParts(r)
	case inst.Encoding.Extension() == isa.DPP:
		c.selectLanes(r)
	case inst.Encoding.Extension() == isa.DPP8:
		for i := range inst.DPP.Lanes {
			inst.DPP.Lanes[i] = uint8(r.IntN(8))
		}
		inst.DPP.FI = coin(r)
	case named(inst.Op, "cvt_sr_"):
		inst.OpSel = uint8(r.IntN(4)) << 2
	case named(inst.Op, "cvt_f32_fp8", "cvt_f32_bf8") && inst.Encoding == isa.VOP3 && inst.Arch == isa.GFX1200:
		inst.OpSel = uint8(r.IntN(4))
	case isPermute(inst.Op):
		inst.OpSel = uint8(r.IntN(4))
	case halved:
	case c.form.Modifiers&isa.ModOpSel != 0:
		return c.selectHalves(r)
	default:
		return false
	}
	return true
}

func (c *Case) selectHalves(r *rand.Rand) bool {
	inst := &c.Inst
	var bits uint8
	for n, role := range sources {
		if t := inst.Args[role].Type; t.Bits() == 16 || t == isa.F16x2 || t == isa.BF16x2 || t == isa.F32x2 || t == isa.I16x2 || t == isa.U16x2 {
			bits |= 1 << n
		}
	}
	if inst.Encoding == isa.VOP3P {
		inst.OpSelHi = inst.OpSelHi&^bits | uint8(r.Uint32())&bits
	} else if inst.Args[isa.Dst].Type.Bits() == 16 {
		bits |= 8
	}
	inst.OpSel = uint8(r.Uint32()) & bits
	if isMix(inst.Op) {
		for n, role := range sources {
			c.readInput(role, n, true)
		}
	}
	return bits != 0
}

func (c *Case) selectParts(r *rand.Rand) {
	// Mostly the parts that keep a float whole, since others are seldom worth computing with.
	part := func(t isa.Type) isa.Sel {
		switch {
		case !t.IsFloat() || r.IntN(4) == 0:
			return isa.Sel(r.IntN(int(isa.SelWord1) + 1))
		case t == isa.F16:
			return pick(r, isa.SelWord0, isa.SelWord1)
		}
		return isa.SelDword
	}
	inst := &c.Inst
	for n := range inst.SDWA.SrcSel {
		// The manuals do not say how a part is taken from a register that M0 moves.
		if o := inst.Args[sources[n]]; o.Kind != isa.None && !isRelative(inst.Op) {
			inst.SDWA.SrcSel[n] = part(o.Type)
		}
	}
	if c.form.Modifiers&isa.ModDstSel != 0 && !isRelative(inst.Op) {
		inst.SDWA.DstSel, inst.SDWA.DstUnused = part(inst.Args[isa.Dst].Type), isa.Unused(r.IntN(3))
	}
}

func (c *Case) selectLanes(r *rand.Rand) {
	const (
		rowShl, rowShr, rowRor, rowShare, rowXMask       = 0x100, 0x110, 0x120, 0x150, 0x160
		waveShl, waveRol, waveShr, waveRor               = 0x130, 0x134, 0x138, 0x13c
		mirror, halfMirror, broadcast15, broadcast31     = 0x140, 0x141, 0x142, 0x143
		rowsAfterFirst, rowsOfUpperHalf, everyRowAndBank = 0xe, 0xc, 0xf
	)
	d, n := &c.Inst.DPP, uint16(1+r.IntN(15))
	controls := []uint16{uint16(r.IntN(256)), rowShl + n, rowShr + n, rowRor + n, mirror, halfMirror}
	if c.Inst.Arch.Generation() >= 10 {
		controls = append(controls, rowShare+n, rowXMask+n)
	} else if c.Inst.Arch != isa.PS4Pro {
		controls = append(controls, waveShl, waveRol, waveShr, waveRor, broadcast15, broadcast31)
	}
	if c.Inst.Arch == isa.GFX90A || c.Inst.Arch == isa.GFX942 {
		controls = append(controls, rowShare+n) // as row_newbcast
	}
	if c.Inst.Args[isa.Src0].Width == 2 {
		controls = slices.Repeat(controls[len(controls)-1:], len(controls))
	}
	*d = isa.DPPFields{Ctrl: pick(r, controls...), RowMask: everyRowAndBank, BankMask: everyRowAndBank, BoundCtrl: coin(r)}
	switch {
	case c.writesMask():
		d.Ctrl, d.BoundCtrl = pick(r, controls[:6]...), true
	case coin(r):
		d.RowMask, d.BankMask = uint8(1+r.IntN(15)), uint8(1+r.IntN(15))
	}
	// The manuals leave open what a broadcast gives the rows before its source,
	// and differ on FI without BOUND_CTRL for a lane that is out of range.
	switch d.Ctrl {
	case broadcast15:
		d.RowMask &= rowsAfterFirst
	case broadcast31:
		d.RowMask &= rowsOfUpperHalf
	}
	d.FI = c.form.Modifiers&isa.ModFI != 0 && (d.BoundCtrl || d.Ctrl < rowShl || d.Ctrl >= rowRor) && coin(r)
}

// source returns one of the sources that may be something, or -1.
func (c *Case) source(r *rand.Rand, may isa.Allowed) int {
	candidates := []int{}
	for n, role := range sources {
		if o := c.Inst.Args[role]; c.form.Operands[role]&may != 0 && o.Type != isa.Mask && o.Width <= 2 {
			candidates = append(candidates, n)
		}
	}
	if len(candidates) == 0 || isRelative(c.Inst.Op) {
		return -1
	}
	return pick(r, candidates...)
}

// hasBus reports whether a vector instruction has room for one more scalar value.
func (c *Case) hasBus() bool {
	used := 0
	for _, o := range c.Inst.Args[isa.Src0:isa.Addr] {
		if o.Kind == isa.Scalar || o.Kind == isa.Literal {
			used++
		}
	}
	return c.Inst.Op.Family() == isa.FamilyScalarALU || used == 0 || used == 1 && c.Inst.Arch.Generation() >= 10
}

// Scalar makes a source of a vector instruction an SGPR.
func Scalar(c *Case, r *rand.Rand) bool {
	n := c.source(r, isa.AllowScalar)
	if n < 0 || !c.hasBus() || c.Inst.Args[sources[n]].Kind == isa.Scalar {
		return false
	}
	c.readInput(sources[n], n, false)
	return true
}

// Inline makes a source an inline constant.
func Inline(c *Case, r *rand.Rand) bool {
	n := c.source(r, isa.AllowInline)
	// Before RDNA3 no manual says what the packed forms of VOP2 take for a constant's high half.
	if n < 0 || (c.Inst.Op == isa.VPkFmacF16 || c.Inst.Op == isa.VDot2cF32F16) && c.Inst.Arch.Generation() < 11 {
		return false
	}
	o := &c.Inst.Args[sources[n]]
	o.Kind, o.Reg, o.Value = isa.InlineInt, 0, uint32(pick(r, 0, 0, 1, -1, 2, 16, 31, 32, 64, r.IntN(81)-16))
	if r.IntN(4) == 0 != o.Type.IsFloat() {
		floats := []float32{0.5, -0.5, 1, -1, 2, -2, 4, -4, 1, 1 / (2 * math.Pi)}
		if c.Inst.Arch == isa.GFX700 {
			floats = floats[:len(floats)-1]
		}
		o.Kind, o.Value = isa.InlineFloat, math.Float32bits(pick(r, floats...))
	}
	return true
}

// Literal makes a source a literal, or gives a new value to one that is always a literal or an immediate.
func Literal(c *Case, r *rand.Rand) bool {
	for _, role := range sources {
		switch o := &c.Inst.Args[role]; {
		case o.Kind == isa.Literal:
			o.Value = Value(r, o.Type)
			return true
		case o.Kind == isa.Immediate && o.Type == isa.I32:
			o.Value = uint32(int16(Value(r, isa.I16)))
			return true
		case o.Kind == isa.Immediate && o.Type == isa.U32:
			o.Value = Value(r, isa.U16) & 0xffff
			return true
		}
	}
	n := c.source(r, isa.AllowLiteral)
	if n < 0 || !c.hasBus() {
		return false
	}
	o := &c.Inst.Args[sources[n]]
	o.Kind, o.Reg, o.Value = isa.Literal, 0, Value(r, o.Type)
	if isMix(c.Inst.Op) && c.Inst.OpSelHi>>n&1 == 0 {
		o.Value = Value(r, isa.F32)
	}
	return true
}

// Alias makes two sources one register, which invites the simplifier.
func Alias(c *Case, r *rand.Rand) bool {
	n := c.source(r, isa.AllowVector|isa.AllowScalar)
	if n < 1 {
		return false
	}
	o, earlier := &c.Inst.Args[sources[n]], c.Inst.Args[sources[r.IntN(n)]]
	if o.Kind != earlier.Kind || o.Width != earlier.Width || o.IsConstant() {
		return false
	}
	o.Reg = earlier.Reg
	return true
}

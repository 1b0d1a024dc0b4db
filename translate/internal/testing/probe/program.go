package probe

import (
	"fmt"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

// The VGPRs of a program.
const (
	laneID       isa.Reg = 0
	rowIndex     isa.Reg = 1
	rowOffset    isa.Reg = 2
	address      isa.Reg = 4 // a pair
	vectorInputs isa.Reg = 8
	// Every result has a slot to itself.
	firstSlot isa.Reg = 64
	slots             = 256 - int(firstSlot)
	// slotsOfCase is the most slots that one case takes.
	slotsOfCase = 20
)

// The SGPRs of a program.
const (
	inputBase    isa.Reg = 0
	outputBase   isa.Reg = 2
	groupID      isa.Reg = kit.UserSGPRs
	scalarInputs isa.Reg = 20
	scalarDst    isa.Reg = 48 // sixteen
	maskIn       isa.Reg = 64
	maskOut      isa.Reg = 66
	savedExec    isa.Reg = 68
	newExec      isa.Reg = 70
	temporary    isa.Reg = 72
)

// The bytes between rows, as shifts.
const inputShift, outputShift = 7, 10

// A Program is a run of cases.
type Program struct {
	target kit.Target
	// lanes is the size of a group, at most one wave.
	lanes int
	code  []byte
	// steps holds the instructions but for those that load inputs and store results.
	steps  []isa.Inst
	checks []check
	// used counts the slots taken, and stored those that have been stored.
	used, stored int
	// constants, if set, is written over each input before it is read.
	constants *row
	err       error
}

// A check says where the results of a case are.
type check struct {
	Case
	step      int
	constants *row
	// The case has count slots from first on, of which the instruction itself writes the leading ones.
	first, count, direct int
}

func vgpr(r isa.Reg) isa.Operand { return isa.Operand{Kind: isa.Vector, Reg: r} }
func sgpr(r isa.Reg) isa.Operand { return isa.Operand{Kind: isa.Scalar, Reg: r} }

func constant(x int32) isa.Operand {
	if -16 <= x && x <= 64 {
		return isa.Operand{Kind: isa.InlineInt, Value: uint32(x)}
	}
	return isa.Operand{Kind: isa.Literal, Value: uint32(x)}
}

func laneInput(c column) isa.Operand { return vgpr(vectorInputs + isa.Reg(c)) }
func waveInput(c column) isa.Operand { return sgpr(scalarInputs + isa.Reg(c)) }

// NewProgram returns a program that loads its inputs, in groups of the given number of lanes.
func NewProgram(tg kit.Target, lanes int) *Program {
	p := &Program{target: tg, lanes: lanes}
	if tg.Arch.Generation() >= 12 {
		p.emit(p.inst(isa.SMovB32, sgpr(groupID), sgpr(isa.TTMP0+9)))
	}
	p.emit(p.inst(isa.SMulI32, sgpr(temporary), sgpr(groupID), constant(int32(lanes))))
	p.emit(p.inst(isa.VOrB32, vgpr(rowIndex), sgpr(temporary), vgpr(laneID)))
	p.emit(p.inst(isa.VLshlrevB32, vgpr(rowOffset), constant(inputShift), vgpr(rowIndex)))
	p.emit(p.inst(isa.SLshlB32, sgpr(temporary), sgpr(groupID), constant(inputShift)))
	p.emit(p.inst(isa.SAddU32, sgpr(temporary), sgpr(inputBase), sgpr(temporary)))
	p.emit(p.inst(isa.SAddcU32, sgpr(temporary+1), sgpr(inputBase+1), constant(0)))
	for at := isa.Reg(0); at < columns; at += 4 {
		p.transfer(isa.GlobalLoadDwordx4, isa.FlatLoadDwordx4, isa.Dst, vectorInputs+at, inputBase, 4*int32(at))
		load := p.inst(isa.SLoadDwordx4, sgpr(scalarInputs+at))
		load.Args[isa.Base], load.Args[isa.SOffset], load.Offset = sgpr(temporary), isa.Operand{}, 4*int32(at)
		p.emit(load)
	}
	p.emit(p.inst(isa.VLshlrevB32, vgpr(rowOffset), constant(outputShift), vgpr(rowIndex)))
	return p
}

// inst returns an operation in its first encoding, or in VOP3 if it has a mask that can be an SGPR.
// An absent dst leaves the destination alone.
func (p *Program) inst(op isa.Op, dst isa.Operand, src ...isa.Operand) isa.Inst {
	encoding := op.Encodings(p.target.Arch)[0]
	if op.Family() == isa.FamilyCompare || op == isa.VCndmaskB32 {
		encoding = isa.VOP3
	}
	form, _ := op.Form(p.target.Arch, p.target.Wave, encoding)
	inst := form.Template
	if dst.Kind != isa.None {
		inst.Args[isa.Dst] = dst
	}
	copy(inst.Args[isa.Src0:], src)
	return inst
}

// emit appends an instruction, and returns it as the decoder sees it.
func (p *Program) emit(inst isa.Inst) isa.Inst {
	start := len(p.code)
	var err error
	if p.code, err = isa.Encode(p.code, &inst); err == nil {
		err = isa.Decode(inst.Arch, inst.Wave, p.code[start:], &inst)
	}
	if p.err == nil {
		p.err = err
	}
	return inst
}

// step appends an instruction that the oracle runs too.
func (p *Program) step(inst isa.Inst) {
	for _, o := range inst.Args[isa.Src0:] {
		for r := o.Reg; p.constants != nil && r < o.Reg+isa.Reg(max(o.Width, 1)); r++ {
			p.setConstant(isa.Operand{Kind: o.Kind, Reg: r})
		}
	}
	p.steps = append(p.steps, p.emit(inst))
}

func (p *Program) setConstant(o isa.Operand) {
	move, first := isa.VMovB32, vectorInputs
	if o.Kind == isa.Scalar {
		move, first = isa.SMovB32, scalarInputs
	}
	if (o.Kind == isa.Scalar || o.Kind == isa.Vector) && first <= o.Reg && o.Reg < first+columns {
		p.steps = append(p.steps, p.emit(p.inst(move, o, constant(int32(p.constants[o.Reg-first])))))
	}
}

func (p *Program) do(op isa.Op, dst isa.Operand, src ...isa.Operand) { p.step(p.inst(op, dst, src...)) }

// transfer loads or stores four VGPRs at an offset in the lane's row.
func (p *Program) transfer(global, flat isa.Op, role isa.Role, first, base isa.Reg, offset int32) {
	generation := p.target.Arch.Generation()
	if generation >= 9 {
		inst := p.inst(global, isa.Operand{})
		inst.Args[role], inst.Args[isa.Addr], inst.Args[isa.Base], inst.Offset = vgpr(first), vgpr(rowOffset), sgpr(base), offset
		p.emit(inst)
		return
	}
	add := isa.VAddU32
	if generation == 7 {
		add = isa.VAddI32
	}
	p.emit(p.inst(isa.VOrB32, vgpr(address), constant(offset), vgpr(rowOffset)))
	p.emit(p.inst(isa.VMovB32, vgpr(address+1), sgpr(base+1)))
	p.emit(p.inst(add, vgpr(address), sgpr(base), vgpr(address)))
	p.emit(p.inst(isa.VAddcU32, vgpr(address+1), constant(0), vgpr(address+1)))
	inst := p.inst(flat, isa.Operand{})
	inst.Args[role], inst.Args[isa.Addr] = vgpr(first), vgpr(address)
	p.emit(inst)
}

func (p *Program) slot() isa.Operand {
	p.used++
	return vgpr(firstSlot + isa.Reg(p.used-1))
}

func (p *Program) storeSlots() {
	for ; p.stored+4 <= p.used; p.stored += 4 {
		p.transfer(isa.GlobalStoreDwordx4, isa.FlatStoreDwordx4, isa.Data, firstSlot+isa.Reg(p.stored), outputBase, 4*int32(p.stored))
	}
}

// forWave picks the operation that has the width of a mask.
func (p *Program) forWave(narrow, wide isa.Op) isa.Op {
	if p.target.Wave == isa.Wave32 {
		return narrow
	}
	return wide
}

func (p *Program) moveMask(dst isa.Reg, src isa.Operand) {
	p.do(p.forWave(isa.SMovB32, isa.SMovB64), sgpr(dst), src)
}

// Full reports whether the program has no room for another case.
func (p *Program) Full() bool { return p.used+slotsOfCase > slots }

// reaches reports whether a case can name the next slots. Outside VOP3, only the first 128 VGPRs have halves.
func (p *Program) reaches(c Case) bool {
	return c.form.Operands[isa.Dst]&isa.AllowHalf == 0 || c.form.Modifiers&isa.ModOpSel != 0 || int(firstSlot)+p.used+2 <= 128
}

// Add appends a case, and stores each of its results.
func (p *Program) Add(c Case) {
	p.add(c)
	p.storeSlots()
}

// Fold appends a case, and folds its results into one word that is stored. Any
// number of cases fit in this way, but their values cannot be checked.
func (p *Program) Fold(c Case) {
	digest := vgpr(firstSlot)
	if p.used == 0 {
		p.do(isa.VMovB32, p.slot(), laneInput(old))
	}
	if Steers(c.Inst.Op) {
		p.addSteering(c)
	} else {
		p.add(c)
	}
	for ; p.used > 1; p.used-- {
		// Reversing keeps two equal results from cancelling.
		p.do(isa.VBfrevB32, digest, digest)
		p.do(isa.VXorB32, digest, vgpr(firstSlot+isa.Reg(p.used-1)), digest)
	}
}

func (p *Program) add(c Case) {
	k := check{Case: c, first: p.used, constants: p.constants}
	inst := c.Inst
	scalarResults := p.prepareDst(&c, &inst)
	k.direct = p.used - k.first + len(scalarResults)
	p.prepareSources(&c, &inst)
	masks := p.prepareMasks(&c, &inst)
	before, after := CopyAccumulators(&inst)
	for _, move := range before {
		p.step(move)
	}

	scalar := inst.Op.Family() == isa.FamilyScalarALU
	writesExec := named(inst.Op, "exec_b") || inst.Args[isa.SDst].Reg == isa.ExecLo
	if c.Masked || writesExec {
		p.moveMask(savedExec, sgpr(isa.ExecLo))
	}
	switch {
	case c.Masked:
		p.do(isa.VCmpGtU32, sgpr(temporary), laneInput(active), constant(0))
		p.do(p.forWave(isa.SAndSaveexecB32, isa.SAndSaveexecB64), sgpr(savedExec), sgpr(temporary))
	case scalar && writesExec:
		p.moveMask(isa.ExecLo, waveInput(longs+2))
	}
	if scalar {
		p.do(isa.SBitcmp1B32, isa.Operand{}, waveInput(flags), constant(8))
	}

	p.step(inst)
	k.step = len(p.steps) - 1

	if writesExec {
		p.moveMask(newExec, sgpr(isa.ExecLo))
	}
	if c.Masked || writesExec {
		p.moveMask(isa.ExecLo, sgpr(savedExec))
	}
	for _, move := range after {
		p.step(move)
	}
	if scalar {
		p.do(isa.SCselectB32, sgpr(temporary), constant(1), constant(0))
		scalarResults = append(scalarResults, temporary)
		if writesExec {
			scalarResults = append(scalarResults, []isa.Reg{newExec, newExec + 1}[:p.target.Wave/32]...)
		}
	}
	for _, r := range scalarResults {
		p.do(isa.VMovB32, p.slot(), sgpr(r))
	}
	for _, r := range masks {
		p.do(isa.VCndmaskB32, p.slot(), constant(0), constant(1), sgpr(r))
	}
	k.count = p.used - k.first
	p.checks = append(p.checks, k)
}

// prepareDst gives the destination its registers and their old values. It
// returns those that are scalar.
func (p *Program) prepareDst(c *Case, inst *isa.Inst) (scalars []isa.Reg) {
	dst, template := &inst.Args[isa.Dst], c.form.Template.Args
	if dst.Kind == isa.None || dst.Type == isa.Mask {
		return nil
	}
	width, before := int(dst.Width), old
	if isRelative(inst.Op) {
		width = 4
	}
	for n, role := range sources {
		if o := template[role]; c.form.Operands[role] == 0 && o.Kind == dst.Kind && o.Reg == template[isa.Dst].Reg {
			before = c.column(n)
		}
	}
	if data := &inst.Args[isa.Data]; data.Kind == dst.Kind && data.Reg == dst.Reg {
		// A buffer or scalar atomic returns its result where its data was.
		width = int(data.Width)
		defer func() { data.Reg = dst.Reg }()
	}
	if dst.Kind == isa.Vector {
		dst.Reg = firstSlot + isa.Reg(p.used)
		for i := range width {
			p.do(isa.VMovB32, p.slot(), laneInput(before+column(i)))
		}
		return nil
	}
	dst.Reg = scalarDst
	for i := range width {
		scalars = append(scalars, scalarDst+isa.Reg(i))
		p.do(isa.SMovB32, sgpr(scalars[i]), waveInput(before+column(i)))
	}
	return scalars
}

func (p *Program) prepareSources(c *Case, inst *isa.Inst) {
	if inst.Op.Family() == isa.FamilyLDS {
		p.do(isa.SMovB32, sgpr(isa.M0), waveInput(flags))
	}
	if isRelative(inst.Op) {
		// The offsets stay within four registers, and keep a pair even.
		offsets := 4 - int32(inst.Args[isa.Dst].Width)
		if named(inst.Op, "_2_", "swaprel") {
			offsets *= 0x10001
		}
		p.do(isa.SAndB32, sgpr(isa.M0), waveInput(flags), constant(offsets))
	}
	if inst.Encoding == isa.VOPD {
		// The second operation reads what the first overwrites.
		inst.Dual.Dst, inst.Dual.Src0 = p.slot(), vgpr(inst.Args[isa.Dst].Reg)
		p.do(isa.VMovB32, inst.Dual.Dst, laneInput(flags))
	}
	if isSwap(inst.Op) {
		inst.Args[isa.Src0].Reg = firstSlot + isa.Reg(p.used)
		for i := range column(4) {
			p.do(isa.VMovB32, p.slot(), laneInput(shorts+i))
		}
	}
	// Before generation 10, two SGPRs are one too many, but M0 does not count.
	if inst.Op == isa.VWritelaneB32 && inst.Args[isa.Src1].Kind == isa.Scalar && p.target.Arch.Generation() < 10 {
		p.do(isa.SMovB32, sgpr(isa.M0), inst.Args[isa.Src1])
		inst.Args[isa.Src1].Reg = isa.M0
	}
	for _, role := range []isa.Role{isa.Src2, isa.Src3} {
		o := &inst.Args[role]
		if o.Type != isa.Mask {
			continue
		}
		if o.Reg != isa.VCCLo {
			o.Kind, o.Reg = isa.Scalar, maskIn
		}
		if c.scalarMask {
			p.moveMask(o.Reg, waveInput(longs))
		} else {
			p.do(isa.VCmpLtI32, sgpr(o.Reg), laneInput(flags), constant(0))
		}
	}
}

// prepareMasks chooses the masks that an instruction writes, and returns where they will be afterwards.
func (p *Program) prepareMasks(c *Case, inst *isa.Inst) (masks []isa.Reg) {
	for _, role := range []isa.Role{isa.Dst, isa.SDst} {
		o := &inst.Args[role]
		switch {
		case o.Type != isa.Mask:
			continue
		case o.Reg == isa.ExecLo:
			masks = append(masks, newExec)
			continue
		case o.Reg != isa.VCCLo:
			o.Reg = maskOut
		}
		masks = append(masks, o.Reg)
		if o.Reg != isa.VCCLo || !c.readsMask() {
			p.moveMask(o.Reg, constant(-1))
		}
	}
	return masks
}

// Finish ends the program.
func (p *Program) Finish(settings ...kit.Setting) (*program.Program, error) {
	for p.used%4 != 0 || p.used == 0 {
		p.do(isa.VMovB32, p.slot(), constant(0))
	}
	p.storeSlots()
	p.emit(p.inst(isa.SEndpgm, isa.Operand{}))
	if p.err != nil {
		return nil, fmt.Errorf("making the program: %w", p.err)
	}
	return p.target.Raw(p.code, append([]kit.Setting{kit.Group(uint32(p.lanes), 1, 1)}, settings...)...), nil
}

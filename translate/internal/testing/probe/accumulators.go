package probe

import "github.com/wavelift/wavelift/isa"

// An operand in accumulation registers stands for the VGPRs of the same numbers, which are copied there and back.

// CopyAccumulators returns the moves that go before an instruction, and those that go after it.
func CopyAccumulators(inst *isa.Inst) (before, after []isa.Inst) {
	move := func(op isa.Op, r isa.Reg) isa.Inst {
		form, _ := op.Form(inst.Arch, inst.Wave, isa.MAI)
		form.Template.Args[isa.Dst].Reg, form.Template.Args[isa.Src0].Reg = r, r
		return form.Template
	}
	for role, o := range inst.Args {
		for n := isa.Reg(0); o.Acc && n < isa.Reg(o.Width); n++ {
			if before = append(before, move(isa.VAccvgprWriteB32, o.Reg+n)); isa.Role(role) == isa.Dst {
				after = append(after, move(isa.VAccvgprReadB32, o.Reg+n))
			}
		}
	}
	return before, after
}

// InAccumulators moves the data of a memory instruction to accumulation registers, where its form allows that.
func InAccumulators(inst *isa.Inst, form *isa.Form) {
	for _, role := range []isa.Role{isa.Dst, isa.Data, isa.Data1} {
		o := &inst.Args[role]
		o.Acc = o.Kind == isa.Vector && (form.Operands[isa.Dst]|form.Operands[isa.Data])&isa.AllowAcc != 0
	}
}

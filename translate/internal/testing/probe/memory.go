package probe

import (
	"math/rand/v2"

	"github.com/wavelift/wavelift/isa"
)

// Access changes the modifiers and the way of addressing of a memory instruction.
func Access(c *Case, r *rand.Rand) bool {
	has := func(m isa.Modifiers) bool { return c.form.Modifiers&m != 0 }
	changed := false
	// The encoder is the judge of what goes together.
	try := func(possible bool, change func(*isa.Inst)) {
		inst := c.Inst
		if change(&inst); !possible || r.IntN(3) == 0 {
			return
		}
		if code, err := isa.Encode(nil, &inst); err == nil && isa.Decode(inst.Arch, inst.Wave, code, &inst) == nil {
			c.Inst, changed = inst, true
		}
	}
	addr := vgpr(vectorInputs)
	try(has(isa.ModOffset), func(inst *isa.Inst) { inst.Offset = pick[int32](r, 1, 2, 4, 16, 252, -8) })
	try(has(isa.ModOffset01), func(inst *isa.Inst) { inst.Offset0, inst.Offset1 = uint8(r.IntN(4)), uint8(r.IntN(256)) })
	try(has(isa.ModGLC), func(inst *isa.Inst) { inst.GLC = true })
	try(has(isa.ModGLC) && named(c.Inst.Op, "atomic"), func(inst *isa.Inst) { inst.GLC, inst.Args[isa.Dst] = true, vgpr(firstSlot) })
	try(has(isa.ModGDS) && coin(r), func(inst *isa.Inst) { inst.GDS = true })
	try(has(isa.ModSLC), func(inst *isa.Inst) { inst.SLC = true })
	if c.Inst.Arch.Generation() >= 12 {
		try(true, func(inst *isa.Inst) { inst.Scope = isa.Scope(r.IntN(4)) })
	}
	try(has(isa.ModDLC), func(inst *isa.Inst) { inst.DLC = true })
	try(has(isa.ModAddr64) && coin(r), func(inst *isa.Inst) { inst.Addr64, inst.Args[isa.Addr] = true, addr })
	try(has(isa.ModOffEn) && !c.Inst.Addr64, func(inst *isa.Inst) { inst.OffEn, inst.Args[isa.Addr] = true, addr })
	try(has(isa.ModIdxEn) && !c.Inst.Addr64, func(inst *isa.Inst) { inst.IdxEn, inst.Args[isa.Addr] = true, addr })
	if e := c.Inst.Encoding; e == isa.GLOBAL || e == isa.SCRATCH {
		try(true, func(inst *isa.Inst) { inst.Args[isa.Base], inst.Args[isa.Addr] = isa.Operand{}, addr })
	}
	try(c.form.Operands[isa.Data]&isa.AllowAcc != 0 || c.form.Operands[isa.Dst]&isa.AllowAcc != 0, func(inst *isa.Inst) { InAccumulators(inst, &c.form) })
	return changed
}

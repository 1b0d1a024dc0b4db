package oracle

import (
	"math/bits"

	"github.com/wavelift/wavelift/isa"
)

// dppSource returns the lane that a lane reads Src0 from, or -1 if it reads
// zero, and whether the lane writes its result.
func dppSource(inst *isa.Inst, exec uint64, index int) (from int, enabled bool) {
	d := &inst.DPP
	readable := func(from int) bool { return from >= 0 && (d.FI || exec>>from&1 != 0) }
	switch inst.Encoding.Extension() {
	case isa.DPP8:
		if from = index&^7 | int(d.Lanes[index&7]); !readable(from) {
			from = -1
		}
		return from, true
	case isa.DPP:
		enabled = d.RowMask>>(index/16)&1 != 0 && d.BankMask>>(index/4%4)&1 != 0
		if from = dppLane(int(d.Ctrl), index); !readable(from) {
			return -1, enabled && d.BoundCtrl
		}
		return from, enabled
	}
	return index, true
}

// dppLane returns the lane that a control names, or -1 if that is out of range.
func dppLane(control, index int) int {
	row, column, n := index&^15, index&15, control&15
	within := func(first, lane, size int) int {
		if lane < 0 || lane >= size {
			return -1
		}
		return first + lane
	}
	switch control >> 4 {
	case 0x10: // row_shl
		return within(row, column+n, 16)
	case 0x11: // row_shr
		return within(row, column-n, 16)
	case 0x12: // row_ror
		return row + (column-n)&15
	case 0x13: // wave_shl, wave_rol, wave_shr and wave_ror
		return within(0, [...]int{index + 1, (index + 1) & 63, index - 1, (index - 1) & 63}[n/4], 64)
	case 0x14: // row_mirror, row_half_mirror, row_bcast:15 and row_bcast:31
		return within(0, [...]int{index ^ 15, index ^ 7, row - 1, index&32 - 1}[n], 64)
	case 0x15: // row_share
		return row + n
	case 0x16: // row_xmask
		return index ^ n
	}
	return index&^3 | control>>(2*(index&3))&3
}

// moving defines instructions that only move bits.
func moving(names string, move func(m *Machine, inst *isa.Inst, dst, src isa.Operand)) {
	define(names, func(m *Machine, inst *isa.Inst) Result {
		move(m, inst, inst.Args[isa.Dst], inst.Args[isa.Src0])
		return Result{}
	})
}

func (m *Machine) selectedLane(inst *isa.Inst) uint64 {
	return m.read(inst, &inst.Args[isa.Src1], u32, 0) % uint64(inst.Wave)
}

func permute(otherRow int) func(*Machine, *isa.Inst, isa.Operand, isa.Operand) {
	return func(m *Machine, inst *isa.Inst, dst, src isa.Operand) {
		selectors := m.read(inst, &inst.Args[isa.Src1], u32, 0) | m.read(inst, &inst.Args[isa.Src2], u32, 0)<<32
		exec, source, own := m.exec(inst), m.Vectors[src.Reg], m.Vectors[inst.Args[isa.Src1].Reg]
		fetchInactive, zeroInactive := inst.OpSel&1 != 0, inst.OpSel&2 != 0
		for index := range int(inst.Wave) {
			selector := selectors >> (4 * (index & 15))
			if inst.Args[isa.Src2].Kind == isa.None {
				selector = uint64(own[index])
			}
			switch from := (index&^15 ^ otherRow) | int(selector&15); {
			case exec>>index&1 == 0:
			case fetchInactive || exec>>from&1 != 0:
				m.Vectors[dst.Reg][index] = source[from]
			case zeroInactive:
				m.Vectors[dst.Reg][index] = 0
			}
		}
	}
}

func swap(m *Machine, inst *isa.Inst) Result {
	a, b := &m.Vectors[inst.Args[isa.Dst].Reg], &m.Vectors[inst.Args[isa.Src0].Reg]
	for index := range int(inst.Wave) {
		if m.exec(inst)>>index&1 != 0 {
			a[index], b[index] = b[index], a[index]
		}
	}
	return Result{}
}

func swapHalves(m *Machine, inst *isa.Inst, dst, src isa.Operand) {
	here, there := 16*(inst.OpSel>>3&1), 16*(inst.OpSel&1)
	for index := range int(inst.Wave) {
		a, b := &m.Vectors[dst.Reg][index], &m.Vectors[src.Reg][index]
		if differ := (*a>>here ^ *b>>there) & 0xffff; m.exec(inst)>>index&1 != 0 {
			*a ^= differ << here
			*b ^= differ << there
		}
	}
}

func swapWaveHalves(m *Machine, inst *isa.Inst, dst, src isa.Operand) {
	for index, x := range m.Vectors[src.Reg] {
		if inst.Wave == isa.Wave64 && m.exec(inst)>>(index^32)&1 != 0 {
			m.Vectors[dst.Reg][index^32] = x
		}
	}
}

// relative defines an instruction that is another with parts of M0 added to its registers' numbers.
func relative(name string, plain isa.Op, offsets func(m0 uint32) (dst, src uint32)) {
	define(name, func(m *Machine, inst *isa.Inst) Result {
		moved := *inst
		dst, src := offsets(m.Scalars[isa.M0])
		moved.Op = plain
		moved.Args[isa.Dst].Reg += isa.Reg(dst)
		moved.Args[isa.Src0].Reg += isa.Reg(src)
		return m.Execute(&moved)
	})
}

func init() {
	moving("v_nop v_clrexcp v_pipeflush", func(*Machine, *isa.Inst, isa.Operand, isa.Operand) {})
	moving("v_readfirstlane_b32", func(m *Machine, inst *isa.Inst, dst, src isa.Operand) {
		m.setScalars(dst.Reg, 32, m.read(inst, &src, u32, bits.TrailingZeros64(m.exec(inst))%64))
	})
	moving("v_readlane_b32", func(m *Machine, inst *isa.Inst, dst, src isa.Operand) {
		m.setScalars(dst.Reg, 32, m.read(inst, &src, u32, int(m.selectedLane(inst))))
	})
	moving("v_writelane_b32", func(m *Machine, inst *isa.Inst, dst, src isa.Operand) {
		m.Vectors[dst.Reg][m.selectedLane(inst)] = uint32(m.read(inst, &src, u32, 0))
	})
	moving("v_permlane16_b32 v_permlane16_var_b32", permute(0))
	moving("v_permlanex16_b32 v_permlanex16_var_b32", permute(16))
	moving("v_permlane64_b32", swapWaveHalves)
	define("v_swap_b32", swap)
	moving("v_swap_b16", swapHalves)

	to := func(m0 uint32) (dst, src uint32) { return m0, 0 }
	from := func(m0 uint32) (dst, src uint32) { return 0, m0 }
	both := func(m0 uint32) (dst, src uint32) { return m0, m0 }
	apart := func(m0 uint32) (dst, src uint32) { return m0 >> 16 & 1023, m0 & 1023 }
	relative("s_movreld_b32", isa.SMovB32, to)
	relative("s_movreld_b64", isa.SMovB64, to)
	relative("s_movrels_b32", isa.SMovB32, from)
	relative("s_movrels_b64", isa.SMovB64, from)
	relative("s_movrelsd_2_b32", isa.SMovB32, apart)
	relative("v_movreld_b32", isa.VMovB32, to)
	relative("v_movrels_b32", isa.VMovB32, from)
	relative("v_movrelsd_b32", isa.VMovB32, both)
	relative("v_movrelsd_2_b32", isa.VMovB32, apart)
	relative("v_swaprel_b32", isa.VSwapB32, apart)
}

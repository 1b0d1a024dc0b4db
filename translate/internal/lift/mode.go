package lift

import (
	"fmt"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// mode is the MODE register.
type mode uint32

// has reports whether any bit of a field is set.
func (m mode) has(f guest.Field) bool { return uint32(m)&f.Mask() != 0 }

func (m mode) floats() program.FloatMode { return program.FloatMode(m) }

func (l *lifter) enterMode() {
	c := l.u.Context
	l.mode = mode(c.FloatMode)
	if c.DX10Clamp {
		l.mode |= mode(guest.ModeDX10Clamp.Mask())
	}
	if c.IEEE {
		l.mode |= mode(guest.ModeIEEE.Mask())
	}
	if c.FP16Overflow {
		l.mode |= mode(l.chip.Mode.FP16Overflow.Mask())
	}
	l.setScalar(regMode, l.U32(uint32(l.mode&^l.fixedModes())))
	l.mode |= l.fixedModes() & mode(guest.ModeDX10Clamp.Mask())
	l.setScalar(regSkip, ir.Zero)
}

// fixedModes returns the bits that an architecture has dropped. It then always clamps a NaN to zero, and is never in IEEE mode.
func (l *lifter) fixedModes() mode {
	if l.chip.Mode.IEEE.Exists() {
		return 0
	}
	return mode(guest.ModeDX10Clamp.Mask() | guest.ModeIEEE.Mask())
}

// meetModes checks the mode on another path to the same place.
func (l *lifter) meetModes(other mode) {
	differ := l.mode ^ other
	if differ.has(l.chip.Mode.GPRIndexing) {
		l.refuse("VGPR indexing is on along one path to here and off along another")
	}
	l.warnOfMode(differ, "differs between the paths to here; the first path's is used")
}

func (l *lifter) warnOfMode(fields mode, why string) {
	if fields.has(guest.ModeRound) {
		l.report.Warn(l.Site, reflection.WarnRounding, "the rounding mode "+why)
	}
	if fields.has(guest.ModeDenorm) {
		l.report.Warn(l.Site, reflection.WarnDenormals, "the subnormal mode "+why)
	}
	if fields.has(guest.ModeDX10Clamp) || fields.has(guest.ModeIEEE) || fields.has(l.chip.Mode.FP16Overflow) {
		l.report.Warn(l.Site, reflection.WarnSpecialValues, "the treatment of NaNs and overflow "+why)
	}
}

// insertField returns old with width bits of v at offset.
func (l *lifter) insertField(old, v ir.Value, offset, width uint32) ir.Value {
	field := (uint64(1)<<width - 1) << offset
	return l.Or(l.AndK(old, ^field), l.AndK(l.ShlK(v, offset), field))
}

func (l *lifter) setMode(f guest.Field, v ir.Value) { l.setModeField(v, f.Shift(), f.Width()) }

func (l *lifter) setModeField(v ir.Value, offset, width uint32) {
	l.setScalar(regMode, l.AndK(l.insertField(l.scalar(regMode), v, offset, width), uint64(^l.fixedModes())))
	field := mode((uint64(1)<<width-1)<<offset) &^ l.fixedModes()
	if skip := l.chip.Mode.VSkip; field.has(skip) {
		l.setScalar(regSkip, l.FieldU(v, skip.Shift()-offset, 1))
	}
	if bits, known := l.Constant(v); known {
		l.mode = l.mode&^field | mode(bits<<offset)&field
	} else {
		l.warnOfMode(field, "is set from a value that is not known until run time; the earlier one is used")
		if field.has(l.chip.Mode.GPRIndexing) {
			l.report.Warn(l.Site, reflection.WarnMachineState, "VGPR indexing is set from a value that is not known until run time; it stays as it was")
		}
	}
}

func (l *lifter) setFloatMode() {
	field := guest.ModeRound
	if l.inst.Op == isa.SDenormMode {
		field = guest.ModeDenorm
	}
	l.setMode(field, l.U32(uint32(l.inst.SImm16)))
}

// hardwareField returns the register and the bit field that s_getreg or s_setreg names.
func (l *lifter) hardwareField() (id guest.Register, offset, width uint32) {
	imm := uint32(uint16(l.inst.SImm16))
	offset = guest.HwregOffset.In(imm)
	return guest.Register(guest.HwregID.In(imm)), offset, min(guest.HwregSize.In(imm)+1, 32-offset)
}

func (l *lifter) getRegister() {
	id, offset, width := l.hardwareField()
	if v := l.splitRegister(guest.SplitRegister(id), offset, width); v != ir.None {
		l.write(isa.Dst, l.FieldU(v, offset, width))
		return
	}
	v := ir.Zero
	switch id {
	case guest.RegisterMode:
		v = l.scalar(regMode)
	case guest.RegisterMemoryBases:
		l.readsApertures = true
		v = l.U32(reflection.PrivateAperture>>16 | reflection.SharedAperture)
	case guest.RegisterFlatScratchLo, guest.RegisterFlatScratchHi:
		v = l.scalar(isa.FlatScratchLo + isa.Reg(id-guest.RegisterFlatScratchLo))
	case guest.RegisterStatus:
		scc, execz, vccz := guest.StatusSCC.Shift(), guest.StatusExecZ.Shift(), guest.StatusVCCZ.Shift()
		v = l.Or(l.ShlK(l.Bit(l.And(ir.Truth(!l.chip.SplitStatus), l.scc())), scc),
			l.Or(l.ShlK(l.Lo(l.special(isa.EXECZ)), execz), l.ShlK(l.Lo(l.special(isa.VCCZ)), vccz)))
		if (uint64(1)<<width-1)<<offset&^(1<<scc|1<<execz|1<<vccz) != 0 {
			l.report.Warn(l.Site, reflection.WarnMachineState, "the status register reads as zero but for SCC, EXECZ and VCCZ")
		}
	case guest.RegisterShaderCycles:
		v = l.AndK(l.Lo(l.clock()), uint64(guest.ShaderCyclesCount.Mask()))
	case guest.RegisterTrapStatus, guest.RegisterID, guest.RegisterGPRAlloc, guest.RegisterLDSAlloc,
		guest.RegisterCounters, guest.RegisterID1, guest.RegisterID2:
		l.report.Warn(l.Site, reflection.WarnMachineState, fmt.Sprintf("hardware register %d reads as zero", id))
	default:
		l.refuse(fmt.Sprintf("hardware register %d is reserved or belongs to the trap handler", id))
	}
	l.write(isa.Dst, l.FieldU(v, offset, width))
}

// splitRegister returns a hardware register that differs where the status is split, or else None.
func (l *lifter) splitRegister(id guest.SplitRegister, offset, width uint32) ir.Value {
	switch {
	case !l.chip.SplitStatus:
	case id == guest.SplitRegisterCyclesLo:
		return l.Lo(l.clock())
	case id == guest.SplitRegisterCyclesHi:
		return l.Hi(l.clock())
	case id == guest.SplitRegisterPrivateState:
		if offset != guest.PrivateStateSCC.Shift() || width != 1 {
			l.report.Warn(l.Site, reflection.WarnMachineState, "the private state register reads as zero but for SCC")
		}
		return l.ShlK(l.Bit(l.scc()), guest.PrivateStateSCC.Shift())
	case id >= guest.SplitRegisterSnapshot && id <= guest.SplitRegisterTrapControl, id == guest.SplitRegisterSchedule:
		l.report.Warn(l.Site, reflection.WarnMachineState, fmt.Sprintf("hardware register %d reads as zero", id))
		return ir.Zero
	}
	return ir.None
}

func (l *lifter) setRegister() {
	// Exception flags always read as zero, and how a wave is scheduled changes no result.
	if id, _, _ := l.hardwareField(); l.chip.SplitStatus &&
		(guest.SplitRegister(id) == guest.SplitRegisterUserExceptions || guest.SplitRegister(id) == guest.SplitRegisterSchedule) {
		return
	}
	switch id, offset, width := l.hardwareField(); id {
	case guest.RegisterMode:
		l.setModeField(l.read(isa.Src0), offset, width)
	case guest.RegisterFlatScratchLo, guest.RegisterFlatScratchHi:
		// Where the hardware places scratch memory, only a trap handler can move it.
		if r := isa.FlatScratchLo + isa.Reg(id-guest.RegisterFlatScratchLo); !l.chip.ArchitectedScratch {
			l.setScalar(r, l.insertField(l.storedScalar(r), l.read(isa.Src0), offset, width))
		}
	case guest.RegisterTrapStatus:
		// Its exception flags always read as zero.
	default:
		l.refuse(fmt.Sprintf("hardware register %d cannot be written by a shader", id))
	}
}

func (l *lifter) setIndexing() {
	op, m0 := l.inst.Op, l.storedScalar(isa.M0)
	set := func(f guest.Field, v ir.Value) { m0 = l.insertField(m0, v, f.Shift(), f.Width()) }
	if op == isa.SSetGprIdxOn || op == isa.SSetGprIdxIdx {
		set(guest.IndexingIndex, l.read(isa.Src0))
	}
	switch op {
	case isa.SSetGprIdxOn:
		set(guest.IndexingOperands, l.read(isa.Src1))
		l.setMode(guest.ModeGPRIndexing, l.U32(1))
	case isa.SSetGprIdxMode:
		set(guest.IndexingOperands, l.U32(uint32(l.inst.SImm16)))
	case isa.SSetGprIdxOff:
		l.setMode(guest.ModeGPRIndexing, ir.Zero)
	}
	l.setScalar(isa.M0, m0)
}

package lift

import (
	"fmt"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// mode is the MODE register.
type mode uint32

// Its fields.
const (
	modeRounding  mode = 0xf
	modeDenormals mode = 0xf0
	modeDX10Clamp mode = 1 << 8
	modeIEEE      mode = 1 << 9
	// modeFP16Overflow makes an f16 result that overflows the largest finite value, not infinity.
	modeFP16Overflow mode = 1 << 23
	modeIndexing     mode = 1 << 27

	// modeArithmetic holds the fields that change what instructions compute.
	modeArithmetic = modeRounding | modeDenormals | modeDX10Clamp | modeIEEE | modeFP16Overflow
)

func (m mode) floats() program.FloatMode { return program.FloatMode(m) }

// The hardware registers, by their number in s_getreg and s_setreg.
const (
	hwMode          = 1
	hwStatus        = 2
	hwTrapStatus    = 3
	hwID            = 4
	hwGPRAlloc      = 5
	hwLDSAlloc      = 6
	hwCounters      = 7
	hwMemoryBases   = 15
	hwFlatScratchLo = 20
	hwFlatScratchHi = 21
	hwID1           = 23
	hwID2           = 24
	hwShaderCycles  = 29
)

func (l *lifter) enterMode() {
	c := l.u.Context
	l.mode = mode(c.FloatMode)
	if c.DX10Clamp {
		l.mode |= modeDX10Clamp
	}
	if c.IEEE {
		l.mode |= modeIEEE
	}
	l.setScalar(regMode, l.U32(uint32(l.mode)))
	l.setScalar(regSkip, ir.Zero)
}

// meetModes checks the mode on another path to the same place.
func (l *lifter) meetModes(other mode) {
	differ := l.mode ^ other
	if differ&modeIndexing != 0 {
		l.refuse("VGPR indexing is on along one path to here and off along another")
	}
	l.warnOfMode(differ, "differs between the paths to here; the first path's is used")
}

func (l *lifter) warnOfMode(fields mode, why string) {
	if fields&modeRounding != 0 {
		l.u.Warn(l.Site, reflection.WarnRounding, "the rounding mode "+why)
	}
	if fields&modeDenormals != 0 {
		l.u.Warn(l.Site, reflection.WarnDenormals, "the subnormal mode "+why)
	}
	if fields&modeArithmetic&^(modeRounding|modeDenormals) != 0 {
		l.u.Warn(l.Site, reflection.WarnSpecialValues, "the treatment of NaNs and overflow "+why)
	}
}

// insertField returns old with width bits of v at offset.
func (l *lifter) insertField(old, v ir.Value, offset, width uint32) ir.Value {
	field := (uint64(1)<<width - 1) << offset
	return l.Or(l.AndK(old, ^field), l.AndK(l.ShlK(v, offset), field))
}

func (l *lifter) setModeField(v ir.Value, offset, width uint32) {
	l.setScalar(regMode, l.insertField(l.scalar(regMode), v, offset, width))
	field := mode((uint64(1)<<width - 1) << offset)
	if field>>skipBit&1 != 0 && l.generation < 10 {
		l.setScalar(regSkip, l.FieldU(v, skipBit-offset, 1))
	}
	if bits, known := l.Constant(v); known {
		l.mode = l.mode&^field | mode(bits<<offset)&field
	} else {
		l.warnOfMode(field, "is set from a value that is not known until run time; the earlier one is used")
	}
}

func (l *lifter) setFloatMode() {
	offset := uint32(0)
	if l.inst.Op == isa.SDenormMode {
		offset = 4
	}
	l.setModeField(l.U32(uint32(l.inst.SImm16)), offset, 4)
}

// hardwareField returns the register and the bit field that s_getreg or s_setreg names.
func (l *lifter) hardwareField() (id, offset, width uint32) {
	imm := uint32(uint16(l.inst.SImm16))
	offset = imm >> 6 & 31
	return imm & 63, offset, min(imm>>11+1, 32-offset)
}

func (l *lifter) getRegister() {
	id, offset, width := l.hardwareField()
	v := ir.Zero
	switch id {
	case hwMode:
		v = l.scalar(regMode)
	case hwMemoryBases:
		l.u.Apertures = true
		v = l.U32(reflection.PrivateAperture>>16 | reflection.SharedAperture)
	case hwFlatScratchLo, hwFlatScratchHi:
		v = l.scalar(isa.FlatScratchLo + isa.Reg(id-hwFlatScratchLo))
	case hwStatus:
		const scc, execz, vccz = 0, 9, 10
		v = l.Or(l.ShlK(l.Bit(l.scc()), scc),
			l.Or(l.ShlK(l.Lo(l.special(isa.EXECZ)), execz), l.ShlK(l.Lo(l.special(isa.VCCZ)), vccz)))
		if (uint64(1)<<width-1)<<offset&^(1<<scc|1<<execz|1<<vccz) != 0 {
			l.u.Warn(l.Site, reflection.WarnMachineState, "the status register reads as zero but for SCC, EXECZ and VCCZ")
		}
	case hwShaderCycles:
		v = l.AndK(l.Lo(l.clock()), 1<<20-1)
	case hwTrapStatus, hwID, hwGPRAlloc, hwLDSAlloc, hwCounters, hwID1, hwID2:
		l.u.Warn(l.Site, reflection.WarnMachineState, fmt.Sprintf("hardware register %d reads as zero", id))
	default:
		l.refuse(fmt.Sprintf("hardware register %d is reserved or belongs to the trap handler", id))
	}
	l.write(isa.Dst, l.FieldU(v, offset, width))
}

func (l *lifter) setRegister() {
	switch id, offset, width := l.hardwareField(); id {
	case hwMode:
		l.setModeField(l.read(isa.Src0), offset, width)
	case hwFlatScratchLo, hwFlatScratchHi:
		r := isa.FlatScratchLo + isa.Reg(id-hwFlatScratchLo)
		l.setScalar(r, l.insertField(l.scalar(r), l.read(isa.Src0), offset, width))
	case hwTrapStatus:
		// Its exception flags always read as zero.
	default:
		l.refuse(fmt.Sprintf("hardware register %d cannot be written by a shader", id))
	}
}

// M0 holds the index of VGPR indexing in its low byte, and from this bit which operands take it.
const indexEnables = 12

func (l *lifter) setIndexing() {
	op, m0 := l.inst.Op, l.scalar(isa.M0)
	if op == isa.SSetGprIdxOn || op == isa.SSetGprIdxIdx {
		m0 = l.insertField(m0, l.read(isa.Src0), 0, 8)
	}
	switch op {
	case isa.SSetGprIdxOn:
		m0 = l.insertField(m0, l.read(isa.Src1), indexEnables, 4)
		l.setModeField(l.U32(1), 27, 1)
	case isa.SSetGprIdxMode:
		m0 = l.insertField(m0, l.U32(uint32(l.inst.SImm16)), indexEnables, 4)
	case isa.SSetGprIdxOff:
		l.setModeField(ir.Zero, 27, 1)
	}
	l.setScalar(isa.M0, m0)
}

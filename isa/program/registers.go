package program

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
)

// Register is the address of a register that a driver sets, in words: 0x2c00 plus
// the index in a SET_SH_REG packet, 0xa000 plus that in SET_CONTEXT_REG, or 0xc000
// plus that in SET_UCONFIG_REG.
type Register uint32

// Registers holds the values of registers.
type Registers map[Register]uint32

// ParseRegister returns the register with a name from AMD's lists, such as
// "SPI_PS_INPUT_ENA", in any letter case, or with an address such as "0xa1b3".
// Only the [KnownRegisters] have names.
func ParseRegister(name string) (Register, error) {
	if address, err := strconv.ParseUint(name, 0, 32); err == nil {
		return Register(address), nil
	}
	for address, known := range guest.DriverRegisters() {
		if strings.EqualFold(name, known) {
			return Register(address), nil
		}
	}
	return 0, fmt.Errorf("%.80q is not the name of a register that reaches a shader; leave it out, or give its address", name)
}

// String returns the register's name, or else its address in hex.
func (r Register) String() string { return guest.Address(r).String() }

// KnownRegisters lists by address the registers that [FromRegisters] can read. It ignores all others.
func KnownRegisters() []Register {
	var all []Register
	for address := range guest.DriverRegisters() {
		all = append(all, Register(address))
	}
	slices.Sort(all)
	return all
}

// FromRegisters makes the context of a stage from raw register values. They may
// be all that an emulator holds: those that do not reach the stage are ignored.
//
// The stage's RSRC1 is needed. Any other register that is left out counts as
// zero, except for draw state, which then leaves the shader as it is.
//
// Each bit that can change the shader's results is followed, or else named in the
// error. So is a reserved bit.
func FromRegisters(arch isa.Arch, stage Stage, values Registers) (Context, error) {
	c, err := readRegisters(arch, stage, values)
	if err == nil {
		err = c.Validate()
	}
	if err != nil {
		return Context{}, err
	}
	return c, nil
}

// A stageRegisters says where a stage's state is.
type stageRegisters struct {
	rsrc1, rsrc2, scratch guest.Address
	// read sets the wave size and all that only this stage has.
	read func(r *reader, c *Context, rsrc1, rsrc2 *register)
}

var registersOf = map[Stage]stageRegisters{
	StageCompute:   {guest.COMPUTE_PGM_RSRC1, guest.COMPUTE_PGM_RSRC2, guest.COMPUTE_TMPRING_SIZE, (*reader).compute},
	StagePixel:     {guest.SPI_SHADER_PGM_RSRC1_PS, guest.SPI_SHADER_PGM_RSRC2_PS, guest.SPI_TMPRING_SIZE, (*reader).pixel},
	StageVertex:    {guest.SPI_SHADER_PGM_RSRC1_VS, guest.SPI_SHADER_PGM_RSRC2_VS, guest.SPI_TMPRING_SIZE, (*reader).vertex},
	StagePrimitive: {guest.SPI_SHADER_PGM_RSRC1_GS, guest.SPI_SHADER_PGM_RSRC2_GS, guest.SPI_TMPRING_SIZE, (*reader).primitive},
	StageLocal:     {guest.SPI_SHADER_PGM_RSRC1_LS, guest.SPI_SHADER_PGM_RSRC2_LS, guest.SPI_TMPRING_SIZE, (*reader).local},
	StageHull:      {guest.SPI_SHADER_PGM_RSRC1_HS, guest.SPI_SHADER_PGM_RSRC2_HS, guest.SPI_TMPRING_SIZE, (*reader).hull},
	StageExport:    {guest.SPI_SHADER_PGM_RSRC1_ES, guest.SPI_SHADER_PGM_RSRC2_ES, guest.SPI_TMPRING_SIZE, (*reader).export},
	StageGeometry:  {guest.SPI_SHADER_PGM_RSRC1_GS, guest.SPI_SHADER_PGM_RSRC2_GS, guest.SPI_TMPRING_SIZE, (*reader).geometry},
	StageCopy:      {guest.SPI_SHADER_PGM_RSRC1_VS, guest.SPI_SHADER_PGM_RSRC2_VS, guest.SPI_TMPRING_SIZE, (*reader).vertex},
}

// The units in which registers count.
const (
	ldsBlockBytes   = 512
	sharedVGPRBlock = 8
	// vgprBlockLanes is a block of VGPRs times the lanes of a wave.
	vgprBlockLanes = 256
)

func readRegisters(arch isa.Arch, stage Stage, values Registers) (Context, error) {
	r, c := reader{chip: guest.Of(arch), values: values}, Context{Arch: arch, Stage: stage, Wave: isa.Wave64}
	where, known := registersOf[stage]
	if c.validateArch(&r.faults); !known {
		oneOf(&r.faults, "stage", stage, slices.Sorted(maps.Keys(registersOf))...)
	}
	if r.chip.Registers == guest.RegistersUnlisted {
		r.add("the registers of %v are not known, so its context must be given field by field", arch)
	}
	if r.chip.AttributeRing && known && !slices.Contains([]Stage{StageCompute, StagePixel, StagePrimitive, StageHull}, stage) {
		r.add("%v has no %s stage", arch, stage)
	}
	if r.faults != nil {
		return c, r.err()
	}
	rsrc1, rsrc2 := r.open(where.rsrc1), r.open(where.rsrc2)
	if !rsrc1.given {
		return c, fmt.Errorf("the registers of a %s shader include %v, at %#x in words", stage, where.rsrc1, uint32(where.rsrc1))
	}
	where.read(&r, &c, rsrc1, rsrc2)
	c.VGPRs = min((rsrc1.get(guest.VGPRS)+1)*vgprBlockLanes/uint32(c.Wave), 256)
	c.FloatMode = FloatMode(rsrc1.get(guest.FLOAT_MODE))
	c.IEEE, c.DX10Clamp, c.FP16Overflow = rsrc1.is(guest.IEEE_MODE), rsrc1.is(guest.DX10_CLAMP), rsrc1.is(guest.FP16_OVFL)
	c.UserSGPRs = rsrc2.get(guest.USER_SGPR) + 32*rsrc2.get(guest.USER_SGPR_MSB)
	c.LDSBytes += ldsBlockBytes * (rsrc2.get(guest.LDS_SIZE) + rsrc2.get(guest.EXTRA_LDS_SIZE))
	if c.SharedVGPRs += sharedVGPRBlock * rsrc2.get(guest.SHARED_VGPR_CNT); c.Wave == isa.Wave32 {
		c.SharedVGPRs = 0
	}
	if rsrc2.is(guest.SCRATCH_EN) {
		if c.ScratchBytes = r.scratchBlockBytes() * r.open(where.scratch).get(guest.WAVESIZE) / uint32(c.Wave); c.ScratchBytes == 0 {
			r.add("%v.SCRATCH_EN is set, but %v.WAVESIZE is 0", where.rsrc2, where.scratch)
		}
	}
	r.refuseUnread()
	return c, r.err()
}

func (r *reader) scratchBlockBytes() uint32 {
	if r.chip.Registers >= guest.RegistersGfx11 {
		return 256
	}
	return 1024
}

func (r *reader) compute(c *Context, _, rsrc2 *register) {
	c.Wave = r.open(guest.COMPUTE_DISPATCH_INITIATOR).wave(guest.CS_W32_EN)
	c.SharedVGPRs = sharedVGPRBlock * r.open(guest.COMPUTE_PGM_RSRC3).get(guest.SHARED_VGPR_CNT)
	c.Compute = &Compute{
		GroupIDs:           [3]bool{rsrc2.is(guest.TGID_X_EN), rsrc2.is(guest.TGID_Y_EN), rsrc2.is(guest.TGID_Z_EN)},
		GroupInfo:          rsrc2.is(guest.TG_SIZE_EN),
		ThreadIDComponents: rsrc2.get(guest.TIDIG_COMP_CNT) + 1,
	}
	for axis, address := range [...]guest.Address{guest.COMPUTE_NUM_THREAD_X, guest.COMPUTE_NUM_THREAD_Y, guest.COMPUTE_NUM_THREAD_Z} {
		c.Compute.Threads[axis] = r.open(address).get(guest.NUM_THREAD_FULL)
	}
}

// A reader keeps track of the fields that were read, so that it can refuse the others.
type reader struct {
	faults
	chip   *guest.Chip
	values Registers
	opened []*register
}

// A register is one value, being read.
type register struct {
	address     guest.Address
	layout      *guest.DriverRegister
	chip        *guest.Chip
	value, read uint32
	given       bool
}

// open makes a register count: each of its bits must now be read, harmless or clear.
func (r *reader) open(address guest.Address) *register {
	if i := slices.IndexFunc(r.opened, func(reg *register) bool { return reg.address == address }); i >= 0 {
		return r.opened[i]
	}
	reg := &register{address: address, layout: address.Register(), chip: r.chip}
	reg.value, reg.given = r.values[Register(address)]
	r.opened = append(r.opened, reg)
	return reg
}

// get returns a field, which is zero if the architecture lacks it.
func (reg *register) get(name guest.FieldName) uint32 {
	field := reg.layout.Field(reg.chip, name)
	reg.read |= field.Mask()
	return field.In(reg.value)
}

func (reg *register) is(name guest.FieldName) bool { return reg.get(name) != 0 }

// ignore passes over fields that the rest of the state leaves without effect.
func (reg *register) ignore(names ...guest.FieldName) {
	for _, name := range names {
		reg.get(name)
	}
}

func (reg *register) wave(wave32 guest.FieldName) isa.Wave {
	if reg.is(wave32) {
		return isa.Wave32
	}
	return isa.Wave64
}

// refuse reports the value of a field.
func (r *reader) refuse(reg *register, name guest.FieldName) {
	r.add("%v.%v is %#x, which is not translated", reg.address, name, reg.get(name))
}

// require refuses a field that has none of some values.
func require[T ~uint32](r *reader, reg *register, name guest.FieldName, allowed ...T) {
	if !slices.Contains(allowed, T(reg.get(name))) {
		r.refuse(reg, name)
	}
}

func (r *reader) refuseUnread() {
	for _, reg := range r.opened {
		for f := range reg.layout.Fields(r.chip) {
			if !f.Harmless && f.Bits.In(reg.value&^reg.read) != 0 {
				r.refuse(reg, f.Name)
			}
		}
		if reserved := reg.value & reg.layout.Reserved(r.chip); reserved != 0 {
			r.add("%v has the bits %#x, which are reserved on %s", reg.address, reserved, r.chip.Name)
		}
	}
}

// nibble returns the four bits that a field has for export or target n.
func nibble(field uint32, n int) uint32 { return field >> (4 * n) & 15 }

package load

import (
	"fmt"
	"iter"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// An object for PAL or Mesa has no kernel descriptors. It lists some registers, and its driver sets the others.

// StateError refuses a program of a PAL or Mesa object, which does not hold all the state that the program runs under.
type StateError struct {
	// Format is "PAL" or "Mesa".
	Format string
	// Code is the program under a guess at its context. It is fit to be printed, and not to be translated.
	Code *program.Program
	// lacks says what is unknown, and advice how to supply it.
	lacks, advice string
}

func (e *StateError) Error() string {
	return fmt.Sprintf("%q is in a %s object, which does not tell %s; give it a context%s", e.Code.Name, e.Format, e.lacks, e.advice)
}

// hardwareStage is a stage as PAL names it, with its registers' byte addresses.
type hardwareStage struct {
	name string
	// stages lists what it can run as, the usual first.
	stages []program.Stage
	rsrc1  uint32
	wave32 registerBit
}

type registerBit struct{ register, mask uint32 }

const (
	computeDispatchInitiator = 0xb800
	computePgmRsrc1          = 0xb848
	computePgmRsrc2          = 0xb84c
	spiPSInputEna            = 0x286cc
	spiPSInputAddr           = 0x286d0
	spiPSInControl           = 0x286d8
	vgtShaderStagesEn        = 0x28b54
)

var hardwareStages = []*hardwareStage{
	computeStage,
	{"ps", []program.Stage{program.StagePixel}, 0xb028, registerBit{spiPSInControl, 1 << 15}},
	{"vs", []program.Stage{program.StageVertex}, 0xb128, registerBit{vgtShaderStagesEn, 1 << 23}},
	{"gs", []program.Stage{program.StageGeometry, program.StagePrimitive}, 0xb228, registerBit{vgtShaderStagesEn, 1 << 22}},
	{"es", []program.Stage{program.StageGeometry}, 0xb328, registerBit{}},
	{"hs", []program.Stage{program.StageTessellation}, 0xb428, registerBit{vgtShaderStagesEn, 1 << 21}},
	{"ls", []program.Stage{program.StageTessellation}, 0xb528, registerBit{}},
}

var computeStage = &hardwareStage{"cs", []program.Stage{program.StageCompute}, computePgmRsrc1, registerBit{computeDispatchInitiator, 1 << 15}}

func findStage(test func(*hardwareStage) bool) *hardwareStage {
	if i := slices.IndexFunc(hardwareStages, test); i >= 0 {
		return hardwareStages[i]
	}
	return nil
}

// onlyStage gives the stage whose registers these are, unless there are several.
func onlyStage(registers map[uint32]uint32) *hardwareStage {
	listed := slices.DeleteFunc(slices.Clone(hardwareStages), func(s *hardwareStage) bool { _, ok := registers[s.rsrc1]; return !ok })
	if len(listed) != 1 {
		return nil
	}
	return listed[0]
}

func pairs(data []byte) iter.Seq2[uint32, uint32] {
	return func(yield func(uint32, uint32) bool) {
		for rest := data; len(rest) >= 8 && yield(le.Uint32(rest), le.Uint32(rest[4:])); {
			rest = rest[8:]
		}
	}
}

// driverState is what an object says of one program. What it does not say is zero, and all is for bare instructions.
type driverState struct {
	format    string
	stage     *hardwareStage
	wave      isa.Wave
	registers map[uint32]uint32
}

// driverStates gives the state of each start, and moves those with a header to their first instruction.
func (o *object) driverStates(starts []symbol) ([]driverState, error) {
	var pal *palMetadata
	lists, err := o.configLists()
	if err == nil && o.Ident[7] == osABIAMDPAL {
		pal, err = o.palMetadata()
	}
	states := make([]driverState, len(starts))
	for i := range starts {
		s, start := &states[i], &starts[i]
		// An empty function shares its address with the next.
		at, _ := o.functionIndex(start.value)
		for at < len(o.functions) && o.functions[at] != *start {
			at++
		}
		switch {
		case pal != nil:
			*s = pal.state(start.name, len(o.functions) <= 1)
		case at < len(lists) && len(lists) == len(o.functions):
			*s = driverState{format: "Mesa", stage: onlyStage(lists[at]), registers: lists[at]}
		case len(lists) > 0:
			s.format = "Mesa"
		}
		if size, header := kernelHeader(o.bytes[start.value:]); size != 0 {
			*s, start.value, start.size = header, start.value+size, start.size-min(start.size, size)
		}
	}
	for i := range o.functions {
		size, _ := kernelHeader(o.bytes[o.functions[i].value:])
		o.functions[i].value += size
	}
	return states, err
}

// configLists gives the registers in .AMDGPU.config, where each function's start with its RSRC1.
func (f *elfFile) configLists() (lists []map[uint32]uint32, err error) {
	index := slices.IndexFunc(f.sections, func(s section) bool { return s.name == ".AMDGPU.config" })
	if index < 0 {
		return nil, nil
	}
	data, err := f.read(uint32(index))
	for address, value := range pairs(data) {
		if lists == nil || findStage(func(s *hardwareStage) bool { return s.rsrc1 == address }) != nil {
			lists = append(lists, map[uint32]uint32{})
		}
		lists[len(lists)-1][address] = value
	}
	return lists, err
}

// Offsets in an amd_kernel_code_t. The kernel descriptor, which replaced it, has kept those of the registers.
const (
	headerVersion, headerMachine, headerEntry = 0, 8, 16
	headerRsrc1, headerRsrc2, headerWaveLog2  = 48, 52, 103
	headerBytes                               = 256
)

// kernelHeader reads the amd_kernel_code_t that code may start with. The size is zero if there is none.
func kernelHeader(code []byte) (size uint64, s driverState) {
	if len(code) <= headerBytes || le.Uint32(code[headerVersion:]) != 1 || le.Uint16(code[headerMachine:]) != 1 {
		return 0, s
	}
	if size = le.Uint64(code[headerEntry:]); size < headerBytes || size >= uint64(len(code)) || size%4 != 0 {
		return 0, s
	}
	return size, driverState{
		format: "Mesa", stage: computeStage, wave: map[byte]isa.Wave{5: isa.Wave32, 6: isa.Wave64}[code[headerWaveLog2]],
		registers: map[uint32]uint32{computePgmRsrc1: le.Uint32(code[headerRsrc1:]), computePgmRsrc2: le.Uint32(code[headerRsrc2:])},
	}
}

// registerState is what RSRC1 and RSRC2 say.
type registerState struct {
	program.Context
	scratch bool
}

// listed reads the stage's RSRC1, and a compute stage's RSRC2, as in a kernel descriptor.
func (s *driverState) listed() (c registerState, ok bool) {
	if s.stage == nil {
		return c, false
	}
	rsrc1, ok := s.registers[s.stage.rsrc1]
	d := make([]byte, headerBytes)
	le.PutUint32(d[headerRsrc1:], rsrc1)
	if s.stage == computeStage {
		rsrc2, has := s.registers[computePgmRsrc2]
		le.PutUint32(d[headerRsrc2:], rsrc2)
		ok = ok && has
	}
	// The fields that are used lie alike in every architecture.
	const arch, ldsBlockBytes = isa.GFX700, 512
	fields, words := &guest.Of(arch).Kernel, descriptorWords(d)
	c = registerState{descriptorContext(d, arch), fields.PrivateSegment.IsSet(words)}
	c.LDSBytes = ldsBlockBytes * fields.LDSBlocks.Get(words)
	// Mesa's graphics stages have only the register counts there.
	return c, ok && (s.stage == computeStage || s.format == "PAL")
}

// isKernel says that the registers ask for workgroup ids. LLVM does so for every kernel, and leaves it to the driver for a shader.
func (s *driverState) isKernel() bool {
	c, ok := s.listed()
	return ok && (c.Compute.GroupIDs != [3]bool{} || c.Compute.GroupInfo)
}

// guess gives the default context, but for what the object says, or else what the options do.
func (s *driverState) guess(arch isa.Arch, o *Options) program.Context {
	stage := program.StageCompute
	switch {
	case s.stage != nil && !slices.Contains(s.stage.stages, o.Stage):
		stage = s.stage.stages[0]
	case o.Stage != "":
		stage = o.Stage
	}
	c := program.DefaultContext(arch, stage)
	for _, wave := range []isa.Wave{o.Wave, s.wave} {
		if wave != 0 {
			c.Wave = wave
		}
	}
	if listed, ok := s.listed(); ok {
		c.FloatMode, c.IEEE, c.DX10Clamp = listed.FloatMode, listed.IEEE, listed.DX10Clamp
		c.LDSBytes = max(c.LDSBytes, listed.LDSBytes)
		if s.isKernel() {
			c.UserSGPRs, c.Compute = listed.UserSGPRs, listed.Compute
		}
	}
	if addr, ok := s.registers[spiPSInputAddr]; ok && c.Pixel != nil {
		c.Pixel.InputAddr, c.Pixel.InputEna = program.PixelVGPRs(addr), program.PixelVGPRs(addr&s.registers[spiPSInputEna])
	}
	return c
}

// refusal says what keeps a guess from being used. An option that names the stage asks for that stage's defaults, as for raw code.
func (s *driverState) refusal(p *program.Program, o *Options) error {
	e := &StateError{Format: s.format, Code: p, advice: ", or name its stage to have that assumed"}
	other := p.Context
	other.Wave = isa.Wave32
	registers, listed := s.listed()
	switch {
	case s.format == "":
		return nil
	case s.wave == 0 && o.Wave == 0 && other.Validate() == nil:
		e.lacks, e.advice = "its wave size", ", or name its stage and its wave size"
	case o.Stage != "":
		return nil
	case s.isKernel():
		e.lacks = "where the driver puts its arguments"
	case s.stage != computeStage || !listed:
		e.lacks = "all the registers that the driver sets for it"
	case registers.scratch:
		e.lacks, e.advice = "where the driver puts its scratch memory", ""
	default:
		return nil
	}
	return e
}

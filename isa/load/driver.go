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

// StateError refuses a program of a file that does not hold all the state that the program
// runs under, as a PAL or Mesa object may not, or that holds state which is not translated.
type StateError struct {
	// Format is "PAL" or "Mesa", or one of the forms in [Entry.Header].
	Format string
	// Code is the program under a guess at its context. It is fit to be printed, and not to be translated.
	Code *program.Program
	// lacks says what is unknown, and advice how to supply it.
	lacks, advice string
	cause         error
}

// Unwrap gives the error of the registers that were refused, if that is the reason.
func (e *StateError) Unwrap() error { return e.cause }

func (e *StateError) Error() string {
	if e.cause != nil {
		return fmt.Sprintf("the %s gives %q state that is refused: %v", e.Format, e.Code.Name, e.cause)
	}
	return fmt.Sprintf("%q is in a %s object, which does not tell %s; give it a context%s", e.Code.Name, e.Format, e.lacks, e.advice)
}

// hardwareStage is a stage as PAL names it.
type hardwareStage struct {
	name string
	// stages lists what it can run as, the usual first.
	stages []program.Stage
	rsrc1  guest.Address
}

var (
	computeStage   = &hardwareStage{"cs", []program.Stage{program.StageCompute}, guest.COMPUTE_PGM_RSRC1}
	hardwareStages = []*hardwareStage{
		computeStage,
		{"ps", []program.Stage{program.StagePixel}, guest.SPI_SHADER_PGM_RSRC1_PS},
		{"vs", []program.Stage{program.StageVertex}, guest.SPI_SHADER_PGM_RSRC1_VS},
		{"gs", []program.Stage{program.StageGeometry, program.StagePrimitive}, guest.SPI_SHADER_PGM_RSRC1_GS},
		{"es", []program.Stage{program.StageGeometry}, guest.SPI_SHADER_PGM_RSRC1_ES},
		{"hs", []program.Stage{program.StageTessellation}, guest.SPI_SHADER_PGM_RSRC1_HS},
		{"ls", []program.Stage{program.StageTessellation}, guest.SPI_SHADER_PGM_RSRC1_LS},
	}
)

// wave32 gives the bit that makes the stage's waves 32 lanes wide, if it has one.
func (s *hardwareStage) wave32() (guest.Address, guest.FieldName) {
	switch s.rsrc1 {
	case guest.COMPUTE_PGM_RSRC1:
		return guest.COMPUTE_DISPATCH_INITIATOR, guest.CS_W32_EN
	case guest.SPI_SHADER_PGM_RSRC1_PS:
		return guest.SPI_PS_IN_CONTROL, guest.PS_W32_EN
	case guest.SPI_SHADER_PGM_RSRC1_VS:
		return guest.VGT_SHADER_STAGES_EN, guest.VS_W32_EN
	case guest.SPI_SHADER_PGM_RSRC1_GS:
		return guest.VGT_SHADER_STAGES_EN, guest.GS_W32_EN
	case guest.SPI_SHADER_PGM_RSRC1_HS:
		return guest.VGT_SHADER_STAGES_EN, guest.HS_W32_EN
	}
	return 0, 0
}

// waveIn gives the wave size that registers pick for the stage.
func (s *hardwareStage) waveIn(arch isa.Arch, values registers) isa.Wave {
	if register, wave32 := s.wave32(); guest.Of(arch).Field(register, wave32).In(values[register]) != 0 {
		return isa.Wave32
	}
	return isa.Wave64
}

// registers holds the values that an object lists.
type registers map[guest.Address]uint32

func findStage(test func(*hardwareStage) bool) *hardwareStage {
	if i := slices.IndexFunc(hardwareStages, test); i >= 0 {
		return hardwareStages[i]
	}
	return nil
}

// onlyStage gives the stage whose registers these are, unless there are several.
func onlyStage(all registers) *hardwareStage {
	listed := slices.DeleteFunc(slices.Clone(hardwareStages), func(s *hardwareStage) bool { _, ok := all[s.rsrc1]; return !ok })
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
	arch      isa.Arch
	format    string
	stage     *hardwareStage
	wave      isa.Wave
	registers registers
	// own is the whole context, if the file has it.
	own *ownState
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
			*s = pal.state(o.arch, start.name, len(o.functions) <= 1)
		case at < len(lists) && len(lists) == len(o.functions):
			*s = driverState{arch: o.arch, format: "Mesa", stage: onlyStage(lists[at]), registers: lists[at]}
		case len(lists) > 0:
			s.format = "Mesa"
		}
		if size, header := kernelHeader(o.bytes[start.value:], o.arch); size != 0 {
			*s, start.value, start.size = header, start.value+size, start.size-min(start.size, size)
		}
	}
	for i := range o.functions {
		size, _ := kernelHeader(o.bytes[o.functions[i].value:], o.arch)
		o.functions[i].value += size
	}
	return states, err
}

// configLists gives the registers in .AMDGPU.config, where each function's start with its RSRC1.
func (f *elfFile) configLists() (lists []registers, err error) {
	index := slices.IndexFunc(f.sections, func(s section) bool { return s.name == ".AMDGPU.config" })
	if index < 0 {
		return nil, nil
	}
	data, err := f.read(uint32(index))
	for byteAddress, value := range pairs(data) {
		address := guest.Address(byteAddress / 4)
		if lists == nil || findStage(func(s *hardwareStage) bool { return s.rsrc1 == address }) != nil {
			lists = append(lists, registers{})
		}
		lists[len(lists)-1][address] = value
	}
	return lists, err
}

// kernelHeader reads the amd_kernel_code_t that code may start with. The size is zero if there is none.
func kernelHeader(code []byte, arch isa.Arch) (size uint64, s driverState) {
	const headerBytes = 256
	if len(code) <= headerBytes {
		return 0, s
	}
	words := descriptorWords(code)
	size = guest.KernelHeaderEntryOffset.Get64(words)
	if guest.KernelHeaderVersionMajor.Get(words) != 1 || guest.KernelHeaderMachineKind.Get(words) != 1 || size < headerBytes || size >= uint64(len(code)) || size%4 != 0 {
		return 0, s
	}
	return size, driverState{
		arch: arch, format: "Mesa", stage: computeStage, wave: descriptorContext(code, arch).Wave,
		registers: registers{guest.COMPUTE_PGM_RSRC1: guest.KernelHeaderRsrc1.Get(words), guest.COMPUTE_PGM_RSRC2: guest.KernelHeaderRsrc2.Get(words)},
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
	const ldsBlockBytes = 512
	chip, words := guest.Of(s.arch), make([]uint32, guest.KernelWords)
	rsrc1, ok := s.registers[s.stage.rsrc1]
	guest.KernelHeaderRsrc1.Put(words, rsrc1)
	if s.stage == computeStage {
		rsrc2, has := s.registers[guest.COMPUTE_PGM_RSRC2]
		guest.KernelHeaderRsrc2.Put(words, rsrc2)
		ok = ok && has
	}
	var descriptor []byte
	for _, word := range words {
		descriptor = le.AppendUint32(descriptor, word)
	}
	c = registerState{descriptorContext(descriptor, s.arch), chip.Kernel.PrivateSegment.IsSet(words)}
	c.LDSBytes = ldsBlockBytes * chip.Kernel.LDSBlocks.Get(words)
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
	if addr, ok := s.registers[guest.SPI_PS_INPUT_ADDR]; ok && c.Pixel != nil {
		c.Pixel.InputAddr, c.Pixel.InputEna = program.PixelVGPRs(addr), program.PixelVGPRs(addr&s.registers[guest.SPI_PS_INPUT_ENA])
	}
	return c
}

// refusal says what keeps a guess from being used. An option that names the stage asks for that stage's defaults, as for raw code.
func (s *driverState) refusal(p *program.Program, o *Options) error {
	e := &StateError{Format: s.format, Code: p, advice: ", or name its stage to have that assumed"}
	state, listed := s.listed()
	switch {
	case s.format == "":
		return nil
	case s.wave == 0 && o.Wave == 0 && guest.Of(p.Context.Arch).Wave32:
		e.lacks, e.advice = "its wave size", ", or name its stage and its wave size"
	case o.Stage != "":
		return nil
	case s.isKernel():
		e.lacks = "where the driver puts its arguments"
	case s.stage != computeStage || !listed:
		e.lacks = "all the registers that the driver sets for it"
	case state.scratch:
		e.lacks, e.advice = "where the driver puts its scratch memory", ""
	default:
		return nil
	}
	return e
}

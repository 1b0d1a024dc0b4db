package load

import (
	"cmp"
	"errors"
	"maps"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

const pipelineFormat = "PAL pipeline"

// setByPAL lists the registers that a pipeline has only in part: the driver completes them when it binds it.
var setByPAL = []guest.Address{guest.SPI_INTERP_CONTROL_0, guest.PA_CL_CLIP_CNTL, guest.PA_CL_VTE_CNTL}

// telling has for each stage a register that a pipeline's compiler sets, and LLVM alone does not.
var telling = map[program.Stage]guest.Address{
	program.StageCompute: guest.COMPUTE_NUM_THREAD_X, program.StagePixel: guest.SPI_SHADER_COL_FORMAT,
	program.StageVertex: guest.SPI_SHADER_POS_FORMAT, program.StagePrimitive: guest.SPI_SHADER_POS_FORMAT,
}

// pipelineState gives a stage's whole context, or nil if the object is not a whole pipeline.
func (p *palMetadata) pipelineState(arch isa.Arch, hardware *hardwareStage) *ownState {
	values, own := maps.Clone(p.registers), p.values[hardware]
	for _, address := range setByPAL {
		delete(values, address)
	}
	var fault error
	for _, v := range p.named {
		fault = cmp.Or(fault, values.setNamed(arch, v))
	}
	for axis, address := range []guest.Address{guest.COMPUTE_NUM_THREAD_X, guest.COMPUTE_NUM_THREAD_Y, guest.COMPUTE_NUM_THREAD_Z} {
		if size, ok := own[threadKey(axis)]; ok {
			values.set(arch, address, guest.NUM_THREAD_FULL, size)
		}
	}
	stage := hardware.stages[0]
	if stage == program.StageGeometry && guest.Of(arch).Field(guest.VGT_SHADER_STAGES_EN, guest.PRIMGEN_EN).In(values[guest.VGT_SHADER_STAGES_EN]) != 0 {
		stage = hardware.stages[len(hardware.stages)-1]
	}
	_, byName := own[".user_sgprs"]
	if register, translated := telling[stage]; !translated || !values.has(register) || !byName && !p.registers.has(hardware.rsrc1) {
		return nil
	}
	if register, wave32 := hardware.wave32(); p.waves[hardware] == isa.Wave32 {
		values.set(arch, register, wave32, 1)
	}
	wave := hardware.waveIn(arch, values)
	if !p.registers.has(hardware.rsrc1) {
		values.setStage(arch, hardware, wave, own)
	}
	values.setScratch(arch, wave, own[".scratch_memory_size"])
	s := &ownState{format: pipelineFormat}
	s.read(arch, stage, values, origin{Container: "pal"})
	s.context.Wave, s.context.LDSBytes = wave, max(s.context.LDSBytes, own[".lds_size"])
	s.fault = errors.Join(fault, cmp.Or(s.fault, s.context.Validate()))
	return s
}

package load

import (
	"cmp"
	"fmt"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
)

// palMetadata is what a PAL object says of its pipeline.
type palMetadata struct {
	// registers is empty in metadata of version 3.
	registers registers
	// stages gives the hardware stage of each entry point that the metadata names.
	stages map[string]*hardwareStage
	waves  map[*hardwareStage]isa.Wave
	// values has what each stage says of itself, and named the fields that version 3 has in place of registers.
	values map[*hardwareStage]map[string]uint32
	named  []palValue
	// functions says that the object has functions that are no stage.
	functions bool
}

func (f *elfFile) palMetadata() (*palMetadata, error) {
	const registerListNote = 12
	p := &palMetadata{
		registers: registers{}, stages: map[string]*hardwareStage{}, waves: map[*hardwareStage]isa.Wave{},
		values: map[*hardwareStage]map[string]uint32{},
	}
	lists, listErr := f.notes("AMD", registerListNote)
	notes, err := f.notes("AMDGPU", metadataNote)
	if len(lists)+len(notes) == 0 {
		return nil, cmp.Or(listErr, err)
	}
	for _, list := range lists {
		for number, value := range pairs(list) {
			p.registers[guest.Address(number)] = value
		}
	}
	for _, note := range notes {
		m := &msgpack{data: note}
		for key := range m.keys() {
			if key != "amdpal.pipelines" {
				m.skip()
				continue
			}
			for range m.elements() {
				p.parsePipeline(m)
			}
		}
		if m.err != nil {
			return nil, fmt.Errorf("damaged PAL metadata: %w", m.err)
		}
	}
	return p, cmp.Or(listErr, err)
}

func (p *palMetadata) parsePipeline(m *msgpack) {
	for key := range m.keys() {
		switch key {
		case ".registers":
			for n := m.expect(packedMap, "a map").n; n > 0 && m.err == nil; n-- {
				number := m.number()
				p.registers[guest.Address(number)] = m.number()
			}
		case ".graphics_registers", ".compute_registers":
			p.named = m.flatten(p.named, "", 0)
		case ".hardware_stages":
			for name := range m.keys() {
				p.parseStage(m, findStage(func(s *hardwareStage) bool { return "."+s.name == name }))
			}
		default:
			p.functions = p.functions || key == ".shader_functions"
			m.skip()
		}
	}
}

func (p *palMetadata) parseStage(m *msgpack, stage *hardwareStage) {
	p.values[stage] = map[string]uint32{}
	for key := range m.keys() {
		switch key {
		case ".entry_point", ".entry_point_symbol":
			p.stages[m.text()] = stage
		case ".wavefront_size":
			if size := m.number(); size == uint32(isa.Wave32) || size == uint32(isa.Wave64) {
				p.waves[stage] = isa.Wave(size)
			} else {
				m.fail(fmt.Sprintf("a wave has %d lanes", size))
			}
		case ".user_sgprs", ".vgpr_count", ".shared_vgpr_cnt", ".float_mode", ".ieee_mode", ".fp16_overflow", ".excp_en", ".offchip_lds_en",
			".scratch_en", ".scratch_memory_size", ".lds_size", ".threadgroup_dimensions":
			for _, v := range m.flatten(nil, key, 0) {
				p.values[stage][v.key] = v.number
			}
		default:
			m.skip()
		}
	}
}

// state gives what is known of a function, which is the object's only one if alone is set.
func (p *palMetadata) state(arch isa.Arch, name string, alone bool) driverState {
	s := driverState{arch: arch, format: "PAL", registers: p.registers}
	s.stage = cmp.Or(p.stages[name], findStage(func(s *hardwareStage) bool { return name == "_amdgpu_"+s.name+"_main" }))
	if s.stage == nil && alone && !p.functions {
		s.stage = onlyStage(p.registers)
	}
	if s.stage == nil {
		return s
	}
	if s.own = p.pipelineState(arch, s.stage); s.own != nil {
		s.wave = s.own.context.Wave
		return s
	}
	_, listed := p.registers[s.stage.rsrc1]
	switch _, wave32 := s.stage.wave32(); {
	case p.waves[s.stage] != 0:
		s.wave = p.waves[s.stage]
	case s.stage.waveIn(arch, p.registers) == isa.Wave32:
		s.wave = isa.Wave32
	// LLVM writes the bit only to set it, and never for a kernel.
	case listed && wave32 != 0 && !s.isKernel():
		s.wave = isa.Wave64
	}
	return s
}

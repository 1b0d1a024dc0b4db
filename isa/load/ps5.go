package load

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// A PS5 shader's header is a block apart from its code. All that is known of it is emulators' reading.

const (
	ps5Format                    = "PS5 header"
	ps5Magic                     = "1234\x18\x00\x00\x00"
	ps5HeaderBytes               = 0x60
	ps5HeaderSection, ps5Section = ".shader_header", ".shader_text"
	// headerExtension is that of a PS5 header that lies beside its code.
	headerExtension = ".header"
	// An entry has a register's index within its space.
	shSpace, contextSpace guest.Address = 0x2c00, 0xa000
)

var ps5Stages = [...]program.Stage{
	program.StageCompute, program.StagePixel, program.StagePrimitive, program.StageTessellation,
	program.StageGeometry, program.StageTessellation, program.StageGeometry, program.StageTessellation,
}

// ps5Extras has the registers that a primitive shader's header keeps apart, by their offset there.
var ps5Extras = map[int]guest.Address{8: guest.VGT_SHADER_STAGES_EN, 0x20: guest.VGT_GS_OUT_PRIM_TYPE, 0x28: guest.GE_USER_VGPR_EN}

var errHeaderAlone = fmt.Errorf("%w: it is a PS5 shader's header; name it NAME%s, and give the code NAME.bin beside it", ErrNotProgram, headerExtension)

func isPS5Header(head []byte) bool { return bytes.HasPrefix(head, []byte(ps5Magic)) }

// ps5Sections reads an ELF file that holds a header and its code, and reports whether it is one.
func (l *loader) ps5Sections(f *elfFile) (bool, error) {
	var parts [2][]byte
	for i, name := range []string{ps5HeaderSection, ps5Section} {
		index := slices.IndexFunc(f.sections, func(s section) bool { return s.name == name })
		if index < 0 {
			return false, nil
		}
		var err error
		if parts[i], err = f.read(uint32(index)); err != nil {
			return true, err
		}
	}
	return true, l.ps5(parts[0], parts[1])
}

func (l *loader) ps5(header, code []byte) error {
	if !isPS5Header(header) || len(header) < ps5HeaderBytes {
		return fmt.Errorf("a damaged %s: it has %d bytes, or does not start with 1234 and version 0x18", ps5Format, len(header))
	}
	size := le.Uint32(header[0x44:])
	if size < 4 || uint64(size) > uint64(len(code)) {
		return fmt.Errorf("truncated: the %s gives %d bytes of code, and there are %d", ps5Format, size, len(code))
	}
	s, err := ps5Header(header).state(l.Wave)
	if err != nil {
		return fmt.Errorf("%s: %w", ps5Format, err)
	}
	// The size counts tables and padding too, so the code's own flow says where the instructions end.
	l.consoleProgram(code[:size], 0, isa.GFX1013, s, l.contextFiles())
	return nil
}

type ps5Header []byte

// list follows a pointer, which counts from its own field, to some entries of a size.
func (h ps5Header) list(field int, count uint32, size int) ([][]byte, error) {
	distance := le.Uint64(h[field:])
	if count == 0 || distance == 0 {
		return nil, nil
	}
	start, length := uint64(field)+distance, uint64(count)*uint64(size)
	if start > uint64(len(h)) || length > uint64(len(h))-start {
		return nil, fmt.Errorf("the pointer at %#x leads outside its %d bytes; it must be as on disk, not as loaded", field, len(h))
	}
	return slices.Collect(slices.Chunk([]byte(h[start:start+length]), size)), nil
}

func (h ps5Header) state(wave isa.Wave) (*ownState, error) {
	const arch = isa.GFX1013
	if int(h[0x5a]) >= len(ps5Stages) {
		return nil, fmt.Errorf("stage %d is no program of its own", h[0x5a])
	}
	stage, values, from := ps5Stages[h[0x5a]], registers{}, origin{Container: "ps5"}
	s := &ownState{format: ps5Format, caveats: []string{"the layout of a PS5 header rests on emulators' reading, not on a manual"}}
	if stage == program.StageGeometry || stage == program.StageTessellation {
		s.context, s.assumed = program.DefaultContext(arch, stage), true
		return s, nil
	}
	context, contextErr := h.list(0x18, uint32(h[0x5b]), 8)
	sh, shErr := h.list(0x20, uint32(h[0x5c]), 8)
	extras, extrasErr := h.list(0x28, uint32(le.Uint16(h[0x58:])/4), 4)
	inputs, inputsErr := h.list(0x30, le.Uint32(h[0x50:]), 4)
	outputs, outputsErr := h.list(0x38, uint32(le.Uint16(h[0x56:])), 4)
	if err := errors.Join(contextErr, shErr, extrasErr, inputsErr, outputsErr); err != nil {
		return nil, err
	}
	for offset, address := range ps5Extras {
		if value := offset/4 + 1; stage == program.StagePrimitive && value < len(extras) {
			values[address] = le.Uint32(extras[value])
		}
	}
	for n := 0; n < len(inputs) && stage == program.StagePixel; n++ {
		word := le.Uint32(inputs[n])
		from.Semantics = append(from.Semantics, semantic{uint8(word), uint32(n), word >> 28 & 3})
		in := pixelInput{halves: word>>20&3 != 0, flat: word>>22&1 != 0, perVertex: word>>24&1 != 0}
		if err := values.setInput(arch, uint32(n), in); err != nil {
			return nil, err
		}
	}
	for n := 0; n < len(outputs) && stage == program.StagePrimitive; n++ {
		from.Semantics = append(from.Semantics, semantic{outputs[n][0], uint32(outputs[n][1] & 31), 0})
	}
	for space, entries := range map[guest.Address][][]byte{contextSpace: context, shSpace: sh} {
		for _, entry := range entries {
			values[space+guest.Address(le.Uint16(entry))] = le.Uint32(entry[4:])
		}
	}
	hardware := findStage(func(s *hardwareStage) bool { return slices.Contains(s.stages, stage) })
	if register, _ := hardware.wave32(); stage == program.StageCompute && !values.has(register) {
		// The dispatch decides it.
		if s.lacksWave = wave == 0; wave == isa.Wave32 {
			values.set(arch, register, guest.CS_W32_EN, 1)
		}
	}
	values.setScratch(arch, hardware.waveIn(arch, values), 4*uint32(le.Uint16(h[0x54:])))
	s.read(arch, stage, values, from)
	return s, nil
}

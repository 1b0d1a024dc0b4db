package load

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// ownState is the context that a file gives its own program.
type ownState struct {
	format  string
	context program.Context
	// assumed says that much of the context is a guess, and lacksWave that nothing gave its wave size.
	assumed, lacksWave bool
	// fault is why the registers give no context. A guess stands in for it.
	fault   error
	caveats []string
	// fetch is the fetch shader to use if none is given, with its caveat.
	fetch       []byte
	fetchCaveat string
}

// read makes the context of registers.
func (s *ownState) read(arch isa.Arch, stage program.Stage, values registers, from origin) {
	public := make(program.Registers, len(values))
	for address, value := range values {
		public[program.Register(address)] = value
	}
	if s.context, s.fault = program.FromRegisters(arch, stage, public); s.fault != nil {
		s.context = program.DefaultContext(arch, stage)
	}
	s.context.Origin = from.text()
}

// consoleProgram emits raw code that came with its state.
func (l *loader) consoleProgram(code []byte, codeBytes uint32, arch isa.Arch, s *ownState, contexts []string) {
	l.underContexts(Entry{Name: l.name, Source: code}, program.Program{Name: l.name, Image: code, CodeBytes: codeBytes},
		arch, &driverState{format: s.format, own: s}, contexts)
}

// underOwnContext completes an entry with what its file says.
func (l *loader) underOwnContext(e Entry, p program.Program, s *ownState) Entry {
	p.Context, p.Caveats = s.context, slices.Compact(s.caveats)
	if e.Assumed = s.assumed; !s.assumed {
		e.Header = s.format
	}
	switch {
	case (s.fault != nil || s.lacksWave) && l.picksStage(&p.Context):
		e.Err = &StateError{Format: s.format, Code: &p, lacks: "its wave size", advice: ", or name its wave size", cause: s.fault}
	case l.path != "" && s.context.Stage == program.StageVertex:
		p.Fetch, e.Err = readBeside(l.path, ".fetch", "fetch shader")
	}
	if l.path != "" && e.Err == nil {
		p.SecondPart, e.Err = readBeside(l.path, ".second", "second part")
	}
	if l.path != "" && e.Err == nil {
		e.Descriptors, e.Err = readBeside(l.path, ".descriptors", "descriptor snapshot")
	}
	if e.Err == nil {
		s.supplyFetch(&p)
		e.Program = &p
	}
	return e
}

func (s *ownState) supplyFetch(p *program.Program) {
	if s != nil && p.Fetch == nil && s.fetch != nil && p.Context.Stage == program.StageVertex {
		p.Fetch, p.Caveats = s.fetch, append(slices.Clip(p.Caveats), s.fetchCaveat)
	}
}

func (r registers) has(address guest.Address) bool {
	_, ok := r[address]
	return ok
}

// set replaces a field, unless the architecture lacks it.
func (r registers) set(arch isa.Arch, address guest.Address, name guest.FieldName, value uint32) {
	field := guest.Of(arch).Field(address, name)
	r[address] = r[address]&^field.Mask() | field.Place(min(value, field.Max()))
}

// setScratch gives each lane some bytes of scratch memory, as the driver would.
func (r registers) setScratch(arch isa.Arch, wave isa.Wave, bytes uint32) {
	const blockBytes = 1024
	for _, address := range []guest.Address{guest.SPI_TMPRING_SIZE, guest.COMPUTE_TMPRING_SIZE} {
		if bytes != 0 {
			r.set(arch, address, guest.WAVESIZE, uint32(alignUp(uint64(bytes)*uint64(wave), blockBytes)/blockBytes))
		}
	}
}

// A pixelInput is what a header says of one attribute.
type pixelInput struct{ flat, perVertex, halves bool }

// setInput makes attribute n read param n, until [Link] knows better.
func (r registers) setInput(arch isa.Arch, n uint32, in pixelInput) error {
	if n > guest.Of(arch).Field(guest.SPI_PS_INPUT_CNTL_n, guest.OFFSET).Max() {
		return fmt.Errorf("it lists more than %d inputs", n)
	}
	address := guest.SPI_PS_INPUT_CNTL_n.Nth(n)
	r.set(arch, address, guest.OFFSET, n)
	for name, on := range map[guest.FieldName]bool{
		guest.FLAT_SHADE: in.flat || in.perVertex, guest.USE_DEFAULT: in.perVertex, guest.FP16_INTERP_MODE: in.halves,
	} {
		if on {
			r.set(arch, address, name, 1)
		}
	}
	return nil
}

// origin is the origin of a context that a file gave.
type origin struct {
	Container string        `json:"container"`
	CodeBytes uint32        `json:"code_bytes,omitempty"`
	UserData  []usageSlot   `json:"usage_slots,omitempty"`
	Inputs    []vertexInput `json:"vertex_inputs,omitempty"`
	Semantics []semantic    `json:"semantics,omitempty"`
}

// A semantic names a vertex shader's param, or a pixel shader's attribute.
type semantic struct {
	Semantic uint8  `json:"semantic"`
	Number   uint32 `json:"number"`
	// Default is an attribute's DEFAULT_VAL, for when the stage before lacks the semantic.
	Default uint32 `json:"default,omitempty"`
}

func (o origin) text() program.Origin {
	text, _ := json.Marshal(o) // It holds only numbers and strings.
	return text
}

// semanticsOf gives those of a context that a console's header gave.
func semanticsOf(c *program.Context) (list []semantic, ok bool) {
	var o origin
	ok = json.Unmarshal(c.Origin, &o) == nil && o.Container != ""
	return o.Semantics, ok
}

// Link makes each input of a pixel shader read the param that has its semantic in the stage
// before, or its default if none has. It does nothing unless consoles' headers gave both contexts.
// Alone, such a pixel shader reads attribute n from param n.
func Link(before, pixel *program.Program) {
	params, linkable := semanticsOf(&before.Context)
	attributes, _ := semanticsOf(&pixel.Context)
	if !linkable || pixel.Context.Pixel == nil || params == nil {
		return
	}
	state := *pixel.Context.Pixel
	state.Inputs, pixel.Context.Pixel = slices.Clone(state.Inputs), &state
	for _, a := range attributes {
		if int(a.Number) >= len(state.Inputs) || state.Inputs[a.Number].Param == nil {
			continue
		}
		in := &state.Inputs[a.Number]
		if i := slices.IndexFunc(params, func(p semantic) bool { return p.Semantic == a.Semantic }); i >= 0 {
			in.Param = &params[i].Number
		} else {
			rgb, alpha := float32(a.Default>>1&1), float32(a.Default&1)
			*in = program.PixelInput{Default: &[4]float32{rgb, rgb, rgb, alpha}, FP16: in.FP16}
		}
	}
}

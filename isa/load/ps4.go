package load

import (
	"bytes"
	"fmt"
	"io"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// A PS4 container has, in order: an optional wrapper with GLSL, a prefix, a header, the code,
// tables, a footer and constants. A running game hands the GPU only what starts with the code.

const (
	ps4Format                    = "PS4 container"
	wrapperMagic                 = 0xe891bc71
	headerMagic, footerMagic     = "Shdr", "OrbShdr"
	prefixBytes, footerBytes     = 36, 28
	commonHeaderBytes, slotBytes = 24, 4
	// footerSearchBytes is how far a footer is looked for when the code does not say where it is.
	footerSearchBytes = 64 << 10
)

// A ps4Stage is a stage as the footer numbers it.
type ps4Stage struct {
	stage program.Stage
	// registers lists those in the header. A count of inputs, and of exports, follows them in one word.
	registers []guest.Address
	confirmed bool
}

var ps4Stages = map[uint32]ps4Stage{
	0: {program.StagePixel, []guest.Address{
		guest.SPI_SHADER_PGM_LO_PS, guest.SPI_SHADER_PGM_HI_PS, guest.SPI_SHADER_PGM_RSRC1_PS, guest.SPI_SHADER_PGM_RSRC2_PS,
		guest.SPI_SHADER_Z_FORMAT, guest.SPI_SHADER_COL_FORMAT, guest.SPI_PS_INPUT_ENA, guest.SPI_PS_INPUT_ADDR,
		guest.SPI_PS_IN_CONTROL, guest.SPI_BARYC_CNTL, guest.DB_SHADER_CONTROL, guest.CB_SHADER_MASK,
	}, true},
	1: {program.StageVertex, []guest.Address{
		guest.SPI_SHADER_PGM_LO_VS, guest.SPI_SHADER_PGM_HI_VS, guest.SPI_SHADER_PGM_RSRC1_VS, guest.SPI_SHADER_PGM_RSRC2_VS,
		guest.SPI_VS_OUT_CONFIG, guest.SPI_SHADER_POS_FORMAT, guest.PA_CL_VS_OUT_CNTL,
	}, true},
	4: {program.StageCompute, []guest.Address{
		guest.COMPUTE_PGM_LO, guest.COMPUTE_PGM_HI, guest.COMPUTE_PGM_RSRC1, guest.COMPUTE_PGM_RSRC2,
		guest.COMPUTE_NUM_THREAD_X, guest.COMPUTE_NUM_THREAD_Y, guest.COMPUTE_NUM_THREAD_Z,
	}, false},
	2: {stage: program.StageGeometry}, 5: {stage: program.StageGeometry},
	3: {stage: program.StageTessellation}, 7: {stage: program.StageTessellation}, 8: {stage: program.StageTessellation},
}

// A usageSlot says what some user SGPRs hold. A first one past the last SGPR lies in memory.
type usageSlot struct {
	Type  uint8 `json:"type"`
	Slot  uint8 `json:"slot"`
	First uint8 `json:"first"`
	Flags uint8 `json:"flags"`
}

// The types of slot whose size is known.
const (
	slotResource, slotSampler, slotConstants, slotWritable   = 0x00, 0x01, 0x02, 0x04
	slotCounters, slotFetch, slotVertexBuffers, slotExtended = 0x07, 0x12, 0x17, 0x1b

	ps4UserSGPRs = 16
)

// words gives the size of what a slot holds. Most of the other types are addresses.
func (s usageSlot) words() uint32 {
	switch s.Type {
	case slotResource, slotWritable:
		if s.Flags&1 != 0 {
			return guest.ImageWords
		}
		return guest.BufferWords
	case slotSampler, slotConstants:
		return guest.BufferWords
	case slotCounters:
		return 1
	}
	return 2
}

type footer struct {
	ps4Stage
	codeBytes uint32
	slots     []usageSlot
}

// footerAt reads the footer at an offset from the start of the code.
func footerAt(code []byte, at int) (f footer, err error) {
	if at < 0 || at+footerBytes > len(code) {
		return f, fmt.Errorf("truncated: its footer is at byte %d of the code, which has %d", at, len(code))
	}
	if !bytes.HasPrefix(code[at:], []byte(footerMagic)) {
		return f, fmt.Errorf("no %s footer is at byte %d of the code", footerMagic, at)
	}
	word, count := le.Uint32(code[at+8:]), int(code[at+13])
	slots := at - 4*int(code[at+12]) - slotBytes*count
	f.ps4Stage, f.codeBytes = ps4Stages[word>>2&15], word>>8
	switch {
	case f.stage == "":
		return f, fmt.Errorf("its footer has the unknown stage %d", word>>2&15)
	case f.codeBytes == 0 || f.codeBytes%4 != 0 || int(f.codeBytes) > at:
		return f, fmt.Errorf("its footer, at byte %d of the code, gives %d bytes of instructions", at, f.codeBytes)
	case count > 0 && slots < int(f.codeBytes):
		return f, fmt.Errorf("its footer's %d usage slots overlap the instructions", count)
	}
	for i := range count {
		s := code[slots+slotBytes*i:]
		f.slots = append(f.slots, usageSlot{s[0], s[1], s[2], s[3]})
	}
	return f, nil
}

// findFooter gives the offset of the footer of the code that r starts with.
func findFooter(r *io.SectionReader, head []byte) (at int64, ok bool) {
	// The compiler's first instruction moves the footer's place into vcc_hi.
	var marker isa.Inst
	if isa.Decode(isa.GFX700, isa.Wave64, head, &marker) == nil && marker.Op == isa.SMovB32 &&
		marker.Args[isa.Dst].Reg == isa.VCCHi && marker.Args[isa.Src0].Kind == isa.Literal {
		at = 8 * (int64(marker.Args[isa.Src0].Value) + 1)
		if name, _ := readRange(r, "", uint64(at), uint64(len(footerMagic))); string(name) == footerMagic {
			return at, true
		}
	}
	// Without that, only a footer that ends the code at an s_endpgm tells code from other data.
	start, _ := readRange(r, "", 0, uint64(min(r.Size(), footerSearchBytes+footerBytes)))
	found := bytes.Index(start, []byte(footerMagic))
	f, err := footerAt(start, found)
	ok = err == nil && found%4 == 0 && isa.Decode(isa.GFX700, isa.Wave64, start[f.codeBytes-4:], &marker) == nil && marker.Op == isa.SEndpgm
	return int64(found), ok
}

// findHeader gives the offset of a container's header.
func findHeader(head []byte) (at uint64, ok bool) {
	switch {
	case len(head) >= 16 && le.Uint32(head) == wrapperMagic:
		return 20 + uint64(le.Uint32(head[12:])) + prefixBytes, true
	case len(head) > prefixBytes && head[0] == 0 && bytes.HasPrefix(head[prefixBytes:], []byte(headerMagic)):
		return prefixBytes, true
	}
	// The version's upper byte is zero, which no text has.
	return 0, len(head) > 5 && bytes.HasPrefix(head, []byte(headerMagic)) && head[5] == 0
}

// ps4 reads a container, or code with a footer, and reports whether the file is either.
func (l *loader) ps4(r *io.SectionReader) (bool, error) {
	head, err := readRange(r, "the file", 0, uint64(min(r.Size(), 64)))
	if err != nil {
		return false, err
	}
	if at, ok := findHeader(head); ok {
		if err := l.container(r, at); err != nil {
			return true, fmt.Errorf("a damaged %s: %w", ps4Format, err)
		}
		return true, nil
	}
	at, ok := findFooter(r, head)
	if !ok {
		return false, nil
	}
	code, err := readRange(r, "the code", 0, uint64(r.Size()))
	if err != nil {
		return true, err
	}
	f, err := footerAt(code, int(at))
	contexts := l.contextFiles()
	switch {
	case err != nil && len(contexts) > 0:
		return false, nil
	case err != nil:
		return true, fmt.Errorf("damaged PS4 code: %w", err)
	case l.Arch != 0 && l.Arch != l.ps4Arch():
		return false, nil // The option describes the code, as it does any raw code.
	}
	l.consoleProgram(code, f.codeBytes, l.ps4Arch(), f.guess(l.ps4Arch(), code[:f.codeBytes], len(contexts) == 0), contexts)
	return true, nil
}

// ps4Arch is the architecture of PS4 code. No file tells a model from a later one of its generation.
func (l *loader) ps4Arch() isa.Arch {
	if l.Arch.Generation() == isa.GFX700.Generation() {
		return l.Arch
	}
	return isa.GFX700
}

// guess makes a context of the footer's stage and slots, and of what the code exports.
func (f *footer) guess(arch isa.Arch, code []byte, withFetch bool) *ownState {
	s := &ownState{format: ps4Format, assumed: true, context: program.DefaultContext(arch, f.stage)}
	s.context.UserSGPRs = 0
	for _, slot := range f.slots {
		if slot.First < ps4UserSGPRs {
			s.context.UserSGPRs = max(s.context.UserSGPRs, min(uint32(slot.First)+slot.words(), ps4UserSGPRs))
		}
	}
	s.context.Origin = origin{Container: "ps4", CodeBytes: f.codeBytes, UserData: f.slots}.text()
	guessExports(&s.context, code)
	if f.stage == program.StageVertex && withFetch {
		s.buildFetch(arch, code, f.slots, guessInputs(arch, code), "the VGPRs that the code reads")
	}
	return s
}

func (l *loader) container(r *io.SectionReader, at uint64) error {
	common, err := readRange(r, "its header", at, commonHeaderBytes)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(common, []byte(headerMagic)) {
		return fmt.Errorf("no %s header is at byte %d", headerMagic, at)
	}
	size := 16 + 4*uint64(common[9])
	header, err := readRange(r, "its header", at, size)
	if err != nil {
		return err
	}
	code, err := readRange(r, "its code", at+size, uint64(r.Size())-at-size)
	if err != nil {
		return err
	}
	f, err := footerAt(code, int(le.Uint32(common[16:])&(1<<23-1))-footerBytes)
	if err != nil {
		return err
	}
	s, err := f.readHeader(l.ps4Arch(), header, code[:f.codeBytes])
	if err == nil {
		l.consoleProgram(code, f.codeBytes, l.ps4Arch(), s, l.contextFiles())
	}
	return err
}

// readHeader gives the state in a header: its registers, and then its counts, slots, inputs and exports.
func (f *footer) readHeader(arch isa.Arch, header, code []byte) (*ownState, error) {
	s, from := &ownState{format: ps4Format}, origin{Container: "ps4", CodeBytes: f.codeBytes, UserData: f.slots}
	if f.registers == nil {
		s.context, s.assumed = program.DefaultContext(arch, f.stage), true
		s.context.Origin = from.text()
		return s, nil
	}
	h, values := cursor{data: header}, registers{}
	common := h.take(commonHeaderBytes)
	for _, address := range f.registers {
		values[address] = le.Uint32(h.take(4))
	}
	var inputs []vertexInput
	if f.stage != program.StageCompute {
		counts := h.take(4)
		h.take(slotBytes * int(common[19]))
		for n := range uint32(counts[0]) {
			if f.stage == program.StageVertex {
				entry := h.take(4)
				inputs = append(inputs, vertexInput{Semantic: entry[0], VGPR: entry[1], Components: entry[2]})
				continue
			}
			entry := h.take(2)
			from.Semantics = append(from.Semantics, semantic{entry[0], n, uint32(entry[1] & 3)})
			if err := s.ps4Input(values, arch, n, entry[1]); err != nil {
				return nil, err
			}
		}
		for n := 0; n < int(counts[1]) && f.stage == program.StageVertex; n++ {
			entry := h.take(2)
			from.Semantics = append(from.Semantics, semantic{entry[0], uint32(entry[1] & 31), 0})
		}
	}
	if h.short {
		return nil, fmt.Errorf("its header has %d bytes, too few for a %s shader's registers and lists", len(header), f.stage)
	}
	if !f.confirmed {
		s.caveats = append(s.caveats, fmt.Sprintf("where a PS4 container keeps a %s shader's registers is inferred from its other stages", f.stage))
	}
	if words := uint32(le.Uint16(common[22:])); words != 0 {
		values.setScratch(arch, isa.Wave64, 4*words)
		s.caveats = append(s.caveats, "the size of scratch memory comes from a field of the PS4 container whose meaning is inferred")
	}
	from.Inputs = inputs
	s.read(arch, f.stage, values, from)
	if f.stage == program.StageVertex {
		s.buildFetch(arch, code, f.slots, inputs, "the header's inputs")
	}
	return s, nil
}

// ps4Input sets the register of a pixel shader's input. Its flags are taken to start as the register's do.
func (s *ownState) ps4Input(values registers, arch isa.Arch, n uint32, flags byte) error {
	const flat, perVertex, known = 1 << 2, 1 << 4, 1<<5 - 1
	if flags&^known != 0 {
		return fmt.Errorf("input %d has the unknown flags %#x", n, flags)
	}
	if flags != 0 {
		s.caveats = append(s.caveats, "the meaning of the flags on a pixel shader's inputs in a PS4 container is inferred")
	}
	return values.setInput(arch, n, pixelInput{flat: flags&flat != 0, perVertex: flags&perVertex != 0})
}

// A cursor reads a header in order. Past its end it gives zeros.
type cursor struct {
	data  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if c.short = c.short || n > len(c.data); c.short {
		return make([]byte, n)
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

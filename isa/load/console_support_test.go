package load_test

import (
	"bytes"
	"debug/elf"
	"slices"
	"testing"
)

// words lays dwords out in memory.
func words(values ...uint32) (data []byte) {
	for _, v := range values {
		data = le.AppendUint32(data, v)
	}
	return data
}

func machineCode(t testing.TB, cpu, text string) []byte {
	f, err := elf.NewFile(bytes.NewReader(read(t, assemble(t, cpu, write(t, t.TempDir(), "code.s", text+"\n")))))
	if err != nil {
		t.Fatal(err)
	}
	code, err := f.Section(".text").Data()
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// A ps4Shader is what goes into a container.
type ps4Shader struct {
	// stage is the footer's number.
	stage           uint32
	code            []byte
	registers       []uint32 // from RSRC1 on
	slots           []uint32
	inputs, exports [][]byte
	scratchWords    uint32
}

// Entries of the tables, and the RSRC1 of 32 VGPRs.
const fetchSlot, vertexBuffersInS2, constantsInS4, usualRsrc1 = 0x12, 0x17 | 2<<16, 0x02 | 4<<16, 0x2c0007

// withFooter gives the marker, the code, words that are no instructions, the slots and the footer.
func (s ps4Shader) withFooter() []byte {
	body := slices.Concat(s.code, words(0xffffffff), words(s.slots...))
	between := 2 + len(body)/4%2
	body = append(body, make([]byte, 4*between)...)
	return slices.Concat(words(0xbeeb03ff, uint32(len(body)/8)), body, []byte("OrbShdr\x07"),
		words(0x41|s.stage<<2|uint32(8+len(s.code))<<8, uint32(between|len(s.slots)<<8), 1, 2, 3))
}

// fromHeader gives a container without its prefix.
func (s ps4Shader) fromHeader() []byte {
	code := s.withFooter()
	header := slices.Concat(words(uint32(len(code)|len(s.slots)<<24), s.scratchWords<<16, 0, 0xffffffff), words(s.registers...),
		words(uint32(len(s.inputs)|len(s.exports)<<8)), words(s.slots...), slices.Concat(s.inputs...), slices.Concat(s.exports...))
	header = append(header, make([]byte, -len(header)&3)...)
	return slices.Concat([]byte("Shdr\x07\x00\x02\x00"), []byte{byte(2 - s.stage), byte(len(header) / 4), 0, 3}, words(0), header, code, []byte("names"))
}

func (s ps4Shader) container() []byte {
	return slices.Concat([]byte{0, 4}, make([]byte, 34), s.fromHeader())
}

func (s ps4Shader) wrapped() []byte {
	const source = "void main(){}" // of a length that leaves the rest unaligned
	return slices.Concat(words(0xe891bc71, 100, 1, uint32(len(source))), []byte(source), words(uint32(len(s.container()))), s.container())
}

var endpgm = words(0xbf810000)

// plainPixel has two inputs, of which the second is flat, and a packed colour.
var plainPixel = ps4Shader{
	stage: 0, code: slices.Concat(words(0xf8001c0f, 0x00000100), endpgm), slots: []uint32{constantsInS4, 3<<24 | 16<<16},
	registers: []uint32{usualRsrc1, 8 << 1, 0, 4, 2, 2, 2, 0, 0x50, 15}, inputs: [][]byte{{16, 0}, {15, 4}},
}

// A ps5Shader is what goes into a header. Registers are pairs of an index and a value.
type ps5Shader struct {
	stage                                byte
	context, sh, extras, inputs, outputs []uint32
	scratchWords                         uint16
}

func (s ps5Shader) header(codeBytes int) []byte {
	h := append([]byte("1234\x18"), make([]byte, 0x60-5)...)
	for i, list := range [][]uint32{s.context, s.sh, s.extras, s.inputs, s.outputs} {
		if field := 0x18 + 8*i; list != nil {
			le.PutUint64(h[field:], uint64(len(h)-field))
			h = append(h, words(list...)...)
		}
	}
	copy(h[0x40:], words(uint32(len(h)), uint32(codeBytes), 0, 0, uint32(len(s.inputs)), uint32(s.scratchWords)|uint32(len(s.outputs))<<16, uint32(4*len(s.extras))))
	h[0x5a], h[0x5b], h[0x5c] = s.stage, byte(len(s.context)/2), byte(len(s.sh)/2)
	return h
}

package lockstep

import (
	"encoding/binary"
	"errors"
	"regexp"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// A transfer is what a memory instruction does at each of its addresses.
type transfer struct {
	stores, adds, signed, twice bool
	// half says that a load fills the low half of its register, and keeps the other.
	half  bool
	bytes int
}

var mnemonic = regexp.MustCompile(`^\w+?_(load|read2?|store|write2?|atomic_add|add|add_rtn)(?:_(dword(?:x\d+)?|[su]?byte|[su]?short|[biu]\d+))?(_d16)?$`)

var sizes = map[string]int{
	"byte": 1, "ubyte": 1, "sbyte": 1, "b8": 1, "u8": 1, "i8": 1, "short": 2, "ushort": 2, "sshort": 2, "b16": 2, "u16": 2, "i16": 2,
	"": 4, "dword": 4, "b32": 4, "u32": 4, "dwordx2": 8, "b64": 8, "dwordx3": 12, "dwordx4": 16, "b128": 16, "dwordx8": 32, "dwordx16": 64,
}

func transferOf(op isa.Op) (transfer, bool) {
	m := mnemonic.FindStringSubmatch(op.String())
	if m == nil {
		return transfer{}, false
	}
	verb, kind := m[1], m[2]
	return transfer{
		stores: verb == "store" || strings.HasPrefix(verb, "write"), adds: strings.Contains(verb, "add"), twice: strings.HasSuffix(verb, "2"),
		signed: kind == "sbyte" || kind == "sshort" || strings.HasPrefix(kind, "i"), half: m[3] != "", bytes: sizes[kind],
	}, sizes[kind] != 0
}

func (w *wave) access(inst *isa.Inst) error {
	t, known := transferOf(inst.Op)
	if !known {
		return errors.New("it is not modelled")
	}
	if inst.Op.Family() == isa.FamilyScalarMemory {
		data := w.global(w.pair(inst.Args[isa.Base].Reg)+uint64(inst.Offset)+uint64(w.scalar(inst.Args[isa.SOffset])), t.bytes)
		for i := range len(data) / 4 {
			w.Scalars[int(inst.Args[isa.Dst].Reg)+i] = binary.LittleEndian.Uint32(data[4*i:])
		}
		return present(data)
	}
	for lane := range int(inst.Wave) {
		if w.mask(isa.ExecLo)>>lane&1 == 0 {
			continue
		}
		dst := inst.Args[isa.Dst]
		if !t.twice {
			data := w.place(inst, lane, int64(inst.Offset), t.bytes)
			if err := present(data); err != nil {
				return err
			}
			w.move(t, data, lane, dst, inst.Args[isa.Data])
			continue
		}
		first, second := w.place(inst, lane, int64(inst.Offset0)*int64(t.bytes), t.bytes), w.place(inst, lane, int64(inst.Offset1)*int64(t.bytes), t.bytes)
		w.move(t, first, lane, dst, inst.Args[isa.Data])
		dst.Reg += isa.Reg(t.bytes / 4)
		w.move(t, second, lane, dst, inst.Args[isa.Data1])
	}
	return nil
}

func present(data []byte) error {
	if data == nil {
		return ErrAstray
	}
	return nil
}

func within(memory []byte, at uint32, bytes int) []byte {
	if int(at)+bytes > len(memory) {
		return nil
	}
	return memory[at:][:bytes]
}

func (w *wave) global(address uint64, bytes int) []byte {
	if address>>32 >= uint64(len(w.regions)) {
		return nil
	}
	return within(w.regions[address>>32], uint32(address), bytes)
}

// place returns the bytes that a lane reaches. Past the end of LDS or scratch memory, they are zeros of their own.
func (w *wave) place(inst *isa.Inst, lane int, offset int64, bytes int) []byte {
	var address uint64
	addr := inst.Args[isa.Addr]
	for i := range addr.Width {
		address |= uint64(w.Vectors[addr.Reg+isa.Reg(i)][lane]) << (32 * i)
	}
	address += uint64(offset)
	memory := w.lds
	switch inst.Op.Family() {
	case isa.FamilyLDS:
	case isa.FamilyBuffer:
		// The only buffer is scratch memory, whose base and scalar offset count the bytes of all lanes.
		memory = w.scratch[lane]
		address += uint64((w.Scalars[inst.Args[isa.Resource].Reg] + w.scalar(inst.Args[isa.SOffset])) / uint32(inst.Wave))
	default:
		if base := inst.Args[isa.Base]; base.Kind == isa.Scalar {
			address += w.pair(base.Reg)
		}
		return w.global(address, bytes)
	}
	if data := within(memory, uint32(address), bytes); data != nil {
		return data
	}
	return make([]byte, bytes)
}

func (w *wave) move(t transfer, data []byte, lane int, dst, src isa.Operand) {
	for i := 0; i < len(data); i += 4 {
		var word [4]byte
		copy(word[:], data[i:])
		old, register := binary.LittleEndian.Uint32(word[:]), isa.Reg(i/4)
		if t.stores || t.adds {
			value := w.Vectors[src.Reg+register][lane]
			if t.adds {
				value += old
			}
			binary.LittleEndian.PutUint32(word[:], value)
			copy(data[i:], word[:])
		}
		if unused := 32 - 8*min(t.bytes, 4); t.signed {
			old = uint32(int32(old) << unused >> unused)
		}
		if to := &w.Vectors[dst.Reg+register][lane]; t.half {
			*to = *to&^0xffff | old&0xffff
		} else if dst.Kind == isa.Vector {
			*to = old
		}
	}
}

package memory

import (
	"fmt"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

// A bufferDescriptor has the fields of a V# that decide addresses, and the scalar offset that goes with it.
type bufferDescriptor struct {
	generation                    int
	base, stride, records, scalar int
	swizzled, addsLane, unbound   bool
	indexStride, elementSize      int // as the fields hold them
	mode                          int // OOB_SELECT
}

func (d bufferDescriptor) word1() uint32 { return uint32(d.stride)<<16 | suite.BitIf(d.swizzled, 31) }

func (d bufferDescriptor) word3() uint32 {
	word := 0xfac | uint32(d.indexStride)<<21 | suite.BitIf(d.addsLane, 23)
	switch {
	case d.generation >= 10:
		return word | uint32(d.mode)<<28 | 1<<24 | 20*suite.BitIf(!d.unbound, 12)
	case d.generation < 9:
		word |= uint32(d.elementSize) << 19
	}
	// From generation 8, ADD_TID makes the data format the top of the stride.
	return word | 4*suite.BitIf(!d.unbound && (d.generation == 7 || !d.addsLane), 15)
}

// locate returns where a component lies, or -1 if it is out of range.
func (d bufferDescriptor) locate(lane int, indexed bool, index, offset, bytes int) int {
	if d.addsLane {
		index += lane
	}
	at := index*d.stride + offset
	if indices, element := 8<<d.indexStride, 2<<d.elementSize; d.swizzled {
		at = (index/indices*d.stride+offset/element*element)*indices + index%indices*element + offset%element
	}
	var out bool
	switch structured := index >= d.records || offset >= d.stride && (indexed || d.addsLane); {
	case d.generation == 7 && d.stride != 0, d.generation == 8 && d.stride != 0 && d.swizzled:
		out = structured
	case d.generation <= 8:
		out = at >= d.records-d.scalar
	case d.generation == 9 && indexed && d.stride != 0:
		out = index >= d.records
	case d.generation == 9:
		out = offset >= d.records-d.scalar && (indexed || !d.addsLane)
	case d.mode == 0:
		out = index >= d.records || offset >= d.stride
	case d.mode == 1:
		out = index >= d.records
	case d.mode == 2:
		out = d.records == 0
	case d.swizzled && d.stride != 0:
		out = index >= d.records || offset+bytes > d.stride
	default:
		out = offset+bytes > d.records-d.scalar
	}
	if out || d.unbound {
		return -1
	}
	if at += d.base + d.scalar; d.generation < 9 {
		at &^= min(bytes, 4) - 1
	}
	return at
}

// bufferRoom is the memory that each descriptor has to itself.
const bufferRoom = 16 << 10

func (r *memoryRig) randomDescriptor(group int) bufferDescriptor {
	d := bufferDescriptor{
		generation: r.generation(), base: group*bufferRoom + r.IntN(2)*r.IntN(8), stride: []int{0, 16, 48}[r.IntN(3)],
		records: []int{0, 5, 30, 42, 700}[r.IntN(5)], scalar: []int{0, 8, 36}[r.IntN(3)],
		swizzled: r.IntN(3) == 0, addsLane: r.IntN(4) == 0, indexStride: r.IntN(4), elementSize: 1, mode: r.IntN(4),
	}
	if d.generation < 9 {
		d.elementSize += r.IntN(3)
	}
	d.unbound = !d.addsLane && r.IntN(16) == 0
	return d
}

// useDescriptors puts each group's descriptor in s[20:23] and its scalar offset in s24. If known is set, all are of one kind.
func (r *memoryRig) useDescriptors(all []bufferDescriptor, known bool) {
	r.setScalar(20, func(g int) uint32 { return uint32(all[g].base) })
	r.setScalar(22, func(g int) uint32 { return uint32(all[g].records) })
	r.setScalar(24, func(g int) uint32 { return uint32(all[g].scalar) })
	if known {
		r.do("s_mov_b32 s25, %#x\ns_mov_b32 s23, %#x", all[0].word1(), all[0].word3())
	} else {
		r.setScalar(25, func(g int) uint32 { return all[g].word1() })
		r.setScalar(23, func(g int) uint32 { return all[g].word3() })
	}
	r.do("s_add_u32 s20, s20, s4\ns_addc_u32 s21, s5, 0\ns_and_b32 s21, s21, 0xffff\ns_or_b32 s21, s21, s25")
}

// bufferAccesses loads in all lanes, and then stores in one lane of each group.
func (r *memoryRig) bufferAccesses(all []bufferDescriptor, indexed bool) {
	index := r.set(4, func(int) uint32 { return uint32(r.IntN(48)) * suite.BitIf(indexed, 0) })
	offset := r.set(5, func(i int) uint32 {
		if all[i/r.group].swizzled || i%2 == 0 {
			return uint32(4 * r.IntN(12))
		}
		return uint32(r.IntN(48))
	})
	operands := "v5, s[20:23], s24 offen offset:4"
	if indexed {
		operands = "v[4:5], s[20:23], s24 idxen offen offset:4"
	}
	at := func(i, w, bytes int) int {
		return all[i/r.group].locate(i%int(r.Wave), indexed, int(index[i]), int(offset[i])+4+4*w, bytes)
	}
	for _, x := range []transfer{transferLoads[2], transferLoads[4], transferLoads[6]} {
		r.do("v_mov_b32 v%d, 9\nbuffer_%s %s, %s tfe", 12+x.words(), x.vector, vgprRange(12, x.words()+1), operands)
		for w := range x.words() {
			size := min(x.bytes, 4)
			r.expect(fmt.Sprint(x.vector, " ", operands), 12+w, func(i int) uint32 { return uint32(r.memory.number(at(i, w, size), size)) })
		}
	}
	r.expect("the status", 15, func(int) uint32 { return 0 })

	data := r.setNoise(8, 3)
	r.do("s_and_b32 s26, s16, 31\ns_lshl_b32 exec_lo, 1, s26\n.if WAVE == 64\ns_mov_b32 exec_hi, 0\n.endif")
	r.do("v_cmpx_gt_u32 %s32, v0", map[bool]string{true: "vcc, "}[r.generation() < 10])
	r.do("buffer_store_dwordx3 v[8:10], %s\nbuffer_store_byte v9, %[1]s", operands)
	r.do("s_mov_b32 exec_lo, -1\n.if WAVE == 64\ns_mov_b32 exec_hi, -1\n.endif")
	for g := range all {
		i := g*r.group + g%32
		for w := range 3 {
			r.memory.write(at(i, w, 4), data[i].read(4*w, 4))
		}
		r.memory.write(at(i, 0, 1), data[i].read(4, 1))
	}
}

// TestBufferAddressing gives each group a descriptor of its own.
func TestBufferAddressing(t *testing.T) {
	t.Parallel()
	eachGeneration(t, func(t *testing.T, tg kit.Target) {
		for n, c := range testenv.Sample(t, 3, []struct{ indexed, known bool }{{false, false}, {true, false}, {true, true}}) {
			all := make([]bufferDescriptor, 400)
			r := newMemoryRig(t, tg, len(all), len(all)*bufferRoom)
			for g := range all {
				if all[g] = r.randomDescriptor(g); c.known {
					all[g].stride, all[g].swizzled, all[g].addsLane, all[g].unbound = 48, false, false, false
					all[g].indexStride, all[g].elementSize, all[g].mode = 0, 1, 0
				}
			}
			r.useDescriptors(all, c.known)
			r.bufferAccesses(all, c.indexed)
			r.run(optionsFor(tg, n))
		}
	})
}

// TestBufferAddress64 has no range check, and an address that takes both words.
func TestBufferAddress64(t *testing.T) {
	t.Parallel()
	r := newMemoryRig(t, kit.GFX700, 1, 2048)
	data := r.setNoise(8, 2)
	r.spaced(17, 0)
	r.do("v_mov_b32 v5, 1\ns_mov_b32 s20, s4\ns_sub_u32 s21, s5, 1\ns_mov_b32 s22, 0\ns_mov_b32 s23, 0xf000")
	r.do("buffer_load_dwordx2 v[12:13], v[4:5], s[20:23], 8 addr64 offset:3")
	r.expect("buffer_load_dwordx2", 13, func(i int) uint32 { return r.memory.word(17*i + 15) })
	r.do("tbuffer_load_format_xy v[12:13], v[4:5], s[20:23], 8 format:[BUF_DATA_FORMAT_8_8,BUF_NUM_FORMAT_UINT] addr64 offset:3")
	r.expect("tbuffer_load_format_xy", 13, func(i int) uint32 { return uint32(r.memory[17*i+12]) })
	r.do("buffer_store_dwordx2 v[8:9], v[4:5], s[20:23], 0 addr64")
	for i := range r.threads {
		r.memory.write(17*i, data[i])
	}
	r.run(memoryOptions...)
}

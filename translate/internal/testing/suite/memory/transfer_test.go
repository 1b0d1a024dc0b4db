package memory

import (
	"fmt"
	"math/bits"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/lockstep"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A transfer is a load or a store, by its name in the vector families and in LDS.
type transfer struct {
	vector, lds string
	bytes       int
	signed      bool
	// half is 1 or 2 if only the low or the high half of the register takes part.
	half int
}

var transferLoads = []transfer{
	{"load_ubyte", "read_u8", 1, false, 0}, {"load_sbyte", "read_i8", 1, true, 0},
	{"load_ushort", "read_u16", 2, false, 0}, {"load_sshort", "read_i16", 2, true, 0},
	{"load_dword", "read_b32", 4, false, 0}, {"load_dwordx2", "read_b64", 8, false, 0},
	{"load_dwordx3", "read_b96", 12, false, 0}, {"load_dwordx4", "read_b128", 16, false, 0},
	{"load_ubyte_d16", "read_u8_d16", 1, false, 1}, {"load_ubyte_d16_hi", "read_u8_d16_hi", 1, false, 2},
	{"load_sbyte_d16", "read_i8_d16", 1, true, 1}, {"load_sbyte_d16_hi", "read_i8_d16_hi", 1, true, 2},
	{"load_short_d16", "read_u16_d16", 2, false, 1}, {"load_short_d16_hi", "read_u16_d16_hi", 2, false, 2},
}

// Each store is smaller than the one before, so that all leave a trace.
var transferStores = []transfer{
	{"store_dwordx4", "write_b128", 16, false, 0}, {"store_dwordx3", "write_b96", 12, false, 0},
	{"store_dwordx2", "write_b64", 8, false, 0}, {"store_dword", "write_b32", 4, false, 0},
	{"store_short", "write_b16", 2, false, 0}, {"store_short_d16_hi", "write_b16_d16_hi", 2, false, 2},
	{"store_byte", "write_b8", 1, false, 0}, {"store_byte_d16_hi", "write_b8_d16_hi", 1, false, 2},
}

func (x transfer) words() int { return (x.bytes + 3) / 4 }

// loaded returns word w of the registers after a load of these bytes.
func (x transfer) loaded(data memoryBytes, old uint32, w int) uint32 {
	if x.bytes >= 4 {
		return data.word(4 * w)
	}
	v := uint32(data.number(0, x.bytes))
	if unused := 32 - 8*x.bytes; x.signed {
		v = uint32(int32(v<<unused) >> unused)
	}
	switch x.half {
	case 1:
		return old&0xffff0000 | v&0xffff
	case 2:
		return old&0xffff | v<<16
	}
	return v
}

// A memoryPath is a way to reach memory with a byte offset in v4.
type memoryPath struct {
	name, family string
	// space is "global", "lds" or "scratch".
	space string
	// The operands, with the data as %s. A buffer instruction and a load have the data first.
	load, store string
	from        int // generation
	prepare     func(*memoryRig)
}

func apertureAt(high uint32) func(*memoryRig) {
	return func(r *memoryRig) { r.set(5, func(int) uint32 { return high }) }
}

func rawBufferWord(generation int) uint32 {
	if generation >= 10 {
		return 0x31016fac
	}
	return 0x00027fac
}

func scratchDescriptor(r *memoryRig) {
	r.do("s_mov_b32 s20, 0\ns_mov_b32 s21, 1<<31\ns_mov_b32 s22, -1\ns_mov_b32 s23, 0xe00000")
}

var memoryPaths = []memoryPath{
	{"global", "global", "global", "%s, v[6:7], off", "v[6:7], %s, off", 9, func(r *memoryRig) { r.pointAt(6, 4, 4) }},
	{"global with a base", "global", "global", "%s, v4, s[20:21] offset:-7", "v4, %s, s[20:21] offset:-7", 9,
		func(r *memoryRig) { r.do("s_add_u32 s20, s4, 7\ns_addc_u32 s21, s5, 0") }},
	{"flat", "flat", "global", "%s, v[6:7]", "v[6:7], %s", 7, func(r *memoryRig) { r.pointAt(6, 4, 4) }},
	{"buffer", "buffer", "global", "%s, v4, s[20:23], 0 offen", "%s, v4, s[20:23], 0 offen", 7, func(r *memoryRig) {
		r.do("s_mov_b64 s[20:21], s[4:5]\ns_mov_b32 s22, -1")
		word := rawBufferWord(r.generation())
		r.setScalar(23, func(int) uint32 { return word })
	}},
	{"ds", "ds", "lds", "%s, v4", "v4, %s", 7, func(*memoryRig) {}},
	{"flat to LDS", "flat", "lds", "%s, v[4:5]", "v[4:5], %s", 7, apertureAt(reflection.SharedAperture)},
	{"scratch", "scratch", "scratch", "%s, v4, off", "v4, %s, off", 9, func(*memoryRig) {}},
	{"flat to scratch", "flat", "scratch", "%s, v[4:5]", "v[4:5], %s", 7, apertureAt(reflection.PrivateAperture)},
	{"buffer to scratch", "buffer", "scratch", "%s, v4, s[20:23], 0 offen", "%s, v4, s[20:23], 0 offen", 7, scratchDescriptor},
}

// isTriedOn leaves out the generations in which a path is as in another.
func (p memoryPath) isTriedOn(tg kit.Target) bool {
	if p.family == "flat" {
		return tg == kit.GFX803 || tg == kit.GFX1030W32
	}
	return tg != kit.GFX803 && tg != kit.GFX1013W64
}

func (p memoryPath) mnemonic(x transfer) string {
	if p.family == "ds" {
		return "ds_" + x.lds
	}
	return p.family + "_" + x.vector
}

// forced returns an address as the hardware rounds it.
func (p memoryPath) forced(generation, at, bytes int) int {
	switch {
	case generation < 9 && p.family == "ds":
		return at &^ (1<<bits.Len(uint(bytes-1)) - 1)
	case generation < 9 && p.family == "buffer":
		return at &^ (min(bytes, 4) - 1)
	}
	return at
}

// transferMemory is what each thread reads and writes.
type transferMemory struct {
	read  func(thread, at, n int) []byte
	write func(thread, at int, data []byte)
}

func sharedTransferMemory(m memoryBytes) transferMemory {
	return transferMemory{
		func(_, at, n int) []byte { return m.read(at, n) }, func(_, at int, data []byte) { m.write(at, data) },
	}
}

// transfers makes every load, and then every store, at the offsets in v4.
func (r *memoryRig) transfers(p memoryPath, m transferMemory, offsets []uint32) {
	p.prepare(r)
	data := r.setNoise(8, 4)
	for _, x := range transferLoads {
		if !r.has(p.mnemonic(x)) {
			continue
		}
		r.do("v_mov_b32 v12, v8\n%s "+p.load, p.mnemonic(x), vgprRange(12, x.words()))
		for w := range x.words() {
			r.expect(p.mnemonic(x), 12+w, func(i int) uint32 {
				return x.loaded(m.read(i, p.forced(r.generation(), int(offsets[i]), x.bytes), x.bytes), data[i].word(0), w)
			})
		}
	}
	for _, x := range transferStores {
		if !r.has(p.mnemonic(x)) {
			continue
		}
		// Turning the data makes each store differ, and the loads between show those that the next one covers.
		r.do("v_not_b32 v8, v8\nv_alignbit_b32 v8, v8, v8, 8\nv_not_b32 v9, v9\nv_not_b32 v10, v10")
		r.do("%s "+p.store, p.mnemonic(x), vgprRange(8, x.words()))
		for i, d := range data {
			d.setNumber(0, 4, uint64(bits.RotateLeft32(^d.word(0), -8)))
			d.setNumber(4, 8, ^d.number(4, 8))
			m.write(i, p.forced(r.generation(), int(offsets[i]), x.bytes), d.read(x.half, x.bytes))
		}
		if x.bytes <= 4 {
			r.do("%s "+p.load, p.mnemonic(transferLoads[4]), "v12")
			r.expect("after "+p.mnemonic(x), 12, func(i int) uint32 {
				return memoryBytes(m.read(i, p.forced(r.generation(), int(offsets[i]), 4), 4)).word(0)
			})
		}
	}
}

const scratchUnderTest = 32

// withScratch gives each lane scratch memory, and returns it and a function that checks it.
func (r *memoryRig) withScratch() (memory []memoryBytes, check func()) {
	r.settings = append(r.settings, kit.Scratch(scratchUnderTest))
	scratchDescriptor(r)
	memory = r.setNoise(20, scratchUnderTest/4)
	for w := range scratchUnderTest / 4 {
		r.do("buffer_store_dword v%d, off, s[20:23], 0 offset:%d", 20+w, 4*w)
	}
	return memory, func() {
		scratchDescriptor(r)
		for w := range scratchUnderTest / 4 {
			// The scalar offset counts the bytes of all lanes.
			r.do("s_mov_b32 s24, %d*WAVE\nbuffer_load_dword v20, off, s[20:23], s24", 4*w)
			r.expect(fmt.Sprint("scratch word ", w), 20, func(i int) uint32 { return memory[i].word(4 * w) })
		}
	}
}

// TestMemoryTransfers tries every size at every misalignment, and in LDS and scratch memory around the end.
func TestMemoryTransfers(t *testing.T) {
	t.Parallel()
	eachGeneration(t, func(t *testing.T, tg kit.Target) {
		for n, p := range memoryPaths {
			if tg.Arch.Generation() < p.from || !p.isTriedOn(tg) {
				continue
			}
			t.Run(p.name, func(t *testing.T) {
				r := newMemoryRigOf(t, tg, 1, 256, 33*256)
				switch p.space {
				case "global":
					r.transfers(p, sharedTransferMemory(r.memory), r.spaced(33, 0))
				case "lds":
					// The first lane starts below zero, one runs over the end, and the rest are beyond it.
					lds := r.withLDS(r.noise(2048))
					r.transfers(p, sharedTransferMemory(lds), r.spaced(33, -3))
					r.expectLDS(lds)
				default:
					memory, check := r.withScratch()
					r.transfers(p, transferMemory{
						func(i, at, n int) []byte { return memory[i].read(at, n) },
						func(i, at int, data []byte) { memory[i].write(at, data) },
					}, r.set(4, func(i int) uint32 { return uint32(i % 40) }))
					check()
				}
				r.run(optionsFor(tg, n))
			})
		}
	})
}

// TestMemoryAcrossPages puts each lane's access over a border between two
// allocations, or between one and nothing.
func TestMemoryAcrossPages(t *testing.T) {
	t.Parallel()
	for p, alignments := range map[*memoryPath][]int{&memoryPaths[1]: {1, 4, 8, 16}, &memoryPaths[3]: {1}} {
		for _, align := range alignments {
			t.Run(fmt.Sprint(p.family, " aligned to ", align), func(t *testing.T) {
				r, p := newMemoryRigOf(t, kit.GFX1030W32, 1, 33, 35*memoryPage), *p
				r.mapped = func(page int) bool { return page < 18 || page%2 == 0 }
				offsets := r.set(4, func(i int) uint32 {
					if i == 31 {
						return 3 << 30 // where the directory has no table
					}
					return uint32(((i+1)*memoryPage - i%17) &^ (align - 1))
				})
				r.do("v_and_b32 v4, -%d, v4\ns_and_b32 s4, s4, -%[1]d", align)
				if p.family == "global" {
					p.load, p.store, p.prepare = "%s, v4, s[4:5]", "v4, %s, s[4:5]", func(*memoryRig) {}
				}
				eachMapped := func(at, n int, visit func(i int)) {
					for i := range n {
						if at+i < len(r.memory) && r.mapped((at+i)/memoryPage) {
							visit(i)
						}
					}
				}
				r.transfers(p, transferMemory{
					func(_, at, n int) []byte {
						out := make([]byte, n)
						eachMapped(at, n, func(i int) { out[i] = r.memory[at+i] })
						return out
					},
					func(_, at int, data []byte) { eachMapped(at, len(data), func(i int) { r.memory[at+i] = data[i] }) },
				}, offsets)
				r.run(translate.Options{Addressing: reflection.Paged})
			})
		}
	}
}

// TestMemoryOfInactiveLanes gives them addresses that would fault.
func TestMemoryOfInactiveLanes(t *testing.T) {
	t.Parallel()
	r := newMemoryRig(t, kit.GFX1030W32, 1, 256)
	r.set(4, func(i int) uint32 { return uint32(4*i + i%2<<30) })
	data := r.setNoise(8, 2)
	r.do("s_mov_b32 exec_lo, 0x55555555\nglobal_load_dword v9, v4, s[4:5]\nglobal_store_dword v4, v8, s[4:5]\ns_mov_b32 exec_lo, -1")
	r.expect("load", 9, func(i int) uint32 { return [2]uint32{r.memory.word(4 * i), data[i].word(4)}[i%2] })
	for i := 0; i < r.threads; i += 2 {
		r.memory.write(4*i, data[i][:4])
	}
	r.run(memoryOptions[0], memoryOptions[1],
		translate.Options{Model: reflection.Whole, Addressing: reflection.Paged}, translate.Options{Model: reflection.Whole, Addressing: reflection.Direct})
}

func TestMemoryUnmappedForAllLanes(t *testing.T) {
	t.Parallel()
	r := newMemoryRig(t, kit.GFX1030W32, 1, 256)
	r.do("s_mov_b64 s[20:21], 0\nv_mov_b32 v4, 0\nv_mov_b32 v8, 1\ns_load_dword s22, s[20:21], 0\nglobal_load_dword v9, v4, s[20:21]")
	r.do("global_store_dword v4, v8, s[20:21]\nglobal_store_byte v4, v8, s[20:21]\nglobal_atomic_inc v10, v4, v8, s[20:21] glc")
	r.do("v_or3_b32 v9, s22, v9, v10")
	r.expect("a null pointer", 9, func(int) uint32 { return 0 })
	for _, model := range kit.Models() {
		r.run(translate.Options{Model: model, Addressing: reflection.Paged})
	}
}

// TestMemoryByLane covers the forms that add the lane's number, and those that load into LDS.
func TestMemoryByLane(t *testing.T) {
	t.Parallel()
	eachGeneration(t, func(t *testing.T, tg kit.Target) {
		r := newMemoryRig(t, tg, 1, 2048)
		lds, data := r.withLDS(r.noise(2048)), r.setNoise(8, 1)
		offsets := r.set(4, func(i int) uint32 { return uint32(8 * (r.threads - i)) })
		r.do("s_mov_b64 s[20:21], s[4:5]\ns_mov_b32 s22, 2048\ns_mov_b32 s23, %#x", rawBufferWord(r.generation()))
		intoLDS := func(m0 int, text string, value func(at int) uint32) {
			r.do("s_mov_b32 m0, %d\n%s offset:4 lds", m0, text)
			for i := range r.threads {
				lds.setNumber(m0+4+4*i, 4, uint64(value(int(offsets[i])+4)))
			}
		}
		intoLDS(0, "buffer_load_dword v4, s[20:23], 0 offen", r.memory.word)
		intoLDS(1980, "buffer_load_ubyte v4, s[20:23], 0 offen", func(at int) uint32 { return uint32(r.memory[at]) })
		if r.generation() >= 9 {
			intoLDS(256, "global_load_dword v4, s[4:5]", r.memory.word)
			r.do("s_mov_b32 m0, 0x10200\nds_read_addtid_b32 v9 offset:8\nds_write_addtid_b32 v8 offset:512")
			r.expect("ds_read_addtid_b32", 9, func(i int) uint32 { return lds.word(520 + 4*i) })
			for i := range r.threads {
				lds.write(1024+4*i, data[i])
			}
		}
		if r.has("global_load_dword_addtid") {
			r.do("global_load_dword_addtid v9, s[4:5] offset:12\nglobal_store_dword_addtid v8, s[4:5] offset:1024")
			r.expect("global_load_dword_addtid", 9, func(i int) uint32 { return r.memory.word(12 + 4*i) })
			for i := range r.threads {
				r.memory.write(1024+4*i, data[i])
			}
		}
		if r.has("buffer_store_lds_dword") {
			r.do("s_or_b32 s21, s21, 4<<16\ns_mov_b32 s23, 0x800fac\ns_mov_b32 m0, 512\nbuffer_store_lds_dword s[20:23], 0 offset:1024 lds")
			r.memory.write(1024, lds.read(1536, 4*r.threads))
		}
		r.expectLDS(lds)
		r.run(optionsFor(tg, 0))
	})
}

// TestRecordsBesideScratch has two descriptors with ADD_TID, of which only the swizzled one is scratch memory.
func TestRecordsBesideScratch(t *testing.T) {
	t.Parallel()
	eachGeneration(t, func(t *testing.T, tg kit.Target) {
		r := newMemoryRig(t, tg, 1, 2048)
		r.settings = append(r.settings, kit.Scratch(16))
		data, own := r.setNoise(8, 1), r.set(4, func(i int) uint32 { return uint32(3*i + 1) })
		scratch := lockstep.ScratchDescriptor(tg.Arch, tg.Wave)
		records := lockstep.Descriptor{Stride: 8, Records: 2048, AddTID: true, Format: scratch.Format, OOBSelect: 1}
		for i := range 4 {
			r.do("s_mov_b32 s%d, %#x\ns_mov_b32 s%d, %#x", 20+i, records.Words(tg.Arch)[i], 24+i, scratch.Words(tg.Arch)[i])
		}
		r.do("s_mov_b32 s20, s4\ns_or_b32 s21, s21, s5")
		r.do("buffer_store_dword v4, off, s[24:27], 0 offset:4\nbuffer_store_dword v8, off, s[20:23], 0 offset:4")
		r.do("buffer_load_dword v9, off, s[24:27], 0 offset:4\nbuffer_load_dword v10, off, s[20:23], 0")
		r.expect("scratch memory", 9, func(i int) uint32 { return own[i] })
		r.expect("the records", 10, func(i int) uint32 { return r.memory.word(8 * i) })
		for i := range r.threads {
			r.memory.write(8*i+4, data[i])
		}
		r.run(optionsFor(tg, 0))
	})
}

func TestMemoryRefusals(t *testing.T) {
	t.Parallel()
	for text, reason := range map[string]string{
		"ds_gws_barrier v0 gds": "global wave sync", "ds_gws_init v0 gds": "global wave sync",
	} {
		_, err := translate.Translate(kit.GFX900.Assemble(t, text+"\ns_endpgm"), translate.Options{})
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want a refusal that names %q", text, err, reason)
		}
	}
}

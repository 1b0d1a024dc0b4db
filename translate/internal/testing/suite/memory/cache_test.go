package memory

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// What a host needs in order to keep guest memory in a cache.

func mustTranslate(t *testing.T, p *program.Program, o translate.Options) *translate.Result {
	t.Helper()
	module, err := translate.Translate(p, o)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func TestRangesOfPointers(t *testing.T) {
	t.Parallel()
	p := kit.GFX900.Assemble(t, `
		s_load_dwordx2 s[4:5], s[0:1], 8
		s_load_dword s6, s[0:1], 20
		v_lshlrev_b32 v1, 2, v0
		s_waitcnt 0
		v_add_u32 v4, s6, v0
		global_load_dwordx2 v[2:3], v1, s[4:5] offset:-16
		s_waitcnt 0
		global_store_dword v1, v4, s[4:5] offset:1024
		global_atomic_add v[2:3], v4, off
		s_endpgm`, kit.Group(64, 1, 1))
	module := mustTranslate(t, p, translate.Options{ListRanges: true})
	r := &module.Reflection
	type extent struct {
		Address       uint64
		Bytes         uint32
		Read, Written bool
	}
	var got []extent
	for _, x := range r.Ranges {
		address, bytes := x.Extent(evaluate(r, []uint32{2: 8, 3: 5, 5: 0}))
		got = append(got, extent{address, bytes, x.Read, x.Written})
	}
	want := []extent{{tableAddress + 8, 16, true, false}, {0x4_ffff_fff8, 260, true, false}, {0x5_0000_0408, 256, false, true}}
	unlisted := []reflection.Access{{Offset: 48, Read: true, Written: true, Reason: reflection.ReasonUntraced}}
	if diff := cmp.Diff(want, got) + cmp.Diff(unlisted, r.Unlisted); diff != "" {
		t.Error(diff)
	}
	if plain := mustTranslate(t, p, translate.Options{}); !slices.Equal(plain.Words, module.Words) || plain.Reflection.HasRanges || plain.Reflection.Trace != nil {
		t.Error("asking for ranges changes the module, or not asking gives a host more to do")
	}
}

func TestRangeBehindASumOfWords(t *testing.T) {
	t.Parallel()
	p := kit.GFX700.Assemble(t, `
		s_add_u32 s0, s0, -8
		s_add_u32 s1, s1, src_scc
		v_lshlrev_b32 v1, 3, v0
		v_add_i32 v2, vcc, s0, v1
		v_mov_b32 v3, s1
		v_addc_u32 v3, vcc, 0, v3, vcc
		flat_store_dword v[2:3], v0
		s_endpgm`, kit.Group(64, 1, 1))
	r := &mustTranslate(t, p, translate.Options{ListRanges: true}).Reflection
	if len(r.Ranges) != 1 || len(r.Unlisted) != 0 {
		t.Fatalf("the ranges are %+v, and %+v are in none", r.Ranges, r.Unlisted)
	}
	if address, bytes := r.Ranges[0].Extent(evaluate(r, nil)); address != tableAddress+1<<32-8 || bytes != 63*8+4 {
		t.Errorf("the range has %d bytes at %#x", bytes, address)
	}
}

func TestIndicesAreNotTakenForAnyMemory(t *testing.T) {
	t.Parallel()
	entry, err := load.One(load.File(testenv.Testdata("shaders", "store", "gfx1030", "forward.primitive.gfx1030.bin"), load.Options{}), "", "")
	if err != nil {
		t.Fatal(err)
	}
	r := mustTranslate(t, entry.Program, translate.Options{Buffers: reflection.Uniform}).Reflection
	if diff := cmp.Diff([]reflection.Access{{Read: true, Reason: reflection.ReasonIndices}}, r.Unlisted); diff != "" {
		t.Error(diff)
	}
}

func TestReasonsToStayUnbound(t *testing.T) {
	t.Parallel()
	plain := []uint32{0x1004, 0, 64, rawBufferWord(9)}
	const word = "buffer_load_dword v2, v1, s[0:3], 0 offen"
	for _, c := range []struct {
		code    string
		words   []uint32
		mode    reflection.BufferMode
		because reflection.Reason
	}{
		{word, plain, reflection.Storage, ""},
		{word, plain, "", reflection.ReasonNeedsOffset},
		{word, []uint32{0, 1<<31 | 16<<16, 64, plain[3]}, reflection.Storage, reflection.ReasonSwizzled},
		{word, []uint32{0, 0, math.MaxUint32, plain[3]}, reflection.Storage, reflection.ReasonTooLarge},
		{"buffer_load_dword v2, off, s[0:3], 0", []uint32{0, 0, math.MaxUint32, plain[3]}, reflection.Storage, ""},
		{"buffer_store_short v1, v1, s[0:3], 0 offen", plain, reflection.Storage, reflection.ReasonPartialWord},
		{"buffer_atomic_inc v1, v1, s[0:3], 0 offen", plain, reflection.Storage, reflection.ReasonAtomic},
		{"buffer_load_dword v2, v1, s[16:19], 0 offen", plain, reflection.Storage, reflection.ReasonUntraced},
	} {
		const site = 12
		p := kit.GFX900.Assemble(t, "s_add_u32 s17, s16, s8\nv_add_u32 v1, s17, v0\nv_lshlrev_b32 v1, 2, v1\n"+c.code+
			"\ns_waitcnt 0\nglobal_store_dword v0, v2, s[4:5]\ns_endpgm", kit.Group(128, 1, 1))
		r := mustTranslate(t, p, translate.Options{Buffers: c.mode, BindBuffers: true, Snapshot: reflection.Snapshot{{Offset: site, Buffer: c.words}}}).Reflection
		var got reflection.Reason
		for _, x := range r.Unbound {
			if got = x.Reason; x.Offset != site {
				t.Errorf("%s: the reason is given for offset %d", c.code, x.Offset)
			}
		}
		if got != c.because {
			t.Errorf("%s through %x: the reason is %q, want %q", c.code, c.words, got, c.because)
		}
	}
}

// TestKey flips each bit of three descriptors: for constants, for a vertex attribute and for raw words.
func TestKey(t *testing.T) {
	t.Parallel()
	for _, tg := range []kit.Target{kit.GFX700, kit.GFX1030W32} {
		g := tg.Arch.Generation()
		p := tg.Assemble(t, `
			s_load_dwordx8 s[4:11], s[0:1], 0
			s_mov_b32 s2, 32
			s_load_dwordx4 s[12:15], s[0:1], s2
			s_waitcnt 0
			s_buffer_load_dword s3, s[4:7], 0
			buffer_load_format_xy v[2:3], v0, s[8:11], 0 idxen
			v_lshlrev_b32 v1, 4, v0
			s_waitcnt 0
			v_mov_b32 v4, s3
			buffer_store_dwordx3 v[2:4], v1, s[12:15], 0 offen
			s_endpgm`, kit.Group(128, 1, 1))
		attribute := bufferDescriptor{generation: g, stride: 16, mode: 1}
		table := []uint32{0x1000, 16 << 16, 4, rawBufferWord(g), 0x2000, attribute.word1(), 100, attribute.word3(), 0x3000, 0, 4096, rawBufferWord(g)}
		for _, mode := range []reflection.BufferMode{reflection.Specialized, reflection.Uniform} {
			o := translate.Options{Buffers: mode}
			first := mustTranslate(t, p, o)
			moduleFor := func(table []uint32) (*translate.Result, []uint32) {
				o, values := o, evaluate(&first.Reflection, table)
				o.Snapshot.Observe(tg.Arch, &first.Reflection, values)
				module := mustTranslate(t, p, o)
				r, key := &module.Reflection, first.Reflection.AppendKey(nil, tg.Arch, values)
				if own := evaluate(r, table); !r.HasKey(tg.Arch, own) || !slices.Equal(r.AppendKey(nil, tg.Arch, own), key) {
					t.Fatalf("%v, %s: the module for %x does not have the key that the first gave", tg, mode, table)
				}
				return module, key
			}
			module, key := moduleFor(table)
			var counted [12]uint32
			for bit := range 32 * len(table) {
				other := slices.Clone(table)
				other[bit/32] ^= 1 << (bit % 32)
				if otherModule, otherKey := moduleFor(other); !slices.Equal(key, otherKey) {
					counted[bit/32] |= 1 << (bit % 32)
				} else if !slices.Equal(module.Words, otherModule.Words) {
					t.Errorf("%v, %s: bit %d changes the module, but not the key", tg, mode, bit)
				}
			}
			// The stride and the swizzle count; ADD_TID and OOB_SELECT; and of an attribute the format, DST_SEL_X and DST_SEL_Y.
			want := [12]uint32{4: 3, 5: 0xbfff0000, 7: 0x0087f03f, 8: 3, 9: 0xbfff0000, 11: 0x00800000}
			if g == 10 {
				want[7], want[11] = want[7]|3<<28, want[11]|3<<28
			}
			// A format counts if it becomes invalid. The store's offsets are bounded, so only the attribute's size can be too large.
			if format := rawBufferWord(g) & 0x7f000 &^ map[int]uint32{7: 0x7000}[g]; format&(format-1) == 0 {
				want[11] |= format
			}
			if mode == reflection.Uniform {
				want[6], want[10] = 0xfc000000, 3
			}
			if counted != want {
				t.Errorf("%v, %s: the key has the bits\n%08x, want\n%08x", tg, mode, counted, want)
			}
		}
	}
}

// pagesAt returns a buffer for each page, so that none follows the last on the device.
func pagesAt(address uint64, words []uint32) (all []runner.Buffer) {
	for i, page := range slices.Collect(slices.Chunk(words, memoryPage/4)) {
		all = append(all, runner.Buffer{Name: fmt.Sprint("page", i), Data: kit.Bytes(page), Address: address + uint64(i)*memoryPage})
	}
	return all
}

// TestConstantsAcrossPages reads constants, by descriptor and by pointer, that start just before the end of a page and run out of the mapped ones.
func TestConstantsAcrossPages(t *testing.T) {
	t.Parallel()
	const start, lanes = memoryPage - 24, 64
	offsets := []int{0, 16, 32, memoryPage + 16, 2*memoryPage + 16}
	code := "s_mov_b32 s6, s0\ns_mov_b32 s7, s1\nv_lshlrev_b32 v1, 2, v0\n"
	words, want := make([]uint32, 3*memoryPage/4), []uint32(nil)
	for i := range words {
		words[i] = uint32(7*i + 1)
	}
	memory := memoryBytes(kit.Bytes(words))
	for _, offset := range offsets {
		code += fmt.Sprintf("s_buffer_load_dwordx4 s[20:23], s[0:3], %d\ns_load_dwordx4 s[24:27], s[6:7], %[1]d\ns_waitcnt 0\n", offset)
		for w := range 8 {
			code += fmt.Sprintf("v_writelane_b32 v2, s%d, %d\n", 20+w, len(want))
			want = append(want, memory.word(start+offset+w%4*4))
		}
	}
	p := kit.GFX900.Assemble(t, "v_mov_b32 v2, 0\n"+code+"global_store_dword v1, v2, s[4:5]\ns_endpgm", kit.Group(lanes, 1, 1))
	for _, mode := range []reflection.BufferMode{"", reflection.Specialized, reflection.Storage, reflection.Uniform} {
		for _, apart := range []bool{false, true} {
			job := &runner.Job{
				Grid: [3]uint32{lanes, 1, 1}, Buffers: []runner.Buffer{{Name: "page0", Data: kit.Bytes(words), Address: tableAddress}},
				Args: []runner.Arg{{Buffer: "page0", Offset: start}, runner.Scalar(uint32(1 << 20)), runner.Scalar(rawBufferWord(9)), {Buffer: "out"}},
			}
			if apart {
				job.Buffers = pagesAt(tableAddress, words)
			}
			job.Buffers = append(job.Buffers, runner.Buffer{Name: "out", Size: 4 * lanes})
			result, err := testdevice.Robust(t).Run(t.Context(), p, job, translate.Options{Buffers: mode})
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, kit.Words(result.Buffers["out"])[:len(want)]); diff != "" {
				t.Errorf("%q, pages apart %t: %s", mode, apart, diff)
			}
		}
	}
}

// TestFixedPointAttributes loads every value of each normalized and scaled format through a descriptor that is compiled in.
func TestFixedPointAttributes(t *testing.T) {
	t.Parallel()
	const values = 1 << 16
	formats := []struct{ data, width uint32 }{{1, 8}, {2, 16}, {9, 10}, {6, 11}, {8, 2}} // 8, 16, 2_10_10_10, 10_11_11, 10_10_10_2
	in, table := make([]uint32, values), []uint32(nil)
	for i := range in {
		in[i] = uint32(i)
	}
	code := "s_and_b32 s2, s2, -16\nv_lshl_add_u32 v1, s16, 6, v0\nv_lshlrev_b32 v3, 2, v1\n"
	var want []uint32
	for _, f := range formats {
		for number := range uint32(4) {
			code += fmt.Sprintf(`s_load_dwordx4 s[8:11], s[0:1], %d
				s_waitcnt 0
				buffer_load_format_x v2, v1, s[8:11], 0 idxen
				s_waitcnt 0
				global_store_dword v3, v2, s[2:3]
				v_add_u32 v3, %d, v3
				`, 4*len(table), 4*values)
			table = append(table, ioAddress%(1<<32)+4, ioAddress>>32|4<<16, values, 0xfac|number<<12|f.data<<15)
			for _, bits := range in {
				unsigned, signed := float32(bits%(1<<f.width)), float32(int32(bits<<(32-f.width))>>(32-f.width))
				most := float32(uint32(1)<<f.width - 1)
				want = append(want, math.Float32bits([]float32{unsigned / most, max(signed/((most-1)/2), -1), unsigned, signed}[number]))
			}
		}
	}
	job := &runner.Job{
		Grid: [3]uint32{values, 1, 1}, Args: []runner.Arg{{Buffer: "table"}, {Buffer: "out"}},
		Buffers: []runner.Buffer{
			{Name: "table", Data: kit.Bytes(table)}, {Name: "in", Data: kit.Bytes(in), Address: ioAddress + 4}, {Name: "out", Size: uint64(4 * len(want))},
		},
	}
	p := kit.GFX900.Assemble(t, code+"s_endpgm", kit.Group(64, 1, 1))
	result, err := testdevice.Robust(t).Run(t.Context(), p, job, translate.Options{Buffers: reflection.Storage})
	if err != nil {
		t.Fatal(err)
	}
	got := kit.Words(result.Buffers["out"])
	if i := firstUnequalWord(got, want); i >= 0 {
		t.Errorf("%+v with number format %d gives %#x for %#x, want %#x", formats[i/values/4], i/values%4, got[i], i%values, want[i])
	}
	if unbound := result.Reflection.Unbound; len(unbound) > 0 {
		t.Errorf("%+v are not bound", unbound)
	}
}

func TestPageMarks(t *testing.T) {
	t.Parallel()
	// Pages 0 and 2 are mapped. Only lane 5 is active, and the first load and the first store cross out of a page.
	const base = 0x1234_c000_0000 - 2*memoryPage
	p := kit.GFX900.Assemble(t, `
		v_mov_b32 v6, 0
		v_cmpx_eq_u32 vcc, 5, v0
		v_mul_u32_u24 v1, 0x4000, v0
		v_subrev_u32 v1, 0x10008, v1
		global_load_dwordx4 v[2:5], v1, s[0:1]
		v_add_u32 v1, 0x8000, v1
		s_waitcnt 0
		global_store_dwordx4 v1, v[2:5], s[0:1]
		v_add_u32 v1, 0x40000, v1
		global_atomic_add v1, v0, s[0:1]
		v_add_u32 v1, 0x4000, v1
		global_store_byte v1, v0, s[0:1]
		s_endpgm`, kit.Group(64, 1, 1))
	const missed, dropped, written = reflection.MarkMissed, reflection.MarkDropped, reflection.MarkWritten
	all := map[uint64]reflection.Marks{1: missed, 2: written, 3: dropped, 18: missed | dropped, 19: dropped}
	for _, o := range []translate.Options{
		{MarkPages: missed | dropped | written}, {MarkPages: dropped, Model: reflection.Whole}, {MarkPages: written}, {MarkPages: dropped, MarkOnce: true},
	} {
		job := &runner.Job{
			Grid: [3]uint32{128, 1, 1}, Args: []runner.Arg{{Buffer: "0"}},
			Buffers: []runner.Buffer{{Name: "0", Size: memoryPage, Address: base}, {Name: "2", Size: memoryPage, Address: base + 2*memoryPage}},
		}
		result, err := testdevice.Runner(t).Run(t.Context(), p, job, o)
		if err != nil {
			t.Fatal(err)
		}
		var want []reflection.MarkedPage
		for page := range uint64(32) {
			if marks := all[page] & o.MarkPages; marks != 0 {
				want = append(want, reflection.MarkedPage{Address: base + page*memoryPage, Marks: marks})
			}
		}
		if o.MarkOnce {
			want = want[len(want)-1:]
		}
		if diff := cmp.Diff(want, result.Pages); diff != "" || result.LostMarks != 0 {
			t.Errorf("%v: lost %q: %s", o.MarkPages, result.LostMarks, diff)
		}
	}
}

func TestPageMarksThatDoNotFit(t *testing.T) {
	t.Parallel()
	p := kit.GFX900.Assemble(t, "v_lshl_add_u32 v3, s16, 6, v0\nv_mov_b32 v2, 0\nglobal_store_dword v[2:3], v0, off\ns_endpgm", kit.Group(64, 1, 1))
	const pages = 20_032 // more than the runner has slots for
	result, err := testdevice.Runner(t).Run(t.Context(), p, &runner.Job{Grid: [3]uint32{pages, 1, 1}}, translate.Options{MarkPages: reflection.MarkDropped})
	if err != nil {
		t.Fatal(err)
	}
	if n := len(result.Pages); result.LostMarks != reflection.MarkDropped || n < pages/2 || n >= pages {
		t.Errorf("%d pages of %d are marked, and %q is lost", n, pages, result.LostMarks)
	}
	if i := slices.IndexFunc(result.Pages, func(p reflection.MarkedPage) bool { return p.Address%(1<<32) != 0 || p.Address>>32 >= pages }); i >= 0 {
		t.Errorf("no lane stores to %#x", result.Pages[i].Address)
	}
}

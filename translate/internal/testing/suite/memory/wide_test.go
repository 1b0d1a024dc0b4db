package memory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
)

// addRows moves two to four words at each place in a row, for rows that reach past the buffer's end.
func (p *tracedProgram) addRows(d bufferDescriptor, stores bool) {
	load, rows := p.use(d), make([]uint32, tracedLanes)
	for lane := range rows {
		rows[lane] = uint32(16 * (lane % 6))
	}
	at := func(lane, skip int) int { return d.locate(lane, false, 0, int(rows[lane])+skip, 4) }
	p.loads.WriteString(load)
	p.set(&p.loads, 5, 0x70, rows)
	for _, x := range []struct{ words, offset int }{{4, 0}, {3, 0}, {2, 8}, {4, 8}, {3, 4}} {
		fmt.Fprintf(&p.loads, "buffer_load_dwordx%d v[10:%d], v5, s[20:23], 0 offen offset:%d\n", x.words, 9+x.words, x.offset)
		for w := range x.words {
			p.expect(fmt.Sprintf("word %d of %+v in %+v", w, x, d), fmt.Sprint("v", 10+w), func(lane int) uint32 { return p.read(at(lane, x.offset+4*w), 4) })
		}
	}
	if !stores {
		return
	}
	p.stores.WriteString(load)
	p.set(&p.stores, 5, 0x70, rows)
	p.stores.WriteString("v_mov_b32 v7, 1\nv_mov_b32 v8, 2\nbuffer_store_dwordx3 v[6:8], v5, s[20:23], 0 offen\n")
	for lane := range tracedLanes {
		for w, value := range []uint64{0x07070707, 1, 2} {
			p.memory.setNumber(at(lane, 4*w), 4, value)
		}
	}
}

// The first three buffers start and end with a row, and the others do not.
func TestWideBuffers(t *testing.T) {
	t.Parallel()
	for _, tg := range []kit.Target{kit.GFX700, kit.GFX1030W32} {
		t.Run(tg.String(), func(t *testing.T) {
			shapes := []struct{ base, records int }{{0, 48}, {16, 64}, {32, 0}, {0, 40}, {8, 48}}
			p := newTracedProgram(tg, 0, len(shapes))
			for n, s := range shapes {
				p.addRows(bufferDescriptor{generation: tg.Arch.Generation(), base: n*tracedRoom + s.base, records: s.records, elementSize: 1, mode: 3}, n%2 == 1)
			}
			r := p.check(t, testdevice.Robust(t), translate.Options{Buffers: reflection.Storage})

			moved := slices.Clone(p.table)
			if moved[0] += 4; !r.HasKey(tg.Arch, evaluate(r, p.table)) || r.HasKey(tg.Arch, evaluate(r, moved)) {
				t.Error("the key does not tell where in a row a buffer starts")
			}
		})
	}
}

func TestWideBuffersAreAskedFor(t *testing.T) {
	t.Parallel()
	p := kit.GFX1030W32.Assemble(t, `
		v_lshlrev_b32 v0, 4, v0
		buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 offen
		buffer_store_dwordx4 v[4:7], v0, s[4:7], 0 offen
		s_endpgm`, kit.Group(128, 1, 1))
	for wide, want := range map[bool]int{false: 4, true: 1} {
		text, _ := suite.ModuleText(t, p, translate.Options{Buffers: reflection.Storage, WideBuffers: wide})
		if got := strings.Count(text, "OpStore"); got != want {
			t.Errorf("with WideBuffers %t there are %d stores, want %d", wide, got, want)
		}
	}
}

// Each lane loads its own entry of a table: within the window at the table's start, across its end, past it, and where nothing is mapped.
func TestTableOfEntries(t *testing.T) {
	t.Parallel()
	const page, lanes = 1 << reflection.PageBits, 64
	table, io, want := make([]uint32, 3*page/4), make([]uint32, 4*lanes), make([]uint32, 4*lanes)
	for i := range table {
		table[i] = uint32(i + 1)
	}
	for lane := range lanes {
		offset := []int{0, page - 32, 2*page - 48, 3*page - 96, 1 << 30, 1<<32 - 128, 64, 96}[lane%8] + lane/8%4*8
		for w := range 4 {
			if i := (offset+16)/4 + w; i < len(table) {
				want[4*lane+w] = table[i]
			}
		}
		io[4*lane] = uint32(offset)
	}
	p := kit.GFX1030W32.Assemble(t, `
		v_lshlrev_b32 v0, 4, v0
		global_load_dword v1, v0, s[2:3]
		s_waitcnt 0
		s_mov_b32 s22, exec_lo
	top:
		v_readfirstlane_b32 s20, v1
		v_cmp_eq_u32 vcc_lo, s20, v1
		s_and_saveexec_b32 s21, vcc_lo
		s_load_dwordx4 s[24:27], s[0:1], s20 offset:16
		s_waitcnt 0
		.irp i, 0, 1, 2, 3
		v_mov_b32 v[4+\i], s[24+\i]
		.endr
		s_xor_b32 exec_lo, exec_lo, s21
		s_cbranch_execnz top
		s_mov_b32 exec_lo, s22
		global_store_dwordx4 v0, v[4:7], s[2:3]
		s_endpgm`, kit.Group(lanes, 1, 1))
	out := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "table", Words: table}, {Name: "io", Words: io}}})
	if diff := cmp.Diff(want, out.Buffers["io"]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

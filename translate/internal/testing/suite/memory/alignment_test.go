package memory

import (
	"cmp"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

// TestAlignmentModes loads and stores at every remainder, through a buffer, a flat address and LDS.
func TestAlignmentModes(t *testing.T) {
	t.Parallel()
	for n, c := range []struct {
		kit.Target
		mode program.Alignment
		// Each is the mask that an address loses.
		buffer, flat, lds int
	}{
		{kit.GFX700, "", 3, 0, 3},
		{kit.GFX700, program.Unaligned, 0, 0, 3},
		{kit.GFX803, program.Unaligned, 0, 0, 3},
		{kit.GFX803, program.AlignDword, 3, 3, 3},
		{kit.GFX900, program.AlignStrict, 3, 3, 3},
		{kit.GFX1030W32, "", 0, 0, 0},
		{kit.GFX1030W32, program.AlignDword, 3, 3, 3},
	} {
		t.Run(c.String()+","+string(cmp.Or(c.mode, "omitted")), func(t *testing.T) {
			r := newMemoryRig(t, c.Target, 1, 4096)
			r.settings = append(r.settings, func(context *program.Context) { context.Alignment = c.mode })
			lds, data := r.withLDS(r.noise(2048)), r.setNoise(8, 2)
			r.spaced(17, 0)
			r.do("s_mov_b32 s20, s4\ns_and_b32 s21, s5, 0xffff\ns_mov_b32 s22, 4096\ns_mov_b32 s23, s63")
			r.do("buffer_load_dwordx2 v[12:13], v4, s[20:23], 0 offen offset:1\nbuffer_load_ushort v14, v4, s[20:23], 0 offen")
			r.expect("buffer_load_dwordx2", 13, func(i int) uint32 { return r.memory.word((17*i + 5) &^ c.buffer) })
			r.expect("buffer_load_ushort", 14, func(i int) uint32 { return uint32(r.memory.number(17*i&^(c.buffer&1), 2)) })
			r.pointAt(6, 4, 4)
			r.do("flat_load_dword v12, v[6:7]\nds_read_b32 v13, v4")
			r.expect("flat_load_dword", 12, func(i int) uint32 { return r.memory.word(17 * i &^ c.flat) })
			r.expect("ds_read_b32", 13, func(i int) uint32 { return lds.word(17 * i &^ c.lds) })
			r.do("buffer_store_dwordx2 v[8:9], v4, s[20:23], 0 offen offset:2048")
			for i := range r.threads {
				r.memory.write(2048+17*i&^c.buffer, data[i])
			}
			r.run(optionsFor(c.Target, n))
		})
	}
}

package memory

import (
	"fmt"
	"math/bits"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

func TestLDSPairs(t *testing.T) {
	t.Parallel()
	someGenerations(t, func(t *testing.T, tg kit.Target) {
		r := newMemoryRig(t, tg, 1, 4)
		lds, data := r.withLDS(r.noise(2048)), r.setNoise(8, 4)
		for _, bytes := range []int{4, 8} {
			words := bytes / 4
			base := r.set(4, func(i int) uint32 { return uint32(bytes * i) })
			for _, c := range []struct {
				stride        string
				unit          int
				first, second int
			}{{"", 1, 1, 200}, {"st64", 64, 2, 1}, {"", 1, 70, 70}} {
				suffix := fmt.Sprintf("_b%d", 8*bytes)
				offsets := fmt.Sprintf("offset0:%d offset1:%d", c.first, c.second)
				at := func(i, which int) int { return int(base[i]) + bytes*c.unit*[2]int{c.first, c.second}[which] }
				expectBoth := func(name string) {
					for w := range 2 * words {
						r.expect(name+suffix+" "+offsets, 12+w, func(i int) uint32 { return lds.word(at(i, w/words) + w%words*4) })
					}
				}
				// With equal offsets only the first data is written.
				writeBoth := func(first, second int) {
					for i := range r.threads {
						lds.write(at(i, 1), data[i].read(4*(second-8), bytes))
						lds.write(at(i, 0), data[i].read(4*(first-8), bytes))
					}
				}
				r.do("ds_read2%s%s %s, v4 %s", c.stride, suffix, vgprRange(12, 2*words), offsets)
				expectBoth("ds_read2" + c.stride)
				r.do("ds_write2%s%s v4, %s, %s %s", c.stride, suffix, vgprRange(8, words), vgprRange(10, words), offsets)
				writeBoth(8, 10)
				r.do("ds_wrxchg2%s_rtn%s %s, v4, %s, %s %s", c.stride, suffix, vgprRange(12, 2*words), vgprRange(10, words), vgprRange(8, words), offsets)
				expectBoth("ds_wrxchg2" + c.stride)
				writeBoth(10, 8)
			}
		}
		r.expectLDS(lds)
		r.run(optionsFor(tg, 0))
	})
}

// TestLDSLimit checks that M0 limits addresses before generation 9, and not from then on.
func TestLDSLimit(t *testing.T) {
	t.Parallel()
	eachGeneration(t, func(t *testing.T, tg kit.Target) {
		r := newMemoryRig(t, tg, 1, 4)
		lds, data := r.withLDS(r.noise(1024)), r.setNoise(8, 1)
		r.setScalar(20, func(int) uint32 { return 40 })
		r.do("v_lshlrev_b32 v4, 2, v0\ns_mov_b32 m0, s20\nds_read_b32 v9, v4\nds_write_b32 v4, v8")
		reached := lds
		if r.generation() < 9 {
			reached = lds[:40]
		}
		r.expect("ds_read_b32", 9, func(i int) uint32 { return reached.word(4 * i) })
		for i := range r.threads {
			reached.write(4*i, data[i])
		}
		r.expectLDS(lds)
		r.run(memoryOptions[0])
	})
}

func TestLDSOddities(t *testing.T) {
	t.Parallel()
	someGenerations(t, func(t *testing.T, tg kit.Target) {
		r := newMemoryRig(t, tg, 1, 4)
		lds, data := r.withLDS(r.noise(2048)), r.setNoise(8, 2)

		const some = 0x0f0f00f2 // without lane 0
		exec := map[isa.Wave]string{isa.Wave32: "s_mov_b32 exec_lo, %d\n", isa.Wave64: "s_mov_b64 exec, %d\n"}[tg.Wave]
		for _, c := range []struct {
			name string
			step int
		}{{"ds_append", 1}, {"ds_consume", -1}, {"ds_append", 1}} {
			r.do("v_mov_b32 v10, 5\ns_mov_b32 m0, 2000\n"+exec+"%s v10 offset:8\n"+exec+"s_mov_b32 m0, -1", some, c.name, -1)
			r.expect(c.name, 10, func(i int) uint32 { return [2]uint32{5, lds.word(2008)}[uint64(some)>>i&1] })
			lds.setNumber(2008, 4, uint64(int(lds.word(2008))+c.step*bits.OnesCount(some)))
		}

		r.do("v_lshlrev_b32 v4, 3, v0\nds_condxchg32_rtn_b64 v[10:11], v4, v[8:9] offset:8")
		for w := range 2 {
			r.expect("ds_condxchg32_rtn_b64", 10+w, func(i int) uint32 {
				at, old := 8+8*i+4*w, lds.word(8+8*i+4*w)
				if v := data[i].word(4 * w); v>>31 != 0 {
					lds.setNumber(at, 4, uint64(v&^(1<<31)))
				}
				return old
			})
		}

		if r.has("ds_write_src2_b32") {
			// The distance is negative: first in the offset, then in the top of the address.
			r.do("v_or_b32 v5, 1024, v4\nds_write_src2_b64 v5 offset:%d", -256&0x7fff)
			copy(lds[1024:], lds[:8*r.threads])
			r.do("v_or_b32 v5, %d, v5\nds_write_src2_b32 v5 offset:0x8000", -255<<17)
			for i := range r.threads {
				lds.write(1024+8*i, lds.read(4+8*i, 4))
			}
		}

		if r.generation() < 10 {
			lds.setNumber(1900, 4, 0x1234f687)
			r.do("v_mov_b32 v4, 1900\nv_mov_b32 v5, 0x1234f687\nds_write_b32 v4, v5")
			for kind, want := range []uint32{0: 0x87, 1: 0xf687, 2: 0x1234f687, 4: 0xffffff87, 5: 0xfffff687} {
				if kind != 3 {
					r.do("s_mov_b32 m0, %#x\nv_mov_b32 v10, lds_direct", kind<<16|1900)
					r.expect(fmt.Sprint("lds_direct of type ", kind), 10, func(int) uint32 { return want })
				}
			}
		}
		r.expectLDS(lds)
		r.run(optionsFor(tg, 0))
	})
}

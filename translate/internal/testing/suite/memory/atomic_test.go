package memory

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// An atomicCase is an atomic instruction, taken apart.
type atomicCase struct {
	mnemonic string
	// name is as the vector families spell it.
	name  string
	bytes int
	// flush says that the mode flushes subnormals of this width.
	flush bool
}

var (
	vectorAtomic = regexp.MustCompile(`^(\w+)_atomic_([a-z]+)(_x2)?$`)
	ldsAtomic    = regexp.MustCompile(`^ds_(add|r?sub|inc|dec|min|max|and|x?or|mskor|wrxchg|cmpst|wrap)(_rtn|_src2)?_([buif])(32|64)$`)
)

// atomicCases lists the atomics of a family, under the default mode.
func atomicCases(arch isa.Arch, family string) (cases []atomicCase) {
	for op := range arch.Ops() {
		c := atomicCase{mnemonic: op.String(), bytes: 4}
		if m := vectorAtomic.FindStringSubmatch(c.mnemonic); m != nil && m[1] == family {
			if c.name = m[2]; m[3] != "" {
				c.bytes = 8
			}
		} else if m := ldsAtomic.FindStringSubmatch(c.mnemonic); m != nil && family == "ds" {
			c.name = strings.NewReplacer("wrxchg", "swap", "cmpst", "cmpswap").Replace(m[1])
			if m[3] == "f" || c.name == "min" || c.name == "max" {
				c.name = strings.Replace(m[3], "i", "s", 1) + c.name
			}
			if m[4] == "64" {
				c.bytes = 8
			}
		}
		if c.flush = c.bytes == 4; c.name != "" {
			cases = append(cases, c)
		}
	}
	return cases
}

func (c atomicCase) compares() bool { return strings.HasSuffix(c.name, "cmpswap") }

// float returns the value of some bits, and what they are after flushing.
func (c atomicCase) float(bits uint64) (float64, uint64) {
	if c.bytes == 8 {
		return math.Float64frombits(bits), bits
	}
	if c.flush && bits&0x7f800000 == 0 {
		bits &= 1 << 31
	}
	return float64(math.Float32frombits(uint32(bits))), bits
}

// apply is the manuals' description. A compare-and-swap compares with second.
func (c atomicCase) apply(old, data, second uint64) uint64 {
	pick := func(c bool, x, y uint64) uint64 { return map[bool]uint64{true: x, false: y}[c] }
	less := int64(data<<(64-8*c.bytes)) < int64(old<<(64-8*c.bytes))
	if c.name[0] == 'f' {
		return c.applyFloat(old, data, second)
	}
	result, ok := map[string]uint64{
		"swap": data, "add": old + data, "sub": old - data, "rsub": data - old, "csub": pick(old < data, 0, old-data),
		"and": old & data, "or": old | data, "xor": old ^ data, "mskor": old&^data | second,
		"umin": min(old, data), "umax": max(old, data), "smin": pick(less, data, old), "smax": pick(less, old, data),
		"inc": pick(old >= data, 0, old+1), "dec": pick(old == 0 || old > data, data, old-1),
		"cmpswap": pick(old == second, data, old), "wrap": pick(old >= data, old-data, old+second),
	}[c.name]
	if !ok {
		panic("no model of " + c.mnemonic)
	}
	return result
}

func (c atomicCase) applyFloat(old, data, second uint64) uint64 {
	quiet := map[int]uint64{4: 1 << 22, 8: 1 << 51}[c.bytes]
	x, flushedOld := c.float(old)
	y, flushedData := c.float(data)
	signalling := c.name == "fadd"
	switch z, _ := c.float(second); {
	case c.compares() && x == z:
		return flushedData
	case c.compares():
		return flushedOld
	case math.IsNaN(x) && (signalling || old&quiet == 0):
		return old | quiet
	case math.IsNaN(y) && (signalling || data&quiet == 0):
		return data | quiet
	case c.name == "fadd" && math.IsNaN(x+y):
		return 0xffc00000
	case c.name == "fadd":
		_, sum := c.float(uint64(math.Float32bits(float32(x) + float32(y))))
		return sum
	case math.IsNaN(y):
		return old
	case math.IsNaN(x):
		return data
	case c.name == "fmin" && math.Float64bits(min(x, y)) == math.Float64bits(x),
		c.name == "fmax" && math.Float64bits(max(x, y)) == math.Float64bits(x):
		return old
	}
	return data
}

var atomicEdges = map[int][]uint64{
	4: {0, 1, 2, 0x80000000, 0x80000001, 0x7fffffff, 0xffffffff, 0x7f800000, 0xff800000, 0x7f800001, 0x3f800000, 0xbf800000, 0x00800000},
	8: {0, 1, 1<<32 - 1, 1 << 32, 1 << 63, 1<<63 - 1, 1<<64 - 1, 0x7ff << 52, 0xfff << 52, 0x7ff<<52 | 1, 0x3ff << 52, 0xbff << 52},
}

func (r *memoryRig) atomicValue(bytes int) uint64 {
	if edges := atomicEdges[bytes]; r.IntN(4) != 0 {
		return edges[r.IntN(len(edges))]
	}
	return r.Uint64() >> (64 - 8*bytes)
}

// atomicOperands has the values of each thread, which are in v[12:13], v[8:9] and v[10:11].
type atomicOperands struct{ old, data, second []uint64 }

func (r *memoryRig) atomicOperands(bytes int) (o atomicOperands) {
	for i := range r.threads {
		o.old, o.data, o.second = append(o.old, r.atomicValue(bytes)), append(o.data, r.atomicValue(bytes)), append(o.second, r.atomicValue(bytes))
		switch i % 8 {
		case 0, 1:
			o.second[i] = o.old[i]
		case 2:
			o.data[i] = o.old[i]
		case 3:
			o.second[i] = o.old[i] ^ 1<<(8*bytes-1)
		}
	}
	for w := range bytes / 4 {
		for n, values := range [][]uint64{o.data, o.second, o.old} {
			r.set(8+2*n+w, func(i int) uint32 { return uint32(values[i] >> (32 * w)) })
		}
	}
	return o
}

// atomicText returns an atomic on the copies of the data that it makes, and whether it leaves the old value in v16.
func (p memoryPath) atomicText(c atomicCase) (text string, returns bool) {
	words := c.bytes / 4
	dst, data := vgprRange(16, words), vgprRange(16, words)
	text = fmt.Sprintf("v_mov_b32 v16, v8\nv_mov_b32 v17, v9\nv_mov_b32 v%d, v10\nv_mov_b32 v%d, v11\n%s ", 16+words, 17+words, c.mnemonic)
	switch {
	case p.family == "ds" && c.compares():
		data = vgprRange(16+words, words) + ", " + data
	case c.name == "mskor" || c.name == "wrap":
		data += ", " + vgprRange(16+words, words)
	case c.compares():
		data = vgprRange(16, 2*words)
	}
	operands := fmt.Sprintf(p.store, data)
	switch {
	case p.family == "buffer":
		return text + operands + " glc", true
	case p.family != "ds":
		return text + dst + ", " + operands + " glc", true
	case strings.Contains(c.mnemonic, "_src2"):
		return text + "v4 offset:2", false
	case strings.Contains(c.mnemonic, "_rtn"):
		return text + dst + ", " + operands, true
	}
	return text + operands, false
}

// atomics tries each case on a place of each thread's own, which has the old value and then the data.
func (r *memoryRig) atomics(p memoryPath, cases []atomicCase, bytes int, o atomicOperands) {
	words := bytes / 4
	load, store := p.mnemonic(transferLoads[3+words]), p.mnemonic(transferStores[4-words])
	if p.family == "ds" {
		r.do("%s v4, %s offset:8", store, vgprRange(8, words))
	}
	for _, c := range cases {
		if c.bytes != bytes {
			continue
		}
		text, returns := p.atomicText(c)
		r.do("%s "+p.store+"\n%s\n%s "+p.load, store, vgprRange(12, words), text, load, vgprRange(20, words))
		for w := range words {
			if returns {
				r.expect(c.mnemonic+" gives", 16+w, func(i int) uint32 { return uint32(o.old[i] >> (32 * w)) })
			}
			r.expect(c.mnemonic+" leaves", 20+w, func(i int) uint32 { return uint32(c.apply(o.old[i], o.data[i], o.second[i]) >> (32 * w)) })
		}
	}
	r.do("%s "+p.store, store, vgprRange(12, words))
	for i := 0; i < r.threads && p.space == "global"; i++ {
		r.memory.setNumber(16*i, bytes, o.old[i])
	}
}

// TestMemoryAtomics tries every atomic mnemonic in each space that it can reach.
func TestMemoryAtomics(t *testing.T) {
	t.Parallel()
	tried := map[string]bool{}
	for _, tg := range []kit.Target{kit.GFX1030W32, kit.GFX900} {
		for n, p := range memoryPaths {
			cases := slices.DeleteFunc(atomicCases(tg.Arch, p.family), func(c atomicCase) bool { return tried[c.mnemonic+p.space] })
			for _, c := range cases {
				tried[c.mnemonic+p.space] = true
			}
			for _, bytes := range []int{4, 8} {
				sized := slices.DeleteFunc(slices.Clone(cases), func(c atomicCase) bool { return c.bytes != bytes })
				// A driver's time grows faster than a program.
				for some := range slices.Chunk(sized, 16) {
					t.Run(fmt.Sprint(p.name, " from ", some[0].mnemonic), func(t *testing.T) {
						r := newMemoryRigOf(t, tg, 1, 512, 8192)
						r.settings = append(r.settings, map[string][]kit.Setting{"lds": {kit.LDS(8192)}, "scratch": {kit.Scratch(16)}}[p.space]...)
						if r.spaced(16, 0); p.space == "scratch" {
							r.do("v_and_b32 v4, 8, v0")
						}
						r.do("s_and_b32 s4, s4, -8")
						p.prepare(r)
						r.atomics(p, some, bytes, r.atomicOperands(bytes))
						r.run(optionsFor(tg, n+bytes/4))
					})
				}
			}
		}
	}
}

// TestMemoryFloatAtomics tries many sums, with subnormals kept and flushed.
func TestMemoryFloatAtomics(t *testing.T) {
	t.Parallel()
	for _, mode := range []program.FloatMode{0xc0, 0xf0} {
		r := newMemoryRig(t, kit.GFX1030W64, 512, 4)
		r.settings = append(r.settings, kit.LDS(1024), kit.Modes(mode, false, true))
		r.do("v_lshlrev_b32 v4, 4, v0")
		o := r.atomicOperands(4)
		for i := r.threads / 8; i < r.threads; i++ {
			// Exponents that are close, and often near either end, exercise rounding and cancellation.
			exponent := []int{r.IntN(255), r.IntN(4), 254}[i%3]
			near := min(max(exponent+r.IntN(1+i%28)-i%28/2, 0), 254)
			o.old[i] = uint64(r.Uint32()&0x807fffff) | uint64(exponent)<<23
			o.data[i] = (o.old[i]^r.Uint64()>>r.IntN(64)^r.Uint64()&(1<<31))&0x807fffff | uint64(near)<<23
		}
		r.set(12, func(i int) uint32 { return uint32(o.old[i]) })
		r.set(8, func(i int) uint32 { return uint32(o.data[i]) })
		cases := slices.DeleteFunc(atomicCases(r.Arch, "ds"), func(c atomicCase) bool { return c.name[0] != 'f' })
		for i := range cases {
			cases[i].flush = mode == 0xc0
		}
		r.atomics(memoryPaths[4], cases, 4, o)
		r.run(memoryOptions[0])
	}
}

// TestMemoryContention has all threads of several waves at the same few bytes.
func TestMemoryContention(t *testing.T) {
	t.Parallel()
	const threads = 256
	for _, tg := range []kit.Target{kit.GFX900, kit.GFX1030W32} {
		r := newMemoryRigOf(t, tg, 1, threads, 64)
		lds := r.withLDS(append(make(memoryBytes, 512), r.noise(512)...))
		r.do("v_mov_b32 v4, 0\nv_mov_b32 v8, 99\nv_mov_b32 v9, 1.0\nv_mov_b32 v10, -3\nv_mov_b32 v11, 1")
		r.do("ds_inc_u32 v4, v8\nds_add_f32 v4, v9 offset:4\nds_add_u64 v4, v[10:11] offset:8\nds_dec_u64 v4, v[10:11] offset:72")
		lds.setNumber(0, 4, threads%100)
		lds.setNumber(4, 4, uint64(math.Float32bits(threads)))
		lds.setNumber(8, 8, threads*0x1fffffffd)
		lds.setNumber(72, 8, 0x1fffffffd-(threads-1))

		data := r.setNoise(12, 1)
		r.do("ds_write_b8 v0, v12 offset:513")
		r.preset(0, 4, 0)
		r.preset(8, 8, 0)
		r.do("global_atomic_inc v4, v8, s[4:5]\nglobal_atomic_dec_x2 v4, v[10:11], s[4:5] offset:8")
		r.memory.setNumber(0, 4, threads%100)
		r.memory.setNumber(8, 8, 0x1fffffffd-(threads-1))
		for i := range threads {
			lds[513+i] = data[i][0]
		}
		r.expectLDS(lds)
		r.run(memoryOptions...)
	}
}

// TestMemoryAtomicsOutOfRange expects zero from each, and no change.
func TestMemoryAtomicsOutOfRange(t *testing.T) {
	t.Parallel()
	r := newMemoryRig(t, kit.GFX1030W32, 1, memoryPage)
	r.mapped = func(int) bool { return true }
	lds := r.withLDS(r.noise(1024))
	r.set(4, func(i int) uint32 { return uint32(memoryPage + 8*i) })
	r.do("s_mov_b64 s[20:21], s[4:5]\ns_mov_b32 s22, 8\ns_mov_b32 s23, %#x\nv_lshlrev_b32 v5, 2, v0", rawBufferWord(10))
	for _, text := range []string{
		"ds_add_rtn_u32 v8, v4, v8", "ds_wrxchg_rtn_b64 v[8:9], v4, v[8:9]", "global_atomic_inc v8, v4, v8, s[4:5] glc",
		"buffer_atomic_swap v8, v5, s[20:23], 0 offen offset:8 glc", "buffer_atomic_swap_x2 v[8:9], off, s[20:23], 0 offset:4 glc",
	} {
		r.do("v_mov_b32 v8, 7\nv_mov_b32 v9, 7\n%s", text)
		r.expect(text, 8, func(int) uint32 { return 0 })
	}
	r.expectLDS(lds)
	r.run(memoryOptions[0])
}

// TestMemoryFlatMixed sends the lanes of one instruction to all three spaces.
func TestMemoryFlatMixed(t *testing.T) {
	t.Parallel()
	r := newMemoryRig(t, kit.GFX1030W32, 1, 1024)
	lds := r.withLDS(r.noise(1024))
	scratch, check := r.withScratch()
	data := r.setNoise(8, 1)
	offsets := r.set(4, func(i int) uint32 { return uint32(4 * i % [3]int{1024, 1024, scratchUnderTest}[i%3]) })
	r.set(5, func(i int) uint32 { return [3]uint32{0, reflection.SharedAperture, reflection.PrivateAperture}[i%3] })
	r.pointAt(6, 4, 4)
	r.do("v_cmp_eq_u32 vcc_lo, 0, v5\nv_cndmask_b32 v4, v4, v6, vcc_lo\nv_cndmask_b32 v5, v5, v7, vcc_lo\nflat_atomic_add v9, v[4:5], v8 glc")
	r.expect("flat_atomic_add", 9, func(i int) uint32 {
		m := [3]memoryBytes{r.memory, lds, scratch[i]}[i%3]
		old := m.word(int(offsets[i]))
		m.setNumber(int(offsets[i]), 4, uint64(old+data[i].word(0)))
		return old
	})
	check()
	r.expectLDS(lds)
	r.run(memoryOptions...)
}

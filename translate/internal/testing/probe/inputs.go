package probe

import (
	"math"
	"math/rand/v2"

	"github.com/wavelift/wavelift/isa"
)

// A column is a place in a row of inputs, in dwords. Each lane has a row in
// VGPRs and each wave one in SGPRs.
type column uint8

// The columns. Those of a type hold three sources in a run.
const (
	ints      column = 0
	old       column = 3 // what a destination holds beforehand
	shorts    column = 4
	exponents column = 7
	singles   column = 8
	flags     column = 11 // bits for SCC, M0 and masks
	halves    column = 12
	active    column = 15 // zero in the lanes that a masked case leaves out
	doubles   column = 16
	longs     column = 22
	columns          = 28
)

// A row takes 128 bytes, so that its address is a shift.
type row [32]uint32

// columnOf returns the column of source n for a type.
func columnOf(t isa.Type, n int) column {
	switch t {
	case isa.F16, isa.F16x2:
		return halves + column(n)
	case isa.F32, isa.BF16, isa.BF16x2:
		return singles + column(n)
	case isa.F32x2:
		return [...]column{singles, singles + 2, singles}[n]
	case isa.F64:
		return doubles + column(2*n)
	case isa.B64, isa.I64, isa.U64:
		return longs + column(2*n)
	case isa.B16, isa.I16, isa.U16, isa.I16x2, isa.U16x2:
		return shorts + column(n)
	}
	return ints + column(n)
}

// edgeCount is the number of edge values of each type. Rows hold every pair of them.
const edgeCount = 40

type edges [edgeCount]uint64

// Beside the limits of each width, the integers are shift counts, the offsets
// and sizes of s_bfe, the selectors of v_perm_b32, and ties for conversions.
var (
	intEdges = edges{
		0, 1, 2, 3, 4, 8, 15, 16, 24, 31, 32, 33, 63, 64, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff,
		0x10000, 0x7fffff, 0x800000, 0xffffff, 0x1000001, 0x1000003, 0x7ffffffe, 0x7fffffff, 0x80000000, 0x80000001,
		0xffff8000, 0xffffff80, 0xfffffffe, 0xffffffff, 0x00080004, 0x0008001c, 0x00200000, 0x00400021, 0x0b0a0908, 0x0d0c0700,
	}
	shortEdges = edges{
		0, 1, 2, 3, 4, 7, 8, 15, 16, 17, 31, 32, 0x7f, 0x80, 0xb5, 0xb6, 0xfe, 0xff, 0x100, 0x101,
		0x801, 0x803, 0xfff, 0x3fff, 0x4000, 0x5555, 0x7ffe, 0x7fff, 0x8000, 0x8001, 0xaaaa, 0xc000,
		0xff00, 0xff7f, 0xff80, 0xffe0, 0xffef, 0xfff0, 0xfffe, 0xffff,
	}
	longEdges = edges{
		0, 1, 2, 31, 32, 63, 64, 0xf0, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1 << 32, 1<<32 + 1, 1<<32 | 1<<31, 1<<33 - 1, 1 << 33,
		1 << 47, 1<<48 - 1, 1 << 62, 1<<63 - 2, 1<<63 - 1, 1 << 63, 1<<63 + 1, 1<<63 | 1<<31, 1<<63 | (1<<32 - 1),
		0x7fffffff_00000000, 0xffffffff_00000000, 0xffffffff_00000001, 0xffffffff_7fffffff, 0xffffffff_80000000,
		0xfffffffe_ffffffff, 1<<64 - 2, 1<<64 - 1, 0x55555555_55555555, 0xaaaaaaaa_aaaaaaaa, 0x12480000_00008421,
		0x00ff00ff_00ff00ff, 0xffff0000_fff0ffff, 0xc0000000_00000000, 0x00000001_fffffffe,
	}
	halfEdges = edges{
		0, 0x8000, 1, 0x8001, 0x3ff, 0x83ff, 0x200, 0x400, 0x8400, 0x401, 0x7bff, 0xfbff, 0x7c00, 0xfc00, 0x7e00, 0xfe00, 0x7d00,
		0x3c00, 0xbc00, 0x3c01, 0x3bff, 0x3800, 0xb800, 0x37ff, 0x3400, 0x3e00, 0xbe00, 0x4000, 0xc000, 0x4100, 0x4200,
		0x1000, 0x9000, 0x5bf8, 0x5c00, 0x63ff, 0x6400, 0x77ff, 0x7800, 0xf800,
	}
	singleEdges = edges{
		0, 1 << 31, 1, 0x807fffff, 0x00400000, 0x00800000, 0x80800000, 0x00800001, 0x7f7fffff, 0xff7fffff, 0x7f000000,
		0x7f800000, 0xff800000, 0x7fc00000, 0xffc00000, 0x7fa00000, 0x3f800001, 0x3f7fffff, 0x3effffff, 0x4effffff,
		single(1), single(-1), single(0.5), single(-0.5), single(0.25), single(1.5), single(-2.5), single(2),
		single(-0x1p-30), single(0x1p-25), single(0x1.8p-15), single(1 + 0x1p-11), single(255.5), single(65520), single(-65536),
		single(0x1p23 + 1), single(0x1p31), single(-0x1p31), single(0x1p32), single(-126.5),
	}
	doubleEdges = edges{
		0, 1 << 63, 1, 1<<63 | (1<<52 - 1), 1 << 51, 1 << 52, 1<<63 | 1<<52, 1<<52 + 1, 0x7ff << 52, 0xfff << 52,
		0x7ff8 << 48, 0xfff8 << 48, 0x7ff4 << 48, 0x7ff<<52 | 1, double(math.MaxFloat64), double(-math.MaxFloat64), double(0x1p1023),
		double(1), double(-1), double(1 + 0x1p-52), double(1 - 0x1p-53), double(0.5 - 0x1p-54), double(0.5), double(-0.5),
		double(1.5), double(-2.5), double(2), double(-0x1p-60), double(1 + 0x1p-24), double(1 + 0x1p-24 + 0x1p-52),
		double(0x1p-150), double(0x1.8p-127), double(0x1p128 - 0x1p103), double(0x1p31 - 0.5), double(0x1p31),
		double(-0x1p31 - 1), double(0x1p32 - 0.5), double(0x1p32), double(0x1p52 + 1), double(0x1p946),
	}
)

func single(x float32) uint64 { return uint64(math.Float32bits(x)) }
func double(x float64) uint64 { return math.Float64bits(x) }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomBits favours short numbers and their complements.
func randomBits(r *rand.Rand, size int) uint64 {
	x := r.Uint64() >> (64 - size)
	short := x >> r.IntN(size)
	return pick(r, x, x, short, ^short&(1<<size-1))
}

// randomFloat favours numbers near one, whose sums and products need rounding.
func randomFloat(r *rand.Rand, size, fraction int) uint64 {
	x, bias := r.Uint64()>>(64-size), 1<<(size-fraction-2)-1
	if r.IntN(4) == 0 {
		return x
	}
	spread := pick(r, 3, min(bias, 34))
	exponent := uint64(bias - spread + r.IntN(2*spread+1))
	return x&(1<<(size-1)|(1<<fraction-1)) | exponent<<fraction
}

// A pool is the values of one type.
type pool struct {
	first  column
	size   int
	edges  *edges
	random func(*rand.Rand) uint64
}

var pools = []pool{
	{ints, 32, &intEdges, func(r *rand.Rand) uint64 { return randomBits(r, 32) }},
	{shorts, 16, &shortEdges, func(r *rand.Rand) uint64 { return randomBits(r, 16) }},
	{longs, 64, &longEdges, func(r *rand.Rand) uint64 { return randomBits(r, 64) }},
	{halves, 16, &halfEdges, func(r *rand.Rand) uint64 { return randomFloat(r, 16, 10) }},
	{singles, 32, &singleEdges, func(r *rand.Rand) uint64 { return randomFloat(r, 32, 23) }},
	{doubles, 64, &doubleEdges, func(r *rand.Rand) uint64 { return randomFloat(r, 64, 52) }},
}

func (p *pool) any(r *rand.Rand) uint64 { return pick(r, p.edges[r.IntN(edgeCount)], p.random(r)) }

// AllRows is the number of rows of inputs. Any smaller number is a random sample of them.
const AllRows = 2048

// makeRows returns every pair of edge values as the first two sources, and
// random values, in a random order.
func makeRows(seed uint64) []row {
	r := rand.New(rand.NewPCG(seed, 1))
	rows := make([]row, AllRows)
	for i := range rows {
		row := &rows[i]
		for _, p := range pools {
			sources := [3]uint64{p.random(r), p.random(r), p.random(r)}
			if i < edgeCount*edgeCount {
				sources = [3]uint64{p.edges[i/edgeCount], p.edges[i%edgeCount], p.any(r)}
			} else if i%4 == 0 {
				sources[2] = cancelling(p.first, sources)
			}
			for n, x := range sources {
				switch at := int(p.first) + n; p.size {
				case 16:
					row[at] = uint32(x | p.any(r)<<16)
				case 32:
					row[at] = uint32(x)
				default:
					row[at+n], row[at+n+1] = uint32(x), uint32(x>>32)
				}
			}
		}
		reach := pick(r, 4, 40, 300, 2200)
		row[exponents] = pick(r, uint32(r.IntN(2*reach+1)-reach), uint32(r.IntN(2*reach+1)-reach), uint32(r.IntN(24)), uint32(pools[0].any(r)))
		row[old], row[flags], row[active] = r.Uint32(), r.Uint32(), r.Uint32N(4)
	}
	r.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return rows
}

// cancelling returns an addend that leaves only the rounding error of the
// product, which tells a fused multiply-add from the other kind.
func cancelling(first column, sources [3]uint64) uint64 {
	switch first {
	case singles:
		return single(-math.Float32frombits(uint32(sources[0])) * math.Float32frombits(uint32(sources[1])))
	case doubles:
		return double(-math.Float64frombits(sources[0]) * math.Float64frombits(sources[1]))
	}
	return sources[2]
}

// Value returns a dword from the pool of a type: an edge value or a random one. Of a double, it is the high one.
func Value(r *rand.Rand, t isa.Type) uint32 {
	for _, p := range pools {
		switch {
		case p.first != columnOf(t, 0) || p.first == longs:
		case p.size == 16:
			return uint32(p.any(r) | p.any(r)<<16)
		default:
			return uint32(p.any(r) >> (p.size - 32))
		}
	}
	return uint32(pools[0].any(r))
}

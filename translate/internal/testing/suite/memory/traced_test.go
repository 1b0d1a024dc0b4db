package memory

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

var tracedRounds = flag.Int("buffers.count", 0, "the random programs that TestTracedBuffers runs for each target and mode; 0 gives a mode only some targets")

// Where a tracedProgram's memory lies. The buffers start just before the end of a page.
const (
	tableAddress  = 0x7_0000_0000
	ioAddress     = 0x8_0000_0000
	memoryAddress = 0x9_0000_0000 - 32
	tracedLanes   = 128
	tracedRoom    = 4 << 10
)

// A tracedProgram goes through descriptors in a table at s[0:1], while it works out what each access must do.
// One in s[8:11] is for rows of inputs and outputs, with a word for each lane.
type tracedProgram struct {
	kit.Target
	*rand.Rand
	// The stores come after all the loads.
	loads, stores   strings.Builder
	table, io, want []uint32
	names           []string
	initial, memory memoryBytes
	// touched lists the bytes of memory that are reached.
	touched []touch
}

type touch struct {
	at, bytes int
	written   bool
}

func newTracedProgram(tg kit.Target, seed uint64, buffers int) *tracedProgram {
	p := &tracedProgram{Target: tg, Rand: rand.New(rand.NewPCG(seed, uint64(tg.Arch))), initial: make(memoryBytes, buffers*tracedRoom)}
	for i := range p.initial {
		p.initial[i] = byte(p.Uint32())
	}
	p.memory = slices.Clone(p.initial)
	fmt.Fprintf(&p.loads, "s_mov_b32 s8, 0\ns_mov_b32 s9, %d\ns_mov_b32 s10, 1 << 20\ns_mov_b32 s11, %#x\nv_lshlrev_b32 v1, 2, v0\n",
		ioAddress>>32, rawBufferWord(tg.Arch.Generation()))
	p.stores.WriteString("s_waitcnt 0\ns_barrier\nv_mov_b32 v6, 0x07070707\nv_mov_b32 v7, v6\nv_mov_b32 v8, v6\n")
	return p
}

// row adds a row of words, and returns the operands that reach it.
func (p *tracedProgram) row(to *strings.Builder, name string, before, after func(lane int) uint32) string {
	fmt.Fprintf(to, "s_mov_b32 s12, %d\n", 4*len(p.io))
	for lane := range tracedLanes {
		p.io, p.want = append(p.io, before(lane)), append(p.want, after(lane))
	}
	p.names = append(p.names, name)
	return "v1, s[8:11], s12 offen"
}

// set gives a VGPR values of which the translator knows only a mask.
func (p *tracedProgram) set(to *strings.Builder, v int, mask uint32, values []uint32) {
	value := func(lane int) uint32 { return values[lane] }
	fmt.Fprintf(to, "buffer_load_dword v%d, %s\nv_and_b32 v%[1]d, %#[3]x, v%[1]d\n", v, p.row(to, "input", value, value), mask)
}

func (p *tracedProgram) expect(name, register string, value func(lane int) uint32) {
	fmt.Fprintf(&p.loads, "v_mov_b32 v2, %s\nbuffer_store_dword v2, %s\n", register, p.row(&p.loads, name, func(int) uint32 { return 0 }, value))
}

func (p *tracedProgram) read(at, bytes int) uint32 {
	p.touched = append(p.touched, touch{at, bytes, false})
	return uint32(p.initial.number(at, bytes))
}

// use adds a descriptor to the table, and returns the code that puts it in s[20:23].
func (p *tracedProgram) use(d bufferDescriptor) string {
	address := uint64(memoryAddress + d.base)
	p.table = append(p.table, uint32(address), uint32(address>>32)|d.word1(), uint32(d.records), d.word3())
	return fmt.Sprintf("s_mov_b32 s13, %d\ns_load_dwordx4 s[20:23], s[0:1], s13\n", 4*(len(p.table)-4))
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// addBuffer makes random accesses through a random descriptor. Most are of the kinds that real programs have.
func (p *tracedProgram) addBuffer(n int) {
	r := p.Rand
	d := bufferDescriptor{
		generation: p.Arch.Generation(), base: n*tracedRoom + oneOf(r, 0, 32, 4, 20, 28, 1, 6), stride: oneOf(r, 0, 0, 16, 48, 6),
		records: oneOf(r, 0, 5, 12, 30, 44), scalar: oneOf(r, 0, 0, 8), elementSize: 1, mode: r.IntN(4),
		swizzled: r.IntN(12) == 0, unbound: r.IntN(12) == 0,
	}
	if r.IntN(2) == 0 {
		d.mode = map[bool]int{true: 3, false: r.IntN(2)}[d.stride == 0]
	}
	load := p.use(d)
	p.loads.WriteString(load)
	kind := r.IntN(3)
	if kind != 0 {
		p.scalarLoads(d)
	}
	if kind == 1 {
		return
	}
	indexed, mask := d.stride != 0 && r.IntN(4) != 0, oneOf[uint32](r, 0, 0xc, 0x30, ^uint32(3), ^uint32(15), ^uint32(0))
	if d.swizzled {
		mask &^= 3
	}
	index, offset := make([]uint32, tracedLanes), make([]uint32, tracedLanes)
	for lane := range tracedLanes {
		index[lane], offset[lane] = r.Uint32N(48)*suite.BitIf(indexed, 0), r.Uint32N(64)&mask
	}
	operands := fmt.Sprintf("v5, s[20:23], %d offen", d.scalar)
	if indexed {
		operands = fmt.Sprintf("v[4:5], s[20:23], %d idxen offen", d.scalar)
	}
	at := func(lane, skip, bytes int) int {
		return d.locate(lane, indexed, int(index[lane]), int(offset[lane])+skip, bytes)
	}
	prepare := func(to *strings.Builder) {
		p.set(to, 4, ^uint32(0), index)
		p.set(to, 5, mask, offset)
	}
	prepare(&p.loads)
	name := fmt.Sprintf("%+v, %s under %#x", d, operands, mask)
	fmt.Fprintf(&p.loads, "buffer_load_dwordx3 v[10:12], %s offset:4\nbuffer_load_ushort v13, %[1]s offset:2\n", operands)
	for w := range 3 {
		p.expect(fmt.Sprint("word ", w, " of ", name), fmt.Sprint("v", 10+w), func(lane int) uint32 { return p.read(at(lane, 4+4*w, 4), 4) })
	}
	p.expect("a half of "+name, "v13", func(lane int) uint32 { return p.read(at(lane, 2, 2), 2) })
	if r.IntN(2) == 0 {
		return
	}
	p.stores.WriteString(load)
	prepare(&p.stores)
	store := oneOf(r, transfer{vector: "store_dwordx3 v[6:8]", bytes: 12}, transfer{vector: "store_dword v6", bytes: 4},
		transfer{vector: "store_byte v6", bytes: 1}, transfer{vector: "atomic_or v6", bytes: 4})
	atomic := strings.HasPrefix(store.vector, "atomic")
	fmt.Fprintf(&p.stores, "buffer_%s, %s\n", store.vector, operands)
	for lane := range tracedLanes {
		for w := range store.words() {
			size := min(store.bytes, 4)
			where, value := at(lane, 4*w, size), uint64(0x07070707)
			if atomic && where >= 0 {
				where &^= 3
				value |= uint64(p.memory.word(where))
			}
			p.memory.setNumber(where, size, value)
			p.touched = append(p.touched, touch{where, size, true})
		}
	}
}

// scalarLoads reads at constant offsets and, in some buffers, at one that the translator cannot know.
func (p *tracedProgram) scalarLoads(d bufferDescriptor) {
	load := func(words, offset int) {
		fmt.Fprintf(&p.loads, "s_buffer_load_dwordx%d s[24:%d], s[20:23], s14\n", words, 23+words)
		for w := range words {
			p.expect(fmt.Sprintf("scalar word %d at %d of %+v", w, offset, d), fmt.Sprint("s", 24+w), func(int) uint32 {
				if at := offset&^3 + 4*w; at < d.records*max(d.stride, 1) {
					return p.read(d.base&^3+at, 4)
				}
				return 0
			})
		}
	}
	offset := oneOf(p.Rand, 0, 16, 24, 36)
	fmt.Fprintf(&p.loads, "s_mov_b32 s14, %d\n", offset)
	load(4, offset)
	if mask := oneOf[uint32](p.Rand, 0, 0x3c, ^uint32(15), ^uint32(0)); mask != 0 {
		value := (p.Uint32N(64) | suite.BitIf(p.IntN(4) == 0, 31)) & mask
		p.set(&p.loads, 4, ^uint32(0), slices.Repeat([]uint32{value}, tracedLanes))
		fmt.Fprintf(&p.loads, "v_readfirstlane_b32 s14, v4\ns_and_b32 s14, s14, %#x\n", mask)
		load(oneOf(p.Rand, 2, 4), int(value))
	}
}

func (p *tracedProgram) job() *runner.Job {
	return &runner.Job{
		Grid: [3]uint32{tracedLanes, 1, 1}, Args: []runner.Arg{{Buffer: "table"}},
		Buffers: []runner.Buffer{
			{Name: "table", Data: kit.Bytes(p.table), Address: tableAddress}, {Name: "io", Data: kit.Bytes(p.io), Address: ioAddress},
			{Name: "memory", Data: p.initial, Address: memoryAddress},
		},
	}
}

// evaluate gives the values of a reflection's trace, for a table at s[0:1].
func evaluate(r *reflection.Reflection, table []uint32) []uint32 {
	return r.Evaluate(func(p reflection.Parameter) uint32 {
		return uint32(uint64(tableAddress) >> (32 * p.Index))
	}, func(address uint64) uint32 { return table[(address-tableAddress)/4] })
}

func (p *tracedProgram) check(t *testing.T, device *runner.Runner, o translate.Options) *reflection.Reflection {
	t.Helper()
	code := p.Assemble(t, p.loads.String()+p.stores.String()+"s_endpgm", kit.Group(tracedLanes, 1, 1))
	result, err := device.Run(t.Context(), code, p.job(), o)
	if err != nil {
		t.Fatal(err)
	}
	io := kit.Words(result.Buffers["io"])
	if i := firstUnequalWord(io, p.want); i >= 0 {
		t.Errorf("%s: lane %d has %#x, want %#x", p.names[i/tracedLanes], i%tracedLanes, io[i], p.want[i])
	}
	if i := firstUnequalWord(kit.Words(result.Buffers["memory"]), kit.Words(p.memory)); i >= 0 {
		t.Errorf("byte %d of memory is wrong, in the buffer %08x", 4*i, p.table[4*(4*i/tracedRoom):][:4])
	}
	r := &result.Reflection
	values := evaluate(r, p.table)
	for _, x := range p.touched {
		if x.at >= 0 && !slices.ContainsFunc(r.Ranges, func(within reflection.Range) bool {
			address, bytes := within.Extent(values)
			start := int(address) - memoryAddress
			own := start/tracedRoom == x.at/tracedRoom
			return own && start <= x.at && x.at+x.bytes <= start+int(bytes) && (x.written && within.Written || !x.written && within.Read)
		}) {
			t.Fatalf("no range holds %+v, in the buffer %08x", x, p.table[4*(x.at/tracedRoom):][:4])
		}
	}
	if len(r.Unlisted) > 0 {
		t.Errorf("%+v are not listed", r.Unlisted)
	}
	return r
}

// TestTracedBuffers holds every way to reach a traced buffer, and the ranges that are listed for it, to the hardware's rules.
func TestTracedBuffers(t *testing.T) {
	t.Parallel()
	modes := []struct {
		name   string
		o      translate.Options
		device func(testing.TB) *runner.Runner
	}{
		{"as it stands", translate.Options{ListRanges: true}, testdevice.Runner},
		{"whole", translate.Options{ListRanges: true, BindBuffers: true}, testdevice.Robust},
		{"specialized", translate.Options{Buffers: reflection.Specialized}, testdevice.Runner},
		{"storage", translate.Options{Buffers: reflection.Storage}, testdevice.Robust},
		{"uniform", translate.Options{Buffers: reflection.Uniform}, testdevice.Robust},
		{"uniform without robust access", translate.Options{Buffers: reflection.Uniform}, testdevice.Runner},
	}
	for k, tg := range []kit.Target{kit.GFX700, kit.GFX803, kit.GFX900, kit.GFX1030W32} {
		for m, mode := range modes {
			rounds := *tracedRounds
			if rounds == 0 && (m%4 == k || m > 2 && m%4 == (k+2)%4) {
				rounds = 1
			}
			for round := range rounds {
				t.Run(fmt.Sprintf("%v/%s/%d", tg, mode.name, round), func(t *testing.T) {
					buffers := 3
					if mode.o.Binds() && !mode.o.BindBuffers {
						buffers = 8
					}
					p := newTracedProgram(tg, uint64(round*len(modes)+m), buffers)
					for n := range buffers {
						p.addBuffer(n)
					}
					r := p.check(t, mode.device(t), mode.o)
					for _, x := range r.Unbound {
						excused := x.Reason == reflection.ReasonSwizzled || x.Reason == reflection.ReasonTooLarge || x.Written && x.Reason == reflection.ReasonPartialWord
						if r.Buffers != "" && !excused {
							t.Errorf("an access is not bound: %+v", x)
						}
					}
				})
			}
		}
	}
}

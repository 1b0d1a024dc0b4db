package memory

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// A memoryRig writes a program step by step, while its test works out what each step must do.
// The address of the memory under test is in s[4:5]. Steps may use v4 to v39 and s20 to s59.
type memoryRig struct {
	kit.Target
	*rand.Rand
	t *testing.T
	// group is the threads of a workgroup, and threads those of the grid.
	group, threads int
	settings       []kit.Setting

	text    strings.Builder
	inputs  []uint32
	outputs []uint32
	names   []string

	// memory is as the steps so far must leave it, and initial as it starts.
	memory, initial memoryBytes
	// mapped, if set, puts each page of the memory in an allocation of its own, or in none.
	mapped func(page int) bool
}

// memoryBytes is memory in which all past the end reads as zero and cannot be written.
type memoryBytes []byte

func (m memoryBytes) read(at, n int) []byte {
	out := make([]byte, n)
	if at >= 0 && at+n <= len(m) {
		copy(out, m[at:])
	}
	return out
}

func (m memoryBytes) write(at int, data []byte) {
	if at >= 0 && at+len(data) <= len(m) {
		copy(m[at:], data)
	}
}

func (m memoryBytes) word(at int) uint32 { return binary.LittleEndian.Uint32(m.read(at, 4)) }

func (m memoryBytes) number(at, n int) uint64 {
	return binary.LittleEndian.Uint64(append(m.read(at, n), make([]byte, 8)...))
}

func (m memoryBytes) setNumber(at, n int, v uint64) {
	m.write(at, binary.LittleEndian.AppendUint64(nil, v)[:n])
}

const memoryPage = 1 << reflection.PageBits

// newMemoryRig starts a program for some groups of one wave.
func newMemoryRig(t *testing.T, tg kit.Target, groups, bytes int) *memoryRig {
	return newMemoryRigOf(t, tg, groups, int(tg.Wave), bytes)
}

func newMemoryRigOf(t *testing.T, tg kit.Target, groups, group, bytes int) *memoryRig {
	r := &memoryRig{Target: tg, Rand: rand.New(rand.NewPCG(1, uint64(tg.Arch))), t: t, group: group, threads: groups * group}
	r.memory = r.noise(bytes)
	r.initial = slices.Clone(r.memory)
	r.settings = []kit.Setting{kit.Group(uint32(group), 1, 1)}
	r.do("s_and_b32 s0, s0, -16\ns_and_b32 s2, s2, -16\ns_mov_b32 m0, -1\ns_mul_i32 s19, s16, %d", group)
	r.do("s_mov_b32 s62, -1\ns_mov_b32 s63, %#x", rawBufferWord(r.generation()))
	r.do("v_mad_u32_u24 v3, v0, 1, s19\nv_lshlrev_b32 v3, 2, v3\ns_lshl_b32 s19, s19, 2")
	return r
}

// spaced gives v4 offsets that the translator can tell apart, but whose alignment it knows only from the step.
func (r *memoryRig) spaced(step, start int) []uint32 {
	r.do("v_mov_b32 v4, %d\ns_mov_b32 s59, %d\nv_mad_u32_u24 v4, v0, s59, v4", start, step)
	return r.each(func(i int) uint32 { return uint32(start + i%r.group*step) })
}

func (r *memoryRig) generation() int { return r.Arch.Generation() }

func (r *memoryRig) noise(bytes int) memoryBytes {
	out := make(memoryBytes, bytes)
	for i := range out {
		out[i] = byte(r.Uint32())
	}
	return out
}

// preset changes what the memory starts as.
func (r *memoryRig) preset(at, n int, v uint64) {
	r.memory.setNumber(at, n, v)
	r.initial.setNumber(at, n, v)
}

func (r *memoryRig) has(mnemonic string) bool {
	op, ok := isa.LookupOp(mnemonic)
	if !ok {
		r.t.Fatalf("there is no %s", mnemonic)
	}
	return len(op.Encodings(r.Arch)) > 0
}

func (r *memoryRig) do(format string, args ...any) { fmt.Fprintf(&r.text, format+"\n", args...) }

// pointAt adds a VGPR to a pair of SGPRs.
func (r *memoryRig) pointAt(pair, offset, base int) {
	carry := "vcc"
	if r.Wave == isa.Wave32 {
		carry = "vcc_lo"
	}
	r.do("v_mad_u64_u32 v[%d:%d], %s, v%d, 1, s[%d:%d]", pair, pair+1, carry, offset, base, base+1)
}

// row makes an access to this thread's word in a row of the inputs or the outputs.
func (r *memoryRig) row(base, first int, global, buffer string) {
	r.do("s_add_u32 s60, s%d, %d\ns_addc_u32 s61, s%d, 0", base, 4*first, base+1)
	if r.generation() >= 9 {
		r.do("%s", global)
	} else {
		r.do("s_and_b32 s61, s61, 0xffff\n%s, v3, s[60:63], 0 offen", buffer)
	}
}

func (r *memoryRig) each(value func(thread int) uint32) []uint32 {
	out := make([]uint32, r.threads)
	for i := range out {
		out[i] = value(i)
	}
	return out
}

// set loads a VGPR with values that the translator cannot know.
func (r *memoryRig) set(v int, value func(thread int) uint32) []uint32 {
	r.row(0, len(r.inputs), fmt.Sprintf("global_load_dword v%d, v3, s[60:61]", v), fmt.Sprint("buffer_load_dword v", v))
	values := r.each(value)
	r.inputs = append(r.inputs, values...)
	return values
}

// setScalar is set for an SGPR.
func (r *memoryRig) setScalar(s int, value func(group int) uint32) {
	r.do("s_add_u32 s60, s19, %d\ns_load_dword s%d, s[0:1], s60", 4*len(r.inputs), s)
	r.inputs = append(r.inputs, r.each(func(thread int) uint32 { return value(thread / r.group) })...)
}

// setNoise fills some VGPRs, and returns their bytes in each thread.
func (r *memoryRig) setNoise(v, words int) []memoryBytes {
	out := make([]memoryBytes, r.threads)
	for i := range out {
		out[i] = r.noise(4 * words)
	}
	for w := range words {
		r.set(v+w, func(thread int) uint32 { return out[thread].word(4 * w) })
	}
	return out
}

func (r *memoryRig) expect(name string, v int, value func(thread int) uint32) {
	r.row(2, len(r.outputs), fmt.Sprintf("global_store_dword v3, v%d, s[60:61]", v), fmt.Sprint("buffer_store_dword v", v))
	r.outputs, r.names = append(r.outputs, r.each(value)...), append(r.names, fmt.Sprintf("%s, v%d", name, v))
}

func (r *memoryRig) expectScalar(name string, s int, value func(group int) uint32) {
	r.do("v_mov_b32 v42, s%d", s)
	r.expect(fmt.Sprintf("%s, s%d", name, s), 42, func(thread int) uint32 { return value(thread / r.group) })
}

// eachLDSRow gives v43 the address of this thread's word in each row of LDS in turn.
func (r *memoryRig) eachLDSRow(bytes int, visit func(at func(thread int) int)) {
	for start := 0; start < bytes; start += 4 * r.group {
		r.do("v_lshlrev_b32 v43, 2, v0\nv_or_b32 v43, %d, v43", start)
		visit(func(thread int) int { return start + 4*thread })
	}
}

// withLDS gives the one group LDS that holds these bytes.
func (r *memoryRig) withLDS(lds memoryBytes) memoryBytes {
	r.settings = append(r.settings, kit.LDS(uint32(len(lds))))
	r.eachLDSRow(len(lds), func(at func(int) int) {
		r.set(42, func(thread int) uint32 { return lds.word(at(thread)) })
		r.do("ds_write_b32 v43, v42")
	})
	r.do("s_barrier")
	return lds
}

func (r *memoryRig) expectLDS(lds memoryBytes) {
	r.do("s_mov_b32 m0, -1\ns_barrier")
	r.eachLDSRow(len(lds), func(at func(int) int) {
		r.do("ds_read_b32 v42, v43")
		r.expect(fmt.Sprint("LDS from ", at(0)), 42, func(thread int) uint32 { return lds.word(at(thread)) })
	})
}

func (r *memoryRig) job() *runner.Job {
	job := &runner.Job{
		Grid: [3]uint32{uint32(r.threads), 1, 1},
		Buffers: []runner.Buffer{
			{Name: "in", Data: kit.Bytes(append(r.inputs, 0))}, {Name: "out", Size: uint64(4*len(r.outputs) + 4)},
		},
		Args: []runner.Arg{{Buffer: "in"}, {Buffer: "out"}, {Buffer: "0"}},
	}
	if r.mapped == nil {
		job.Buffers = append(job.Buffers, runner.Buffer{Name: "0", Data: r.initial})
		return job
	}
	// The pages run over the end of one table into the next.
	const base = 0x1234_c000_0000 - 3*memoryPage
	for at := 0; at < len(r.initial); at += memoryPage {
		if r.mapped(at / memoryPage) {
			job.Buffers = append(job.Buffers, runner.Buffer{Name: fmt.Sprint(at), Data: r.initial[at:][:memoryPage], Address: base + uint64(at)})
		}
	}
	return job
}

// run checks the program under each of the options.
func (r *memoryRig) run(options ...translate.Options) {
	r.t.Helper()
	p := r.Assemble(r.t, r.text.String()+"s_endpgm", r.settings...)
	for _, o := range options {
		outcome, err := kit.Dispatch(r.t, p, r.job(), o)
		if err != nil {
			r.t.Fatal(err)
		}
		how := fmt.Sprint(outcome.Reflection.Wave.Model, ", ", outcome.Reflection.Addressing)
		for row, name := range r.names {
			got, want := outcome.Buffers["out"][row*r.threads:][:r.threads], r.outputs[row*r.threads:][:r.threads]
			if i := firstUnequalWord(got, want); i >= 0 {
				r.t.Errorf("%s: %s: thread %d has %#x, want %#x", how, name, i, got[i], want[i])
			}
		}
		for at := 0; at < len(r.memory); at += memoryPage {
			got := outcome.Buffers[fmt.Sprint(at)]
			want := kit.Words(r.memory[at:])[:len(got)]
			if i := firstUnequalWord(got, want); i >= 0 {
				r.t.Errorf("%s: byte %d of memory has %#x, want %#x; it had %#x", how, at+4*i, got[i], want[i], r.initial.word(at+4*i))
			}
		}
	}
}

func firstUnequalWord(got, want []uint32) int {
	for i := range want {
		if got[i] != want[i] {
			return i
		}
	}
	return -1
}

// memoryOptions has each wave model and each way of addressing.
var memoryOptions = []translate.Options{
	{Model: reflection.Auto, Addressing: reflection.Paged},
	{Model: reflection.Split, Addressing: reflection.Direct},
	{Model: reflection.Whole, Addressing: reflection.Direct},
}

// optionsFor takes turns among memoryOptions.
func optionsFor(tg kit.Target, n int) translate.Options {
	return memoryOptions[(n+tg.Arch.Generation()+int(tg.Wave/32))%len(memoryOptions)]
}

// generations has one target of each generation, and both kinds of RDNA.
var generations = []kit.Target{kit.GFX700, kit.GFX803, kit.GFX900, kit.GFX1013W64, kit.GFX1030W32}

func eachGeneration(t *testing.T, test func(*testing.T, kit.Target)) {
	for _, tg := range generations {
		t.Run(tg.String(), func(t *testing.T) { test(t, tg) })
	}
}

// someGenerations is eachGeneration for a test that takes the driver long to compile.
func someGenerations(t *testing.T, test func(*testing.T, kit.Target)) {
	for _, tg := range testenv.Sample(t, 3, generations) {
		t.Run(tg.String(), func(t *testing.T) { test(t, tg) })
	}
}

func vgprRange(first, words int) string { return fmt.Sprintf("v[%d:%d]", first, first+words-1) }

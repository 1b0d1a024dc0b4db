package random

import (
	"flag"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

var (
	maskSeeds     = flag.Int("masks.count", testenv.Count(50, 150), "number of random mask programs")
	firstMaskSeed = flag.Int("masks.seed", 0, "seed of the first random mask program")
)

// A maskWriter makes programs from the idioms of two compilers. With mischief it
// also bends them, so that lanes come to depend on each other in small ways.
type maskWriter struct {
	maskProgram
	*rand.Rand
	mischief float64
	// quads is the chance that a statement works on a pixel shader's quads.
	quads float64
	// plain leaves out the loops that lanes leave one by one.
	plain bool
	// discards gives the program an early end with an export of its own.
	discards bool
	labels   int
	// anchors are labels that a jump may go to from anywhere.
	anchors []string
}

const (
	maskDepth   = 3
	dataVGPRs   = 4 // from v1
	dataScalars = 3
	fuel        = dataScalars + maskDepth
)

func (w *maskWriter) naughty() bool { return w.Float64() < w.mischief }

func (w *maskWriter) newLabel() string {
	w.labels++
	return fmt.Sprint("label", w.labels)
}

func (w *maskWriter) data() int      { return 1 + w.IntN(dataVGPRs) }
func (w *maskWriter) flag() maskName { return maskName(fmt.Sprint(30 + 2*w.IntN(2))) }

// threshold makes some tests rare or common, so that whole waves agree on them.
func (w *maskWriter) threshold() uint32 {
	return [...]uint32{1 << 31, 3 << 30, 1 << 26, 63 << 26, 127 << 25}[w.IntN(5)]
}

func (w *maskWriter) statements(depth int) {
	for range 1 + w.IntN(4) {
		switch {
		case w.quads > 0 && w.Float64() < w.quads:
			w.onQuads(depth)
		case depth < maskDepth && w.IntN(5) < 2:
			w.control(depth)
		default:
			w.simple()
		}
	}
}

func (w *maskWriter) simple() {
	d, x, s, k, mask := w.data(), w.data(), w.IntN(dataScalars), w.Uint32()|1, w.flag()
	switch choice := w.IntN(7); {
	case w.naughty():
		w.acrossLanes(d, x, s, mask)
	case choice < 2:
		w.vector(fmt.Sprintf("v_mul_lo_u32 v%d, %#x, v%d", d, k, x), d, func(m *maskMachine, i int) uint32 { return k * m.v[x][i] })
	case choice == 2:
		w.vector(fmt.Sprintf("v_add_nc_u32 v%d, s%d, v%d", d, firstScalar+s, x), d,
			func(m *maskMachine, i int) uint32 { return m.s[s] + m.v[x][i] })
	case choice == 3:
		w.vector(fmt.Sprintf("v_cndmask_b32_e64 v%d, v%[1]d, v%d, %s", d, x, w.spell(mask)), d, func(m *maskMachine, i int) uint32 {
			return [2]uint32{m.v[d][i], m.v[x][i]}[m.mask(mask)>>i&1]
		})
	case choice == 4:
		w.above("vcc", x, w.threshold())
		w.logic("andn2", mask, mask, "exec")
		w.logic("or", mask, mask, "vcc")
	case choice == 5 || w.readOnly:
		w.vector(fmt.Sprintf("v_xor_b32 v%d, v%[1]d, v%d", d, x), d, func(m *maskMachine, i int) uint32 { return m.v[d][i] ^ m.v[x][i] })
	default:
		w.store(dataVGPRs+w.IntN(maskOutputs-dataVGPRs), x)
	}
}

func (w *maskWriter) acrossLanes(d, x, s int, mask maskName) {
	switch w.IntN(9) {
	case 0, 1:
		w.addScalar(s, w.Uint32())
	case 2:
		w.above(mask, x, w.threshold())
	case 3:
		w.logic([]string{"xor", "orn2", "and"}[w.IntN(3)], mask, w.flag(), "exec")
	case 4:
		w.do(fmt.Sprintf("v_readfirstlane_b32 s%d, v%d", firstScalar+s, x), func(m *maskMachine) {
			m.s[s] = m.v[x][bits.TrailingZeros64(m.mask("exec"))%64]
		})
	case 5:
		w.saveExec("or", "vcc", "-1")
		w.vector(fmt.Sprintf("v_not_b32 v%d, v%d", d, x), d, func(m *maskMachine, i int) uint32 { return ^m.v[x][i] })
		w.move("exec", "vcc")
	case 6:
		w.logic("and", "vcc", "exec", mask)
		w.maskOfSCC(w.flag())
	case 7:
		w.anchors = append(w.anchors, w.newLabel())
		w.label(w.anchors[len(w.anchors)-1])
	case 8:
		w.addScalar(fuel, 1<<29)
		w.branch("scc1", "end")
		w.above("vcc", x, w.threshold())
		w.branch("vccnz", w.anchors[w.IntN(len(w.anchors))])
	}
}

func (w *maskWriter) skipIfEmpty(to string) {
	if w.IntN(4) != 0 {
		w.branch("execz", to)
	}
}

func (w *maskWriter) control(depth int) {
	saved, other := maskName(fmt.Sprint(40+4*depth)), maskName(fmt.Sprint(42+4*depth))
	middle, end := w.newLabel(), w.newLabel()
	kinds := 7
	if w.plain {
		kinds = 5
	}
	switch w.IntN(kinds) {
	case 0, 1:
		w.above("vcc", w.data(), w.threshold())
		w.saveExec("and", saved, "vcc")
		w.skipIfEmpty(end)
		w.statements(depth + 1)
		w.label(end)
		w.logic("or", "exec", "exec", saved)
	case 2:
		w.above("vcc", w.data(), w.threshold())
		w.saveExec("and", saved, "vcc")
		w.logic("xor", saved, "exec", saved)
		w.skipIfEmpty(middle)
		w.statements(depth + 1)
		w.label(middle)
		w.saveExec("andn2", saved, saved)
		w.skipIfEmpty(end)
		w.statements(depth + 1)
		w.label(end)
		w.logic("or", "exec", "exec", saved)
	case 3:
		w.uniformBranch(end)
		w.statements(depth + 1)
		w.label(end)
	case 4:
		w.setScalar(dataScalars+depth, 0)
		w.label(middle)
		w.statements(depth + 1)
		w.addScalar(dataScalars+depth, 1)
		w.scalarBelow(dataScalars+depth, 2)
		w.branch("scc1", middle)
	default:
		w.loop(depth, saved, other, middle, end)
	}
}

func (w *maskWriter) uniformBranch(to string) {
	switch {
	case w.naughty():
		w.above("vcc", w.data(), w.threshold())
		w.branch("vccz", to)
	case w.IntN(2) == 0:
		w.scalarBelow(w.IntN(dataScalars), 1<<31)
		w.branch("scc1", to)
	default:
		w.scalarBelow(w.IntN(dataScalars), 1<<31)
		w.maskOfSCC("vcc")
		w.logic("and", "vcc", "exec", "vcc")
		w.branch("vccz", to)
	}
}

// loop runs each lane for up to four turns, counted in a VGPR and in a scalar.
func (w *maskWriter) loop(depth int, saved, other maskName, top, end string) {
	counter, turns, x, d := 1+dataVGPRs+depth, dataScalars+depth, w.data(), w.data()
	after := w.newLabel()
	w.skipIfEmpty(after)
	w.vector(fmt.Sprintf("v_lshrrev_b32 v%d, 30, v%d", counter, x), counter, func(m *maskMachine, i int) uint32 { return m.v[x][i] >> 30 })
	w.setScalar(turns, 0)
	w.move(saved, "exec")
	w.move(other, "0")
	w.label(top)
	w.statements(depth + 1)
	useTurns := func() {
		w.vector(fmt.Sprintf("v_add_nc_u32 v%d, s%d, v%[1]d", d, firstScalar+turns), d,
			func(m *maskMachine, i int) uint32 { return m.s[turns] + m.v[d][i] })
	}
	w.addScalar(turns, 1)
	useTurns()
	w.vector(fmt.Sprintf("v_add_nc_u32 v%d, 1, v%[1]d", counter), counter, func(m *maskMachine, i int) uint32 { return m.v[counter][i] + 1 })
	w.above("vcc", counter, 3)
	switch w.IntN(3) {
	case 0:
		w.logic("or", other, "vcc", other)
		w.logic("andn2", "exec", "exec", other)
		w.branch("execnz", top)
		w.logic("or", "exec", "exec", other)
	case 1:
		w.logic("andn2", "exec", "exec", "vcc")
		w.branch("scc0", end)
		w.statements(depth + 1)
		if w.IntN(2) == 0 {
			w.scalarBelow(turns, 2)
			w.branch("scc0", end)
		}
		w.branch("", top)
	default:
		stay := w.newLabel()
		w.saveExec("and", other, "vcc")
		w.branch("execz", stay)
		w.simple()
		w.logic("andn2", other, other, "exec")
		w.branch("scc0", end)
		w.label(stay)
		w.move("exec", other)
		w.branch("execnz", top)
	}
	w.label(end)
	if w.move("exec", saved); w.naughty() {
		useTurns()
	}
	w.label(after)
}

// newMaskWriter starts a program, which keeps its first EXEC in s60.
func newMaskWriter(seed uint64, lanes int, quads float64) *maskWriter {
	w := &maskWriter{maskProgram: maskProgram{lanes: lanes}, quads: quads, Rand: rand.New(rand.NewPCG(seed, 1)), anchors: []string{"end"}}
	w.mischief = [...]float64{0, 0.03, 0.08, 0.3}[seed/2%4]
	w.move("60", "exec")
	for r := 30; r < 40+4*maskDepth; r += 2 {
		w.move(maskName(fmt.Sprint(r)), "0")
	}
	for s := dataScalars; s <= fuel; s++ {
		w.setScalar(s, 0)
	}
	for v := 1 + dataVGPRs; v <= dataVGPRs+maskDepth; v++ {
		w.vector(fmt.Sprintf("v_mov_b32 v%d, 0", v), v, func(*maskMachine, int) uint32 { return 0 })
	}
	return w
}

func (w *maskWriter) finish() *maskProgram {
	w.control(0)
	w.statements(0)
	w.label("end")
	w.move("exec", "60")
	for i := 0; i < dataVGPRs && !w.readOnly; i++ {
		w.store(i, 1+i)
	}
	return &w.maskProgram
}

func randomMaskProgram(seed uint64, lanes int, quads float64) *maskProgram {
	return newMaskWriter(seed, lanes, quads).finish()
}

// The prologue gives each lane its inputs in v1 to v4, and the offset of its outputs in v0.
const maskPrologue = `
	v_lshlrev_b32 v0, 5, v0
	global_load_dwordx4 v[1:4], v0, s[0:1]
	s_mov_b32 s20, s4
	s_mov_b32 s21, s5
	s_mov_b32 s22, s6
	s_waitcnt vmcnt(0)
`

// TestRandomMasks holds the proof of independence, and the structuring of any flow, to an interpreter.
func TestRandomMasks(t *testing.T) {
	t.Parallel()
	const waves = 4
	chosen := map[bool]int{}
	for seed := uint64(*firstMaskSeed); seed < uint64(*firstMaskSeed+*maskSeeds); seed++ {
		target := [...]kit.Target{kit.GFX1030W32, kit.GFX1030W64}[seed%2]
		lanes := int(target.Wave)
		source := randomMaskProgram(seed, lanes, 0)
		in := randomWords(seed, waves*lanes*maskOutputs)
		want, ends := runWaves(source, in)
		if !ends {
			continue // the hardware would hang too
		}
		p := target.Assemble(t, maskPrologue+source.String()+"s_endpgm", kit.Group(waves*uint32(lanes), 1, 1))
		for _, model := range []reflection.WaveModel{reflection.Auto, kit.Models()[1+seed/8%2]} {
			got, err := kit.Try(t, p, kit.Job{
				Buffers:  []kit.Buffer{{Name: "in", Words: in}, {Name: "out", Words: make([]uint32, len(want))}},
				UserData: in[:dataScalars], Options: translate.Options{Model: model, Addressing: reflection.Direct},
			})
			if err != nil {
				t.Fatalf("seed %d, %s: %v\n%s", seed, model, err, source)
			}
			if !slices.Equal(got.Buffers["out"], want) {
				t.Fatalf("seed %d: wrong results in the %s model\n%s", seed, got.Reflection.Wave.Model, source)
			}
			if model == reflection.Auto {
				chosen[got.Reflection.Wave.ForcedBy == nil]++
				if forced := got.Reflection.Wave.ForcedBy; forced != nil && seed/2%4 == 0 {
					t.Logf("seed %d has no mischief, but is not proved independent: %+v", seed, forced)
				}
			}
		}
	}
	t.Logf("%d programs were proved independent, and %d were not", chosen[true], chosen[false])
	if *maskSeeds >= 50 && min(chosen[true], chosen[false]) < *maskSeeds/5 {
		t.Error("the programs do not try both sides of the proof")
	}
}

func randomWords(seed uint64, n int) []uint32 {
	random, words := rand.New(rand.NewPCG(seed, 2)), make([]uint32, n)
	for i := range words {
		words[i] = random.Uint32()
	}
	return words
}

// runWaves interprets a program for as many threads as have inputs. The last wave need not be full.
func runWaves(source *maskProgram, in []uint32) (stored []uint32, ends bool) {
	stored = make([]uint32, len(in))
	for first := 0; first < len(in); first += source.lanes * maskOutputs {
		lanes := min(source.lanes, (len(in)-first)/maskOutputs)
		m := &maskMachine{lanes: source.lanes, masks: map[maskName]uint64{"exec": 1<<lanes - 1}}
		copy(m.s[:], in[:dataScalars])
		for i := range lanes * dataVGPRs {
			m.v[1+i%dataVGPRs][i/dataVGPRs] = in[first+i/dataVGPRs*maskOutputs+i%dataVGPRs]
		}
		if !source.run(m) {
			return nil, false
		}
		for i := range lanes * maskOutputs {
			stored[first+i] = m.stored[i%maskOutputs][i/maskOutputs]
		}
	}
	return stored, true
}

package random

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/validate/runner"
)

// onQuads reads a neighbour in whole-quad mode, or drops some pixels and ends the wave if none is left.
func (w *maskWriter) onQuads(depth int) {
	d, x := w.data(), w.data()
	if w.discards {
		w.discard(depth)
		return
	}
	if w.readOnly && w.IntN(2) == 0 {
		w.above("vcc", x, w.threshold())
		w.logic("andn2", "60", "60", "vcc")
		w.branch("scc0", "end")
		w.logic("and", "exec", "exec", "60")
		return
	}
	if depth == 0 && w.IntN(2) == 0 {
		w.above("vcc", x, w.threshold())
		w.logic("andn2", "exec", "exec", "vcc")
		w.branch("scc0", "end")
		return
	}
	w.addNeighbour(d, x)
}

// addNeighbour adds to a VGPR what another has in the next lane of the quad.
func (w *maskWriter) addNeighbour(d, x int) {
	const neighbour = 8
	w.move("vcc", "exec")
	w.do(fmt.Sprintf("s_wqm_b%d %s, %[2]s", w.lanes, w.spell("exec")), func(m *maskMachine) {
		if m.scc = m.mask("exec") != 0; m.scc {
			m.masks["exec"] = 0xf
		}
	})
	w.vector(fmt.Sprintf("v_mov_b32_dpp v%d, v%d quad_perm:[1,3,0,2] row_mask:0xf bank_mask:0xf", neighbour, x), neighbour,
		func(m *maskMachine, i int) uint32 { return m.v[x][[4]int{1, 3, 0, 2}[i]] })
	w.move("exec", "vcc")
	w.vector(fmt.Sprintf("v_add_nc_u32 v%d, v%[1]d, v%d", d, neighbour), d, func(m *maskMachine, i int) uint32 { return m.v[d][i] + m.v[neighbour][i] })
}

// pixelMaskPrologue is maskPrologue for a pixel shader, whose helper lanes get their inputs too.
const pixelMaskPrologue = `
	s_mov_{b} {covered}, {exec}
	s_wqm_{b} {exec}, {exec}
	v_lshrrev_b32 v0, 16, v2
	v_and_b32 v2, 15, v2
	v_lshl_or_b32 v0, v0, 4, v2
` + maskPrologue + `
	s_mov_{b} {exec}, {covered}
`

// TestRandomPixelMasks runs the mask programs as pixel shaders, in which a wave is one quad, and some quads are partly covered.
func TestRandomPixelMasks(t *testing.T) {
	t.Parallel()
	ways := map[string]int{}
	for seed := uint64(*firstMaskSeed); seed < uint64(*firstMaskSeed+*maskSeeds); seed++ {
		target := [...]kit.Target{kit.GFX1030W32, kit.GFX1030W64}[seed%2]
		source, in := randomMaskProgram(seed, int(target.Wave), 0.15*float64(seed/8%3)), randomWords(seed, suite.Side*suite.Side*maskOutputs)
		want, ends := runQuads(source, in)
		if !ends {
			continue // the hardware would hang too
		}
		result := maskScene(t, target, source, suite.ExportColor, in).Render(t, target)
		for i, got := range kit.Words(result.Buffers["out"]) {
			if pixel := i / maskOutputs; got != want[i] {
				t.Fatalf("seed %d: word %d at (%d, %d) is %#x, want %#x; %s\n%s",
					seed, i%maskOutputs, pixel%suite.Side, pixel/suite.Side, got, want[i], result.Pixel.Reflection.Wave.Reason, source)
			}
		}
		way, _, _ := strings.Cut(result.Pixel.Reflection.Wave.Reason, ":")
		ways[way]++
	}
	t.Log(ways)
	if *maskSeeds >= 50 && len(ways) < 3 {
		t.Error("the programs do not try lanes alone, votes and whole quads")
	}
}

const pixelMaskInputs = program.PerspectiveCenter | program.PositionFixed

// runQuads interprets a program for each quad of the triangle that covers the pixels with x + y < side.
func runQuads(source *maskProgram, in []uint32) (stored []uint32, ends bool) {
	stored = make([]uint32, len(in))
	for quad := range suite.Side * suite.Side / 4 {
		m := &maskMachine{lanes: source.lanes, masks: map[maskName]uint64{}}
		copy(m.s[:], in[:dataScalars])
		var starts [4]int
		for lane := range starts {
			x, y := quad%(suite.Side/2)*2+lane%2, quad/(suite.Side/2)*2+lane/2
			if starts[lane] = (y*suite.Side + x) * maskOutputs; x+y < suite.Side {
				m.masks["exec"] |= 1 << lane
			}
			for i := range dataVGPRs {
				m.v[1+i][lane] = in[starts[lane]+i]
			}
		}
		if m.masks["exec"] != 0 && !source.run(m) {
			return nil, false
		}
		for i := range len(starts) * dataVGPRs {
			// Without stores, what counts is the export.
			if lane := i / dataVGPRs; source.readOnly && m.mask("exec")>>lane&1 != 0 {
				m.stored[i%dataVGPRs][lane] = m.v[1+i%dataVGPRs][lane]
			}
		}
		for i := range len(starts) * maskOutputs {
			stored[starts[i/maskOutputs]+i%maskOutputs] = m.stored[i%maskOutputs][i/maskOutputs]
		}
	}
	return stored, true
}

// maskScene draws the triangle of runQuads.
func maskScene(t *testing.T, target kit.Target, source *maskProgram, end string, in []uint32) suite.Scene {
	text := strings.ReplaceAll(pixelMaskPrologue, "{covered}", source.spell("62")) + source.String() + end
	return suite.Scene{
		Pixel:   target.Assemble(t, suite.Spelled(target, text), suite.OneTarget(program.Pixel{InputAddr: pixelMaskInputs, InputEna: pixelMaskInputs})),
		Corners: []suite.Corner{suite.CornerAt(0, 0, 1, [4]uint32{}), suite.CornerAt(suite.Side+0.25, 0, 1, [4]uint32{}), suite.CornerAt(0, suite.Side+0.25, 1, [4]uint32{})},
		Buffers: []runner.Buffer{{Name: "in", Data: kit.Bytes(in)}, {Name: "out", Size: 4 * uint64(len(in))}},
		Draw:    runner.Draw{PixelArgs: []runner.Arg{{Buffer: "in"}, {Buffer: "out"}, runner.Scalar(in[0]), runner.Scalar(in[1]), runner.Scalar(in[2])}},
		Options: translate.Options{PointerAlignment: 16},
	}
}

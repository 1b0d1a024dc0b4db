package random

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

const exportData = "\texp mrt0 v1, v2, v3, v4 done vm\n\ts_endpgm"

// discard takes some pixels out of the live mask, s60, and out of the masks that would bring them back.
func (w *maskWriter) discard(depth int) {
	if w.plain && depth > 0 {
		return // which keeps the program to the idioms
	}
	w.above("vcc", w.data(), w.threshold())
	if !w.plain || w.IntN(3) != 0 {
		w.logic("andn2", "exec", "exec", "vcc")
	}
	for saved := 40; saved < 40+4*depth; saved += 4 {
		if name := maskName(strconv.Itoa(saved)); !w.naughty() {
			w.logic("andn2", name, name, "vcc")
		}
	}
	w.logic("andn2", "60", "60", "vcc")
	if w.branch("scc0", "dropped"); w.naughty() {
		w.logic("or", "60", "60", "vcc")
	}
}

// finishWithEnds ends a program whose quads need their dropped pixels to the last.
func (w *maskWriter) finishWithEnds() *maskProgram {
	w.discard(0)
	w.control(0)
	w.statements(0)
	w.label("end")
	w.move("exec", "60")
	w.addNeighbour(1, 2)
	w.lines = append(w.lines, maskLine{text: exportData, target: "out", effect: func(*maskMachine) bool { return true }})
	if w.label("dropped"); w.IntN(2) == 0 {
		w.move("exec", "0")
	}
	w.label("out")
	return &w.maskProgram
}

// TestEarlyEnds holds the proof that a dropped pixel stays dropped to an interpreter.
func TestEarlyEnds(t *testing.T) {
	t.Parallel()
	count, skipped := *maskSeeds, 0
	for seed := uint64(*firstMaskSeed); seed < uint64(*firstMaskSeed+count); seed++ {
		target := [...]kit.Target{kit.GFX1030W32, kit.GFX1030W64}[seed%2]
		w := newMaskWriter(seed, int(target.Wave), 0.2)
		w.readOnly, w.discards, w.plain = true, true, seed%3 == 0
		source, in := w.finishWithEnds(), randomWords(seed, suite.Side*suite.Side*maskOutputs)
		want, ends := runQuads(source, in)
		if !ends {
			continue // the hardware would hang too
		}
		scene, early := maskScene(t, target, source, exportData, in), false
		scene.Options.Dump = func(_ string, text []byte) { early = early || strings.Count(string(text), "discard") > 1 }
		got := kit.Words(scene.Render(t, target).Pictures[0].Data)
		for pixel := range suite.Side * suite.Side {
			if got, want := got[4*pixel:][:4], want[maskOutputs*pixel:][:4]; !slices.Equal(got, want) {
				t.Fatalf("seed %d: pixel %d is %#x, want %#x\n%s", seed, pixel, got, want, source)
			}
		}
		if early {
			skipped++
		}
	}
	if t.Logf("%d of %d programs discard without a vote", skipped, count); count >= 50 && min(skipped, count-skipped) < count/10 {
		t.Error("the programs do not try both sides of the proof")
	}
}

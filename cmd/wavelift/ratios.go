package main

import (
	"fmt"
	"io"
	"math"
	"time"

	"github.com/wavelift/wavelift/validate/roundtrip"
)

// ratios sums up the ratios of several times to their yardsticks.
type ratios struct {
	count       int
	logs, worst float64
	worstName   string
}

func (r *ratios) add(name string, measured, yardstick time.Duration) {
	if measured <= 0 || yardstick <= 0 {
		return
	}
	ratio := float64(measured) / float64(yardstick)
	if r.count, r.logs = r.count+1, r.logs+math.Log(ratio); ratio > r.worst {
		r.worst, r.worstName = ratio, name
	}
}

func (r *ratios) mean() float64 { return math.Exp(r.logs / float64(r.count)) }

func (r *ratios) String() string {
	return fmt.Sprintf("geometric mean %.2f of %d, at most %.2f (%s)", r.mean(), r.count, r.worst, r.worstName)
}

// timings sums up the times of a round trip.
type timings struct{ draws, dispatches, compiles ratios }

// add takes in the times of one shader, and describes them.
func (t *timings) add(name string, r *roundtrip.Report) string {
	runs := &t.draws
	if r.Dispatch {
		runs = &t.dispatches
	}
	runs.add(name, r.Translated, r.Native)
	t.compiles.add(name, r.TranslatedCompile, r.NativeCompile)
	return fmt.Sprintf("GLSL %.3f ms, translated %.3f ms, ratio %.2f; compiled in %.1f and %.1f ms", 1000*r.Native.Seconds(), 1000*r.Translated.Seconds(),
		float64(r.Translated)/float64(r.Native), 1000*r.NativeCompile.Seconds(), 1000*r.TranslatedCompile.Seconds())
}

func (t *timings) print(w io.Writer) {
	for _, sum := range []struct {
		what string
		*ratios
	}{{"draw", &t.draws}, {"dispatch", &t.dispatches}, {"compile", &t.compiles}} {
		if sum.count > 0 {
			fmt.Fprintf(w, "%s time over the GLSL's: %v\n", sum.what, sum.ratios)
		}
	}
}

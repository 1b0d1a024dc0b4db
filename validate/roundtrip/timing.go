package roundtrip

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

// maxTimeScale gives targets of 4096 × 3072, which every device allows.
const maxTimeScale = 64

// A GPU's clock rises and falls with its load. So the two sides take turns, and the round with the median ratio counts.
const timedRounds = 3

// timedRepeats is the fewest draws or dispatches that follow the first in a round.
const timedRepeats = 8

// Each side is repeated for timedFor in a round, and the first of all for warmUp, since an idle GPU is slow at first.
const timedFor, warmUp = 20 * time.Millisecond, time.Second

// measure runs work as often as the scene asks, and keeps the times.
func (s *scene) measure(work func() (time.Duration, error)) error {
	s.times = nil
	for start := time.Now(); len(s.times) <= s.repeat || time.Since(start) < s.repeatFor; {
		elapsed, err := work()
		if err != nil {
			return err
		}
		s.times = append(s.times, elapsed)
	}
	return nil
}

// time runs a scene again, a draw on larger targets, and adds each side's times to its report.
func (t *Tester) time(ctx context.Context, s *scene, report *Report) error {
	if s.repeat, s.repeatFor = timedRepeats, timedFor; s.draw != nil {
		s.draw.scale = t.config.TimeScale
	}
	if !t.warm {
		s.repeatFor, t.warm = warmUp, true
	}
	report.NativeCompile, report.TranslatedCompile, report.Dispatch = t.native.compile, s.compile, s.draw == nil
	var rounds [timedRounds]round
	for i := range rounds {
		t.checkpoint(Unfit, "the process died while it timed the GLSL")
		if _, err := t.native.run(ctx, s); err != nil {
			report.Verdict = Unfit
			return fmt.Errorf("the GLSL did not run on the larger targets: %w", err)
		}
		rounds[i].native, s.repeatFor = slices.Min(s.times), timedFor
		t.checkpoint(Failed, "the process died while it timed the translation")
		if _, err := s.replay(ctx, t.runner, t.config.Options); err != nil {
			report.Verdict = verdictOf(err)
			return fmt.Errorf("on the larger targets: %w", err)
		}
		rounds[i].translated = slices.Min(s.times)
	}
	slices.SortFunc(rounds[:], func(a, b round) int { return cmp.Compare(a.ratio(), b.ratio()) })
	report.Native, report.Translated = rounds[timedRounds/2].native, rounds[timedRounds/2].translated
	return nil
}

// A round has the fastest time of each side.
type round struct{ native, translated time.Duration }

func (r round) ratio() float64 { return float64(r.translated) / float64(r.native) }

package roundtrip

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// maxTimeScale gives targets of 4096 × 3072, which every device allows.
const maxTimeScale = 64

// timedRepeats is the fewest draws or dispatches that follow the first.
const timedRepeats = 30

// Each side is repeated for timedFor, and the first of all for warmUp, since an idle GPU is slow until its clock has risen.
const timedFor, warmUp = 50 * time.Millisecond, time.Second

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
	report.NativeCompile, report.TranslatedCompile = t.native.compile, s.compile
	t.checkpoint(Unfit, "the process died while it timed the GLSL")
	if _, err := t.native.run(ctx, s); err != nil {
		report.Verdict = Unfit
		return fmt.Errorf("the GLSL did not run on the larger targets: %w", err)
	}
	report.Native, s.repeatFor = slices.Min(s.times), timedFor
	t.checkpoint(Failed, "the process died while it timed the translation")
	if _, err := s.replay(ctx, t.runner, t.config.Options); err != nil {
		report.Verdict = verdictOf(err)
		return fmt.Errorf("on the larger targets: %w", err)
	}
	report.Translated = slices.Min(s.times)
	return nil
}

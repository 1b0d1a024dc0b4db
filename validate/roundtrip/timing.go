package roundtrip

import (
	"context"
	"fmt"
	"slices"
)

// maxTimeScale gives targets of 4096 × 3072, which every device allows.
const maxTimeScale = 64

// timedRepeats is how many draws follow the first.
const timedRepeats = 30

// time draws a scene again on larger targets, and adds each side's time to its report.
func (t *Tester) time(ctx context.Context, s *scene, report *Report) error {
	s.draw.scale, s.repeat = t.config.TimeScale, timedRepeats
	t.checkpoint(Unfit, "the process died while it timed the GLSL")
	if _, err := t.native.run(ctx, s); err != nil {
		report.Verdict = Unfit
		return fmt.Errorf("the GLSL did not run on the larger targets: %w", err)
	}
	report.Native = slices.Min(s.times)
	t.checkpoint(Failed, "the process died while it timed the translation")
	if _, err := s.replay(ctx, t.runner, t.config.Options); err != nil {
		report.Verdict = verdictOf(err)
		return fmt.Errorf("on the larger targets: %w", err)
	}
	report.Translated = slices.Min(s.times)
	return nil
}

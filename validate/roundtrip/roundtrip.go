// Package roundtrip checks translations against the GLSL that their machine code was compiled from.
//
// For each shader it makes seeded inputs, runs the GLSL and the translation of
// its capture on one device, and compares all targets, images and buffers.
package roundtrip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"image"
	"time"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/validate/runner"
)

// Config says how to run round trips.
type Config struct {
	// Device and Profile are as in [runner.Config]. The GLSL runs with all that the device has.
	Device  string
	Profile *translate.Device
	// Options is for the translator, as in [runner.Runner.Run].
	Options translate.Options
	// Avoid and BudgetBytes are as in [translate.Draw].
	Avoid       []plan.Path
	BudgetBytes uint64
	// Seed picks the inputs.
	Seed uint64
	// Timeout limits each dispatch or draw; zero means [runner.DefaultTimeout].
	Timeout time.Duration
	// TimeScale, if not zero, has each case that matches timed, a draw on targets so many times as wide and as high, up to 64.
	TimeScale uint32
	// Checkpoint, if set, is called before each step in which a driver or a compiler may end the
	// process, with the report that would then hold. It is for a caller that watches from another process.
	Checkpoint func(Report)
}

// Verdict is the outcome of a round trip.
type Verdict string

// The verdicts.
const (
	Match Verdict = "match"
	// Differs means that the results are further apart than the tolerance.
	Differs Verdict = "differs"
	// Refused means that the translator, or the validator, refused a stage.
	Refused Verdict = "refused"
	// Blank means that no inputs were found for which the GLSL gives a result worth comparing.
	Blank Verdict = "blank"
	// Unfit means that the shader cannot be compared here: a file or an ability of the
	// device is missing, or the results differ only where the GLSL has no one result.
	Unfit Verdict = "unfit"
	// Failed means that the translation did not run to its end.
	Failed Verdict = "failed"
)

// Report is the result of a round trip.
type Report struct {
	Verdict Verdict
	// Reason explains any verdict but [Match].
	Reason string
	// Written counts the texels and buffer values that either side changed, and
	// Outliers those of them that are further apart than the tolerance.
	Written, Outliers int
	// Native and Translated are the fastest of several draws by the device's timestamps, if it was timed.
	Native, Translated time.Duration
	// NativeCompile and TranslatedCompile are then what the driver took to make each pipeline.
	NativeCompile, TranslatedCompile time.Duration
	// Dispatch says that those are the times of a compute shader.
	Dispatch bool
	// Passes and Paths describe the plan of a draw with tessellation or a geometry shader.
	Passes int
	Paths  []plan.Path
	// Pictures shows each target and written image: the GLSL's result above the
	// translation's, and below them the outliers.
	Pictures map[string]image.Image
}

// Tester runs round trips, one at a time.
type Tester struct {
	config Config
	runner *runner.Runner
	native *native
	// warm says that some case has been timed.
	warm bool
}

// Open opens a device. An error about the device wraps [runner.ErrUnavailable].
func Open(c Config) (*Tester, error) {
	if c.TimeScale > maxTimeScale {
		return nil, fmt.Errorf("the time scale is %d, but it is at most %d", c.TimeScale, maxTimeScale)
	}
	t := &Tester{config: c}
	return t, t.open()
}

func (t *Tester) open() (err error) {
	if t.runner, err = runner.Open(runner.Config{Device: t.config.Device, Profile: t.config.Profile, Robust: t.config.Options.Binds()}); err != nil {
		return err
	}
	if t.native, err = openNative(t.runner.Info()); err != nil {
		t.runner.Close()
		return fmt.Errorf("%w: %w", runner.ErrUnavailable, err)
	}
	return nil
}

// Info describes the device.
func (t *Tester) Info() runner.Info { return t.runner.Info() }

// Close releases the device.
func (t *Tester) Close() {
	if t.native != nil {
		t.runner.Close()
		t.native.close()
		t.native = nil
	}
}

// The GLSL is given several sets of inputs to show something. A draw has to
// cover a good part of its targets, and in the second half of the tries a small one.
const (
	tries                 = 28
	goodCover, leastCover = 0.2, 0.05
)

// Run makes the round trip of one case. The error is about the device or the
// context; whatever concerns the case is in the report.
func (t *Tester) Run(ctx context.Context, c *Case) (Report, error) {
	if t.native == nil {
		if err := t.open(); err != nil {
			return Report{}, err
		}
	}
	report, err := t.run(ctx, c)
	if err != nil {
		report.Verdict, report.Reason = cmp.Or(report.Verdict, Unfit), err.Error()
	}
	// Work that never ends, or a lost device, must not cost the other cases their turn.
	if report.Verdict == Failed || t.native.device.Abandoned() != nil {
		t.Close()
	}
	return report, context.Cause(ctx)
}

func (t *Tester) run(ctx context.Context, c *Case) (Report, error) {
	t.checkpoint(Failed, "the process died while it read the sources and the captures")
	stages, err := c.load(ctx)
	if err != nil {
		return Report{}, err
	}
	if err := t.native.check(ctx, stages); err != nil {
		return Report{}, err
	}
	t.native.compile = 0
	name := fnv.New64a()
	fmt.Fprint(name, c.Name)
	var blank error
	for try := range tries {
		s, err := newScene(stages, name.Sum64()+t.config.Seed, try)
		if err != nil {
			return Report{}, err
		}
		s.timeout, s.avoid, s.budget = cmp.Or(t.config.Timeout, runner.DefaultTimeout), t.config.Avoid, t.config.BudgetBytes
		cover := goodCover
		if try >= tries/2 {
			cover = leastCover
		}
		var want results
		t.checkpoint(Unfit, "the process died while it ran the GLSL")
		if want, blank, err = t.native.expect(ctx, s, cover); err != nil {
			return Report{}, fmt.Errorf("the GLSL did not run: %w", err)
		}
		if blank == nil {
			return t.compare(ctx, s, want)
		}
	}
	return Report{Verdict: Blank}, fmt.Errorf("with each of %d sets of inputs, %w", tries, blank)
}

func (t *Tester) checkpoint(v Verdict, reason string) {
	if t.config.Checkpoint != nil {
		t.config.Checkpoint(Report{Verdict: v, Reason: reason})
	}
}

// expect gives the GLSL's results, and why they are not worth comparing if they are not.
func (n *native) expect(ctx context.Context, s *scene, cover float64) (want results, blank, err error) {
	// Most tries are blank, so only one that is not is searched for degenerate triangles.
	for first := true; ; first = false {
		if want, err = n.run(ctx, s); err == nil {
			err = n.markUndefined(ctx, s, want)
		}
		if err != nil {
			return nil, nil, err
		}
		if blank = s.checkVaried(want, cover); blank != nil || !first {
			return want, blank, nil
		}
		if dropped, err := n.dropDegenerate(ctx, s); !dropped {
			return want, nil, err
		}
	}
}

func (t *Tester) compare(ctx context.Context, s *scene, want results) (Report, error) {
	t.checkpoint(Failed, "the process died while it ran the translation")
	got, err := s.replay(ctx, t.runner, t.config.Options)
	if err != nil {
		return Report{Verdict: verdictOf(err)}, err
	}
	report := s.compare(want, got, nil)
	if len(s.stages) > 2 {
		report.Passes, report.Paths = len(s.plan.Passes), s.plan.Paths
	}
	if report.Verdict == Differs {
		t.checkpoint(Differs, report.Reason+"; then the process died while it ran the GLSL again")
		return t.native.excuse(ctx, s, want, got, report), nil
	}
	if t.config.TimeScale != 0 {
		err = t.time(ctx, s, &report)
	}
	return report, err
}

func verdictOf(err error) Verdict {
	if _, refused := errors.AsType[*translate.RefusedError](err); refused || errors.Is(err, runner.ErrInvalid) {
		return Refused
	}
	return Failed
}

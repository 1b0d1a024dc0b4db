package roundtrip

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/validate"
)

// A difference is not the translation's fault where the GLSL has no one result. To show that, the GLSL runs again in
// other ways that Vulkan allows. Only the values that then change are excused, and the translation has no say in which.

// variation is another way to run a scene's GLSL.
type variation struct {
	// cause says what a change in the result shows.
	cause string
	reach reach
	// follows says that it shows nothing itself, and counts only once its cause has been shown.
	follows bool
	// words is nil if the variation does not apply. It replaces the module of a stage.
	stage int
	words []uint32
}

// reach says how much a changed value excuses.
type reach uint8

const (
	// nearby excuses a difference in that value of up to slackFactor times the change.
	nearby reach = iota
	// anyValue excuses any difference in that value.
	anyValue
	// wholeField does so throughout a channel or member in which many values change, since the others stayed by chance.
	wholeField
)

const slackFactor = 4

// poisons stand for undefined values. As integers they are 0 and 3.
var poisons = []float64{-0.75, 3.25}

// variations starts with a run that changes nothing, so that no other is blamed for what varies anyway, and ends with another.
func (n *native) variations(s *scene) []variation {
	again := variation{cause: "changes from run to run", reach: wholeField, words: s.stages[0].shader.Words}
	list := []variation{again}
	for i, st := range slices.Backward(s.stages) {
		for _, v := range variationsOf(st, n.subgroupSize(st), s.groups) {
			if v.stage = i; v.words != nil {
				list = append(list, v)
			}
		}
	}
	return append(list, again)
}

func variationsOf(st *stage, subgroupSize uint32, groups [3]uint32) (list []variation) {
	shader, c := st.shader, &st.program.Context
	// In a draw, even a subgroup of the wave's size holds other pixels or vertices than the wave.
	if c.Compute == nil || subgroupSize != uint32(c.Wave) {
		cause := fmt.Sprintf("depends on its subgroups, which have %d invocations here and %d lanes in the capture", subgroupSize, c.Wave)
		list = append(list, variation{cause: cause, reach: wholeField, words: shader.Solitary(subgroupSize)})
	}
	if c.Compute != nil {
		list = append(list, variation{cause: "depends on the order in which invocations run", reach: wholeField, words: shader.Mirrored(c.Compute.Threads, groups)})
	}
	for _, poison := range poisons {
		const diverges = "takes derivatives where a quad has diverged"
		list = append(list,
			variation{cause: "reads a variable or leaves an output that it has not set", reach: anyValue, words: shader.Initialised(poison)},
			variation{cause: "indexes past the end of an array", reach: anyValue, words: shader.Confined(poison < 0)},
			variation{cause: "has an operation whose operands leave it undefined", reach: anyValue, words: shader.Poisoned(poison)},
			variation{cause: diverges, reach: anyValue, words: shader.Diverged(poison, false)},
			variation{cause: diverges, reach: anyValue, follows: true, words: shader.Diverged(poison, true)})
	}
	for _, share := range []float64{1, -1, 0.5, -0.5, 0.75, -0.75, 0.375, -0.375, 0.125, -0.125} {
		list = append(list, variation{cause: "magnifies rounding errors that Vulkan allows", reach: nearby, words: shader.Rounded(share)})
	}
	return list
}

// withModule gives a scene that differs in the GLSL of one stage.
func (s *scene) withModule(i int, words []uint32) *scene {
	other, st, shader := *s, *s.stages[i], *s.stages[i].shader
	other.stages = slices.Clone(s.stages)
	other.stages[i], st.shader, shader.Words = &st, &shader, words
	return &other
}

// runEdited keeps a faulty edit of a module from the driver.
func (n *native) runEdited(ctx context.Context, s *scene, words []uint32) (results, error) {
	if answer := n.validator.Validate(ctx, words); answer.Verdict == validate.Invalid {
		return nil, fmt.Errorf("an edited copy of it is not valid: %s", answer.Message)
	}
	return n.run(ctx, s)
}

// excuse turns a report of [Differs] into one of [Unfit], if all that differs is what the GLSL leaves open.
func (n *native) excuse(ctx context.Context, s *scene, want, got results, report Report) Report {
	open, rest := openValues{}, report
	var causes []string
	for _, v := range n.variations(s) {
		if v.follows && !slices.Contains(causes, v.cause) {
			continue
		}
		other, err := n.runEdited(ctx, s.withModule(v.stage, v.words), v.words)
		if err != nil {
			rest.Reason += fmt.Sprintf("; no more was learnt of whether the GLSL %s: %v", v.cause, err)
			break
		}
		for _, b := range s.outputs() {
			open.add(s, b, want[b], other[b], v.reach)
		}
		next := s.compare(want, got, open)
		if next.Outliers < rest.Outliers && !slices.Contains(causes, v.cause) {
			causes = append(causes, v.cause)
		}
		if rest = next; rest.Verdict == Match {
			report.Verdict, report.Reason = Unfit, fmt.Sprintf("the GLSL %s; all else agrees, but %s", strings.Join(causes, ", and "), report.Reason)
			return report
		}
	}
	if causes != nil {
		rest.Reason += "; values are left out where the GLSL " + strings.Join(causes, ", and ")
	}
	return rest
}

// openValues gives, for each cell of a block, how far the GLSL leaves each channel open.
type openValues map[*block][]texel.Value

// field tells a block's channels and members apart: every texel is alike, and so is each element of an array of open length.
func (b *block) field(c cell) uint32 {
	switch {
	case b.shape != nil:
		return 0
	case b.stride != 0 && c.offset >= b.tail:
		return b.tail + (c.offset-b.tail)%b.stride
	}
	return c.offset
}

// add opens what differs between two of the GLSL's results.
func (o openValues) add(s *scene, b *block, want, other []byte, r reach) {
	j := s.judge(b)
	_, outliers := j.outliers(b, want, other)
	if len(outliers) == 0 {
		return
	}
	if o[b] == nil {
		o[b] = make([]texel.Value, len(b.cells))
	}
	changes := map[uint32][4]float64{}
	for _, i := range outliers {
		c := b.cells[i]
		x, y, counts := c.format.Decode(c.bytes(want)), c.format.Decode(c.bytes(other)), changes[b.field(c)]
		for channel, differs := range j.differing(c.format, c.bytes(want), c.bytes(other), texel.Value{}) {
			if !differs {
				continue
			}
			slack := slackFactor * math.Abs(x[channel]-y[channel])
			if r != nearby || math.IsNaN(slack) {
				slack = math.Inf(1)
			}
			o[b][i][channel] = max(o[b][i][channel], slack)
			counts[channel]++
		}
		changes[b.field(c)] = counts
	}
	if r != wholeField {
		return
	}
	written := map[uint32]float64{}
	for i, c := range b.cells {
		if j.counts(b, i, want, other) {
			written[b.field(c)]++
		}
	}
	for i, c := range b.cells {
		for channel, count := range changes[b.field(c)] {
			if count > outlierShare*written[b.field(c)] {
				o[b][i][channel] = math.Inf(1)
			}
		}
	}
}

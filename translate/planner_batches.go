package translate

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/plan"
)

const (
	defaultBudget = 64 << 20
	// maxBudget keeps offsets within a word, and indices within the 24 bits that every device takes.
	maxBudget = 256 << 20
	// maxGroups is the most workgroups along an axis that every device takes.
	maxGroups = 65535
)

// assemble makes the plan of its steps.
func (p *planner) assemble(steps []step) error {
	out, draw := &p.out, &steps[len(steps)-1]
	draw.addHelpers()
	draw.modules = append(draw.modules, p.pixel...)
	sizes := map[ir.Ring]plan.Amount{}
	out.Granule = 1
	for _, s := range steps {
		for _, m := range s.modules {
			s.Modules, out.Modules = append(s.Modules, uint32(len(out.Modules))), append(out.Modules, m)
		}
		for ring, bytes := range s.rings {
			sizes[ring] = bytes
		}
		if s.Count.ByInstance {
			out.Granule = s.Count.Primitives
		}
		out.Passes, out.Paths = append(out.Passes, s.Pass), append(out.Paths, s.paths...)
	}
	out.Declined = slices.DeleteFunc(out.Declined, func(d plan.Declined) bool { return slices.Contains(out.Paths, d.Path) })
	for ring := range ir.NumRings {
		if reads(steps, ring) {
			at := len(out.Buffers)
			if ring == ir.StreamCounts {
				at = 0 // It outlasts a batch, so its offset must not depend on one.
			}
			out.Buffers = slices.Insert(out.Buffers, at, plan.Buffer{Content: plan.Content(ring.String()), Word: ring.Word(), Bytes: sizes[ring]})
		}
	}
	if len(steps) == 1 && draw.Command == plan.GuestDraw {
		return nil
	}

	budget := min(cmp.Or(p.BudgetBytes, defaultBudget), maxBudget)
	granules := sort.Search(math.MaxInt32/int(out.Granule), func(n int) bool { return !p.fits(uint32(n+1)*out.Granule, budget) })
	if out.BatchPrimitives = uint32(granules) * out.Granule; granules == 0 {
		return drawError("budget", "one primitive or patch may need %d bytes, and the budget is %d; or it may need more workgroups than a dispatch has",
			out.Bytes(plan.Batch{Primitives: 1, Instances: 1}), budget)
	}
	return nil
}

// fits reports whether a batch of so many primitives keeps within the budget and the limits of every device.
func (p *planner) fits(primitives uint32, budget uint64) bool {
	b := plan.Batch{Primitives: primitives, Instances: 1}
	return p.out.Bytes(b) <= budget && !slices.ContainsFunc(p.out.Passes, func(pass plan.Pass) bool {
		if pass.Command == plan.Dispatch || pass.Command == plan.DrawMesh {
			return pass.Count.Of(b) > maxGroups
		}
		return pass.Count.Of(b) > math.MaxInt32
	})
}

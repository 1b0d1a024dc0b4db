package translate

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/analyse"
	"github.com/wavelift/wavelift/translate/internal/lanes"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

const reasonRace = "it shares memory with other lanes of its wave, and no barrier lies between"

// chooseModel takes the fastest exact model that the options allow, and simplifies the IR for it.
func (p *pipeline) chooseModel() bool {
	u, a, wave := &p.unit, &p.analysis, &p.out.Wave
	p.refiner.Refine(p.f)
	a.Run(u, p.f)
	// A dependence that was found before the barriers were joined still holds, and is the plainer one.
	dependence, independent := p.dependence, false
	switch {
	case u.Context.Pixel != nil:
		dependence, independent = a.AloneInQuads()
	case dependence.Reason == "":
		dependence, independent = a.Alone()
	}
	if !u.HasWorkgroup() {
		p.fillPartly(dependence, independent)
		return p.swap()
	}
	wantLane := p.options.Model != reflection.Split && p.options.Model != reflection.Whole &&
		lanes.Independent(u).Invocations() <= u.Device.Invocations

	// Addresses are clearer without their masks, so a race is looked for again before it counts.
	together := !independent || !wantLane
	if !together {
		_, together = p.races.Find(u, p.f)
	}
	if p.racy = false; together {
		a.Together()
		a.Apply(p.spare)
		p.refiner.Refine(p.spare)
		var site uint32
		if site, p.racy = p.races.Find(u, p.spare); p.racy && independent {
			dependence, independent = analyse.Dependence{Site: site, Reason: reasonRace}, false
		}
	}
	if independent && wantLane {
		if together {
			a.Alone()
		}
		a.Apply(p.spare)
		p.layout, wave.Model, wave.Reason = lanes.Independent(u), reflection.Lane, "no lane depends on another"
		return p.swap()
	}
	if wave.Reason = "it was asked for"; !independent {
		wave.ForcedBy, wave.Reason = u.Site(dependence.Site), "one lane depends on another: "+dependence.Reason
	}
	p.dependence = dependence
	p.layOutWaves(dependence)
	return p.swap()
}

// fillPartly lays out a pixel or a vertex shader, whose invocations always have one thread each.
func (p *pipeline) fillPartly(dependence analyse.Dependence, independent bool) {
	u, a, wave := &p.unit, &p.analysis, &p.out.Wave
	p.racy, p.layout, wave.Model, wave.Reason = false, lanes.Independent(u), reflection.Lane, "no lane depends on another outside its quad"
	if independent && dependence.Reason != "" {
		wave.ForcedBy, wave.Reason = u.Site(dependence.Site), "a wave holds one quad, which takes some branches together: "+dependence.Reason
	}
	if !independent {
		a.Together()
		p.layout = lanes.PartlyFilled(u, false)
		wave.ForcedBy, wave.Reason = u.Site(dependence.Site), "a wave holds one quad or one vertex, since one lane depends on another: "+dependence.Reason
		if site, absent := a.NeedsAbsentLanes(p.layout.Sharers); absent {
			p.layout, wave.Model, wave.ForcedBy = lanes.PartlyFilled(u, true), reflection.Split, u.Site(site)
			wave.Reason = "it computes in lanes that hold no thread, so each invocation carries its share of them"
			if p.options.Model == reflection.Lane {
				u.Refuse(site, "the lane model would be inexact: it computes in lanes that hold no thread; use auto")
			}
		}
	}
	if u.Context.Pixel != nil {
		if site, found := a.WritesInHelpers(); found {
			u.Warn(site, reflection.WarnHelperWrites, "it may write memory from a helper lane, which the host does not do")
		}
	}
	a.Apply(p.spare)
}

// layOutWaves chooses among the models that keep a wave's lanes in step.
func (p *pipeline) layOutWaves(dependence analyse.Dependence) {
	u, wave := &p.unit, &p.out.Wave
	split := lanes.Split(u)
	fits := split.Invocations() <= u.Device.Invocations
	switch model := p.options.Model; {
	case model == reflection.Whole:
		p.layout, wave.Model = lanes.Whole(u), reflection.Whole
	case model == reflection.Lane && split.Lanes > 1 && dependence.Reason != "":
		u.Refuse(dependence.Site, fmt.Sprintf("the lane model would be inexact on a subgroup of %d: %s; use auto, split or whole",
			u.Device.Subgroup, dependence.Reason))
	case model == reflection.Lane && (!fits || split.Lanes > 1), model == reflection.Split && !fits:
		u.Refuse(unit.NoSite, fmt.Sprintf("the %s model needs more than the device's %d invocations in a workgroup; use auto or whole",
			model, u.Device.Invocations))
	case !fits || !hasSubgroups(&u.Device) && model != reflection.Split && model != reflection.Lane:
		p.layout, wave.Model = lanes.Whole(u), reflection.Whole
		wave.Reason += "; the device cannot give each wave a subgroup"
	case split.Lanes == 1 && model != reflection.Split:
		p.layout, wave.Model = split, reflection.Lane
		wave.Reason += "; a subgroup holds a whole wave"
	default:
		p.layout, wave.Model = split, reflection.Split
	}
}

func hasSubgroups(d *unit.Device) bool {
	return d.Features == nil || d.Has(reflection.SubgroupVote) && d.Has(reflection.SubgroupBallot) &&
		d.Has(reflection.SubgroupShuffle) && d.Has(reflection.ComputeFullSubgroups)
}

// checkBarriers starts again with one barrier for all if the waves of a workgroup can part ways,
// or wait for each other through memory: Vulkan lets another subgroup run only at a barrier.
func (p *pipeline) checkBarriers() bool {
	u := &p.unit
	if g := &p.graph; !g.OneBarrier && u.Waves() > 1 {
		u.Polls = append(p.lowerer.Polls(p.f), g.Sleeps...)
		slices.Sort(u.Polls)
		g.OneBarrier = len(u.Polls) > 0 || g.Barriers && (u.Partial || analyse.WavesCanPart(p.f))
		p.again = g.OneBarrier
	}
	p.layout.AllWaves = p.graph.OneBarrier
	return false
}

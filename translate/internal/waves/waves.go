// Package waves chooses a program's wave model, and simplifies its IR for it.
//
// The fastest model gives each lane an invocation that takes no notice of the others. That is
// exact if package analyse proves the lanes independent and package races finds none between
// them. Otherwise a wave's lanes run in step, on a subgroup or within one invocation.
package waves

import (
	"fmt"

	"github.com/wavelift/wavelift/translate/internal/analyse"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/lanes"
	"github.com/wavelift/wavelift/translate/internal/races"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Input is a lifted program, and what is asked for it.
type Input struct {
	Unit   *unit.Unit
	Report *report.Report
	Func   *ir.Func
	// Model is what the caller asked for. Anything but Lane, Split and Whole leaves the choice open.
	Model reflection.WaveModel
	// ReadsApertures comes from the lifter.
	ReadsApertures bool
	// Known is a dependence from an earlier choice for the same program, or zero. It is
	// plainer than any that would be found once the program has been given a shared barrier.
	Known analyse.Dependence
}

// Choice is a wave model for a program.
type Choice struct {
	Layout lanes.Layout
	// Wave has the model, and why it was taken.
	Wave reflection.Wave
	// Dependence is why a workgroup's lanes must run in step, or zero.
	Dependence analyse.Dependence
	// Races has the accesses of the simplified function that must wait for other lanes.
	Races races.Races
	// SkipsHelpers says that the simplified function holds for covered pixels only.
	SkipsHelpers bool
}

// Chooser keeps its storage between uses.
type Chooser struct {
	analysis analyse.Analysis
	races    races.Finder
	refiner  ir.Refiner
}

// Choose takes the fastest exact model that is allowed, and leaves the function in to, without the masks
// that it does not need. That may use up the input.
func (c *Chooser) Choose(in Input, to *ir.Func) Choice {
	c.analysis.Run(in.Unit, in.Func)
	proof := analyse.Proof{Dependence: in.Known}
	if in.Known.Reason == "" {
		proof = c.analysis.Alone()
	}
	if in.Unit.Stage.Workgroup {
		return c.forWorkgroup(in, proof, to)
	}
	return c.forPartlyFilled(in, proof, to)
}

// Confirm takes the lane model for a function that was lifted for it, unless its workgroup is too large or its lanes race.
func (c *Chooser) Confirm(in Input) (Choice, bool) {
	u := in.Unit
	alone := eachAlone(u)
	return alone, !u.Stage.Workgroup || alone.Layout.Invocations() <= u.Device.Invocations && !c.races.Find(u, in.Func, in.ReadsApertures).Found()
}

func eachAlone(u *unit.Unit) Choice {
	reason := "no lane depends on another outside its quad"
	if u.Stage.Workgroup {
		reason = "no lane depends on another"
	}
	return Choice{Layout: lanes.Independent(u), Wave: reflection.Wave{Model: reflection.Lane, Reason: reason}}
}

// FindRaces returns the races of a function that has been copied since its lanes were put in step.
func (c *Chooser) FindRaces(u *unit.Unit, f *ir.Func, readsApertures bool) races.Races {
	c.refiner.Refine(f)
	return c.races.Find(u, f, readsApertures)
}

const reasonRace = "it shares memory with other lanes of its wave, and no barrier lies between"

func (c *Chooser) forWorkgroup(in Input, proof analyse.Proof, to *ir.Func) Choice {
	u := in.Unit
	alone := eachAlone(u)
	mayRunAlone := proof.Independent && in.Model != reflection.Split && in.Model != reflection.Whole &&
		alone.Layout.Invocations() <= u.Device.Invocations
	if mayRunAlone && !c.races.Find(u, in.Func, in.ReadsApertures).Found() {
		proof.Needs.Move(in.Func, to)
		return alone
	}

	// Addresses are clearer without their masks, so a race counts only if it shows in this copy.
	c.analysis.Together().Copy(to)
	c.refiner.Refine(to)
	found := c.races.Find(u, to, in.ReadsApertures)
	if mayRunAlone && !found.Found() {
		proof.Needs.Move(in.Func, to)
		return alone
	}

	dependence := proof.Dependence
	if proof.Independent && found.Found() {
		dependence = analyse.Dependence{Site: found.Site, Reason: reasonRace}
	}
	choice := inStep(in, dependence)
	choice.Races = found
	return choice
}

// inStep chooses among the models that keep a wave's lanes in step. The dependence is zero if none forces that.
func inStep(in Input, dependence analyse.Dependence) Choice {
	u, model := in.Unit, in.Model
	choice := Choice{Dependence: dependence, Wave: reflection.Wave{Reason: "it was asked for"}}
	wave := &choice.Wave
	if dependence.Reason != "" {
		wave.ForcedBy, wave.Reason = u.Site(dependence.Site), "one lane depends on another: "+dependence.Reason
	}
	split := lanes.Split(u)
	passed := excess(u, split)
	fits := passed == ""
	switch {
	case model == reflection.Whole:
		choice.Layout, wave.Model = lanes.Whole(u), reflection.Whole
	case model == reflection.Lane && split.Lanes > 1 && dependence.Reason != "":
		in.Report.Refuse(dependence.Site, fmt.Sprintf("the lane model would be inexact on a subgroup of %d: %s; use auto, split or whole",
			u.Device.Subgroup, dependence.Reason))
	case model == reflection.Lane && split.Lanes > 1:
		refuseModel(in, tooManyInvocations(&u.Device))
	case (model == reflection.Lane || model == reflection.Split) && !fits:
		refuseModel(in, passed)
	case !fits || !hasSubgroups(&u.Device) && model != reflection.Split && model != reflection.Lane:
		choice.Layout, wave.Model = lanes.Whole(u), reflection.Whole
		wave.Reason += "; the device cannot give each wave a subgroup"
	case split.Lanes == 1 && model != reflection.Split:
		choice.Layout, wave.Model = split, reflection.Lane
		wave.Reason += "; a subgroup holds a whole wave"
	default:
		choice.Layout, wave.Model = split, reflection.Split
	}
	return choice
}

func refuseModel(in Input, excess string) {
	in.Report.Refuse(report.NoSite, fmt.Sprintf("the %s model needs more than the device's %s in a workgroup; use auto or whole", in.Model, excess))
}

func tooManyInvocations(d *unit.Device) string { return fmt.Sprintf("%d invocations", d.Invocations) }

// excess names the limit that a workgroup with a subgroup for each wave would pass, if any.
func excess(u *unit.Unit, split lanes.Layout) string {
	switch d := &u.Device; {
	case split.Invocations() > d.Invocations:
		return tooManyInvocations(d)
	case d.Subgroups != 0 && u.Waves() > d.Subgroups:
		return fmt.Sprintf("%d subgroups", d.Subgroups)
	}
	return ""
}

func hasSubgroups(d *unit.Device) bool {
	return !d.LacksSubgroups && d.Allows(reflection.SubgroupBasic) && d.Allows(reflection.SubgroupVote) && d.Allows(reflection.SubgroupBallot) &&
		d.Allows(reflection.SubgroupShuffle) && d.Allows(reflection.SubgroupSizeControl) && d.Allows(reflection.ComputeFullSubgroups)
}

// forPartlyFilled serves a stage without a workgroup. Each invocation there has one thread, and a wave is one quad or one vertex.
func (c *Chooser) forPartlyFilled(in Input, proof analyse.Proof, to *ir.Func) Choice {
	u, needs, why := in.Unit, proof.Needs, proof.Dependence
	choice := eachAlone(u)
	wave := &choice.Wave
	switch {
	case !proof.Independent:
		needs, choice.Layout = c.analysis.Together(), lanes.PartlyFilled(u, false)
		wave.ForcedBy, wave.Reason = u.Site(why.Site), "a wave holds one quad or one vertex, since one lane depends on another: "+why.Reason
		if site, found := needs.AbsentLanes(choice.Layout.Sharers); found {
			choice.Layout, wave.Model = lanes.PartlyFilled(u, true), reflection.Split
			wave.ForcedBy, wave.Reason = u.Site(site), "it computes in lanes that hold no thread, so each invocation carries its share of them"
			if in.Model == reflection.Lane {
				in.Report.Refuse(site, "the lane model would be inexact: it computes in lanes that hold no thread; use auto")
			}
		}
	case why.Reason != "":
		wave.ForcedBy, wave.Reason = u.Site(why.Site), "a wave holds one quad, which takes some branches together: "+why.Reason
	}
	if u.Stage.Quads {
		if site, found := c.analysis.WritesInHelpers(); found {
			in.Report.Warn(site, reflection.WarnHelperWrites, "it may write memory from a helper lane, which the host does not do")
		}
	}
	if choice.SkipsHelpers = needs.SkipsHelpers(); proof.Independent {
		needs.Move(in.Func, to)
	} else {
		needs.Copy(to)
	}
	return choice
}

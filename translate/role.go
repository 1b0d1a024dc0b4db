package translate

import (
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/rings"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// A role is the part that a program's module plays in a draw. The zero role is the program's usual one.
type role struct {
	// host, if moved is set, is the Vulkan stage that the module is for.
	host  stage.Host
	moved bool
	form  unit.Form
	// stored asks for the vertex shader that draws what the program has stored, and oneWave for a workgroup of one.
	stored, oneWave bool
	// topology is that of the draw, in a plan.
	topology program.Topology
	// controlBytes is the LDS of a hull workgroup, and keepsLDS says that an evaluation shader reads it.
	controlBytes uint32
	keepsLDS     bool
	// streamsOut says that the draw's last stage does.
	streamsOut bool
	// grafted asks for no module, but for the copy shader as a geometry shader takes it in: copy, whose state is copyState.
	grafted   bool
	copy      *rings.Copy
	copyState *program.Vertex
	// before is what was settled for the stage whose output a copy shader or a stored vertex reads.
	before *unit.Graphics
	// prepared, if it is set, keeps the analysis for the next translation.
	prepared *Prepared

	// settled is what the translation has settled.
	settled unit.Graphics
}

// on returns the role in another of the host's stages.
func (r role) on(host stage.Host) *role {
	r.host, r.moved = host, true
	return &r
}

func (r *role) row(c *program.Context) *stage.Stage {
	switch row := stage.For(c); {
	case r.stored:
		return stage.Stored()
	case r.moved && row != nil:
		return row.On(r.host)
	default:
		return row
	}
}

// passCount is the number of passes to run. Some roles only serve a proof, or another module.
func (r *role) passCount() int {
	if r.grafted || r.form == unit.OnePrimitive {
		return len(analysisPasses)
	}
	return len(passes)
}

// learn keeps what a plan needs to know of a translation that has succeeded.
func (r *role) learn(p *pipeline) {
	if r.settled = p.unit.Graphics; r.grafted && p.choice.Layout.Lanes == 1 {
		r.copy = rings.TakeCopy(p.f)
	}
}

func (p *pipeline) runsWholePrimitive() bool { return p.unit.Form == unit.WholePrimitive }

func (p *pipeline) unrollLanes() {
	from, to := p.advance()
	p.unroller.Unroll(&p.unit, from, to, &p.report)
}

func (p *pipeline) hasRings() bool { return rings.Needed(&p.unit) }

func (p *pipeline) redirectRings() {
	from, to := p.advance()
	p.redirector.Redirect(rings.Input{Unit: &p.unit, Report: &p.report, Copy: p.role.copy, Again: p.sharesBarrier()}, from, to)
	// The copy has numbered the accesses anew.
	if p.choice.Races.Found() {
		p.choice.Races = p.chooser.FindRaces(&p.unit, to, p.lifted.ReadsApertures)
	}
}

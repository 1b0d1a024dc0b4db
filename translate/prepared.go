package translate

import (
	"slices"
	"sync"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/lift"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Prepared translates one program for one snapshot after another. Where a snapshot differs from a recent one only in its
// buffers, as it does for each new vertex layout, the program is not decoded or analysed again. It is safe for concurrent use.
type Prepared struct {
	program *program.Program
	options Options

	mu sync.Mutex
	// analyses has the latest last.
	analyses []*analysis
}

// maxAnalyses is the most that a program keeps.
const maxAnalyses = 4

// Prepare does no work yet. Neither the program nor anything that the options refer to may change afterwards.
func Prepare(p *program.Program, o Options) *Prepared { return &Prepared{program: p, options: o} }

// Translate gives what [Translate] would with this snapshot in the options.
func (p *Prepared) Translate(snapshot reflection.Snapshot) (*Result, error) {
	o, r := p.options, role{prepared: p}
	if o.Snapshot = snapshot; o.Debug || o.Dump != nil {
		r.prepared = nil // these show the earlier passes
	}
	return translateIn(p.program, &o, r)
}

// An analysis is the state of a pipeline before its lowering passes. It does not change.
type analysis struct {
	part part
	// seen is what the passes so far can tell of the snapshot.
	seen         reflection.Snapshot
	f            ir.Func
	results      results
	warnings     []report.Warning
	instructions int
}

// A part is what tells the roles of one program apart.
type part struct {
	host    stage.Host
	form    unit.Form
	oneWave bool
}

func (p *pipeline) part() part { return part{p.unit.Stage.Host, p.role.form, p.role.oneWave} }

// resume takes up an analysis that serves the pipeline, and reports whether there was one.
func (p *Prepared) resume(pipe *pipeline) bool {
	seen := lift.Seen(&pipe.unit)
	serves := func(a *analysis) bool { return a.part == pipe.part() && slices.EqualFunc(a.seen, seen, sameSighting) }
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.analyses, serves)
	if i < 0 {
		return false
	}
	a := p.analyses[i]
	a.f.Duplicate(pipe.f)
	pipe.results, pipe.graph.Instructions = a.results.cloneResults(), a.instructions
	pipe.report.Warnings = append(pipe.report.Warnings[:0], a.warnings...)
	return true
}

func sameSighting(a, b reflection.Sighting) bool {
	return a.Offset == b.Offset && slices.Equal(a.Image, b.Image) && slices.Equal(a.Sampler, b.Sampler) && slices.Equal(a.Buffer, b.Buffer)
}

// keep records the analysis that a pipeline has just made.
func (p *Prepared) keep(pipe *pipeline) {
	a := &analysis{
		part: pipe.part(), seen: lift.Seen(&pipe.unit), results: pipe.cloneResults(),
		warnings: slices.Clone(pipe.report.Warnings), instructions: pipe.graph.Instructions,
	}
	pipe.f.Duplicate(&a.f)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.analyses = append(p.analyses[max(len(p.analyses)+1-maxAnalyses, 0):], a)
}

// cloneResults shares nothing with the passes' storage, or with a reflection.
func (r results) cloneResults() results {
	r.lifted.Traps, r.varyings.Inputs, r.relaxed = slices.Clone(r.lifted.Traps), slices.Clone(r.varyings.Inputs), slices.Clone(r.relaxed)
	r.barrier.Polls, r.choice.Races = slices.Clone(r.barrier.Polls), r.choice.Races.Clone()
	if site := r.choice.Wave.ForcedBy; site != nil {
		r.choice.Wave.ForcedBy = new(*site)
	}
	return r
}

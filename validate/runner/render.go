package runner

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// drawWords gives the source [reflection.Draw].
func (b *binding) drawWords() []byte {
	d := b.job.Draw
	data := le.AppendUint64(nil, b.at.buffers[d.Indices])
	for _, word := range []uint32{d.IndexBytes, d.IndexOffset, b.plan.Primitives(d.Count), b.plan.Corners, math.Float32bits(1)} {
		data = le.AppendUint32(data, word)
	}
	corners := b.plan.Corners
	if p := b.Context.Pipeline; p != nil {
		corners = p.OutputTopology.Corners()
	}
	return append(data, d.stateWords(corners)...)
}

// draw makes a pipeline for each pass of a plan, and runs them for each batch.
func (a *attempt) draw(p *planned) error {
	d, pixel := a.job.Draw, &reflection.Pixel{Samples: 1}
	a.Plan, a.Module = p.Plan, Module{}
	for i, s := range p.stages {
		switch p.Modules[i].Reflection = s.Reflection; {
		case s.stages == vulkan.FragmentStage:
			a.Pixel, pixel = s.Module, s.Reflection.Pixel
		case a.Words == nil && s.options != nil:
			a.Module = s.Module
		}
	}
	raster, err := a.raster(pixel)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(p.stages, func(s *stage) bool { return s.Reflection.Vertex != nil && s.Reflection.Vertex.Unclipped }) {
		raster.ClampDepth, raster.Viewports = true, []vulkan.Viewport{{Width: float32(d.Width), Height: float32(d.Height), MaxDepth: 1}}
	}
	var work *vulkan.Buffer
	if bytes := p.Bytes(firstBatch(p.Plan, d)); bytes > 0 {
		if work, err = a.scope.NewBuffer(a.ctx, bytes+plan.Alignment); err != nil {
			return fmt.Errorf("the plan's work memory: %w", err)
		}
	}
	passes := make([]vulkan.Pass, len(p.Passes))
	for i := range passes {
		if passes[i], err = a.pipeline(p, i, raster); err != nil {
			return err
		}
	}
	return a.run(func(ctx context.Context) (all time.Duration, err error) {
		for batch := range p.Batches(d.Count, max(d.Instances, 1)) {
			if err := a.startBatch(p.Plan, batch, work, passes); err != nil {
				return 0, err
			}
			elapsed, err := a.scope.Run(ctx, passes...)
			if all += elapsed; err != nil {
				return 0, err
			}
		}
		return all, nil
	}, func() error {
		if err := a.collectMemory(); err != nil {
			return err
		}
		return a.collectTargets(&raster)
	})
}

// firstBatch returns a draw's largest.
func firstBatch(p *plan.Plan, d *Draw) plan.Batch {
	for batch := range p.Batches(d.Count, max(d.Instances, 1)) {
		return batch
	}
	return plan.Batch{}
}

// pipeline makes that of a pass.
func (a *attempt) pipeline(p *planned, n int, raster vulkan.Raster) (out vulkan.Pass, err error) {
	pass, first := &p.Passes[n], p.stages[p.Passes[n].Modules[0]]
	layout, err := a.scope.NewLayout(*a.resourcesOf(n))
	if err != nil {
		return out, err
	}
	start := time.Now()
	defer func() { a.CompileTime += time.Since(start) }()
	if pass.Command == plan.Dispatch {
		out.Compute, _, err = a.scope.NewComputePipeline(a.ctx, first.shader(), layout)
		return out, err
	}
	g := vulkan.Graphics{
		Geometry: first.shader(), Mesh: pass.Command == plan.DrawMesh, Between: map[vulkan.Stages]vulkan.Shader{}, PatchPoints: pass.PatchPoints, Raster: raster,
	}
	g.Topology, _ = vulkan.TopologyOf(program.Topology(pass.Topology))
	for _, i := range pass.Modules[1:] {
		if s := p.stages[i]; s.stages == vulkan.FragmentStage {
			g.Fragment = s.shader()
		} else {
			g.Between[s.stages] = s.shader()
		}
	}
	if out.Graphics, err = a.scope.NewGraphicsPipeline(g, layout); err == nil && pass.Command == plan.GuestDraw {
		out.Draw, err = a.guestDraw()
	}
	return out, err
}

func (a *attempt) guestDraw() (call vulkan.Draw, err error) {
	d := a.job.Draw
	if call = (vulkan.Draw{Count: d.Count, Instances: max(d.Instances, 1), FirstVertex: d.IndexOffset}); d.Indices == "" {
		return call, nil
	}
	// Widening spares the device a feature for indices of one byte.
	narrow, wide := make([]byte, d.Count*d.IndexBytes), make([]byte, 4*d.Count)
	a.job.buffer(d.Indices).read(0, narrow)
	for i := range d.Count {
		copy(wide[4*i:], narrow[i*d.IndexBytes:][:d.IndexBytes])
	}
	call.Indices, err = a.scope.NewFilledBuffer(a.ctx, wide)
	return call, err
}

// startBatch gives the passes their counts, and the modules their parameters.
func (a *attempt) startBatch(p *plan.Plan, batch plan.Batch, work *vulkan.Buffer, passes []vulkan.Pass) error {
	var address, lead uint64
	if work != nil {
		address, lead = work.Address, -work.Address%plan.Alignment
	}
	for i, pass := range p.Passes {
		if pass.Command == plan.GuestDraw {
			continue
		}
		call := &passes[i].Draw
		call.Count, call.Instances = pass.Size(batch)
		if call.Groups = [3]uint32{call.Count, call.Instances, 1}; pass.Command == plan.DrawIndexed {
			call.Indices, call.IndexOffset = work, lead+p.Offset(pass.Indices, batch)
		}
		if pass.Indirect {
			call.Indirect, call.IndirectOffset = work, lead+p.Offset(plan.Commands, batch)+uint64(pass.CommandOffset)
		}
	}
	words := p.Words(batch, address+lead)
	for _, b := range a.bindings {
		b.batch = words
		if err := a.writeParameters(b); err != nil {
			return err
		}
	}
	return a.resetLaunchOrder()
}

func (a *attempt) raster(pixel *reflection.Pixel) (r vulkan.Raster, err error) {
	d := a.job.Draw
	r = vulkan.Raster{
		Width: d.Width, Height: d.Height, Layers: max(d.Layers, 1), Samples: max(pixel.Samples, 1), PerSample: pixel.PerSample,
		Cull: culls[d.Cull], Clockwise: d.Clockwise, DepthTest: vulkan.Comparison(slices.Index(comparisons, cmp.Or(d.DepthTest, "less"))),
		Targets: make([]vulkan.ColourTarget, len(d.Targets)),
	}
	for _, v := range d.Viewports {
		r.Viewports = append(r.Viewports, vulkan.Viewport{X: v.X, Y: v.Y, Width: v.Width, Height: v.Height, MaxDepth: 1})
	}
	if r.Viewports == nil {
		r.Viewports = []vulkan.Viewport{{Width: float32(d.Width), Height: float32(d.Height), MaxDepth: 1}}
	}
	for i, t := range d.Targets {
		writes := func(index uint32) bool {
			return slices.ContainsFunc(pixel.Colors, func(c reflection.Color) bool { return c.Target == uint32(i) && c.Index == index })
		}
		if t.Blend == BlendDualSource && !writes(1) {
			return r, badJob("target %d blends two sources, but the pixel shader gives it no second one", i)
		}
		if writes(0) {
			r.Targets[i].Mask, r.Targets[i].Blend = cmp.Or(t.Mask, 0xf), blends[t.Blend]
		}
		if r.Targets[i].Image, err = a.newTarget(t, r.Samples); err != nil {
			return r, err
		}
	}
	r.Depth, err = a.newTarget(d.Depth, r.Samples)
	return r, err
}

func (a *attempt) newTarget(t Target, samples uint32) (*vulkan.Image, error) {
	if t.Format == "" {
		return nil, nil
	}
	m, err := a.scope.NewTarget(a.ctx, a.job.Draw.shape(t.Format, samples), t.Clear)
	if err != nil || t.Buffer == "" {
		return m, err
	}
	b := a.job.buffer(t.Buffer)
	if b.size() < m.Bytes() {
		return nil, badJob("a %s target has %d bytes, but buffer %q only %d", t.Format, m.Bytes(), b.Name, b.size())
	}
	data := make([]byte, m.Bytes())
	b.read(0, data)
	return m, m.Write(a.ctx, data)
}

func (a *attempt) collectTargets(r *vulkan.Raster) error {
	planes, err := r.Read(a.ctx)
	for _, p := range planes {
		a.Pictures = append(a.Pictures, Picture{p.Name, p.Format.Name, r.Width, r.Height, r.Layers, r.Samples, p.Data})
	}
	return err
}

package runner

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// Draw translates a vertex or primitive shader and a pixel shader, which may
// be nil, and runs a job's draw with them. It completes o for the device and
// for each stage. An error of the translator is returned as it is.
func (r *Runner) Draw(ctx context.Context, vertex, pixel *program.Program, job *Job, o translate.Options) (*Result, error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	d, own := job.Draw, vertex.Context.Primitive
	switch {
	case d == nil:
		return nil, badJob("it has no draw")
	case vertex.Context.Vertex == nil && own == nil:
		return nil, badJob("a draw starts with a vertex or primitive shader, but %s is a %s shader", vertex.Name, vertex.Context.Stage)
	case pixel != nil && pixel.Context.Pixel == nil:
		return nil, badJob("a draw ends with a pixel shader, but %s is a %s shader", pixel.Name, pixel.Context.Stage)
	case own != nil && cmp.Or(d.Topology, own.Topology) != own.Topology:
		return nil, badJob("the draw is of %s, but %s takes %s", d.Topology, vertex.Name, own.Topology)
	}
	stages, err := r.drawStages(vertex, pixel, job, o)
	if err != nil {
		return nil, err
	}
	return r.replay(ctx, job, stages, func(a *attempt) error { return a.draw(stages) })
}

// drawStages gives each stage a descriptor set and half of the push constants.
func (r *Runner) drawStages(vertex, pixel *program.Program, job *Job, o translate.Options) ([]*stage, error) {
	first := r.deviceOptions(o)
	second, kind := first, vulkan.VertexStage
	first.Set, first.PushOffset, first.Varyings = 0, 0, []reflection.Varying{}
	first.Points = job.Draw.Topology == program.Points
	first.Device.PushConstantBytes = second.Device.PushConstantBytes / 2 &^ 15
	if mesh := r.adapter.Mesh; vertex.Context.Primitive != nil {
		kind = vulkan.MeshStage
		first.Device.WorkgroupInvocations = cmp.Or(o.Device.WorkgroupInvocations, mesh.MaxMeshWorkGroupInvocations)
	}
	l, err := newStageLaunch(vertex, job, job.Args)
	stages := []*stage{{launch: l, options: &first, stages: kind}}
	if err != nil || pixel == nil {
		return stages, err
	}
	second.Set, second.PushOffset, second.Snapshot = 1, first.Device.PushConstantBytes, nil
	numbers := map[texel.Number]reflection.ColorNumber{texel.Uint: reflection.ColorUint, texel.Sint: reflection.ColorSint}
	for i, t := range job.Draw.Targets {
		if t.Format != "" {
			second.Colors[i] = cmp.Or(numbers[texel.Known(t.Format).Number], reflection.ColorFloat)
		}
	}
	l, err = newStageLaunch(pixel, job, job.Draw.PixelArgs)
	return append(stages, &stage{launch: l, options: &second, stages: vulkan.FragmentStage}), err
}

func (l *launch) topology() program.Topology {
	if own := l.Context.Primitive; own != nil {
		return own.Topology
	}
	return cmp.Or(l.job.Draw.Topology, program.Triangles)
}

// drawWords gives the source [reflection.Draw].
func (b *binding) drawWords() []byte {
	d, corners := b.job.Draw, topologies[b.topology()].corners
	data := le.AppendUint64(nil, b.at.buffers[d.Indices])
	for _, word := range []uint32{d.IndexBytes, d.IndexOffset, d.Count / corners, corners, math.Float32bits(1)} {
		data = le.AppendUint32(data, word)
	}
	return data
}

func (a *attempt) draw(stages []*stage) error {
	first, pixel := stages[0], &reflection.Pixel{Samples: 1}
	g := vulkan.Graphics{Geometry: first.shader(), Mesh: first.stages == vulkan.MeshStage, Topology: topologies[first.topology()].vulkan}
	if len(stages) > 1 {
		a.Pixel, g.Fragment, pixel = stages[1].Module, stages[1].shader(), stages[1].Reflection.Pixel
	}
	call, err := a.drawCall(first)
	if err != nil {
		return err
	}
	if g.Raster, err = a.raster(pixel); err != nil {
		return err
	}
	layout, err := a.scope.NewLayout(a.resources)
	if err != nil {
		return err
	}
	start := time.Now()
	pipeline, err := a.scope.NewGraphicsPipeline(g, layout)
	if err != nil {
		return err
	}
	a.CompileTime = time.Since(start)
	return a.run(func(ctx context.Context) (time.Duration, error) { return pipeline.Draw(ctx, call) }, func() error {
		if err := a.collectMemory(); err != nil {
			return err
		}
		return a.collectTargets(&g.Raster)
	})
}

func (a *attempt) drawCall(first *stage) (call vulkan.Draw, err error) {
	d := a.job.Draw
	call = vulkan.Draw{Count: d.Count, Instances: max(d.Instances, 1)}
	if mesh, limits := first.Reflection.Mesh, a.device.Mesh; mesh != nil {
		call.Groups = first.workgroups()
		if exceeds(call.Groups, limits.MaxMeshWorkGroupCount) || uint64(call.Groups[0])*uint64(call.Groups[1]) > uint64(limits.MaxMeshWorkGroupTotalCount) {
			err = fmt.Errorf("the draw has %v workgroups, over the limit of %v, or of %d in all", call.Groups, limits.MaxMeshWorkGroupCount, limits.MaxMeshWorkGroupTotalCount)
		}
		return call, err
	}
	if first.Reflection.Vertex.ReadsIndices {
		return call, nil
	}
	if call.FirstVertex = d.IndexOffset; d.Indices == "" {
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

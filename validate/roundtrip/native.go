package roundtrip

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/runner"
)

// native runs the GLSL. It opens the runner's device again with robust access,
// so that a read out of range gives zero, as on the guest.
type native struct {
	// compile is what the driver took over the present case's pipeline.
	compile   time.Duration
	instance  *vulkan.Instance
	adapter   *vulkan.Adapter
	device    *vulkan.Device
	validator validate.Validator
}

func openNative(info runner.Info) (*native, error) {
	instance, err := vulkan.NewInstance()
	if err != nil {
		return nil, err
	}
	n := &native{instance: instance, validator: validate.Find()}
	if err := n.open(info); err != nil {
		instance.Close()
		return nil, err
	}
	return n, nil
}

func (n *native) open(info runner.Info) error {
	adapters, err := n.instance.Adapters()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(adapters, func(a *vulkan.Adapter) bool { return a.Name == info.Name && a.Driver == info.Driver })
	if i < 0 {
		return fmt.Errorf("%s has gone", info.Name)
	}
	if n.adapter, err = adapters[i].Robust(); err != nil {
		return err
	}
	if !slices.Contains(n.adapter.Features, "robustBufferAccess2") {
		return fmt.Errorf("%s lacks robustBufferAccess2, without which the GLSL's results are undefined", info.Name)
	}
	n.device, err = n.adapter.Open()
	return err
}

func (n *native) close() {
	if n.device.Abandoned() == nil {
		n.device.Close()
		n.instance.Close()
	}
}

// subgroupSize gives the capture's wave size if the device can be held to it, and else the device's own.
func (n *native) subgroupSize(st *stage) uint32 {
	s, wave := n.adapter.Subgroups, uint32(st.program.Context.Wave)
	if c := st.program.Context.Compute; c != nil && s.RequirableStages&vulkan.ComputeStage != 0 && s.MinSize <= wave && wave <= s.MaxSize && c.Threads[0]%wave == 0 {
		return wave
	}
	return s.Size
}

// coreExtensions are the SPIR-V extensions that Vulkan 1.3 takes without an extension of its own.
var coreExtensions = strings.Fields(`
	SPV_EXT_demote_to_helper_invocation SPV_EXT_descriptor_indexing SPV_EXT_physical_storage_buffer SPV_EXT_shader_viewport_index_layer
	SPV_KHR_16bit_storage SPV_KHR_8bit_storage SPV_KHR_device_group SPV_KHR_float_controls SPV_KHR_integer_dot_product SPV_KHR_multiview
	SPV_KHR_no_integer_wrap_decoration SPV_KHR_non_semantic_info SPV_KHR_physical_storage_buffer SPV_KHR_shader_draw_parameters
	SPV_KHR_storage_buffer_storage_class SPV_KHR_terminate_invocation SPV_KHR_variable_pointers SPV_KHR_vulkan_memory_model`)

// otherExtensions gives the Vulkan extensions whose names do not follow from the SPIR-V ones.
var otherExtensions = map[string]string{
	"SPV_EXT_shader_atomic_float_add": "VK_EXT_shader_atomic_float", "SPV_EXT_shader_image_int64": "VK_EXT_shader_image_atomic_int64",
	"SPV_KHR_maximal_reconvergence": "VK_KHR_shader_maximal_reconvergence",
}

// check keeps from the driver what it may crash on.
func (n *native) check(ctx context.Context, stages []*stage) error {
	for i, st := range stages {
		builtIns, size, wave := st.shader.BuiltIns, n.subgroupSize(st), uint32(st.program.Context.Wave)
		if (builtIns[spirv.BuiltInSubgroupId] || builtIns[spirv.BuiltInNumSubgroups]) && size != wave {
			return fmt.Errorf("the GLSL counts its subgroups, which have %d invocations here and %d lanes in the capture", size, wave)
		}
		if st.shader.Subgroups && i < len(stages)-1 && n.adapter.Subgroups.Stages&hostStages[st.shader.Model] == 0 {
			return fmt.Errorf("the device has no subgroup operations in %s shaders", strings.ToLower(st.shader.Model.String()))
		}
		if st.shader.Sparse {
			return fmt.Errorf("%s needs sparse images, which are not enabled on the device", st.name)
		}
		for _, name := range st.shader.Extensions {
			host := cmp.Or(otherExtensions[name], "VK"+strings.TrimPrefix(name, "SPV"))
			if !slices.Contains(coreExtensions, name) && !slices.Contains(n.adapter.Features, host) {
				return fmt.Errorf("%s needs %s, which is not enabled on the device", st.name, name)
			}
		}
		if answer := n.validator.Validate(ctx, st.shader.Words); answer.Verdict == validate.Invalid {
			return fmt.Errorf("%s is not valid: %s", st.name, answer.Message)
		}
	}
	return nil
}

// nativeRun is a scene in the device's memory.
type nativeRun struct {
	*scene
	ctx      context.Context
	scope    *vulkan.Scope
	buffers  map[*block]*vulkan.Buffer
	images   map[*block]*vulkan.Image
	compiled func(time.Duration)
}

// compiled keeps a case's first time, after which the driver has the pipeline in a cache.
func (n *native) compiled(elapsed time.Duration) { n.compile = cmp.Or(n.compile, elapsed) }

func (n *native) run(ctx context.Context, s *scene) (results, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("it was still running after %v", s.timeout))
	defer cancel()
	r := nativeRun{s, ctx, n.device.NewScope(), map[*block]*vulkan.Buffer{}, map[*block]*vulkan.Image{}, n.compiled}
	defer r.scope.Release()
	layout, err := r.bind()
	if err != nil {
		return nil, err
	}
	out := results{}
	if s.draw != nil {
		err = r.render(layout, out)
	} else {
		err = r.dispatch(layout, n.subgroupSize(s.stages[0]))
	}
	for _, b := range s.memory {
		switch {
		case err != nil || !b.written:
		case r.images[b] != nil:
			out[b], err = r.images[b].Read(ctx)
		default:
			out[b] = make([]byte, len(b.data))
			err = r.buffers[b].Read(ctx, 0, out[b])
		}
	}
	return out, err
}

func (r *nativeRun) bind() (*vulkan.Layout, error) {
	var resources vulkan.Resources
	for _, st := range r.stages {
		resources.Stages |= hostStages[st.shader.Model]
	}
	address := func(b *block) uint64 { return r.buffers[b].Address }
	// A pointer's target comes after the buffer that holds it.
	for _, b := range slices.Backward(r.memory) {
		buffer, err := r.scope.NewFilledBuffer(r.ctx, b.linked(address))
		if err != nil {
			return nil, err
		}
		r.buffers[b] = buffer
	}
	for word := range slices.Chunk(r.push.linked(address), 4) {
		resources.Push = append(resources.Push, le.Uint32(word))
	}
	for _, res := range r.resources {
		binding := vulkan.Binding{Set: res.set, Binding: res.binding, Type: res.kind}
		for _, e := range res.elements {
			element, err := r.element(res.kind, e)
			if err != nil {
				return nil, err
			}
			binding.Elements = append(binding.Elements, element)
		}
		binding.Elements = slices.Repeat(binding.Elements, int(res.count)/len(res.elements)+1)[:res.count]
		resources.Bindings = append(resources.Bindings, binding)
	}
	return r.scope.NewLayout(resources)
}

func (r *nativeRun) element(kind vulkan.DescriptorType, e element) (out vulkan.Element, err error) {
	if kind == vulkan.SamplerOnly || kind == vulkan.CombinedImageSampler {
		if out.Sampler, err = r.scope.NewSampler(e.sampling); err != nil {
			return out, err
		}
	}
	switch kind {
	case vulkan.UniformBuffer, vulkan.StorageBuffer:
		out.Buffer = r.buffers[e.block]
	case vulkan.UniformTexelBuffer, vulkan.StorageTexelBuffer:
		out.View, err = r.scope.NewBufferView(r.buffers[e.block], e.block.shape.Format)
	case vulkan.CombinedImageSampler, vulkan.SampledImage:
		out.View, err = r.image(e.block, vulkan.Sampled)
	case vulkan.StorageImage:
		out.View, err = r.image(e.block, vulkan.Storage)
	}
	return out, err
}

func (r *nativeRun) image(b *block, usage vulkan.Usage) (vulkan.View, error) {
	m, err := r.scope.NewImage(r.ctx, *b.shape, usage)
	if err == nil {
		r.images[b], err = m, m.Write(r.ctx, b.data)
	}
	if err != nil {
		return vulkan.View{}, err
	}
	return m.NewView(m.Whole())
}

func (st *stage) module() vulkan.Shader {
	return vulkan.Shader{Words: st.shader.Words, EntryPoint: st.shader.EntryPoint}
}

func (r *nativeRun) dispatch(layout *vulkan.Layout, subgroupSize uint32) error {
	st := r.stages[0]
	shader := st.module()
	if st.shader.Subgroups && st.program.Context.Compute.Threads[0]%subgroupSize == 0 {
		shader.SubgroupSize = subgroupSize
	}
	pipeline, elapsed, err := r.scope.NewComputePipeline(r.ctx, shader, layout)
	if err != nil {
		return err
	}
	r.compiled(elapsed)
	return r.measure(func() (time.Duration, error) { return pipeline.Dispatch(r.ctx, r.groups) })
}

func (r *nativeRun) render(layout *vulkan.Layout, out results) (err error) {
	d := r.draw
	g := vulkan.Graphics{
		Geometry: r.stages[0].module(), Fragment: r.pixel().module(), Between: map[vulkan.Stages]vulkan.Shader{}, VertexBuffers: r.vertexBuffers(),
	}
	for _, st := range r.stages[1 : len(r.stages)-1] {
		g.Between[hostStages[st.shader.Model]], g.PatchPoints = st.module(), r.patchPoints()
	}
	g.Topology, _ = vulkan.TopologyOf(d.topology)
	if g.Raster, err = r.raster(); err != nil {
		return err
	}
	call := vulkan.Draw{Count: d.count, Instances: d.instances, FirstVertex: d.firstVertex, FirstInstance: d.firstInstance}
	if d.indices != nil {
		if call.Indices, err = r.scope.NewFilledBuffer(r.ctx, spirv.Bytes(d.indices)); err != nil {
			return err
		}
	}
	start := time.Now()
	pipeline, err := r.scope.NewGraphicsPipeline(g, layout)
	if err != nil {
		return err
	}
	r.compiled(time.Since(start))
	if err := r.measure(func() (time.Duration, error) { return pipeline.Draw(r.ctx, call) }); err != nil {
		return err
	}
	planes, err := g.Read(r.ctx)
	for _, p := range planes {
		d.keep(out, p.Name, p.Data)
	}
	return err
}

func (r *nativeRun) vertexBuffers() (list []vulkan.VertexBuffer) {
	for _, binding := range slices.Sorted(maps.Keys(r.draw.vertices)) {
		b := vulkan.VertexBuffer{Buffer: r.buffers[r.draw.vertices[binding]]}
		for _, in := range r.stages[0].origin.VertexInputs {
			if in.Binding == binding {
				b.Stride, b.PerInstance = in.Stride, in.PerInstance
				b.Attributes = append(b.Attributes, vulkan.Attribute{Location: in.Location, Offset: in.Offset, Format: texel.Known(in.Format)})
			}
		}
		list = append(list, b)
	}
	return list
}

func (r *nativeRun) raster() (state vulkan.Raster, err error) {
	d := r.draw
	state = vulkan.Raster{
		Width: width * d.scale, Height: height * d.scale, Layers: d.layers, Samples: d.samples, PerSample: d.perSample, Clockwise: d.clockwise, DepthTest: vulkan.LessOrEqual,
		Targets: make([]vulkan.ColourTarget, len(d.targets)),
	}
	if d.cullBack {
		state.Cull = vulkan.CullBack
	}
	for i := range d.viewports {
		x, y, w, h := d.viewport(i)
		state.Viewports = append(state.Viewports, vulkan.Viewport{X: x, Y: y, Width: w, Height: h, MaxDepth: 1})
	}
	for i, t := range d.targets {
		if t == nil {
			continue
		}
		if state.Targets[i].Mask = t.mask; d.dualSource {
			state.Targets[i].Blend = vulkan.DualSource
		}
		if state.Targets[i].Image, err = r.scope.NewTarget(r.ctx, d.scaled(t), t.clear); err != nil {
			return state, err
		}
	}
	state.Depth, err = r.scope.NewTarget(r.ctx, d.scaled(d.depth), d.depth.clear)
	return state, err
}

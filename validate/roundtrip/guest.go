package roundtrip

import (
	"context"
	"fmt"
	"math"
	"slices"

	hardware "github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/validate/internal/descriptor"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/runner"
)

const (
	// firstAddress fits the 40 bits of gfx7. The first buffer crosses a multiple of 4 GiB, so that a lost carry shows.
	firstAddress = 0x35_0000_0000 - 0x100
	// firstTable is the low half of the first address for pointers of one word.
	firstTable = 0x2000_0000
	// spacing keeps buffers on pages of their own.
	spacing = 1 << 16
)

// guest lays a scene out as the capture's driver would.
type guest struct {
	*scene
	job       runner.Job
	next      uint64
	nextTable uint32
	// placed gives the place of each block among the job's buffers. An image has one for each order of its texels.
	placed map[placing]int
}

type placing struct {
	*block
	order hardware.MipOrder
}

// replay runs the captures, with nothing but what an emulator would have.
func (s *scene) replay(ctx context.Context, r *runner.Runner, o translate.Options) (results, error) {
	g := guest{scene: s, job: runner.Job{Timeout: s.timeout, Repeat: s.repeat, RepeatFor: s.repeatFor}, next: firstAddress, nextTable: firstTable, placed: map[placing]int{}}
	var result *runner.Result
	var err error
	if g.job.Args, err = g.userData(s.stages[0]); err != nil {
		return nil, err
	}
	if s.draw == nil {
		for axis, threads := range s.stages[0].program.Context.Compute.Threads {
			g.job.Grid[axis] = threads * s.groups[axis]
		}
		result, err = r.Run(ctx, s.stages[0].program, &g.job, o)
	} else if g.job.Draw, err = g.drawJob(); err == nil {
		var programs []*program.Program
		for _, st := range s.captures() {
			programs = append(programs, st.program)
		}
		result, err = r.DrawAll(ctx, programs, &g.job, o)
	}
	if err != nil {
		return nil, err
	}
	s.times, s.compile, s.plan = result.Times, result.CompileTime, result.Plan
	return g.results(result), nil
}

func (g *guest) results(result *runner.Result) results {
	out := results{}
	for _, b := range g.memory {
		out[b] = b.data
	}
	for p, i := range g.placed {
		buffer := g.job.Buffers[i]
		data := result.Buffers[buffer.Name]
		if slices.Equal(data, buffer.Data) {
			continue
		}
		if out[p.block] = data; p.order != 0 {
			out[p.block] = make([]byte, len(data))
			for span := range descriptor.Spans(p.order, *p.shape) {
				copy(out[p.block][span.Host:], data[span.Guest:][:span.Bytes])
			}
		}
	}
	for _, p := range result.Pictures {
		g.draw.keep(out, p.Name, p.Data)
	}
	return out
}

func (g *guest) add(address uint64, data []byte) runner.Buffer {
	b := runner.Buffer{Name: fmt.Sprint(len(g.job.Buffers)), Address: address, Data: data}
	g.job.Buffers = append(g.job.Buffers, b)
	return b
}

// store puts data into memory.
func (g *guest) store(data []byte) runner.Buffer {
	address := g.next
	g.next += uint64(len(data))&^(spacing-1) + 2*spacing
	return g.add(address, data)
}

// table stores data where a pointer of one word reaches it.
func (g *guest) table(st *stage, data []byte) uint32 {
	low := g.nextTable
	g.nextTable += uint32(len(data))&^(spacing-1) + 2*spacing
	g.add(uint64(st.origin.AddressHigh)<<32|uint64(low), data)
	return low
}

// place stores a block once. The order is zero unless it is an image.
func (g *guest) place(b *block, order hardware.MipOrder) uint64 {
	if _, ok := g.placed[placing{b, order}]; !ok {
		data := b.linked(g.address)
		if order != 0 {
			for span := range descriptor.Spans(order, *b.shape) {
				copy(data[span.Guest:], b.data[span.Host:][:span.Bytes])
			}
		}
		g.placed[placing{b, order}] = len(g.job.Buffers)
		g.store(data)
	}
	return g.job.Buffers[g.placed[placing{b, order}]].Address
}

func (g *guest) address(b *block) uint64 { return g.place(b, 0) }

func (g *guest) drawJob() (job *runner.Draw, err error) {
	d := g.draw
	job = &runner.Draw{
		Topology: d.topology, Count: d.count, Instances: d.instances, Width: width * d.scale, Height: height * d.scale, Layers: d.layers, Clockwise: d.clockwise,
		Targets: make([]runner.Target, len(d.targets)), Depth: runner.Target{Format: d.depth.shape.Format.Name, Clear: d.depth.clear}, DepthTest: "less_equal",
	}
	if d.indices != nil {
		var data []byte
		job.IndexBytes = 2 << g.random.IntN(2)
		for _, index := range d.indices {
			data = append(data, le.AppendUint32(nil, index)[:job.IndexBytes]...)
		}
		job.Indices = g.store(data).Name
	}
	if d.cullBack {
		job.Cull = "back"
	}
	for i := range d.viewports {
		x, y, w, h := d.viewport(i)
		job.Viewports = append(job.Viewports, runner.Viewport{X: x, Y: y, Width: w, Height: h})
	}
	for i, t := range d.targets {
		if t != nil {
			job.Targets[i] = runner.Target{Format: t.shape.Format.Name, Clear: t.clear, Mask: t.mask}
		}
		if t != nil && d.dualSource {
			job.Targets[i].Blend = runner.BlendDualSource
		}
	}
	job.Avoid, job.BudgetBytes, job.Stages = g.avoid, g.budget, map[program.Stage]runner.StageArgs{}
	for i, st := range g.captures() {
		var given runner.StageArgs
		if st.program.Context.Merged() {
			given.UserDataAddress = g.store(ringTable(st)).Name
		}
		if i > 0 {
			if given.Args, err = g.userData(st); err != nil {
				return nil, err
			}
		}
		job.Stages[st.program.Context.Stage] = given
	}
	return job, nil
}

func (g *guest) userData(st *stage) ([]runner.Arg, error) {
	c, first := &st.program.Context, 0
	if c.Merged() {
		first = 8
	}
	words := make([]uint32, first+int(c.UserSGPRs))
	for _, u := range st.origin.UserData {
		value, err := g.userValue(st, u)
		if err != nil {
			return nil, err
		}
		if int(u.SGPR)+len(value) > len(words) {
			return nil, fmt.Errorf("%s: %s lies past its user SGPRs", st.program.Name, u.Holds)
		}
		copy(words[u.SGPR:], value)
	}
	var args []runner.Arg
	for _, word := range words[first:] {
		args = append(args, runner.Scalar(word))
	}
	return args, nil
}

func (g *guest) userValue(st *stage, u userData) ([]uint32, error) {
	pointer := func(data []byte) []uint32 { a := g.store(data).Address; return []uint32{uint32(a), uint32(a >> 32)} }
	switch u.Holds {
	case "descriptor_set":
		return []uint32{g.table(st, g.descriptorSet(st, u.Set))}, nil
	case "descriptor_set_table":
		sets := make([]uint32, maxSets)
		for _, p := range st.origin.Descriptors {
			if sets[p.Set] == 0 {
				sets[p.Set] = g.table(st, g.descriptorSet(st, p.Set))
			}
		}
		return []uint32{g.table(st, spirv.Bytes(sets))}, nil
	case "push_constants":
		return []uint32{g.table(st, g.push.linked(g.address))}, nil
	case "inline_push_constants":
		data, words := g.push.linked(g.address), make([]uint32, len(u.Offsets))
		for i, offset := range u.Offsets {
			if int(offset)+4 <= len(data) {
				words[i] = le.Uint32(data[offset:])
			}
		}
		return words, nil
	case "group_counts":
		return g.groups[:], nil
	case "group_counts_address":
		return pointer(spirv.Bytes(g.groups[:])), nil
	case "scratch_base":
		return scratchBase(st), nil
	case "ring_table":
		return pointer(ringTable(st)), nil
	}
	if value := g.drawValue(st, u); value != nil {
		return value, nil
	}
	return nil, fmt.Errorf("%s: no value is known for the user data %q", st.program.Name, u.Holds)
}

func (g *guest) drawValue(st *stage, u userData) []uint32 {
	d := g.draw
	if d == nil {
		return nil
	}
	switch u.Holds {
	case "vertex_buffers":
		words := make([]uint32, 4*len(u.Bindings))
		for _, in := range st.origin.VertexInputs {
			if i, b := slices.Index(u.Bindings, in.Binding), d.vertices[in.Binding]; i >= 0 && b != nil {
				copy(words[4*i:], g.buffer(st, b, in.Stride, texel.Known("R32_UINT"), everyChannel))
			}
		}
		return []uint32{g.table(st, spirv.Bytes(words))}
	case "base_vertex":
		return []uint32{d.firstVertex}
	case "base_instance":
		return []uint32{d.firstInstance}
	case "draw_id", "view_index", "query_settings":
		return []uint32{0}
	case "cull_settings":
		const back, counterClockwise, small, precision = 2, 4, 8, 0xf8 << 24
		settings := uint32(back)
		if !d.clockwise {
			settings |= counterClockwise
		}
		if d.samples == 1 {
			settings |= small | precision
		}
		return []uint32{settings}
	case "viewport":
		_, _, w, h := d.viewport(0)
		x, y := math.Float32bits(w/2), math.Float32bits(h/2)
		return []uint32{x, y, x, y}
	}
	return nil
}

// scratchBase gives the first half of a descriptor that is swizzled, at an address where nothing is mapped:
// a translation keeps scratch memory to itself.
func scratchBase(st *stage) []uint32 {
	fields, words := &hardware.Of(st.program.Context.Arch).Buffer, make([]uint32, 2)
	fields.BaseAddress.Put64(words, 0x70_0000_0000)
	fields.SwizzleEnable.Put(words, 1)
	return words
}

// samplePositions holds Vulkan's standard positions for 1, 2, 4 and 8 samples, in sixteenths of a pixel.
var samplePositions = []float32{8, 8, 12, 12, 4, 4, 6, 2, 14, 6, 2, 10, 10, 14, 9, 5, 7, 11, 13, 9, 5, 3, 3, 13, 1, 7, 11, 15, 15, 1}

func ringTable(st *stage) []byte {
	const firstPosition = 176
	words := make([]uint32, firstPosition/4+len(samplePositions))
	copy(words, scratchBase(st))
	describeRings(st, words)
	for i, sixteenths := range samplePositions {
		words[firstPosition/4+i] = math.Float32bits(sixteenths / 16)
	}
	return spirv.Bytes(words)
}

var everyChannel = descriptor.Natural(texel.Known("R8G8B8A8_UNORM"))

func (g *guest) buffer(st *stage, b *block, stride uint32, format texel.Format, selects [4]hardware.Select) []uint32 {
	d := descriptor.Buffer{Address: g.address(b), Stride: stride, Bytes: uint32(len(b.data)), Format: format, Selects: selects}
	return d.Words(hardware.Of(st.program.Context.Arch))
}

func (g *guest) image(st *stage, b *block, storage bool) []uint32 {
	chip := hardware.Of(st.program.Context.Arch)
	m := descriptor.Whole(g.place(b, chip.MipOrder), *b.shape)
	if m.Format.Depth() {
		m.Format, _ = m.Format.As(m.Format.Number)
	}
	// The driver stores to cubes as arrays.
	switch {
	case m.Dimension == texel.Cube && storage, m.Dimension == texel.Array1D && chip.Keeps1DAs2D:
		m.Dimension = texel.Array2D
	case m.Dimension == texel.Dim1D && chip.Keeps1DAs2D:
		m.Dimension = texel.Dim2D
	}
	words := m.Words(chip)
	if chip.SamplerMaskInImage {
		// The code ANDs this word into the sampler's first.
		words[7] = math.MaxUint32
	}
	return words
}

func (g *guest) descriptorSet(st *stage, set uint32) []byte {
	const samplerOffset = 80
	chip := hardware.Of(st.program.Context.Arch)
	var data []byte
	for _, p := range st.origin.Descriptors {
		r := g.resource(p.Set, p.Binding)
		if p.Set != set || r == nil || r.kind != kinds[p.Type].kind {
			continue
		}
		data = append(data, make([]byte, max(int(p.Offset+p.Size*p.Count)-len(data), 0))...)
		for i := range p.Count {
			e, at := r.element(i), data[p.Offset+i*p.Size:]
			var words []uint32
			switch r.kind {
			case vulkan.UniformBuffer, vulkan.StorageBuffer:
				words = g.buffer(st, e.block, 0, texel.Known("R32_SFLOAT"), everyChannel)
			case vulkan.UniformTexelBuffer, vulkan.StorageTexelBuffer:
				f := e.block.shape.Format
				words = g.buffer(st, e.block, f.Bytes, f, descriptor.Natural(f))
			case vulkan.SamplerOnly:
				words = descriptor.SamplerWords(chip, e.sampling)
			default:
				words = g.image(st, e.block, r.kind == vulkan.StorageImage)
			}
			if copy(at, spirv.Bytes(words)); r.kind == vulkan.CombinedImageSampler {
				copy(at[samplerOffset:], spirv.Bytes(descriptor.SamplerWords(chip, e.sampling)))
			}
		}
	}
	return data
}

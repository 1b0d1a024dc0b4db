package roundtrip

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/roundtrip/internal/source"
)

var le = binary.LittleEndian

// scene is one set of inputs, in a form that suits neither side.
type scene struct {
	stages  []*stage
	random  *rand.Rand
	style   style
	timeout time.Duration
	// indexEnd is where plain integers end. No robust access guards an array of descriptors.
	indexEnd uint32

	memory    []*block
	resources []*resource
	push      *block
	// groups is the size of a dispatch.
	groups [3]uint32
	// draw is nil in a dispatch.
	draw *draw
	// repeat is how many more times to draw, and times has the time of each draw of the last run.
	repeat int
	times  []time.Duration
	// repeatFor is the least time to go on for, and compile what the driver took over the last translation.
	repeatFor, compile time.Duration
	// avoid and budget are asked of the translation's plan.
	avoid  []plan.Path
	budget uint64
	plan   *plan.Plan
}

// style scales the inputs. Tries take the styles in turn.
type style struct {
	// vector is for vectors outside arrays, and element for those inside.
	matrix, vector, element, scalar float64
	// negative is the chance that a scalar is.
	negative float64
}

var styles = []style{
	{1, 1, 1, 1, 0}, {1, 1, 1, 1, 0}, {0.35, 1, 1, 1, 0}, {0.5, 1, 0.15, 1, 0}, {1, 0.02, 1, 1, 0}, {1, 1, 1, 12, 0}, {1, 1, 1, 12, 0.5},
}

// block is a buffer, an image or a target, with what it holds at the start.
type block struct {
	name string
	data []byte
	// shape is that of an image or a target.
	shape *texel.Shape
	// written says that a shader may write it.
	written bool
	// cells are the values to compare, if it is written.
	cells    []cell
	pointers []pointer
	// tail and stride place the array of open length at its end, if there is one.
	tail, stride uint32
}

// cell is a texel, or a scalar in a buffer.
type cell struct {
	offset uint32
	format *texel.Format
}

// pointer is a place in a buffer that holds the address of another.
type pointer struct {
	offset uint32
	target *block
}

// linked gives a buffer's data with its pointers filled in.
func (b *block) linked(address func(*block) uint64) []byte {
	data := slices.Clone(b.data)
	for _, p := range b.pointers {
		le.PutUint64(data[p.offset:], address(p.target))
	}
	return data
}

// results holds what a run left in each written block.
type results map[*block][]byte

// resource is a binding.
type resource struct {
	set, binding uint32
	kind         vulkan.DescriptorType
	// elements repeat to make count.
	elements []element
	count    uint32
}

type element struct {
	block    *block
	sampling vulkan.Sampling
}

func (r *resource) element(i uint32) element { return r.elements[i%uint32(len(r.elements))] }

func newScene(stages []*stage, seed uint64, try int) (*scene, error) {
	s := &scene{stages: stages, random: rand.New(rand.NewPCG(seed, uint64(try))), style: styles[try%len(styles)], push: new(block)}
	s.indexEnd = smallIntegers
	for _, st := range stages {
		for _, p := range st.origin.Descriptors {
			if p.Count > 1 {
				s.indexEnd = min(s.indexEnd, p.Count)
			}
		}
	}
	if c := stages[0].program.Context.Compute; c != nil {
		s.groups = groupsFor(c.Threads)
	}
	// Where stages declare a block differently, the vertex stage's values come last, since it has to draw something.
	for _, st := range slices.Backward(stages) {
		for _, v := range st.shader.Variables {
			var err error
			switch v.Class {
			case spirv.StorageClassPushConstant:
				err = s.fill(s.push, v.Type, 0)
			case spirv.StorageClassUniform, spirv.StorageClassStorageBuffer, spirv.StorageClassUniformConstant:
				err = s.addResource(st, v)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %s: %w", st.name, cmp.Or(v.Name, v.Type.Name), err)
			}
		}
	}
	s.push.data = append(s.push.data, make([]byte, -len(s.push.data)&3)...)
	if len(stages) == 1 {
		return s, nil
	}
	return s, s.addDraw()
}

// groupsFor gives several workgroups along each axis that a workgroup has, within the images and arrays.
func groupsFor(threads [3]uint32) [3]uint32 {
	if threads[1] <= 1 && threads[2] <= 1 {
		return [3]uint32{max(openLength/2/max(threads[0], 1), 2), 1, 1}
	}
	groups := [3]uint32{4, 3, 1}
	for axis, most := range [2]uint32{width, height} {
		groups[axis] = max(min(groups[axis], most/max(threads[axis], 1)), 1)
	}
	return groups
}

func (s *scene) newBlock(name string) *block {
	b := &block{name: name}
	s.memory = append(s.memory, b)
	return b
}

func (s *scene) resource(set, binding uint32) *resource {
	if i := slices.IndexFunc(s.resources, func(r *resource) bool { return r.set == set && r.binding == binding }); i >= 0 {
		return s.resources[i]
	}
	return nil
}

func (s *scene) addResource(st *stage, v *source.Variable) error {
	const distinct, unsized, most = 8, 256, 1 << 14
	t, count := v.Type, uint32(1)
	for t.Op == spirv.OpTypeArray || t.Op == spirv.OpTypeRuntimeArray {
		t, count = t.Elem, count*min(cmp.Or(t.Count, unsized), most+1)
		if count > most {
			return fmt.Errorf("it has more than %d descriptors", most)
		}
	}
	r := s.resource(v.Set, v.Binding)
	if r == nil {
		kind, err := st.origin.kindOf(v.Set, v.Binding)
		if err != nil {
			return err
		}
		r = &resource{set: v.Set, binding: v.Binding, kind: kind, count: count, elements: make([]element, min(count, distinct))}
		s.resources = append(s.resources, r)
	}
	for i := range r.elements {
		e := &r.elements[i]
		if e.block == nil && r.kind != vulkan.SamplerOnly {
			e.block = s.newBlock(cmp.Or(v.Name, t.Name, fmt.Sprintf("binding%d.%d", v.Set, v.Binding)))
			e.block.written = r.kind == vulkan.StorageBuffer || r.kind == vulkan.StorageImage || r.kind == vulkan.StorageTexelBuffer
			if count > 1 {
				e.block.name += fmt.Sprint(".", i)
			}
		}
		if err := s.fillElement(e, r, t); err != nil {
			return err
		}
	}
	return nil
}

// anyVariable says whether a test holds for a resource in any stage.
func (s *scene) anyVariable(r *resource, test func(*source.Variable) bool) bool {
	return s.anyShader(func(sh *source.Shader) bool {
		return slices.ContainsFunc(sh.Variables, func(v *source.Variable) bool { return v.Set == r.set && v.Binding == r.binding && test(v) })
	})
}

func (s *scene) fillElement(e *element, r *resource, t *source.Type) error {
	kind, compares := r.kind, s.anyVariable(r, func(v *source.Variable) bool { return v.Compares })
	if t.Op == spirv.OpTypeSampledImage {
		t = t.Elem
	}
	switch buffer := kind == vulkan.UniformBuffer || kind == vulkan.StorageBuffer; {
	case buffer && t.Op == spirv.OpTypeStruct:
		return s.fill(e.block, t, 0)
	case kind == vulkan.SamplerOnly && t.Op == spirv.OpTypeSampler:
		number := texel.Float
		if s.anyVariable(r, func(v *source.Variable) bool { return v.Integers }) {
			number = texel.Uint
		}
		e.sampling = s.sampling(number, compares)
		return nil
	case !buffer && kind != vulkan.SamplerOnly && t.Op == spirv.OpTypeImage:
		image := *t
		image.Image.Depth = image.Image.Depth || compares
		e.sampling = s.sampling(t.Elem.Number, image.Image.Depth)
		return s.fillImage(e.block, &image)
	}
	return fmt.Errorf("it is an %v, which the capture does not bind so", t.Op)
}

func (s *scene) between(low, high float64) float64 { return low + (high-low)*s.random.Float64() }

func (s *scene) whole(low, end uint32) float64 { return float64(low + s.random.Uint32N(end-low)) }

func (s *scene) chance(p float64) bool { return s.random.Float64() < p }

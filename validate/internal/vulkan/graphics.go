package vulkan

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/wavelift/wavelift/validate/internal/texel"
)

// Topology is a VkPrimitiveTopology.
type Topology uint32

// The topologies.
const (
	PointList    Topology = 0
	LineList     Topology = 1
	TriangleList Topology = 3
)

// Cull is a VkCullModeFlags.
type Cull uint32

// The faces that can be culled.
const (
	CullFront Cull = 1 << iota
	CullBack
)

// BlendFactor is a VkBlendFactor.
type BlendFactor uint32

// The blend factors in use.
const (
	BlendZero          BlendFactor = 0
	BlendOne           BlendFactor = 1
	BlendAlpha         BlendFactor = 6
	BlendOneMinusAlpha BlendFactor = 7
	BlendSecondColour  BlendFactor = 15
	BlendSecondAlpha   BlendFactor = 17
)

// Blend adds the source and the target, each times a factor. The zero Blend is none.
type Blend struct{ Source, Target, SourceAlpha, TargetAlpha BlendFactor }

// Weigh gives the blend with the same factors for colour and alpha.
func Weigh(source, target BlendFactor) Blend { return Blend{source, target, source, target} }

// DualSource is the first source plus the target times the second.
var DualSource = Blend{BlendOne, BlendSecondColour, BlendOne, BlendSecondAlpha}

// Viewport is a VkViewport.
type Viewport struct{ X, Y, Width, Height, MinDepth, MaxDepth float32 }

// ColourTarget is a colour attachment. Without an image, its location is unused.
type ColourTarget struct {
	Image *Image
	// Mask has a bit for each channel that is written, from red up.
	Mask  uint32
	Blend Blend
}

// Raster is the state of a draw from the primitives on.
type Raster struct {
	Width, Height, Layers, Samples uint32
	Viewports                      []Viewport
	Cull                           Cull
	// Clockwise says which way a front face turns.
	Clockwise bool
	// PerSample runs the fragment shader for each sample.
	PerSample bool
	Targets   []ColourTarget
	// Depth, if not nil, is tested and written. A stencil part takes the value that the shader exports, or 1.
	Depth     *Image
	DepthTest Comparison
}

// VertexBuffer is a vertex binding with its attributes.
type VertexBuffer struct {
	Buffer      *Buffer
	Stride      uint32
	PerInstance bool
	Attributes  []Attribute
}

// Attribute is a vertex input.
type Attribute struct {
	Location, Offset uint32
	Format           texel.Format
}

// Graphics describes a pipeline with its attachments.
type Graphics struct {
	// Geometry is a vertex shader, or with Mesh a mesh shader. Fragment may have no words.
	Geometry, Fragment Shader
	Mesh               bool
	Topology           Topology
	VertexBuffers      []VertexBuffer
	Raster
}

// GraphicsPipeline is a pipeline with its resources and attachments.
type GraphicsPipeline struct {
	Graphics
	s      *Scope
	handle handle
	layout *Layout
}

type vertexBinding struct{ binding, stride, perInstance uint32 }

type vertexAttribute struct{ location, binding, format, offset uint32 }

type vertexInputState struct {
	header
	flags, bindingCount uint32
	bindings            *vertexBinding
	attributes          cArray[vertexAttribute]
}

type inputAssemblyState struct {
	header
	flags    uint32
	topology Topology
	restart  uint32
}

type rectangle struct{ x, y, width, height uint32 }

type viewportState struct {
	header
	flags, count uint32
	viewports    *Viewport
	scissors     cArray[rectangle]
}

type rasterizationState struct {
	header
	flags, depthClamp, discard, polygonMode uint32
	cull                                    Cull
	clockwise, depthBias                    uint32
	_                                       [3]float32
	lineWidth                               float32
}

type multisampleState struct {
	header
	flags, samples, sampleShading uint32
	shadedPart                    float32
	_                             uintptr
	_                             [2]uint32
}

type stencilState struct {
	fail, pass, depthFail             uint32
	comparison                        Comparison
	compareMask, writeMask, reference uint32
}

type depthStencilState struct {
	header
	flags, test, write  uint32
	comparison          Comparison
	bounds, stencilTest uint32
	front, back         stencilState
	_                   [2]float32
}

type blendAttachment struct {
	enable                   uint32
	source, target           BlendFactor
	_                        uint32
	sourceAlpha, targetAlpha BlendFactor
	_                        uint32
	mask                     uint32
}

type blendState struct {
	header
	flags, _, _, count uint32
	attachments        *blendAttachment
	_                  [4]float32
}

type renderingCreateInfo struct {
	header
	viewMask, count uint32
	formats         *uint32
	depth, stencil  uint32
}

type graphicsPipelineCreateInfo struct {
	header
	flags, stageCount uint32
	stages            *stageCreateInfo
	vertexInput       *vertexInputState
	inputAssembly     *inputAssemblyState
	_                 uintptr // tessellation
	viewport          *viewportState
	rasterization     *rasterizationState
	multisample       *multisampleState
	depthStencil      *depthStencilState
	blend             *blendState
	_                 uintptr // dynamic state
	layout            handle
	_                 [4]uintptr
}

// NewGraphicsPipeline compiles a pipeline.
func (s *Scope) NewGraphicsPipeline(g Graphics, layout *Layout) (*GraphicsPipeline, error) {
	if err := s.d.checkGraphics(&g); err != nil {
		return nil, err
	}
	stages, err := s.graphicsStages(&g)
	if err != nil {
		return nil, err
	}
	scissors := slices.Repeat([]rectangle{{0, 0, g.Width, g.Height}}, len(g.Viewports))
	info := &graphicsPipelineCreateInfo{
		header: header{kind: 28}, stageCount: uint32(len(stages)), stages: &stages[0], layout: layout.handle,
		viewport:      &viewportState{header{kind: 22}, 0, uint32(len(g.Viewports)), unsafe.SliceData(g.Viewports), arrayOf(scissors)},
		rasterization: &rasterizationState{header: header{kind: 23}, cull: g.Cull, clockwise: bool32(g.Clockwise), lineWidth: 1},
		multisample:   &multisampleState{header: header{kind: 24}, samples: g.Samples, sampleShading: bool32(g.PerSample), shadedPart: 1},
	}
	if !g.Mesh {
		info.vertexInput, info.inputAssembly = vertexInput(g.VertexBuffers), &inputAssemblyState{header: header{kind: 20}, topology: g.Topology}
	}
	info.setOutputs(&g.Raster)
	p := &GraphicsPipeline{Graphics: g, s: s, layout: layout}
	if err := s.d.check("vkCreateGraphicsPipelines", s.d.handle, 0, 1, uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(&p.handle))); err != nil {
		return nil, err
	}
	s.objects = append(s.objects, object{"vkDestroyPipeline", p.handle})
	return p, nil
}

func (d *Device) checkGraphics(g *Graphics) error {
	const vertexBuffer, blendable = 0x40, 0x100
	limits := &d.adapter.Limits
	switch {
	case !d.graphics:
		return errors.New("the device cannot draw")
	case g.Mesh && !slices.Contains(d.adapter.Features, "meshShader"):
		return errors.New("the device has no mesh shaders")
	case uint64(len(g.Viewports)) > uint64(limits.MaxViewports):
		return fmt.Errorf("%d viewports are over the device's limit of %d", len(g.Viewports), limits.MaxViewports)
	case g.Width > limits.MaxFramebufferSize[0] || g.Height > limits.MaxFramebufferSize[1] || g.Layers > limits.MaxFramebufferSize[2]:
		return fmt.Errorf("%d x %d pixels in %d layers are over the device's limit of %v", g.Width, g.Height, g.Layers, limits.MaxFramebufferSize)
	}
	for _, b := range g.VertexBuffers {
		for _, a := range b.Attributes {
			if d.formatFeatures(a.Format).buffer&vertexBuffer == 0 {
				return fmt.Errorf("the device has no vertex format %s", a.Format.Name)
			}
		}
	}
	for _, t := range g.Targets {
		if t.Image != nil && t.Blend != (Blend{}) && d.formatFeatures(t.Image.Format).optimal&blendable == 0 {
			return fmt.Errorf("the device cannot blend into %s", t.Image.Format.Name)
		}
	}
	return nil
}

func (s *Scope) graphicsStages(g *Graphics) ([]stageCreateInfo, error) {
	first := VertexStage
	if g.Mesh {
		first = MeshStage
	}
	geometry, err := s.newStage(first, g.Geometry)
	if err != nil || len(g.Fragment.Words) == 0 {
		return []stageCreateInfo{geometry}, err
	}
	fragment, err := s.newStage(FragmentStage, g.Fragment)
	return []stageCreateInfo{geometry, fragment}, err
}

func vertexInput(buffers []VertexBuffer) *vertexInputState {
	var bindings []vertexBinding
	var attributes []vertexAttribute
	for i, b := range buffers {
		bindings = append(bindings, vertexBinding{uint32(i), b.Stride, bool32(b.PerInstance)})
		for _, a := range b.Attributes {
			attributes = append(attributes, vertexAttribute{a.Location, uint32(i), a.Format.Vulkan, a.Offset})
		}
	}
	return &vertexInputState{header{kind: 19}, 0, uint32(len(bindings)), unsafe.SliceData(bindings), arrayOf(attributes)}
}

func (info *graphicsPipelineCreateInfo) setOutputs(r *Raster) {
	formats, attachments := make([]uint32, len(r.Targets)), make([]blendAttachment, len(r.Targets))
	for i, t := range r.Targets {
		if t.Image != nil {
			formats[i], attachments[i] = t.Image.Format.Vulkan, blendAttachment{
				enable: bool32(t.Blend != Blend{}), mask: t.Mask,
				source: t.Blend.Source, target: t.Blend.Target, sourceAlpha: t.Blend.SourceAlpha, targetAlpha: t.Blend.TargetAlpha,
			}
		}
	}
	info.blend = &blendState{header: header{kind: 26}, count: uint32(len(attachments)), attachments: unsafe.SliceData(attachments)}
	info.depthStencil = &depthStencilState{header: header{kind: 25}}
	rendering := &renderingCreateInfo{header: header{kind: 1000044002}, count: uint32(len(formats)), formats: unsafe.SliceData(formats)}
	info.extend(&rendering.header)
	if r.Depth == nil {
		return
	}
	state := info.depthStencil
	rendering.depth, state.test, state.write, state.comparison = r.Depth.Format.Vulkan, 1, 1, r.DepthTest
	if r.Depth.Format.Stencil() {
		const replace = 2
		always := stencilState{pass: replace, comparison: Always, compareMask: 0xff, writeMask: 0xff, reference: 1}
		rendering.stencil, state.stencilTest, state.front, state.back = rendering.depth, 1, always, always
	}
}

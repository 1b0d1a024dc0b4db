package vulkan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Topology is the kind of a draw's primitives.
type Topology = vk.PrimitiveTopology

// The topologies.
const (
	PointList    = vk.PrimitiveTopologyPointList
	LineList     = vk.PrimitiveTopologyLineList
	TriangleList = vk.PrimitiveTopologyTriangleList
)

// Cull is a set of faces.
type Cull = vk.CullModeFlags

// The faces that can be culled.
const (
	CullFront = vk.CullModeFrontBit
	CullBack  = vk.CullModeBackBit
)

// Blend adds the source and the target, each times a factor. The zero Blend is none.
type Blend struct{ Source, Target, SourceAlpha, TargetAlpha vk.BlendFactor }

// Weigh gives the blend with the same factors for colour and alpha.
func Weigh(source, target vk.BlendFactor) Blend { return Blend{source, target, source, target} }

// DualSource is the first source plus the target times the second.
var DualSource = Blend{vk.BlendFactorOne, vk.BlendFactorSRC1Color, vk.BlendFactorOne, vk.BlendFactorSRC1Alpha}

// Viewport is a VkViewport.
type Viewport = vk.Viewport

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
	// ClampDepth clamps depth to the viewport's range, in place of clipping.
	ClampDepth bool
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
	// Between has the tessellation and geometry shaders, if there are any, and PatchPoints is the size of a patch.
	Between       map[Stages]Shader
	PatchPoints   uint32
	Topology      Topology
	VertexBuffers []VertexBuffer
	Raster
}

// GraphicsPipeline is a pipeline with its resources and attachments.
type GraphicsPipeline struct {
	Graphics
	s      *Scope
	handle vk.Pipeline
	layout *Layout
}

func (r *Raster) area() vk.Rect2D {
	return vk.Rect2D{Extent: vk.Extent2D{Width: r.Width, Height: r.Height}}
}

// NewGraphicsPipeline compiles a pipeline.
func (s *Scope) NewGraphicsPipeline(g Graphics, layout *Layout) (*GraphicsPipeline, error) {
	if err := cmp.Or(s.d.checkVertices(&g), s.d.checkRaster(&g.Raster)); err != nil {
		return nil, err
	}
	stages, err := s.graphicsStages(&g)
	if err != nil {
		return nil, err
	}
	scissors := slices.Repeat([]vk.Rect2D{g.area()}, len(g.Viewports))
	info := &vk.GraphicsPipelineCreateInfo{
		StageCount: vk.Count(stages), PStages: vk.First(stages), Layout: layout.handle,
		PViewportState: &vk.PipelineViewportStateCreateInfo{
			ViewportCount: vk.Count(g.Viewports), PViewports: vk.First(g.Viewports), ScissorCount: vk.Count(scissors), PScissors: vk.First(scissors),
		},
		PRasterizationState: &vk.PipelineRasterizationStateCreateInfo{CullMode: g.Cull, LineWidth: 1, DepthClampEnable: vk.Bool(g.ClampDepth)},
		PMultisampleState: &vk.PipelineMultisampleStateCreateInfo{
			RasterizationSamples: vk.SampleCountFlags(g.Samples), SampleShadingEnable: vk.Bool(g.PerSample), MinSampleShading: 1,
		},
	}
	if g.Clockwise {
		info.PRasterizationState.FrontFace = vk.FrontFaceClockwise
	}
	if !g.Mesh {
		info.PVertexInputState, info.PInputAssemblyState = vertexInput(g.VertexBuffers), &vk.PipelineInputAssemblyStateCreateInfo{Topology: g.Topology}
	}
	if g.PatchPoints != 0 {
		info.PTessellationState = &vk.PipelineTessellationStateCreateInfo{PatchControlPoints: g.PatchPoints}
	}
	g.setOutputs(info)
	h, err := createPipeline(s, s.d.vk.CreateGraphicsPipelines, info)
	if err != nil {
		return nil, err
	}
	return &GraphicsPipeline{g, s, h, layout}, nil
}

func (s *Scope) graphicsStages(g *Graphics) ([]vk.PipelineShaderStageCreateInfo, error) {
	first := VertexStage
	if g.Mesh {
		first = MeshStage
	}
	shaders := map[Stages]Shader{first: g.Geometry, FragmentStage: g.Fragment}
	maps.Copy(shaders, g.Between)
	var stages []vk.PipelineShaderStageCreateInfo
	for _, which := range slices.Sorted(maps.Keys(shaders)) {
		if len(shaders[which].Words) == 0 {
			continue
		}
		stage, err := s.newStage(which, shaders[which])
		if err != nil {
			return nil, err
		}
		stages = append(stages, stage)
	}
	return stages, nil
}

func vertexInput(buffers []VertexBuffer) *vk.PipelineVertexInputStateCreateInfo {
	bindings := make([]vk.VertexInputBindingDescription, len(buffers))
	var attributes []vk.VertexInputAttributeDescription
	for i, b := range buffers {
		if bindings[i] = (vk.VertexInputBindingDescription{Binding: uint32(i), Stride: b.Stride}); b.PerInstance {
			bindings[i].InputRate = vk.VertexInputRateInstance
		}
		for _, a := range b.Attributes {
			attributes = append(attributes, vk.VertexInputAttributeDescription{Location: a.Location, Binding: uint32(i), Format: vk.Format(a.Format.Vulkan), Offset: a.Offset})
		}
	}
	return &vk.PipelineVertexInputStateCreateInfo{
		VertexBindingDescriptionCount: vk.Count(bindings), PVertexBindingDescriptions: vk.First(bindings),
		VertexAttributeDescriptionCount: vk.Count(attributes), PVertexAttributeDescriptions: vk.First(attributes),
	}
}

func (t *ColourTarget) blendState() vk.PipelineColorBlendAttachmentState {
	if t.Image == nil {
		return vk.PipelineColorBlendAttachmentState{}
	}
	return vk.PipelineColorBlendAttachmentState{
		BlendEnable: vk.Bool(t.Blend != Blend{}), ColorWriteMask: vk.ColorComponentFlags(t.Mask),
		SrcColorBlendFactor: t.Blend.Source, DstColorBlendFactor: t.Blend.Target,
		SrcAlphaBlendFactor: t.Blend.SourceAlpha, DstAlphaBlendFactor: t.Blend.TargetAlpha,
	}
}

func (r *Raster) setOutputs(info *vk.GraphicsPipelineCreateInfo) {
	formats, blends := make([]vk.Format, len(r.Targets)), make([]vk.PipelineColorBlendAttachmentState, len(r.Targets))
	for i, t := range r.Targets {
		if blends[i] = t.blendState(); t.Image != nil {
			formats[i] = vk.Format(t.Image.Format.Vulkan)
		}
	}
	state := new(vk.PipelineDepthStencilStateCreateInfo)
	info.PColorBlendState, info.PDepthStencilState = &vk.PipelineColorBlendStateCreateInfo{AttachmentCount: vk.Count(blends), PAttachments: vk.First(blends)}, state
	rendering := &vk.PipelineRenderingCreateInfo{ColorAttachmentCount: vk.Count(formats), PColorAttachmentFormats: vk.First(formats)}
	info.Extend(rendering)
	if r.Depth == nil {
		return
	}
	rendering.DepthAttachmentFormat = vk.Format(r.Depth.Format.Vulkan)
	state.DepthTestEnable, state.DepthWriteEnable, state.DepthCompareOp = vk.True, vk.True, r.DepthTest
	if r.Depth.Format.Stencil() {
		always := vk.StencilOpState{PassOp: vk.StencilOpReplace, CompareOp: Always, CompareMask: 0xff, WriteMask: 0xff, Reference: 1}
		rendering.StencilAttachmentFormat = rendering.DepthAttachmentFormat
		state.StencilTestEnable, state.Front, state.Back = vk.True, always, always
	}
}

package runner

import (
	"cmp"
	"image"
	"math"
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Draw is one draw, with its render targets.
type Draw struct {
	// Topology, if empty, is what the programs' contexts say, or else triangles.
	Topology program.Topology `json:"topology"`
	// Count is the number of vertices or of indices in an instance. Zero Instances means one.
	Count     uint32 `json:"count"`
	Instances uint32 `json:"instances" zero:"default"`
	// Indices, if not empty, names the buffer of indices, each of IndexBytes: 1, 2 or 4.
	Indices    string `json:"indices"`
	IndexBytes uint32 `json:"index_bytes"`
	// IndexOffset is what the hardware adds to each vertex index. A base that
	// the guest's code adds itself belongs in the user data.
	IndexOffset uint32 `json:"index_offset"`
	// PixelArgs fill the pixel shader's user data, as [Job.Args] do the other stage's.
	PixelArgs []Arg
	// UserDataAddress, if not empty, names the buffer whose address a primitive shader finds in s0 and s1.
	UserDataAddress string `json:"user_data_address"`
	// Stages has what each stage of a draw with several is given. [Job.Args] are for the first.
	Stages map[program.Stage]StageArgs
	// Avoid and BudgetBytes are as in [translate.Draw].
	Avoid       []plan.Path `json:"avoid"`
	BudgetBytes uint64      `json:"budget_bytes" zero:"default"`

	// ClipPlanes has the user clip planes, and StreamOut the buffers of stream out, each by number.
	ClipPlanes [][4]float32   `json:"clip_planes"`
	StreamOut  []StreamBuffer `json:"stream_out"`

	// Width, Height and Layers are those of every target. Zero Layers means one.
	Width  uint32 `json:"width"`
	Height uint32 `json:"height"`
	Layers uint32 `json:"layers" zero:"default"`
	// Viewports, if empty, is one over the whole target.
	Viewports []Viewport `json:"viewports"`
	Cull      Faces      `json:"cull"`
	// Clockwise says which way a front face turns.
	Clockwise bool `json:"clockwise"`
	// Targets are the colour targets by number. One without a format is unused.
	Targets []Target `json:"targets"`
	// Depth, if it has a format, is tested with DepthTest and written.
	Depth     Target     `json:"depth"`
	DepthTest Comparison `json:"depth_test"`
}

// StageArgs is what one stage is given.
type StageArgs struct {
	Args []Arg
	// UserDataAddress, if not empty, takes the place of the draw's.
	UserDataAddress string
}

// Viewport is in pixels, and maps depth to 0..1. A negative height flips the picture.
type Viewport struct {
	X      float32 `json:"x"`
	Y      float32 `json:"y"`
	Width  float32 `json:"width"`
	Height float32 `json:"height"`
}

// Target is a render target. Its samples are as many as the pixel shader's.
type Target struct {
	// Format is a VkFormat's name without its prefix, such as R8G8B8A8_UNORM.
	Format string `json:"format"`
	// Clear is what it holds before the draw, unless Buffer names a buffer with its texels.
	Clear  [4]float64 `json:"clear"`
	Buffer string     `json:"buffer"`
	// Mask has a bit for each channel that is written, from red up. Zero means all.
	Mask  uint32 `json:"mask" zero:"default"`
	Blend Blend  `json:"blend"`
}

// Faces is "front" or "back", or empty for neither.
type Faces string

// Comparison is one of "never", "less", "equal", "less_equal", "greater",
// "not_equal", "greater_equal" and "always". Empty means "less".
type Comparison string

// Blend is a way to combine a pixel with a target. Empty replaces the target.
type Blend string

// The blends.
const (
	BlendAdd Blend = "add"
	// BlendAlpha weighs the source by its alpha, and BlendPremultiplied takes that as done.
	BlendAlpha         Blend = "alpha"
	BlendPremultiplied Blend = "premultiplied"
	// BlendDualSource is the first source plus the target times the second.
	BlendDualSource Blend = "dual_source"
)

var (
	culls       = map[Faces]vulkan.Cull{"": 0, "front": vulkan.CullFront, "back": vulkan.CullBack}
	comparisons = []Comparison{"never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"}
	blends      = map[Blend]vulkan.Blend{
		"":                 {},
		BlendAdd:           vulkan.Weigh(vk.BlendFactorOne, vk.BlendFactorOne),
		BlendAlpha:         vulkan.Weigh(vk.BlendFactorSrcAlpha, vk.BlendFactorOneMinusSrcAlpha),
		BlendPremultiplied: vulkan.Weigh(vk.BlendFactorOne, vk.BlendFactorOneMinusSrcAlpha),
		BlendDualSource:    vulkan.DualSource,
	}
)

// Picture is what a draw left in a target.
type Picture struct {
	// Name is "target0" to "target7", "depth" or "stencil".
	Name                           string
	Format                         string
	Width, Height, Layers, Samples uint32
	// Data holds layers, each with a plane for each sample, each of tightly packed rows.
	Data []byte
}

// Image shows the planes side by side, without alpha. Colours are clamped to
// 0..1; integers and depth are stretched over their own range.
func (p *Picture) Image() image.Image {
	shape := texel.Shape{Format: texel.Known(p.Format), Size: [3]uint32{p.Width, p.Height, 1}, Layers: p.Layers, Levels: 1, Samples: p.Samples}
	return shape.Picture(p.Data)
}

func (d *Draw) shape(format string, samples uint32) texel.Shape {
	return texel.Shape{
		Format: texel.Known(format), Dimension: texel.Array2D, Size: [3]uint32{d.Width, d.Height, 1}, Layers: max(d.Layers, 1), Levels: 1, Samples: samples,
	}
}

// check finds what is wrong with a draw whatever its programs.
func (d *Draw) check(job *Job) error {
	const maxTargets, maxSide, maxVertices = 8, 1 << 14, 1 << 28
	_, knownTopology := vulkan.TopologyOf(cmp.Or(d.Topology, program.Triangles))
	_, knownCull := culls[d.Cull]
	switch {
	case job.Grid != [3]uint32{} || job.Group != [3]uint32{}:
		return badJob("it has both a draw and a grid or group")
	case slices.ContainsFunc(d.StreamOut, func(b StreamBuffer) bool { return b.Stream >= maxStreamBuffers }):
		return badJob("a buffer of stream out takes a stream past the last, which is %d", maxStreamBuffers-1)
	case len(d.ClipPlanes) > maxClipPlanes || len(d.StreamOut) > maxStreamBuffers:
		return badJob("the draw has %d clip planes and %d buffers of stream out, but there are %d and %d", len(d.ClipPlanes), len(d.StreamOut), maxClipPlanes, maxStreamBuffers)
	case !knownTopology && d.Topology != program.Rectangles && d.Topology != program.Quads:
		return badJob("the topology is %q, but it is points, lines or triangles, a strip or a fan, one of those with adjacency, rectangles, quads or patches", d.Topology)
	case !knownCull:
		return badJob("cull is %q, but it is front or back", d.Cull)
	case d.DepthTest != "" && !slices.Contains(comparisons, d.DepthTest):
		return badJob("the depth test is %q, but it is one of %v", d.DepthTest, comparisons)
	case d.Count == 0 || uint64(d.Count)*uint64(max(d.Instances, 1)) > maxVertices:
		return badJob("the draw has %d vertices in %d instances, but it needs 1 to %d in all", d.Count, d.Instances, maxVertices)
	case min(d.Width, d.Height) == 0 || max(d.Width, d.Height, d.Layers) > maxSide:
		return badJob("the targets are %d x %d with %d layers, but each size is 1 to %d", d.Width, d.Height, d.Layers, maxSide)
	case d.UserDataAddress != "" && job.buffer(d.UserDataAddress) == nil:
		return badJob("the user data address is that of the buffer %q, which the job does not have", d.UserDataAddress)
	case len(d.Targets) > maxTargets:
		return badJob("the draw has %d targets, but there are %d", len(d.Targets), maxTargets)
	}
	for i, v := range d.Viewports {
		if reach := math.Abs(float64(v.X)) + math.Abs(float64(v.Y)); !(v.Width > 0 && v.Width <= maxSide && v.Height*v.Height <= maxSide*maxSide && reach < maxSide) {
			return badJob("viewport %d is %v, but it needs a width, and sizes below %d", i, v, maxSide)
		}
	}
	for i, t := range append(slices.Clip(d.Targets), d.Depth) {
		if err := t.check(job, i == len(d.Targets)); err != nil {
			return err
		}
	}
	return d.checkIndices(job)
}

func (d *Draw) checkIndices(job *Job) error {
	switch b := job.buffer(d.Indices); {
	case d.Indices == "" && d.IndexBytes == 0:
	case b == nil:
		return badJob("the indices are in the buffer %q, which the job does not have", d.Indices)
	case d.IndexBytes > 4 || bits.OnesCount32(d.IndexBytes) != 1:
		return badJob("an index has %d bytes, but it has 1, 2 or 4", d.IndexBytes)
	case b.size() < uint64(d.Count)*uint64(d.IndexBytes):
		return badJob("buffer %q is too short for %d indices", d.Indices, d.Count)
	}
	return nil
}

func (t *Target) check(job *Job, depth bool) error {
	f, knownFormat := texel.Named(t.Format)
	_, knownBlend := blends[t.Blend]
	switch {
	case *t == Target{}:
	case !knownFormat || f.Channels() == 0 || f.Depth() != depth:
		return badJob("%q is no format for that target; a colour target has one such as R8G8B8A8_UNORM, and depth D32_SFLOAT", t.Format)
	case !knownBlend:
		return badJob("the blend is %q, but it is add, alpha, premultiplied or dual_source", t.Blend)
	case t.Mask > 0xf:
		return badJob("the mask %#x has more than four channels", t.Mask)
	case depth && !(t.Clear[0] >= 0 && t.Clear[0] <= 1):
		return badJob("depth is cleared to %v, but it is 0 to 1", t.Clear[0])
	case t.Buffer != "" && job.buffer(t.Buffer) == nil:
		return badJob("a target starts as the buffer %q, which the job does not have", t.Buffer)
	}
	return nil
}

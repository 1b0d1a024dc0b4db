package program

import "strings"

// DrawState is what the hardware does to a stage's vertices that Vulkan cannot be told to do.
// The zero value leaves them as they are.
type DrawState struct {
	// List, if not empty, is [Rectangles] or [Quads].
	List Topology `json:"list,omitempty"`
	// SignedDepth says that z runs from -w to w, not from 0.
	SignedDepth bool `json:"signed_depth,omitempty"`
	// ClipPlanes has a bit for each of the six user clip planes that is on. With PlanesCull they only cull.
	ClipPlanes uint8 `json:"clip_planes,omitempty"`
	PlanesCull bool  `json:"planes_cull,omitempty"`
	// Unclipped turns clipping off, so the module applies the guest's viewport itself. ViewportOff then has a
	// bit for each of the x scale, x offset, y scale, y offset, z scale and z offset that is not applied.
	Unclipped   bool  `json:"unclipped,omitempty"`
	ViewportOff uint8 `json:"viewport_off,omitempty"`
	// DividedXY and DividedZ say that those are exported already divided by w, and InverseW that 1/w is exported for w.
	DividedXY bool `json:"divided_xy,omitempty"`
	DividedZ  bool `json:"divided_z,omitempty"`
	InverseW  bool `json:"inverse_w,omitempty"`
	// StreamOut loads the two SGPRs of stream out after a vertex shader's user SGPRs.
	// StreamBuffers has a bit for each of the four buffers whose offset follows those.
	StreamOut     bool  `json:"stream_out,omitempty"`
	StreamBuffers uint8 `json:"stream_buffers,omitempty"`
}

// The lists of primitives that Vulkan lacks. Each primitive becomes two triangles.
const (
	// Rectangles have three vertices each, and the hardware adds the fourth corner.
	Rectangles Topology = "rectangles"
	// Quads have four vertices each, in order round the edge.
	Quads Topology = "quads"
)

// Swap lists the components of a colour export in the order of its target's channels in
// memory, such as "bgra", or "a" for one channel that takes alpha. Empty is "rgba".
type Swap string

// Source returns the component of the export, 0 to 3, that a channel takes. A channel that the swap does not list keeps its own.
func (s Swap) Source(channel int) int {
	if channel >= len(s) {
		return channel
	}
	return strings.IndexByte("rgba", s[channel])
}

func (d *DrawState) validate(f *faults, object string) {
	if d.List != "" {
		oneOf(f, object+".list", d.List, Rectangles, Quads)
	}
	f.within(object+".clip_planes", uint32(d.ClipPlanes), 0, 1<<6-1)
	f.within(object+".viewport_off", uint32(d.ViewportOff), 0, 1<<6-1)
	f.within(object+".stream_buffers", uint32(d.StreamBuffers), 0, 1<<4-1)
	if d.ViewportOff != 0 && !d.Unclipped {
		f.add("%s.viewport_off is only for unclipped vertices; otherwise the host's viewport stands for the guest's", object)
	}
	if d.Unclipped && (d.ClipPlanes != 0 || d.SignedDepth) {
		f.add("%s is unclipped, so it has no clip_planes or signed_depth", object)
	}
}

func (p *Primitive) validateDraw(f *faults) {
	if p.List != "" && p.Topology != Triangles {
		f.add("primitive.list is %s, so its topology is triangles", p.List)
	}
	if p.StreamOut || p.StreamBuffers != 0 {
		f.add("a primitive shader has no stream_out; its own code does that")
	}
}

func (p *Pixel) validateDraw(f *faults) {
	if len(p.Swaps) > maxTargets {
		f.add("pixel.swaps has %d entries, more than %d", len(p.Swaps), maxTargets)
	}
	for _, s := range p.Swaps {
		for i := range len(s) {
			if s.Source(i) < 0 || strings.IndexByte(string(s), s[i]) != i {
				f.add("pixel.swaps has %.20q, not some of the letters r, g, b and a, each once", s)
				break
			}
		}
	}
	if p.MRTZCoverage && p.ZFormat != Export32ABGR && p.ZFormat != Export32AR {
		f.add("pixel.mrtz_coverage is set, but the z_format %s has no alpha", p.ZFormat)
	}
	for i, in := range p.Inputs {
		if in.PerVertex && (in.Param == nil || in.Flat) {
			f.add("pixel.inputs[%d] is per_vertex, so it needs a param and is not flat", i)
		}
	}
}

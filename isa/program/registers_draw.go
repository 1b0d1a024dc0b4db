package program

import "github.com/wavelift/wavelift/internal/guest"

// Draw state counts only if its register is given.

// swaps has the swap for each COMP_SWAP, by the number of channels.
var swaps = [4][5]Swap{{}, {1: "g", "ra", "rga", "bgra"}, {1: "b", "gr", "bgr", "abgr"}, {1: "a", "ar", "agr", "argb"}}

func (r *reader) colorState(p *Pixel, depth *register) {
	for mrt, target := range p.ColorTargets {
		if p.ColorFormats[mrt] == ExportZero {
			continue
		}
		info, channels := r.open(guest.CB_COLORn_INFO.Nth(target)), 0
		format, swap := guest.Data(info.get(guest.FORMAT)), info.get(guest.COMP_SWAP)
		for _, width := range format.Widths() {
			channels += int(min(width, 1))
		}
		switch {
		case swap == 0 || format == 0:
		case channels == 0:
			r.refuse(info, guest.COMP_SWAP)
		default:
			p.Swaps = append(p.Swaps, make([]Swap, max(int(target)+1-len(p.Swaps), 0))...)
			p.Swaps[target] = swaps[swap][channels]
		}
	}
	fromDepth, vetoed := depth.is(guest.COVERAGE_TO_MASK_ENABLE), depth.is(guest.ALPHA_TO_MASK_DISABLE)
	p.MRTZCoverage = r.open(guest.DB_ALPHA_TO_MASK).is(guest.ALPHA_TO_MASK_ENABLE) && fromDepth && !vetoed
}

func (r *reader) drawState() (d DrawState) {
	switch guest.Primitive(r.open(guest.VGT_PRIMITIVE_TYPE).get(guest.PRIM_TYPE)) {
	case guest.PrimitiveRectangles, guest.PrimitiveRectangles2D:
		d.List = Rectangles
	case guest.PrimitiveQuads:
		d.List = Quads
	}
	clip, transform := r.open(guest.PA_CL_CLIP_CNTL), r.open(guest.PA_CL_VTE_CNTL)
	planes, cull, fromZero := clip.get(guest.UCP_ENA), clip.is(guest.UCP_CULL_ONLY_ENA), clip.is(guest.DX_CLIP_SPACE_DEF)
	if d.Unclipped = clip.is(guest.CLIP_DISABLE); !d.Unclipped {
		d.ClipPlanes, d.PlanesCull, d.SignedDepth = uint8(planes), cull && planes != 0, clip.given && !fromZero
	}
	if enables := transform.get(guest.VPORT_ENA); transform.given {
		d.DividedXY, d.DividedZ, d.InverseW = transform.is(guest.VTX_XY_FMT), transform.is(guest.VTX_Z_FMT), !transform.is(guest.VTX_W0_FMT)
		if d.Unclipped {
			d.ViewportOff = uint8(enables ^ (1<<6 - 1))
		}
	}
	return d
}

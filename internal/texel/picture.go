package texel

import (
	"image"
	"image/color"
	"math"
)

// Picture shows the planes of level 0 side by side, without alpha. Colours are
// clamped to 0..1; integers and depth are stretched over their own range.
func (s Shape) Picture(data []byte) *image.NRGBA {
	width, height, planes := int(s.Size[0]), int(s.Size[1]), int(s.Size[2]*s.Layers*s.Samples)
	texel := func(i int) Value { return s.Format.Decode(data[i*int(s.Format.Bytes):]) }
	low, high := Value{}, Value{1, 1, 1, 1}
	if s.Format.Number.Integer() || s.Format.Depth() {
		low, high = texel(0), texel(0)
		for i := range width * height * planes {
			for c, v := range texel(i) {
				low[c], high[c] = min(low[c], v), max(high[c], v)
			}
		}
	}
	picture := image.NewNRGBA(image.Rect(0, 0, width*planes, height))
	for i := range width * height * planes {
		var shade [3]uint8
		v := texel(i)
		for c := range shade {
			from := c
			if s.Format.Channels() == 1 {
				from = 0
			}
			if x := (v[from] - low[from]) / (high[from] - low[from]); x > 0 {
				shade[c] = uint8(math.Round(255 * min(x, 1)))
			}
		}
		picture.SetNRGBA(i/(width*height)*width+i%width, i/width%height, color.NRGBA{shade[0], shade[1], shade[2], 255})
	}
	return picture
}

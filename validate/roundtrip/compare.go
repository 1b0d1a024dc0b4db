package roundtrip

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	imagedraw "image/draw"
	"math"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate/roundtrip/internal/source"
)

// The tolerance. Two floats agree if they are no further apart than a tolerance
// times one plus the larger's magnitude, plus one step of their format.
const (
	// colourTolerance is the precision of a texture filter's weights.
	colourTolerance = 1.0 / 256
	// fineTolerance is for depth and for buffers.
	fineTolerance = 1.0 / 4096
	// outlierShare is the part of the written values, in each target, image or
	// buffer, that may disagree: a last bit can decide a comparison, a texel or an edge.
	outlierShare = 0.01
)

// outputs lists the blocks to compare.
func (s *scene) outputs() []*block {
	list := slices.DeleteFunc(slices.Clone(s.memory), func(b *block) bool { return !b.written })
	if s.draw != nil {
		return append(s.draw.planes(), list...)
	}
	return list
}

func (s *scene) anyShader(test func(*source.Shader) bool) bool {
	return slices.ContainsFunc(s.stages, func(st *stage) bool { return test(st.shader) })
}

func (c cell) bytes(data []byte) []byte { return data[c.offset:][:c.format.Bytes] }

// judge compares the cells of one block.
type judge struct {
	tolerance               float64
	floatBits, packedHalves bool
	// unordered says that the array at the block's end may be in any order.
	unordered bool
	// open, if not nil, gives the difference that is excused in each cell.
	open []texel.Value
	// undefined, if not nil, tells the cells to leave out.
	undefined func(cell int) bool
}

func (s *scene) judge(b *block) judge {
	j := judge{tolerance: fineTolerance}
	if b.shape != nil && !b.shape.Format.Depth() {
		j.tolerance = colourTolerance
	}
	if d := s.draw; d != nil && slices.ContainsFunc(d.targets, func(t *target) bool { return t != nil && t.block == b }) {
		j.undefined = func(cell int) bool { return d.undefined[quad(cell)] }
	}
	j.unordered = b.stride != 0 && s.anyShader(func(sh *source.Shader) bool { return sh.Appends })
	j.floatBits = s.anyShader(func(sh *source.Shader) bool { return sh.FloatBits })
	j.packedHalves = s.anyShader(func(sh *source.Shader) bool { return sh.PackedHalves })
	return j
}

func near(a, b, tolerance, step float64) bool {
	larger := max(math.Abs(a), math.Abs(b))
	return a == b || math.IsNaN(a) && math.IsNaN(b) || !math.IsInf(larger, 0) && math.Abs(a-b) <= tolerance*(1+larger)+step
}

var halves = texel.Known("R16G16_SFLOAT")

// differing takes integers exactly, but for words that can be the bits of normal floats in a shader that makes such words.
func (j judge) differing(f *texel.Format, want, got []byte, slack texel.Value) (differs [4]bool) {
	a, b := f.Decode(want), f.Decode(got)
	for c := range f.Channels() {
		var agree bool
		if f.Number.Integer() {
			agree = a[c] == b[c] || f.Bits[c] == 32 && j.agreeAsFloats(want[4*c:], got[4*c:])
		} else {
			agree = near(a[c], b[c], j.tolerance, f.Step(c, a[c]))
		}
		excused := math.IsInf(slack[c], 1) || math.Abs(a[c]-b[c]) <= slack[c]
		differs[c] = !agree && !excused
	}
	return differs
}

func (j judge) agreeAsFloats(want, got []byte) bool {
	const leastNormal = 1 << 23
	a, b := le.Uint32(want), le.Uint32(got)
	if min(a&math.MaxInt32, b&math.MaxInt32) < leastNormal {
		return false
	}
	x, y := float64(math.Float32frombits(a)), float64(math.Float32frombits(b))
	return j.floatBits && math.Abs(x-y) <= fineTolerance*math.Abs(x) || j.packedHalves && judge{tolerance: colourTolerance}.differing(&halves, want, got, texel.Value{}) == [4]bool{}
}

// counts says whether a cell is defined, and either side wrote it.
func (j judge) counts(b *block, i int, want, got []byte) bool {
	c := b.cells[i]
	before := c.bytes(b.data)
	return (!bytes.Equal(c.bytes(want), before) || !bytes.Equal(c.bytes(got), before)) && (j.undefined == nil || !j.undefined(i))
}

// tally counts the cells that either side wrote, and lists those that disagree.
func (j judge) tally(b *block, want, got []byte) (written int, outliers []int) {
	for i, c := range b.cells {
		if !j.counts(b, i, want, got) {
			continue
		}
		var slack texel.Value
		if j.open != nil {
			slack = j.open[i]
		}
		if written++; j.differing(c.format, c.bytes(want), c.bytes(got), slack) != [4]bool{} {
			outliers = append(outliers, i)
		}
	}
	return written, outliers
}

// outliers is like tally, but finds none in an unordered array that has the same elements.
func (j judge) outliers(b *block, want, got []byte) (written int, outliers []int) {
	if written, outliers = j.tally(b, want, got); len(outliers) > 0 && j.unordered {
		span := max(b.span(want), b.span(got))
		if _, rest := j.tally(b, b.sorted(want, span), b.sorted(got, span)); len(rest) == 0 {
			outliers = nil
		}
	}
	return written, outliers
}

// sorted orders the changed elements of the array at a buffer's end, within the span that they take.
func (b *block) sorted(data []byte, span int) []byte {
	elements := slices.Collect(slices.Chunk(data[b.tail:], int(b.stride)))
	slices.SortFunc(elements[:span], bytes.Compare)
	return slices.Concat(data[:b.tail], bytes.Join(elements, nil))
}

// span counts the elements of that array up to the last that was changed.
func (b *block) span(data []byte) int {
	for end := len(data); end > int(b.tail); end-- {
		if data[end-1] != b.data[end-1] {
			return (end-1-int(b.tail))/int(b.stride) + 1
		}
	}
	return 0
}

func (s *scene) compare(want, got results, open openValues) Report {
	report := Report{Verdict: Match, Pictures: map[string]image.Image{}}
	var reasons []string
	for _, b := range s.outputs() {
		j, x, y := s.judge(b), want[b], got[b]
		j.open = open[b]
		written, outliers := j.outliers(b, x, y)
		report.Written, report.Outliers = report.Written+written, report.Outliers+len(outliers)
		if b.shape != nil && written > 0 {
			report.Pictures[b.name] = b.picture(x, y, outliers)
		}
		if float64(len(outliers)) > outlierShare*float64(written) {
			reasons = append(reasons, fmt.Sprintf("%s: %d of %d differ, as %s", b.name, len(outliers), written, b.describe(outliers[len(outliers)/2], x, y)))
		}
	}
	if reasons != nil {
		const shown = 3
		if len(reasons) > shown {
			reasons = append(reasons[:shown], fmt.Sprintf("and %d more", len(reasons)-shown))
		}
		report.Verdict, report.Reason = Differs, strings.Join(reasons, "; ")
	}
	return report
}

func (b *block) describe(i int, want, got []byte) string {
	c := b.cells[i]
	where := fmt.Sprint("byte ", c.offset)
	if b.shape != nil {
		w, h := int(b.shape.Size[0]), int(b.shape.Size[1])
		where = fmt.Sprintf("(%d, %d, %d)", i%w, i/w%h, i/w/h)
	}
	x, y, n, verb := c.format.Decode(c.bytes(want)), c.format.Decode(c.bytes(got)), c.format.Channels(), "%.5g"
	if c.format.Number.Integer() {
		verb = "%.0f"
	}
	return fmt.Sprintf("at %s, which is "+verb+" from the GLSL and "+verb+" translated", where, x[:n], y[:n])
}

func (b *block) picture(want, got []byte, outliers []int) image.Image {
	top := b.shape.Picture(want)
	w, h := int(b.shape.Size[0]), int(b.shape.Size[1])
	all := image.NewNRGBA(image.Rect(0, 0, top.Rect.Dx(), 3*h))
	for row, part := range []image.Image{top, b.shape.Picture(got), image.Black} {
		imagedraw.Draw(all, top.Rect.Add(image.Pt(0, row*h)), part, image.Point{}, imagedraw.Src)
	}
	for _, i := range outliers {
		all.Set(i/(w*h)*w+i%w, 2*h+i/w%h, color.NRGBA{R: 255, A: 255})
	}
	return all
}

// checkVaried fails a result that a wrong translation could match by doing little.
func (s *scene) checkVaried(out results, cover float64) error {
	const leastValues, leastShades, mostAlike = 16, 4, 0.8
	least, shading := leastValues, s.draw != nil && s.shades()
	if s.draw != nil {
		least = int(cover * width * height * float64(s.draw.samples))
	}
	type shade struct {
		of *block
		texel.Value
	}
	total, most, shades := 0, 0, map[shade]int{}
	for _, b := range s.outputs() {
		// Depth varies whatever a pixel shader does, so it counts only if colours cannot.
		if s.draw != nil && shading == (b == s.draw.depth.block) {
			continue
		}
		undefined := s.judge(b).undefined
		for i, c := range b.cells {
			v, ok := c.shade(out[b])
			if ok && (undefined == nil || !undefined(i)) && !bytes.Equal(c.bytes(out[b]), c.bytes(b.data)) {
				shades[shade{b, v}]++
				total, most = total+1, max(most, shades[shade{b, v}])
			}
		}
	}
	switch {
	case total < least:
		return fmt.Errorf("the GLSL writes next to nothing: %d values", total)
	case len(shades) < leastShades || float64(most) > mostAlike*float64(total):
		return errors.New("the GLSL's result is all but constant")
	}
	return nil
}

// shade gives a cell's value in steps that the tolerance can tell apart, unless it is no number.
func (c cell) shade(data []byte) (texel.Value, bool) {
	v := c.format.Decode(c.bytes(data))
	for i, x := range v {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return v, false
		}
		if !c.format.Number.Integer() {
			v[i] = math.Round(math.Asinh(x) / (4 * colourTolerance))
		}
	}
	return v, true
}

// shades says whether the pixel shader writes something, and reads something that differs between pixels.
func (s *scene) shades() bool {
	shader := s.pixel().shader
	writes := len(s.draw.targets) > 0 || slices.ContainsFunc(s.memory, func(b *block) bool { return b.written })
	return writes && (shader.BuiltIns[spirv.BuiltInFragCoord] || shader.BuiltIns[spirv.BuiltInPointCoord] ||
		slices.ContainsFunc(shader.Variables, func(v *source.Variable) bool { return v.Class == spirv.StorageClassInput }))
}

package lift

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// imageTarget is the image of the current instruction, as far as it is known at translation time.
type imageTarget struct {
	// shape decides what the coordinates mean. Unless the instruction has a DIM, it follows from guest, the descriptor's type.
	shape, guest ir.Shape
	// spareLayer says that the address holds a layer which the image has no use for.
	spareLayer bool
	use        ir.Use
	// format is how the module reads the texels, if it converts them.
	format guest.Format
}

// findImage takes the image's number type, and its type unless the instruction has a DIM, from the snapshot.
// Without one it is a 2D image of floats.
func (l *lifter) findImage() imageTarget {
	fields := &l.inst.Image
	seen := reflection.DescribeImage(l.u.Context.Arch, l.u.Snapshot.At(l.Site).Image)
	t := imageTarget{shape: ir.Shape(fields.Dim), use: ir.UseTyped}
	switch seen.Number {
	case reflection.Uint:
		t.use |= ir.UseUint
	case reflection.Sint:
		t.use |= ir.UseSint
	case "":
		t.use |= ir.UseAssumed
	}
	if l.chip.InstructionDim {
		return t
	}
	t.use |= ir.UseShaped
	switch known := slices.Index(unit.Dims[:], seen.Dim); {
	case known >= 0:
		t.guest = ir.Shape(known)
	case fields.DA:
		t.guest = ir.Shape2DArray
	default:
		t.guest = ir.Shape2D
	}
	// Without DA an array is read at its first layer; with it, a plain image ignores the layer.
	t.shape = t.guest
	if !fields.DA {
		t.shape = withoutLayers[t.guest]
	}
	t.spareLayer = fields.DA && !t.guest.Layered() && t.guest != ir.Shape3D
	return t
}

var withoutLayers = [...]ir.Shape{
	ir.Shape1D, ir.Shape2D, ir.Shape3D, ir.ShapeCube, ir.Shape1D, ir.Shape2D, ir.ShapeMSAA, ir.ShapeMSAA,
}

// retype makes the texels' number type independent of the descriptor's.
func (t *imageTarget) retype(use ir.Use) {
	t.use = t.use&^(ir.UseTyped|ir.UseUint|ir.UseSint) | use
	if !t.use.Has(ir.UseShaped) {
		t.use &^= ir.UseAssumed
	}
}

func (t *imageTarget) isFloat() bool { return !t.use.Has(ir.UseUint | ir.UseSint) }

// imageWord returns a word of the image descriptor. A short one ends in zeros.
func (l *lifter) imageWord(i int) ir.Value {
	if i >= int(l.arg(isa.Resource).Width) {
		return ir.Zero
	}
	return l.word(isa.Resource, i)
}

func (l *lifter) imageDescriptor(t *imageTarget) ir.Value {
	var words [guest.ImageWords]ir.Value
	for i := range words {
		words[i] = l.imageWord(i)
	}
	use := t.use.Viewed(t.shape, t.guest)
	return l.Make(ir.ImageDescriptor, ir.I32, uint32(use), l.Vector(words[:4]...), l.Vector(words[4:]...))
}

// samplerUse says how the current instruction takes the sampler for an image.
func (l *lifter) samplerUse(image *imageTarget) ir.Use {
	use, seen := ir.UseSampler, l.u.Snapshot.At(l.Site).Sampler
	if l.imageHas(withCompare) && !image.use.Has(ir.UseConverted) {
		use |= ir.UseCompare
	}
	if !image.isFloat() || l.showsBits(image) {
		use |= ir.UseUint
	}
	if len(seen) == 0 {
		use |= ir.UseAssumed
	}
	return use | l.samplerTraits()
}

// samplerTraits returns what the snapshot says of the sampler.
func (l *lifter) samplerTraits() (use ir.Use) {
	words := l.u.Snapshot.At(l.Site).Sampler
	if len(words) == 0 {
		return 0
	}
	seen := (&reflection.Binding{Kind: reflection.Sampler}).Expectation(l.u.Context.Arch, words)
	if seen.Unnormalized {
		use |= ir.UseUnnormalized
	}
	if seen.HalfBorder {
		use |= ir.UseHalfBorder
	}
	return use | unit.GammaUses[seen.Gamma]
}

func (l *lifter) samplerDescriptor(use ir.Use) ir.Value {
	var words [guest.SamplerWords]ir.Value
	for i := range words {
		words[i] = l.word(isa.Sampler, i)
	}
	if last := len(words) - 1; l.inst.Image.Variant {
		// Shaders put computed values in the reserved bits, which would keep the descriptor from being traced.
		words[last] = l.withoutBits(words[last], l.chip.Sampler.Reserved[last])
	}
	return l.Make(ir.ImageDescriptor, ir.I32, uint32(use), l.Vector(words[:]...), l.ZeroOf(ir.Vec4))
}

// withoutBits clears some bits of a word, and drops what was ORed into only those.
func (l *lifter) withoutBits(word ir.Value, bits uint32) ir.Value {
	if in := l.At(word); in.Op == ir.Or {
		x, y := in.Args[0], in.Args[1]
		return l.Or(l.AndK(x, uint64(^bits)), l.AndK(y, uint64(^bits)))
	}
	return l.AndK(word, uint64(^bits))
}

// imageField returns a field of the image descriptor.
func (l *lifter) imageField(f guest.Field) ir.Value {
	low, high := f.Split()
	v := descriptor.Field(l.Func, l.imageWord(low.Word()), low)
	if high.Exists() {
		v = l.Or(v, l.ShlK(l.imageField(high), low.Width()))
	}
	return v
}

func (l *lifter) baseLevel() ir.Value { return l.imageField(l.chip.Image.BaseLevel) }

// lastLevel counts from the base level.
func (l *lifter) lastLevel() ir.Value {
	return l.Sub(l.Binary(ir.UMax, l.imageField(l.chip.Image.LastLevel), l.baseLevel()), l.baseLevel())
}

// imageExtent returns the texels along an axis, at a level that counts from the base level.
func (l *lifter) imageExtent(axis int, level ir.Value) ir.Value {
	fields := &l.chip.Image
	last := l.imageField([...]guest.Field{fields.Width, fields.Height, fields.Depth}[axis])
	return l.Binary(ir.UMax, l.Shr(l.AddK(last, 1), l.Add(l.baseLevel(), level)), l.U32(1))
}

func (l *lifter) imageLayers() ir.Value {
	first, last := l.imageField(l.chip.Image.BaseArray), l.imageField(l.chip.Image.LastLayer())
	return l.AddK(l.Sub(last, first), 1)
}

// imageInfo is image_get_resinfo, which reads the descriptor alone. A level past
// the last has no size, and a null descriptor gives zeros.
func (l *lifter) imageInfo() {
	address := imageAddress{l: l}
	level, shape := address.integer(), l.AddK(l.imageField(l.chip.Image.Type), -int64(guest.ImageType1D))
	among := func(shapes ...ir.Shape) ir.Value {
		var set uint32
		for _, s := range shapes {
			set |= 1 << s
		}
		return l.NonZero(l.AndK(l.Shr(l.U32(set), shape), 1))
	}
	one := l.U32(1)
	// A multisample image keeps its sample count in the place of the last level.
	levels := l.Select(among(ir.ShapeMSAA, ir.ShapeMSAAArray), one, l.AddK(l.lastLevel(), 1))
	layers := l.Select(among(ir.ShapeCube, ir.Shape1DArray, ir.Shape2DArray, ir.ShapeMSAAArray), l.imageLayers(), one)
	flat := among(ir.Shape1D, ir.Shape1DArray)
	info := [4]ir.Value{
		l.imageExtent(0, level),
		l.Select(flat, layers, l.imageExtent(1, level)),
		l.Select(among(ir.Shape3D), l.imageExtent(2, level), l.Select(flat, one, layers)),
		levels,
	}
	isImage := l.SLt(l.imageWord(l.chip.Image.Type.Word()), ir.Zero) // every image type has the top bit
	for i := range info {
		if i < 3 {
			info[i] = l.Select(l.ULt(level, levels), info[i], ir.Zero)
		}
		info[i] = l.Select(isImage, info[i], ir.Zero)
	}
	l.imageResult(info, l.inst.Image.DMask, false)
}

// samplerField returns an unsigned field of the sampler descriptor.
func (l *lifter) samplerField(f guest.Field) ir.Value {
	return descriptor.Field(l.Func, l.word(isa.Sampler, f.Word()), f)
}

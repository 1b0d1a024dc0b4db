package ir

import "slices"

// Operations on descriptors and images. An access has an [ImageAccess] in Imm,
// and the operands up to [ImageOperands], with Zero for those that it lacks.
const (
	// ImageDescriptor (first four words, last four) stands for an image or a
	// sampler; Imm is a [Use]. Binding the resources replaces it.
	ImageDescriptor = firstImageOp + iota
	// ImageLookup (the same) is the element of array binding Imm that the host's table gives.
	ImageLookup

	// ImageSample takes no derivatives, and ImageSampleQuad does. Both give four
	// components, or with ImageCompares one.
	ImageSample
	ImageSampleQuad
	ImageGather
	// ImageQueryLevel gives the level that a sample would read, and that level before it is clamped.
	ImageQueryLevel
	// ImageLoad, ImageStore and ImageAtomic check their coordinates: outside the image they give zero and do nothing.
	ImageLoad
	ImageStore
	ImageAtomic
	// Component (texel) is Word for a vector of floats.
	Component
	// SmallOffset (offset) says whether an offset is a constant that every device takes, which may not show
	// until the masks are gone. Binding the resources replaces it, and if Imm is set and it fails, warns.
	SmallOffset
	// ReadsStorage (descriptor) says whether a load reads a storage image. Binding the resources decides that, and replaces it.
	ReadsStorage
	// BufferWords is the length of bound buffer Imm; see [Inst.Buffer].
	BufferWords
	// UniformRow (row) is 16 bytes of bound buffer Imm, a uniform one. Given (row, word), it is that word of them.
	UniformRow
	// ImageFetch (x, y, z, level) is an ImageLoad of a sampled image that is traced. It floats, and so can leave a loop.
	ImageFetch
	// MarkPage (predicate, low word, high word, marks) tells the host what has happened to the page of a guest address.
	MarkPage
)

const imageTraits = Pinned | Listed | PerLane

// imageAccess is the signature of an access with the given result. The names are those of what a store or an atomic has from ImageData on.
func imageAccess(result typeRule, data ...string) signature {
	operands := slices.Repeat([]typeRule{word}, ImageOperands)
	operands[0], operands[ImageData], operands[ImageData+1] = boolean, integer, integer
	names := []string{
		ImageImage: "image", ImageSampler: "sampler", ImageCoordinates: "x", "y", "z", "w", ImageLevel: "level",
		ImageData: "reference", ImageLeast: "least_level", ImageOffsets: "offset_x", "offset_y", "offset_z",
		ImageGradients: "dx_across", "dy_across", "dz_across", "dx_down", "dy_down", "dz_down",
	}
	copy(names[ImageData:], data)
	return gives(result, operands...).named(names)
}

var imageOps = [256]opInfo{
	ImageDescriptor: {"image_descriptor", 0, gives(word, vec4, vec4), aUse, untilBound},
	ImageLookup:     {"image_lookup", 0, gives(word, vec4, vec4), aBinding, fromBound},
	ImageSample:     {"image_sample", imageTraits | Predicated, imageAccess(texel), anImageAccess, inProgram},
	ImageSampleQuad: {"image_sample_quad", imageTraits | Quad, imageAccess(texel), anImageAccess, inProgram},
	ImageGather:     {"image_gather", imageTraits | Predicated, imageAccess(vec4), anImageAccess, inProgram},
	ImageQueryLevel: {"image_query_level", imageTraits | Quad, imageAccess(vector), anImageAccess, inProgram},
	ImageLoad:       {"image_load", imageTraits | Predicated, imageAccess(vec4), anImageAccess, inProgram},
	ImageStore:      {"image_store", imageTraits | Predicated | Effect, imageAccess(nothing, "r", "g", "b", "a"), anImageAccess, inProgram},
	ImageAtomic:     {"image_atomic", imageTraits | Predicated | Effect, imageAccess(integer, "data", "second"), anImageAccess, inProgram},
	Component:       {"component", 0, gives(float, vector), anElement, inProgram},
	SmallOffset:     {"small_offset", 0, gives(boolean, word), aNumber, untilBound},
	ReadsStorage:    {"reads_storage", 0, gives(boolean, word), noImmediate, untilBound},
	BufferWords:     {"buffer_words", 0, leaf, aNumber, fromLowered},
	UniformRow:      {"uniform_row", 0, gives(texel, word, word).orFewer(1), aNumber, fromLowered},
	ImageFetch:      {"image_fetch", 0, gives(vec4, word, word, word, word), anImageAccess, fromLowered},
	MarkPage:        {"mark_page", Pinned | Predicated | Effect, gives(nothing, boolean, word, word, word), noImmediate, fromLowered | InRoutine},
}

// IsTexelAccess reports whether op can write an image, or see a write.
func (op Op) IsTexelAccess() bool { return op >= ImageLoad && op <= ImageAtomic }

// IsImageAccess reports whether op reads or writes an image.
func (op Op) IsImageAccess() bool { return op >= ImageSample && op <= ImageAtomic }

// IsSmallOffset reports whether v is a constant that every device takes for a texel offset.
func (f *Func) IsSmallOffset(v Value) bool {
	k, constant := f.Constant(v)
	return constant && int32(k) >= -8 && int32(k) <= 7
}

// DescriptorSource returns what tells an [ImageDescriptor] from others: the address that it was loaded from, or its first words.
func (f *Func) DescriptorSource(descriptor Value) Value {
	words := f.Arg(descriptor, 0)
	if f.Op(words) == Load {
		return f.Arg(words, 1)
	}
	return words
}

// The operands of an image access, after the predicate, which is True if the access takes derivatives.
const (
	// ImageImage and ImageSampler are descriptors, and once those are bound, elements of their bindings.
	ImageImage   = 1
	ImageSampler = 2
	// ImageCoordinates are the host's, up to four, with any layer last.
	ImageCoordinates = 3
	// ImageLevel is a level, a bias, a sample's number or the component of a gather.
	ImageLevel = 7
	// ImageData is the reference of a comparison, the four components of a store, or the two operands of an atomic.
	ImageData      = 8
	ImageLeast     = 9  // the least level of a sample
	ImageOffsets   = 10 // three
	ImageGradients = 13 // three across, then three down
	ImageOperands  = 19
)

// ImageAccess describes an image access: flags or an atomic operation, and its bindings.
type ImageAccess uint32

// The flags.
const (
	// ImageCoherent marks an access that other workgroups may watch or race with.
	ImageCoherent ImageAccess = 1 << iota
	ImageCompares
	// ImageHasLevel says that ImageLevel counts. It is a bias if the access takes derivatives.
	ImageHasLevel
	ImageHasLeast
	// ImageHasOffsets marks constant offsets, or any in a gather.
	ImageHasOffsets
	ImageHasGradients
	// ImageFlushes says that a float atomic takes subnormals for zero.
	ImageFlushes
	// ImageRepeats is that flag in a load, where it marks one that gives the same in every iteration of its loop.
	ImageRepeats = ImageFlushes
)

const (
	imageAtomicShift = 7
	imageIndexShift  = 12
	bindingIndexBits = 10
	// MaxBindings is the most bindings that accesses can name.
	MaxBindings = 1 << bindingIndexBits
)

// ImageAccess returns the description of an image access.
func (in *Inst) ImageAccess() ImageAccess { return ImageAccess(in.Imm) }

// Has reports whether a has any of the flags.
func (a ImageAccess) Has(flags ImageAccess) bool { return a&flags != 0 }

// Doing returns a with an atomic operation.
func (a ImageAccess) Doing(op AtomicOp) ImageAccess { return a | ImageAccess(op)<<imageAtomicShift }

// Atomic returns what an atomic access does.
func (a ImageAccess) Atomic() AtomicOp { return AtomicOp(a >> imageAtomicShift & 31) }

// Bound returns a with the places of its image and its sampler among the reflection's bindings.
func (a ImageAccess) Bound(image, sampler int) ImageAccess {
	return a | ImageAccess(image|sampler<<bindingIndexBits)<<imageIndexShift
}

// Bindings is the inverse of Bound.
func (a ImageAccess) Bindings() (image, sampler int) {
	return int(a >> imageIndexShift % MaxBindings), int(a >> (imageIndexShift + bindingIndexBits))
}

// Use says how an instruction takes a descriptor: a shape, a number type and flags.
type Use uint32

// Shape is an image's type, numbered as in the DIM field of an instruction.
type Shape uint8

// The shapes.
const (
	Shape1D Shape = iota
	Shape2D
	Shape3D
	ShapeCube
	Shape1DArray
	Shape2DArray
	ShapeMSAA
	ShapeMSAAArray
)

// Axes is the number of coordinates within a layer or a face.
func (s Shape) Axes() int { return [...]int{1, 2, 3, 2, 1, 2, 2, 2}[s] }

// Layered reports whether a layer or a face follows those coordinates.
func (s Shape) Layered() bool { return s >= ShapeCube && s != ShapeMSAA }

// Multisampled reports whether a sample's number comes last.
func (s Shape) Multisampled() bool { return s >= ShapeMSAA }

// The parts of a Use above the two shapes. A texel is a float unless it is UseUint or UseSint.
const (
	UseUint Use = 1 << (6 + iota)
	UseSint
	UseSampler
	// UseCompare marks a sampler that compares, and an image that is compared by the host or the module.
	// UseUnnormalized describes a sampler. One that serves views of integers has UseUint.
	UseCompare
	UseUnnormalized
	// UseStorage is settled for a store or an atomic; a load gets it if it may have to see one.
	UseStorage
	UseRaw
	UseAtomic32
	UseAtomic64
	UsePerLevel
	// UseCoherent marks a load that must see other workgroups' stores.
	UseCoherent
	// UseLoad marks a load, which has no sampler.
	UseLoad
	// UseTyped says that the descriptor's number type is relied on, and UseShaped its type.
	UseTyped
	UseShaped
	// UseAssumed says that no snapshot told what is relied on.
	UseAssumed
	// UseSRGB and UseLinear mark a sampler that forces or skips degamma, and the image that it serves.
	UseSRGB
	UseLinear
	UseHalfBorder
	// UsePartialCube marks a cube whose layers are no multiple of six.
	UsePartialCube
	// UseConverted says that the module converts the texels, and UseConvertedStorage that it does if the image is settled as storage.
	UseConverted
	UseConvertedStorage
)

// Viewed returns u with the shape of the host's view, and the type that the guest's descriptor is taken to have.
func (u Use) Viewed(view, guest Shape) Use { return u&^63 | Use(view) | Use(guest)<<3 }

// Shapes is the inverse of Viewed.
func (u Use) Shapes() (view, guest Shape) { return Shape(u & 7), Shape(u >> 3 & 7) }

// Has reports whether u has any of the flags.
func (u Use) Has(flags Use) bool { return u&flags != 0 }

// MaxBuffers is the most buffers that can be bound. They are in a row among the reflection's bindings.
const MaxBuffers = 1<<(32-AccessBits) - 1

// Buffer returns the bound buffer of a memory access, counted from 1, or 0. A
// host's Load, Store or Atomic that has one takes for an address the index of an element of its own size.
func (in *Inst) Buffer() int { return int(in.Imm >> AccessBits) }

// SetBuffer gives a memory access a bound buffer.
func (in *Inst) SetBuffer(n int) { in.Imm |= uint32(n) << AccessBits }

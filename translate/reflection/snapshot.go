package reflection

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
)

// Snapshot holds descriptors as instructions will find them, sorted by
// offset. It tells the translator what the code cannot; see [Expectation].
type Snapshot []Sighting

// Sighting is what one instruction finds. Any descriptor may be left out.
type Sighting struct {
	// Offset is that of the instruction, in bytes from the start of the program's image.
	Offset  uint32   `json:"offset"`
	Image   []uint32 `json:"image,omitempty"`
	Sampler []uint32 `json:"sampler,omitempty"`
	Buffer  []uint32 `json:"buffer,omitempty"`
}

// ParseSnapshot reads a snapshot as JSON, in any order. No text is an empty snapshot.
func ParseSnapshot(text []byte) (Snapshot, error) {
	if len(text) == 0 {
		return nil, nil
	}
	var s Snapshot
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&s)
	if err == nil {
		slices.SortFunc(s, func(x, y Sighting) int { return compareSighting(x, y.Offset) })
		err = s.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("descriptor snapshot: %w", err)
	}
	return s, nil
}

// Validate checks the order of a snapshot and the lengths of its descriptors.
func (s Snapshot) Validate() error {
	for i, seen := range s {
		switch image, sampler := len(seen.Image), len(seen.Sampler); {
		case i > 0 && s[i-1].Offset >= seen.Offset:
			return fmt.Errorf("offset %d comes twice, or out of order", seen.Offset)
		case image != 0 && image != 4 && image != 8:
			return fmt.Errorf("the image at offset %d has %d words, not 4 or 8", seen.Offset, image)
		case len(seen.Buffer) != 0 && len(seen.Buffer) != 4:
			return fmt.Errorf("the buffer at offset %d has %d words, not 4", seen.Offset, len(seen.Buffer))
		case sampler != 0 && sampler != 4:
			return fmt.Errorf("the sampler at offset %d has %d words, not 4", seen.Offset, sampler)
		}
	}
	return nil
}

// Expectation is the part of a descriptor that is compiled into a module. An empty string allows anything.
type Expectation struct {
	Number Number `json:"number,omitempty"`
	// Dim is the descriptor's type, which matters before gfx10.
	Dim Dim `json:"dim,omitempty"`
	// Unnormalized is a sampler's FORCE_UNNORMALIZED bit.
	Unnormalized bool `json:"unnormalized,omitempty"`
	// Gamma is a sampler's FORCE_DEGAMMA or SKIP_DEGAMMA bit; here the empty string is neither.
	Gamma Gamma `json:"gamma,omitempty"`
	// HalfBorder says that a sampler clamps to half a border, or mirrors once to a border, on some axis. The
	// module prepares the coordinates for that, and the host's sampler clamps those axes to the border.
	HalfBorder bool `json:"half_border,omitempty"`
	// PartialCube says that a cube's layers are no multiple of six. Its view is then a 2D array.
	PartialCube bool `json:"partial_cube,omitempty"`
	// Stride and Format are a buffer's stride and last word. An image has a Format
	// if the module [Binding.Converts] it: the format's bits in the second word.
	Stride uint32 `json:"stride,omitempty"`
	Format uint32 `json:"format,omitempty"`
}

var imageTypes = [...]Dim{
	guest.ImageType1D: Dim1D, guest.ImageType2D: Dim2D, guest.ImageType3D: Dim3D, guest.ImageTypeCube: DimCube,
	guest.ImageType1DArray: Dim1DArray, guest.ImageType2DArray: Dim2DArray,
	guest.ImageType2DMSAA: Dim2DMSAA, guest.ImageType2DMSAAArray: Dim2DMSAAArray,
}

// DescribeImage reads an image descriptor. It gives the zero value for one that is null.
func DescribeImage(arch isa.Arch, words []uint32) Expectation {
	chip := guest.Of(arch)
	e := Expectation{Number: Float, Dim: imageTypes[chip.Image.Type.Get(words)]}
	switch format := chip.ImageFormat(words); {
	case e.Dim == "":
		return Expectation{}
	case format.Num == guest.NumUint, chip.FMaskFormat && format.Data == guest.DataFMask:
		e.Number = Uint
	case format.Num == guest.NumSint:
		e.Number = Sint
	}
	return e
}

// DescribeSampler reads a sampler descriptor, but for SKIP_DEGAMMA, whose place depends on the architecture.
func DescribeSampler(words []uint32) Expectation {
	e := Expectation{Unnormalized: guest.SamplerForceUnnormalized.IsSet(words)}
	if guest.SamplerForceDegamma.IsSet(words) {
		e.Gamma = GammaSRGB
	}
	for _, f := range [...]guest.Field{guest.SamplerClampX, guest.SamplerClampY, guest.SamplerClampZ} {
		mode := guest.Clamp(f.Get(words))
		e.HalfBorder = e.HalfBorder || mode >= guest.ClampHalfBorder && mode != guest.ClampBorder
	}
	return e
}

// Fits reports whether the module is right for a guest descriptor in this
// binding. If not, add it to the snapshot and translate again.
func (b *Binding) Fits(arch isa.Arch, words []uint32) bool {
	if b.Kind == Sampler {
		return b.Expectation(arch, words) == b.Expects
	}
	if b.Kind == StorageBuffer {
		return DescribeBuffer(arch, words) == b.Expects
	}
	found, want := b.Expectation(arch, words), b.Expects
	want.Number, want.Dim = cmp.Or(want.Number, found.Number), cmp.Or(want.Dim, found.Dim)
	return found == Expectation{} || found == want
}

func compareSighting(s Sighting, offset uint32) int { return cmp.Compare(s.Offset, offset) }

// At returns what the instruction at an offset finds, which may be nothing.
func (s Snapshot) At(offset uint32) Sighting {
	if i, found := slices.BinarySearchFunc(s, offset, compareSighting); found {
		return s[i]
	}
	return Sighting{Offset: offset}
}

// Add records that the instructions at some offsets find a descriptor for a binding of that kind.
func (s *Snapshot) Add(kind BindingKind, words []uint32, offsets ...uint32) {
	for _, offset := range offsets {
		i, found := slices.BinarySearchFunc(*s, offset, compareSighting)
		if !found {
			*s = slices.Insert(*s, i, Sighting{Offset: offset})
		}
		switch short := slices.Clone(words[:min(len(words), 4)]); kind {
		case Sampler:
			(*s)[i].Sampler = short
		case StorageBuffer:
			(*s)[i].Buffer = short
		default:
			(*s)[i].Image = slices.Clone(words)
		}
	}
}

// Observe adds each traced descriptor that does not fit its binding or the key, and reports
// whether there was one. The values come from [Reflection.Evaluate].
func (s *Snapshot) Observe(arch isa.Arch, r *Reflection, values []uint32) (stale bool) {
	for i := range r.Bindings {
		if b := &r.Bindings[i]; b.Traced() && !b.Fits(arch, b.Descriptor(values)) {
			s.Add(b.Kind, b.Descriptor(values), b.Offsets...)
			stale = true
		}
	}
	if r.HasKey(arch, values) {
		return stale
	}
	for _, within := range r.Ranges {
		if b := (Binding{Words: within.Words}); b.Traced() && r.Buffers != "" {
			s.Add(StorageBuffer, b.Descriptor(values), within.Offsets...)
		}
	}
	return true
}

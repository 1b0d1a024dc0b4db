package runner

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// bindStandIns gives each empty descriptor an image or a buffer of zeros, on a device without null descriptors.
func (a *attempt) bindStandIns() error {
	if a.device.Has(string(reflection.NullDescriptor)) {
		return nil
	}
	for _, b := range a.bindings {
		for i := range b.Reflection.Bindings {
			entry := &b.Reflection.Bindings[i]
			at := slices.IndexFunc(b.resources.Bindings, func(v vulkan.Binding) bool { return v.Set == entry.Set && v.Binding == entry.Binding })
			elements := b.resources.Bindings[at].Elements
			for n := range elements {
				if elements[n] != (vulkan.Element{}) {
					continue
				}
				if err := a.standIn(b, entry, &elements[n]); err != nil {
					return fmt.Errorf("%s: in place of a null %s: %w", b.Name, entry.Kind, err)
				}
			}
		}
	}
	return nil
}

func (a *attempt) standIn(b *binding, entry *reflection.Binding, into *vulkan.Element) (err error) {
	usage := vulkan.Sampled
	switch entry.Kind {
	case reflection.SampledImage:
	case reflection.StorageImage:
		usage = vulkan.Storage
	default:
		into.Buffer, err = a.scope.NewFilledBuffer(a.ctx, make([]byte, 16))
		return err
	}
	shape := texel.Shape{
		Format: standInFormat(entry.View, b.compared(entry)), Dimension: viewDimensions[entry.View.Dim],
		Size: [3]uint32{1, 1, 1}, Layers: 1, Levels: 1, Samples: 1,
	}
	switch entry.View.Dim {
	case reflection.DimCube:
		shape.Layers = 6
	case reflection.Dim2DMSAA, reflection.Dim2DMSAAArray:
		shape.Samples = 4
	}
	image, err := a.scope.NewImage(a.ctx, shape, usage)
	if err != nil {
		return err
	}
	if into.View, err = image.NewView(image.Whole()); err != nil {
		return err
	}
	return image.Write(a.ctx, make([]byte, shape.Bytes()))
}

// standInFormat has all four channels where it may, since a missing alpha would read as 1.
func standInFormat(view reflection.View, compared bool) texel.Format {
	switch {
	case compared:
		return texel.Known("D16_UNORM")
	case view.AtomicBits != 0:
		return texel.Known(fmt.Sprintf("R%d_UINT", view.AtomicBits))
	case view.Number == reflection.Float:
		return texel.Known("R8G8B8A8_UNORM")
	case view.Number == reflection.Sint:
		return texel.Known("R8G8B8A8_SINT")
	}
	return texel.Known("R8G8B8A8_UINT")
}

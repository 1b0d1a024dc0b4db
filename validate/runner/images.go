package runner

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/descriptor"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// hostImage is the copy of an image in guest memory, with all its views.
type hostImage struct {
	address uint64
	order   guest.MipOrder
	texel.Shape
	usage vulkan.Usage
	views []viewRequest
	image *vulkan.Image
}

type viewRequest struct {
	window vulkan.Window
	into   *vulkan.Element
}

// requestViews arranges for the elements to be filled: one for each level from the view's first.
func (a *attempt) requestViews(b *binding, entry *reflection.Binding, words []uint32, elements []vulkan.Element) error {
	chip := guest.Of(b.Context.Arch)
	m, err := descriptor.ReadImage(chip, words)
	if err != nil {
		return err
	}
	w, err := window(&m, entry.View)
	if err != nil {
		return err
	}
	if w.Format, err = viewFormat(m.Format, chip.ImageFormat(words), entry.View, b.compared(entry)); err != nil {
		return err
	}
	if w.Usage = vulkan.Sampled; entry.Kind == reflection.StorageImage {
		w.Usage = vulkan.Storage
	} else if w.MinLOD = float32(chip.Image.MinLOD.Get(words)) / descriptor.LODUnit; !entry.View.Raw {
		w.Swizzle = swizzle(m.Selects, w.Format)
	}
	m.Format = w.Format
	host := a.imageAt(m.Address, chip.MipOrder, m.Shape)
	host.usage |= w.Usage
	for i := range min(uint32(len(elements)), w.Levels) {
		level := w
		if w.Usage == vulkan.Storage {
			level.FirstLevel, level.Levels = w.FirstLevel+i, 1
		}
		host.views = append(host.views, viewRequest{level, &elements[i]})
	}
	return nil
}

// window fits a view to a descriptor, and gives the image the dimension that the view needs.
func window(m *descriptor.Image, view reflection.View) (vulkan.Window, error) {
	w := vulkan.Window{
		Dimension: viewDimensions[view.Dim], FirstLevel: m.FirstLevel, Levels: m.LastLevel - m.FirstLevel + 1,
		FirstLayer: m.FirstLayer, Layers: m.LastLayer - m.FirstLayer + 1,
	}
	if m.Dimension == texel.Dim3D && w.Dimension != texel.Dim3D && m.Levels == 1 {
		m.Layers, w.Layers, m.Size[2] = m.Size[2], m.Size[2], 1
	}
	fits := m.Size[2] == 1
	switch m.Dimension = texel.Array2D; w.Dimension {
	case texel.Dim1D, texel.Array1D:
		m.Dimension, fits = texel.Array1D, fits && m.Size[1] == 1
	case texel.Dim3D:
		m.Dimension, fits = texel.Dim3D, m.Layers == 1
	case texel.CubeArray:
		w.Layers -= w.Layers % 6
		m.Dimension, fits = texel.CubeArray, fits && w.Layers > 0 && m.Size[0] == m.Size[1]
	}
	if !w.Dimension.Arrayed() {
		w.Layers = 1
	}
	if multisample := view.Dim == reflection.Dim2DMSAA || view.Dim == reflection.Dim2DMSAAArray; !fits || multisample != (m.Samples > 1) {
		return w, fmt.Errorf("the program takes it for %s, but it has %v texels, %d layers and %d samples", view.Dim, m.Size, m.Layers, m.Samples)
	}
	return w, nil
}

// viewFormat picks the format of a view. The image has format f, which stands for the guest's g.
func viewFormat(f texel.Format, g guest.Format, view reflection.View, compared bool) (texel.Format, error) {
	if view.Gamma != "" {
		g = texel.WithGamma(g, view.Gamma == reflection.GammaSRGB)
	}
	native, isNative := texel.ForView(g, false, compared)
	raw, hasRaw := f.Raw()
	switch {
	case !view.Raw && isNative:
		return native, nil
	case !view.Raw:
		return f, fmt.Errorf("its data format %d with number format %d has no counterpart in Vulkan for this use", g.Data, g.Num)
	case !hasRaw || f.Block > 1:
		return f, fmt.Errorf("the program reads or writes the bits of %s texels, which Vulkan cannot", f.Name)
	case view.AtomicBits != 0 && view.AtomicBits != 8*f.Bytes:
		return f, errors.New("its texels are not of the size of the program's atomics")
	case view.AtomicBits == 64:
		return texel.Known("R64_UINT"), nil
	}
	return raw, nil
}

func swizzle(selects [4]guest.Select, f texel.Format) (s [4]vulkan.Swizzle) {
	for i, from := range selects {
		switch {
		case from >= guest.SelectX:
			s[i] = vulkan.SwizzleRed + vulkan.Swizzle(f.Order[from-guest.SelectX])
		case from == guest.SelectOne:
			s[i] = vulkan.SwizzleOne
		default:
			s[i] = vulkan.SwizzleZero
		}
	}
	return s
}

// imageAt finds or adds the image that can serve views of that shape, and grows it to hold them.
func (a *attempt) imageAt(address uint64, order guest.MipOrder, shape texel.Shape) *hostImage {
	flat := func(d texel.Dimension) bool { return d == texel.Array2D || d == texel.CubeArray }
	i := slices.IndexFunc(a.images, func(m *hostImage) bool {
		f, g := m.Format, shape.Format
		return m.address == address && m.order == order && m.Size == shape.Size && m.Samples == shape.Samples &&
			(m.Dimension == shape.Dimension || flat(m.Dimension) && flat(shape.Dimension)) &&
			(f == g || f.Bytes == g.Bytes && f.Block*g.Block == 1 && !f.Depth() && !g.Depth())
	})
	if i < 0 {
		i, a.images = len(a.images), append(a.images, &hostImage{address: address, order: order, Shape: shape})
	}
	m := a.images[i]
	m.Layers, m.Levels, m.Dimension = max(m.Layers, shape.Layers), max(m.Levels, shape.Levels), max(m.Dimension, shape.Dimension)
	return m
}

func (a *attempt) loadImages() error {
	for _, m := range a.images {
		if err := a.loadImage(m); err != nil {
			return fmt.Errorf("the image at %#x: %w", m.address, err)
		}
	}
	return nil
}

func (a *attempt) loadImage(m *hostImage) (err error) {
	r, offset := a.memory.find(m.address, m.Bytes())
	if r == nil {
		return badJob("no buffer holds its %d bytes", m.Bytes())
	}
	if raw, ok := m.Format.Raw(); ok && m.usage == vulkan.Sampled|vulkan.Storage {
		m.Format = raw
	}
	if m.image, err = a.scope.NewImage(a.ctx, m.Shape, m.usage); err != nil {
		return err
	}
	for _, v := range m.views {
		if v.into.View, err = m.image.NewView(v.window); err != nil {
			return err
		}
	}
	data := make([]byte, m.Bytes())
	for span := range descriptor.Spans(m.order, m.Shape) {
		r.content.read(offset+span.Guest, data[span.Host:][:span.Bytes])
	}
	return m.image.Write(a.ctx, data)
}

// storeImages copies into guest memory the texels that the program changed.
// The others are left, since it may have changed them through a buffer or another image.
func (a *attempt) storeImages() error {
	for _, m := range a.images {
		if m.usage&vulkan.Storage == 0 {
			continue
		}
		data, err := m.image.Read(a.ctx)
		if err != nil {
			return err
		}
		r, offset := a.memory.find(m.address, m.Bytes())
		before, now := make([]byte, len(data)), make([]byte, len(data))
		r.content.read(offset, before)
		if err := r.buffer.Read(a.ctx, r.offset+offset, now); err != nil {
			return err
		}
		for span := range descriptor.Spans(m.order, m.Shape) {
			for i, value := range data[span.Host:][:span.Bytes] {
				if at := span.Guest + uint64(i); value != before[at] {
					now[at] = value
				}
			}
		}
		if err := r.buffer.Write(a.ctx, r.offset+offset, now); err != nil {
			return err
		}
	}
	return nil
}

// missingFormats lists the counterparts of the guest's formats that a device lacks for each kind of image.
func missingFormats(a *vulkan.Adapter) (unsampled, unstorable []reflection.Format) {
	for f := range texel.Counterparts() {
		sampled, storage := a.Uses(f)
		if !sampled {
			unsampled = append(unsampled, reflection.Format(f.Vulkan))
		}
		if !storage && f.Channels() > 0 {
			unstorable = append(unstorable, reflection.Format(f.Vulkan))
		}
	}
	return unsampled, unstorable
}

package guest

import "slices"

// A Format is the channels of a texel, and how they are read.
type Format struct {
	Data Data
	Num  Num
}

// Widths returns the bits of each channel from the lowest bit up, or zeros for a format that is not plain channels.
func (d Data) Widths() [4]uint8 {
	if int(d) >= len(channelWidths) {
		return [4]uint8{}
	}
	return channelWidths[d]
}

// Unified lists formats by the one number that stands for each. Some have no [Data].
type Unified []Format

// At returns the format with a number, or the zero Format.
func (u Unified) At(number uint32) Format {
	if number >= uint32(len(u)) {
		return Format{}
	}
	return u[number]
}

// Number returns the number of a format, or zero, the invalid one, if it has none.
func (u Unified) Number(f Format) uint32 {
	if f.Data == 0 {
		return 0
	}
	return uint32(max(slices.Index(u, f), 0))
}

// ImageFormat reads the format of an image descriptor.
func (c *Chip) ImageFormat(words []uint32) Format {
	if c.Formats != nil {
		return c.Formats.At(c.Image.Format.Get(words))
	}
	return Format{Data(c.Image.DataFormat.Get(words)), Num(c.Image.NumFormat.Get(words))}
}

// PutImageFormat writes the format of an image descriptor.
func (c *Chip) PutImageFormat(words []uint32, f Format) {
	c.Image.Format.Put(words, c.Formats.Number(f))
	c.Image.DataFormat.Put(words, uint32(f.Data))
	c.Image.NumFormat.Put(words, uint32(f.Num))
}

// BufferWord returns the last word of a buffer descriptor without swizzling, but for DST_SEL.
// The check counts only where [RangeCheckBySelect] holds.
func (c *Chip) BufferWord(f Format, check OOBSelect) uint32 {
	b := &c.Buffer
	return b.Format.Place(c.Formats.Number(f)) | b.DataFormat.Place(uint32(f.Data)) | b.NumFormat.Place(uint32(f.Num)) |
		b.ResourceLevel.Place(1) | b.OOBSelect.Place(uint32(check))
}

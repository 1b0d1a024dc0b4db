package roundtrip

import (
	"errors"
	"fmt"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate/roundtrip/internal/source"
)

const (
	// openLength is the length of an array of open length, and of a texel buffer.
	openLength = 512
	// smallIntegers is where plain integers end at the most. Images have that many layers and levels.
	smallIntegers = 4
	// treeDepth is the depth at which pointers become null.
	treeDepth                  = 4
	maxBufferBytes, maxBuffers = 16 << 20, 1024
)

// filler gives a buffer its values.
type filler struct {
	*scene
	*block
	depth int
	// inArrays counts the arrays around the value in hand.
	inArrays int
	err      error
}

// fill gives a buffer values of a type. It lies depth pointers away from a binding.
func (s *scene) fill(b *block, t *source.Type, depth int) error {
	f := filler{scene: s, block: b, depth: depth}
	f.value(t, 0, &source.Member{})
	if b.stride == 0 {
		b.data = append(b.data, make([]byte, -len(b.data)&15)...)
	}
	return f.err
}

func (f *filler) value(t *source.Type, offset uint32, m *source.Member) {
	switch t.Op {
	case spirv.OpTypeStruct:
		for i := range t.Members {
			f.value(t.Members[i].Type, offset+t.Members[i].Offset, &t.Members[i])
		}
	case spirv.OpTypeArray, spirv.OpTypeRuntimeArray:
		count := t.Count
		if t.Op == spirv.OpTypeRuntimeArray {
			count, f.tail, f.stride = openLength, offset, t.Stride
			f.grow(uint64(offset) + openLength*uint64(t.Stride))
		}
		f.inArrays++
		for i := uint32(0); i < count && f.err == nil; i++ {
			f.value(t.Elem, offset+i*t.Stride, m)
		}
		f.inArrays--
	case spirv.OpTypeMatrix:
		f.matrix(t, offset, m)
	case spirv.OpTypeVector:
		for i := range t.Count {
			f.put(t.Elem, offset+i*t.Elem.Bits/8, f.component(t.Elem, m.Uses[i%4], i, true))
		}
	case spirv.OpTypeInt, spirv.OpTypeFloat:
		f.put(t, offset, f.component(t, m.Uses[0], 0, false))
	case spirv.OpTypePointer:
		f.pointer(t.Elem, offset)
	default:
		f.err = fmt.Errorf("no values can be made for an %v", t.Op)
	}
}

// matrix writes one near the identity, which keeps geometry in view. Depth is drawn toward the middle of its range.
func (f *filler) matrix(t *source.Type, offset uint32, m *source.Member) {
	scalar := t.Scalar()
	for column := range t.Count {
		for row := range t.Elem.Count {
			value := f.between(-0.12, 0.12)
			if row == column {
				value++
			}
			switch {
			case t.Count != 4 || t.Elem.Count != 4:
			case row == 2 && column == 3:
				value += 0.3
			case row == 2:
				value *= 0.4 * f.style.matrix
			case row < 2:
				value *= f.style.matrix
			}
			major, minor := column, row
			if m.RowMajor {
				major, minor = row, column
			}
			f.put(scalar, offset+major*m.MatrixStride+minor*scalar.Bits/8, value)
		}
	}
}

// component picks a scalar. Floats are mostly positive and below 1; the fourth of a vector, often a radius, can be larger.
func (f *filler) component(t *source.Type, use source.Use, index uint32, inVector bool) float64 {
	scale := f.style.vector
	if f.inArrays > 0 {
		scale = f.style.element
	}
	switch {
	case t.Number != texel.Float:
		return f.integer(use, index)
	case !inVector && f.chance(f.style.negative):
		return f.between(-1, -0.1) * f.style.scalar
	case !inVector:
		return f.between(0.1, 1) * f.style.scalar
	case index == 3 && f.chance(0.6):
		return f.between(0.5, 2)
	case index == 3:
		return f.between(0.1, 0.5)
	case f.chance(0.2):
		return f.between(-1, -0.1) * scale
	}
	return f.between(0.1, 1) * scale
}

func (f *filler) integer(use source.Use, axis uint32) float64 {
	switch use {
	case source.Divisor:
		return f.whole(2, 8)
	case source.Flags:
		return f.whole(0, 256)
	case source.Bound:
		return f.whole(6, 13)
	case source.Denominator:
		// The guest multiplies by a reciprocal, so n / n is sure to be 1 only for a power of two.
		return float64(uint32(8) << f.random.IntN(2))
	case source.Limit:
		lanes := uint32(height)
		if c := f.stages[0].program.Context.Compute; c != nil {
			lanes = f.groups[axis%3] * c.Threads[axis%3]
		}
		return f.whole(lanes*6/10+1, lanes*9/10+2)
	case source.Packed:
		half := func() uint64 { return texel.EncodeChannel(texel.Float, 16, f.between(0.1, 1)) }
		return float64(half()<<16 | half())
	}
	return f.whole(0, f.indexEnd)
}

func (f *filler) grow(end uint64) {
	if end > maxBufferBytes || len(f.cells) > maxBufferBytes {
		f.err = fmt.Errorf("it is larger than %d bytes", maxBufferBytes)
	} else if end > uint64(len(f.data)) {
		f.data = append(f.data, make([]byte, end-uint64(len(f.data)))...)
	}
}

func (f *filler) put(t *source.Type, offset uint32, value float64) {
	if f.grow(uint64(offset) + uint64(t.Bits/8)); f.err != nil {
		return
	}
	format := &texel.Format{Number: t.Number, Bits: [4]uint8{uint8(t.Bits)}, Bytes: t.Bits / 8}
	if t.Bits == 64 && t.Number.Integer() {
		// Two halves keep every bit in the comparison.
		format.Number, format.Bits = texel.Uint, [4]uint8{32, 32}
	}
	copy(f.data[offset:], format.Append(nil, texel.Value{value}))
	f.cells = append(f.cells, cell{offset, format})
}

// pointer makes a buffer to point to. A type that points to itself gives a full tree.
func (f *filler) pointer(t *source.Type, offset uint32) {
	if f.grow(uint64(offset) + 8); f.err != nil || f.depth == treeDepth {
		return
	}
	if len(f.memory) >= maxBuffers {
		f.err = errors.New("it has too many pointers")
		return
	}
	target := f.newBlock(fmt.Sprint(t.Name, ".", len(f.memory)))
	target.written, f.pointers = true, append(f.pointers, pointer{offset, target})
	f.err = f.fill(target, t, f.depth+1)
}

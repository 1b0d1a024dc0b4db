package memory

import (
	"math"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// Conversions are written once, with the format as a value. If it is a constant
// all but its own arithmetic folds away; if not, they are the body of a routine.
// Where they round, they do it in integers, unless the host's mode is known to suit.

// The number formats, as the IR's constants. The signed ones are odd, and each follows its unsigned twin.
const (
	snorm    = uint64(guest.NumSnorm)
	uscaled  = uint64(guest.NumUscaled)
	uinteger = uint64(guest.NumUint)
	snormOGL = uint64(guest.NumSnormOGL)
	floating = uint64(guest.NumFloat)
)

// A layout has the four widths in fields of widthBits, and then the number format. It is zero for an invalid format.
const (
	widthBits   = 6
	numberShift = 4 * widthBits
)

func (b *builder) layout(format ir.Value) ir.Value {
	if b.Op(format) == ir.Const {
		return b.layoutOf(format)
	}
	return b.Make(ir.Call, ir.I32, uint32(ir.FindLayout.For(0)), format)
}

// layoutOf finds the run of values in which a format lies. A run has one data format, and number formats in order with none left out.
func (b *builder) layoutOf(format ir.Value) ir.Value {
	chip := b.chip()
	field, layout := descriptor.Field(b.Func, format, chip.Buffer.WholeFormat()), ir.Zero
	addRun := func(first uint32, f guest.Format) {
		start := uint32(f.Num) << numberShift
		for i, width := range f.Data.Widths() {
			start |= uint32(width) << (i * widthBits)
		}
		// The difference from the first is added below.
		layout = b.Select(b.ULt(field, b.U32(first)), layout, b.U32(start-first<<numberShift))
	}
	// The runs start after the invalid format, and end at the next gap.
	var end uint32
	if formats := chip.Formats; formats != nil {
		for end = 1; formats.At(end).Data != 0; end++ {
			if next := formats[end-1].Num + 1; formats[end].Data != formats[end-1].Data || formats[end].Num != next && next != guest.NumSnormOGL {
				addRun(end, formats[end])
			}
		}
	} else {
		data, numberBits := guest.Data(1), chip.Buffer.NumFormat.Width()
		for ; data.Widths()[0] != 0; data++ {
			addRun(uint32(data)<<numberBits, guest.Format{Data: data})
		}
		end = uint32(data) << numberBits
	}
	valid := b.NonZero(layout)
	layout = b.Add(layout, b.ShlK(field, numberShift))
	if chip.Formats != nil {
		// In a unified run FLOAT comes straight after SINT.
		layout = b.Select(b.EqK(b.ShrK(layout, numberShift), snormOGL), b.OrK(layout, floating<<numberShift), layout)
	}
	return b.Select(b.And(valid, b.ULt(field, b.U32(end))), layout, ir.Zero)
}

func (b *builder) width(layout ir.Value, i int) ir.Value {
	return b.FieldU(layout, uint32(i)*widthBits, widthBits)
}

func (b *builder) elementBytes(layout ir.Value) ir.Value {
	return b.ShrK(b.Add(b.Add(b.width(layout, 0), b.width(layout, 1)), b.Add(b.width(layout, 2), b.width(layout, 3))), 3)
}

// zeroOutOfRange replaces SNORM_OGL, in which no bits stand for zero, by SNORM for an element that is out of range.
func (b *builder) zeroOutOfRange(a ir.Access, p place, layout ir.Value) ir.Value {
	isOGL := b.EqK(b.ShrK(layout, numberShift), snormOGL)
	if b.chip().Formats != nil || isOGL == ir.False {
		return layout
	}
	found := b.Make(ir.Call, ir.Bool, uint32(ir.CheckRange.For(a&(ir.Indexed|ir.Formatted))), p.descriptor, p.offset, p.index, p.scalarOffset)
	return b.Select(b.And(isOGL, b.Not(found)), b.XorK(layout, (snormOGL^snorm)<<numberShift), layout)
}

// convert decodes or encodes an element.
func (b *builder) convert(kind ir.RoutineKind, a ir.Access, layout, format, words ir.Value) ir.Value {
	switch {
	case b.Op(layout) != ir.Const:
		return b.Make(ir.Call, ir.Vec4, uint32(kind.For(a&ir.D16)), layout, format, words)
	case kind == ir.DecodeTexel:
		return b.decode(a, layout, format, words)
	}
	return b.encode(a, layout, format, words)
}

// A component is one channel of a format.
type component struct{ width, number ir.Value }

// convertChannel decodes or encodes a channel, in a routine unless that is plainly short. A channel that is
// known has a routine of its own, with its width for the size and its number format for the atomic operation.
func (b *builder) convertChannel(kind ir.RoutineKind, a ir.Access, c component, bits ir.Value) ir.Value {
	width, known := b.Constant(c.width)
	number, numberKnown := b.Constant(c.number)
	switch a &= ir.D16; {
	case !known || !numberKnown:
		return b.Make(ir.Call, ir.I32, uint32(kind.For(a)), bits, c.width, c.number)
	case kind == ir.DecodeChannel && a == 0 && width < 32 && number < uinteger && b.Floats.Of(ir.F32).Rounding == ir.Nearest && !b.inRoutine:
		return b.fixedPoint(uint32(width), number, bits)
	case width < 32 && b.isInteger(c.number) == ir.False:
		return b.Make(ir.Call, ir.I32, uint32(kind.For(a.Sized(uint32(width)).Doing(ir.AtomicOp(number)))), bits)
	case kind == ir.DecodeChannel:
		return b.decodeChannel(a, c, bits)
	}
	return b.encodeChannel(a, c, bits)
}

// fixedPoint decodes a normalized or scaled channel in the host's arithmetic, which must round to nearest.
func (b *builder) fixedPoint(width uint32, number uint64, bits ir.Value) ir.Value {
	x := b.Float(ir.UToF, ir.F32, bits)
	if number&1 != 0 {
		word, offset := bits, uint32(0)
		if in := b.At(bits); in.Op == ir.FieldU {
			word = in.Args[0]
			offset, _ = in.Field()
		}
		x, width = b.Float(ir.SToF, ir.F32, b.FieldS(word, offset, width)), width-1
	}
	if number >= uscaled {
		return x
	}
	// n / (2^w - 1) is n × 2^-w, which is exact, and a rest. The rest's own rounding never changes that of the sum, up to 16 bits.
	step := 1 / float64(uint32(1)<<width)
	rest := b.Float(ir.FMul, ir.F32, x, b.FloatConst(ir.F32, step/float64(uint32(1)<<width-1)))
	x = b.Float(ir.FAdd, ir.F32, b.Float(ir.FMul, ir.F32, x, b.FloatConst(ir.F32, step)), rest)
	if number == snorm {
		return b.Float(ir.FMax, ir.F32, x, b.FloatConst(ir.F32, -1))
	}
	return x
}

func (body *routineBody) writeChannel(kind ir.RoutineKind, a ir.Access) {
	b := &body.builder
	bits, c := body.Argument(ir.I32), component{b.U32(a.Bytes()), b.U32(uint32(a.Atomic()))}
	if a.Bytes() == 0 {
		c = component{body.Argument(ir.I32), body.Argument(ir.I32)}
	}
	if kind == ir.DecodeChannel {
		body.Result = b.decodeChannel(a, c, bits)
	} else {
		body.Result = b.encodeChannel(a, c, bits)
	}
}

func (b *builder) is(c component, number uint64) ir.Value { return b.EqK(c.number, number) }

func (b *builder) isInteger(number ir.Value) ir.Value { return b.EqK(b.ShrK(number, 1), uinteger>>1) }

// ones returns a number of low bits, from 1 to 32.
func (b *builder) ones(width ir.Value) ir.Value {
	return b.Shr(b.U32(math.MaxUint32), b.Sub(b.U32(32), width))
}

// selector returns DST_SEL for a component in the registers: 0 or 1 for that constant, or 4 more than a channel.
func (b *builder) selector(format ir.Value, i int) ir.Value {
	return descriptor.Field(b.Func, format, b.chip().Buffer.DstSel()[i])
}

func (b *builder) decode(a ir.Access, layout, format, raw ir.Value) ir.Value {
	number, at := b.ShrK(layout, numberShift), ir.Zero
	var channels, out [4]ir.Value
	for i := range channels {
		c := component{b.width(layout, i), number}
		if i == 3 && b.chip().UnsignedAlpha {
			// Compilers put the sign of the alpha of 2_10_10_10 back.
			c.number = b.Select(b.And(b.EqK(c.width, 2), b.ULt(number, b.U32(uint32(snormOGL)))), b.AndK(number, ^uint64(1)), number)
		}
		channels[i] = ir.Zero
		if c.width != ir.Zero {
			bits := b.And(b.Shr(b.pick(raw, b.ShrK(at, 5)), at), b.ones(c.width))
			if first, known := b.Constant(at); known && b.Op(c.width) == ir.Const && b.At(c.width).Max < 32 {
				bits = b.FieldU(b.Word(raw, int(first/32)), uint32(first%32), uint32(b.At(c.width).Max))
			}
			channels[i] = b.Select(b.NonZero(c.width), b.convertChannel(ir.DecodeChannel, a, c, bits), ir.Zero)
		}
		at = b.Add(at, c.width)
	}
	one := b.U32(math.Float32bits(1))
	if a.Has(ir.D16) {
		one = b.U32(0x3c00)
	}
	one, texel := b.Select(b.isInteger(number), b.U32(1), one), b.Vector(channels[:]...)
	for i := range out {
		which := b.selector(format, i)
		out[i] = b.Select(b.ULt(which, b.U32(uint32(guest.SelectX))), b.Select(b.EqK(which, uint64(guest.SelectOne)), one, ir.Zero), b.pick(texel, which))
	}
	return b.Vector(out[:]...)
}

func (b *builder) decodeChannel(a ir.Access, c component, bits ir.Value) ir.Value {
	unused := b.Sub(b.U32(32), c.width)
	signed := b.Or(b.NonZero(b.AndK(c.number, 1)), b.is(c, snormOGL))
	integer := b.Select(signed, b.Sar(b.Shl(bits, unused), unused), bits)

	// Thirty-two bits are never converted.
	value, wide := bits, b.EqK(c.width, 32)
	if wide != ir.True && b.isInteger(c.number) != ir.True {
		scaled := b.Make(ir.SToF, ir.F32, 0, integer)
		value = b.Select(b.EqK(b.ShrK(c.number, 1), uscaled>>1), scaled, b.normalized(a, c, integer))
		value = b.Select(wide, bits, b.Select(b.is(c, floating), b.widen(c.width, bits), value))
	}
	if a.Has(ir.D16) {
		value, integer = b.narrow(b.U32(16), value, wide), b.AndK(integer, 0xffff)
	}
	return b.Select(b.isInteger(c.number), integer, value)
}

// normalized returns the float nearest to what an integer of up to 16 bits stands for.
func (b *builder) normalized(a ir.Access, c component, integer ir.Value) ir.Value {
	width := b.Sub(c.width, b.Bit(b.is(c, snorm)))
	integer = b.Select(b.is(c, snormOGL), b.OrK(b.ShlK(integer, 1), 1), integer)
	negative := b.SLt(integer, ir.Zero)
	size := b.Binary(ir.UMin, b.Select(negative, b.Sub(ir.Zero, integer), integer), b.ones(width))

	// The binary fraction of n / (2^w - 1) is the w bits of n over and over,
	// so it is never half way between two floats.
	top := b.Unary(ir.FindMSB, size)
	digits := b.Shl(size, b.Sub(b.U32(31), top))
	least := uint32(1)
	if w, known := b.Constant(width); known {
		least = max(uint32(w), 1)
	}
	for period := width; least < 32; period, least = b.ShlK(period, 1), 2*least {
		digits = b.Or(digits, b.Select(b.ULt(period, b.U32(32)), b.Shr(digits, period), ir.Zero))
	}
	mantissa := b.ShrK(b.AddK(b.ShrK(digits, 7), 1), 1)
	if a.Has(ir.D16) {
		// Rounding to odd leaves the rounding to 16 bits as if it were the only one.
		mantissa = b.OrK(b.ShrK(digits, 8), 1)
	}
	value := b.Add(b.ShlK(b.AddK(b.Sub(top, width), 126), 23), mantissa)
	return b.Select(b.EqK(size, 0), ir.Zero, b.Or(value, b.ShlK(b.Bit(negative), 31)))
}

// fractionBits is the size of the fraction of a small float: 16 bits with a sign, or 10 or 11 without.
func (b *builder) fractionBits(width ir.Value) ir.Value {
	return b.Binary(ir.UMin, b.AddK(width, -5), b.U32(10))
}

// widen returns a small float as one of 32 bits.
func (b *builder) widen(width, bits ir.Value) ir.Value {
	const rebias = (127 - 15) << 23
	half := b.Shl(bits, b.Sub(b.U32(10), b.fractionBits(width)))
	size := b.AndK(half, 0x7fff)
	subnormal := b.Float(ir.FMul, ir.F32, b.Float(ir.UToF, ir.F32, size), b.FloatConst(ir.F32, 0x1p-24))
	normal := b.Add(b.ShlK(size, 13), b.Select(b.ULt(size, b.U32(0x7c00)), b.U32(rebias), b.U32(2*rebias)))
	return b.Or(b.Select(b.ULt(size, b.U32(0x400)), subnormal, normal), b.ShlK(b.AndK(half, 0x8000), 16))
}

// narrow returns a float as a small one, rounded to nearest even unless truncate holds.
func (b *builder) narrow(width, value, truncate ir.Value) ir.Value {
	fraction, size := b.fractionBits(width), b.magnitude(value)
	exponent := b.ShrK(size, 23)
	// Below the least normal exponent, the leading bit moves down into the fraction.
	kept := b.Binary(ir.UMin, b.Binary(ir.UMax, exponent, b.U32(1)), b.U32(113))
	count := b.Binary(ir.UMin, b.Sub(b.Sub(b.U32(23+113), kept), fraction), b.U32(31))
	digits := b.Sub(size, b.ShlK(b.AddK(kept, -1), 23))
	infinity := b.Shl(b.U32(31), fraction)
	cut := b.Binary(ir.UMin, b.Shr(digits, count), b.Sub(infinity, b.Bit(b.ULt(exponent, b.U32(255)))))
	small := b.Select(truncate, cut, b.Binary(ir.UMin, b.roundedShift(digits, count), infinity))

	nan := b.Or(infinity, b.Shr(b.OrK(b.AndK(size, 1<<23-1), 1<<22), b.Sub(b.U32(23), fraction)))
	hasSign := b.EqK(width, 16)
	small = b.Select(b.And(b.SLt(value, ir.Zero), b.Not(hasSign)), ir.Zero, small)
	return b.Or(b.Select(b.isNaN(value), nan, small), b.Select(hasSign, b.ShlK(b.ShrK(value, 31), 15), ir.Zero))
}

func (b *builder) encode(a ir.Access, layout, format, texel ir.Value) ir.Value {
	number, at := b.ShrK(layout, numberShift), ir.Zero
	out := [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero}
	for i := range out {
		c := component{b.width(layout, i), number}
		if c.width == ir.Zero {
			break
		}
		// A channel takes the first component that a load would put it in.
		value := ir.Zero
		for j := 3; j >= 0; j-- {
			value = b.Select(b.EqK(b.selector(format, j), uint64(guest.SelectX)+uint64(i)), b.Word(texel, j), value)
		}
		bits := b.Select(b.NonZero(c.width), b.Shl(b.And(b.convertChannel(ir.EncodeChannel, a, c, value), b.ones(c.width)), at), ir.Zero)
		for j := range i + 1 {
			out[j] = b.Or(out[j], b.Select(b.EqK(b.ShrK(at, 5), uint64(j)), bits, ir.Zero))
		}
		at = b.Add(at, c.width)
	}
	return b.Vector(out[:]...)
}

// encodeChannel clamps a value to what the channel can hold. Bits above the channel's may be set.
func (b *builder) encodeChannel(a ir.Access, c component, value ir.Value) ir.Value {
	signed := b.Or(b.NonZero(b.AndK(c.number, 1)), b.is(c, snormOGL))
	integer, most := value, b.Shr(b.ones(c.width), b.Bit(signed))
	if a.Has(ir.D16) {
		integer = b.Select(signed, b.FieldS(value, 0, 16), b.AndK(value, 0xffff))
		value = b.widen(b.U32(16), b.AndK(value, 0xffff))
	}
	wide := b.EqK(c.width, 32)
	if wide == ir.True {
		return b.Select(b.isInteger(c.number), integer, value)
	}
	integer = b.Select(signed, b.Binary(ir.SMax, b.Binary(ir.SMin, integer, most), b.Not(most)), b.Binary(ir.UMin, integer, most))

	// The size of a scaled or normalized value, from the exact product.
	scaled, negative := b.EqK(b.ShrK(c.number, 1), uscaled>>1), b.SLt(value, ir.Zero)
	size := b.Binary(ir.UMin, b.magnitude(value), b.U32(math.Float32bits(1<<16)))
	product := b.Mul(b.ZExt(b.OrK(b.AndK(size, 1<<23-1), 1<<23)), b.ZExt(b.Select(scaled, b.U32(1), most)))
	count := b.Binary(ir.UMin, b.Sub(b.U32(127+23), b.ShrK(size, 23)), b.U32(62))
	size = b.Lo(b.Binary(ir.UMin, b.roundedShift(product, count), b.ZExt(b.Add(most, b.Bit(b.And(scaled, negative))))))
	fixed := b.Select(negative, b.Select(signed, b.Sub(ir.Zero, size), ir.Zero), size)

	value = b.Select(wide, value, b.Select(b.is(c, floating), b.narrow(c.width, value, ir.False), b.Select(b.isNaN(value), ir.Zero, fixed)))
	return b.Select(b.isInteger(c.number), integer, value)
}

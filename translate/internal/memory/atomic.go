package memory

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/softfloat"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Locks is the number of locks that guard the 64-bit atomics on LDS.
const Locks = 8

// atomic makes an atomic access that is aligned and in range.
func (b *builder) atomic(a ir.Access, when, address, data, second ir.Value) ir.Value {
	t := b.Type(data).Bits()
	switch {
	case when == ir.False:
		return b.ZeroOf(t)
	case a.Space() == ir.Scratch:
		old := b.number(b.loadWords(a.Doing(0), when, address))
		b.storeAligned(a.Doing(0), when, address, b.words(b.update(a, old, data, second)))
		return old
	case a.Space() == ir.LDS:
		address = b.wordIndex(address)
	case b.directory != ir.None:
		mapped, device := b.inPage(b.page(address), address)
		b.mark(when, address, mapped, reflection.MarkWritten, reflection.MarkMissed|reflection.MarkDropped)
		when, address = b.And(when, mapped), device
	}
	return b.Make(ir.Atomic, t, uint32(a), when, address, data, second)
}

// number returns one or two words as an integer, and words does the opposite.
func (b *builder) number(words ir.Value) ir.Value {
	if b.Type(words) == ir.Vec2 {
		return b.joined(words)
	}
	return words
}

func (b *builder) words(number ir.Value) ir.Value {
	if b.Type(number).Bits() == ir.I64 {
		return b.Vector(b.Lo(number), b.Hi(number))
	}
	return number
}

// Emulation returns the routine for a host's atomic that SPIR-V lacks. It takes
// the address, the data and the second data, and gives the old value.
func Emulation(a ir.Access) (ir.Routine, bool) {
	switch {
	case a.Space() == ir.LDS && a.Bytes() == 8:
		return ir.LockedAtomic.For(a), true
	case a.Atomic() > ir.AtomicCompareSwap:
		return ir.RetriedAtomic.For(a), true
	}
	return 0, false
}

// retry is an iteration of RetriedAtomic. Some lane succeeds in each, so lanes in lockstep cannot starve each other.
func (b *builder) retry(a ir.Access, address, data, second ir.Value) (old, again ir.Value) {
	read := (a.Space() | ir.Shared | ir.Watched).Sized(a.Bytes()).Aligned(uint8(a.Bytes()/4 + 1))
	guess := b.number(b.Make(ir.Load, read.Type(), uint32(read), ir.True, address))
	swap := a.Doing(ir.AtomicCompareSwap)
	old = b.Make(ir.Atomic, b.Type(guess), uint32(swap), ir.True, address, b.update(a, guess, data, second), guess)
	return old, b.Ne(old, guess)
}

// lock is an iteration of LockedAtomic. A lane that wins the lock gives it back
// within the iteration. Every lane makes the atomic that does so, and leaves the loop
// on its result, so that no driver can put it off until all lanes have left.
func (b *builder) lock(a ir.Access, index, data, second ir.Value) (old, again ir.Value) {
	lock, which := (ir.LDS | ir.Lock | ir.Acquires).Sized(4), b.AndK(b.ShrK(index, 1), Locks-1)
	won := b.EqK(b.Make(ir.Atomic, ir.I32, uint32(lock.Doing(ir.AtomicOr)), ir.True, which, b.U32(1), ir.Zero), 0)
	word, next := uint32((ir.LDS | ir.Shared).Sized(4)), b.AddK(index, 1)
	old = b.Pack(b.Make(ir.Load, ir.I32, word, won, index), b.Make(ir.Load, ir.I32, word, won, next))
	made := b.update(a, old, data, second)
	lo, hi := b.Lo(made), b.Hi(made)
	b.Make(ir.Store, ir.Void, word, won, index, lo)
	b.Make(ir.Store, ir.Void, word, won, next, hi)
	held := b.Make(ir.Atomic, ir.I32, uint32(lock.Doing(ir.AtomicXor)), ir.True, which, b.Bit(won), ir.Zero)
	return old, b.EqK(b.And(held, b.Bit(won)), 0)
}

var plainAtomics = [...]ir.Op{
	ir.AtomicAdd: ir.Add, ir.AtomicSub: ir.Sub, ir.AtomicAnd: ir.And, ir.AtomicOr: ir.Or, ir.AtomicXor: ir.Xor,
	ir.AtomicSMin: ir.SMin, ir.AtomicUMin: ir.UMin, ir.AtomicSMax: ir.SMax, ir.AtomicUMax: ir.UMax,
}

// update returns what an atomic leaves in memory.
func (b *builder) update(a ir.Access, old, data, second ir.Value) ir.Value {
	switch a.Atomic() {
	case ir.AtomicSwap:
		return data
	case ir.AtomicCompareSwap:
		return b.Select(b.Eq(old, second), data, old)
	case ir.AtomicReverseSub:
		return b.Sub(data, old)
	case ir.AtomicClampedSub:
		return b.Sub(old, b.Binary(ir.UMin, old, data))
	case ir.AtomicInc:
		return b.Select(b.ULt(old, data), b.AddK(old, 1), b.Like(old, 0))
	case ir.AtomicDec:
		return b.Select(b.Or(b.EqK(old, 0), b.ULt(data, old)), data, b.AddK(old, -1))
	case ir.AtomicMaskOr:
		return b.Or(b.And(old, b.Not(data)), second)
	case ir.AtomicWrap:
		return b.Select(b.ULt(old, data), b.Add(old, second), b.Sub(old, data))
	case ir.AtomicFAdd:
		if a.Bytes() == 8 {
			return b.softAdd(a, ir.F64, old, data)
		}
		return b.floatAdd(a, old, data)
	case ir.AtomicFAddHalves, ir.AtomicFAddBrains:
		return b.Or(b.addHalf(a, b.AndK(old, 0xffff), b.AndK(data, 0xffff)), b.ShlK(b.addHalf(a, b.ShrK(old, 16), b.ShrK(data, 16)), 16))
	case ir.AtomicFMin, ir.AtomicFMax, ir.AtomicFMinNumber, ir.AtomicFMaxNumber:
		return b.floatExtreme(a, old, data)
	case ir.AtomicFCompareSwap:
		flush := a.Has(ir.FlushInputs)
		old, data, second = b.flushed(old, flush), b.flushed(data, flush), b.flushed(second, flush)
		same := b.Or(b.Eq(old, second), b.EqK(b.magnitude(b.Or(old, second)), 0))
		return b.Select(b.And(same, b.Not(b.isNaN(old))), data, old)
	}
	return b.Binary(plainAtomics[a.Atomic()], old, data)
}

// The float atomics work on bits, since their treatment of subnormals and NaNs is not the host's.

// floatBits returns the sign bit, infinity and the quiet bit of a float as wide as x.
func (b *builder) floatBits(x ir.Value) (sign, infinity, quiet uint64) {
	if b.Type(x).Bits() == ir.I64 {
		return 1 << 63, 0x7ff << 52, 1 << 51
	}
	return 1 << 31, 0xff << 23, 1 << 22
}

func (b *builder) magnitude(x ir.Value) ir.Value {
	sign, _, _ := b.floatBits(x)
	return b.AndK(x, sign-1)
}

func (b *builder) isNaN(x ir.Value) ir.Value {
	_, infinity, _ := b.floatBits(x)
	return b.ULt(b.Like(x, infinity), b.magnitude(x))
}

func (b *builder) flushed(x ir.Value, flush bool) ir.Value {
	if !flush {
		return x
	}
	sign, infinity, _ := b.floatBits(x)
	return b.Select(b.EqK(b.AndK(x, infinity), 0), b.AndK(x, sign), x)
}

// floatExtreme is the minimum or maximum. A signalling NaN wins and is made
// quiet, a quiet one loses, -0 is below +0, and flushing affects only the comparison.
func (b *builder) floatExtreme(a ir.Access, old, data ir.Value) ir.Value {
	sign, _, quiet := b.floatBits(old)
	rank := func(x ir.Value) ir.Value {
		x = b.flushed(x, a.Has(ir.FlushInputs))
		return b.Select(b.SLt(x, b.Like(x, 0)), b.Not(x), b.OrK(x, sign))
	}
	better := b.ULt(rank(data), rank(old))
	if a.Atomic() == ir.AtomicFMax || a.Atomic() == ir.AtomicFMaxNumber {
		better = b.ULt(rank(old), rank(data))
	}
	result := b.Select(b.And(b.Not(b.isNaN(data)), b.Or(b.isNaN(old), better)), data, old)
	if a.Atomic() >= ir.AtomicFMinNumber {
		return b.Select(b.isNaN(result), b.OrK(result, quiet), b.flushed(result, a.Has(ir.FlushInputs)))
	}
	for _, x := range [...]ir.Value{data, old} {
		result = b.Select(b.And(b.isNaN(x), b.EqK(b.AndK(x, quiet), 0)), b.OrK(x, quiet), result)
	}
	return result
}

// addHalf adds two f16 or two bf16. A 32-bit sum has more than twice the digits of a bf16, so rounding it again is exact.
func (b *builder) addHalf(a ir.Access, old, data ir.Value) ir.Value {
	if a.Atomic() == ir.AtomicFAddBrains {
		return softfloat.ToBrain(b.Func, b.floatAdd(a, b.ShlK(old, 16), b.ShlK(data, 16)))
	}
	return b.softAdd(a, ir.F16, old, data)
}

func (b *builder) softAdd(a ir.Access, t ir.Type, old, data ir.Value) ir.Value {
	flushed := func(v ir.Value, flag ir.Access) ir.Value {
		if !a.Has(flag) {
			return v
		}
		return softfloat.Expand(b.Func, ir.FloatRoutine{Kind: ir.Flush, From: t, To: t}, [4]ir.Value{v})
	}
	terms := [4]ir.Value{flushed(old, ir.FlushInputs), flushed(data, ir.FlushInputs)}
	return flushed(softfloat.Expand(b.Func, ir.FloatRoutine{Kind: ir.SoftAdd, From: t, To: t}, terms), ir.FlushResult)
}

// floatAdd adds 32-bit floats, and rounds to nearest even whatever the mode.
func (b *builder) floatAdd(a ir.Access, old, data ir.Value) ir.Value {
	const guardBits = 6 // which put a mantissa's leading bit at 29, and that of a sum at 30 or below
	sign, infinity, quiet := b.floatBits(old)
	x, y := b.flushed(old, a.Has(ir.FlushInputs)), b.flushed(data, a.Has(ir.FlushInputs))
	swap := b.ULt(b.magnitude(x), b.magnitude(y))
	x, y = b.Select(swap, y, x), b.Select(swap, x, y)
	split := func(v ir.Value) (exponent, mantissa ir.Value) {
		exponent = b.AddK(b.Binary(ir.UMax, b.FieldU(v, 23, 8), b.U32(1)), -1)
		return exponent, b.ShlK(b.Sub(b.magnitude(v), b.ShlK(exponent, 23)), guardBits)
	}
	exponent, large := split(x)
	lesser, small := split(y)
	gap := b.Binary(ir.UMin, b.Sub(exponent, lesser), b.U32(31))
	lost := b.Ne(b.Shl(b.Shr(small, gap), gap), small)
	small = b.Or(b.Shr(small, gap), b.Bit(lost))
	opposed := b.SLt(b.Xor(x, y), ir.Zero)
	sum := b.Select(opposed, b.Sub(large, small), b.Add(large, small))

	exponent = b.AddK(exponent, 1)
	lift := b.Binary(ir.UMin, b.Sub(b.U32(30), b.Unary(ir.FindMSB, sum)), exponent)
	bits := b.Add(b.ShlK(b.Sub(exponent, lift), 23), b.roundedShift(b.Shl(sum, lift), b.U32(guardBits+1)))
	result := b.Or(b.AndK(x, sign), b.Binary(ir.UMin, bits, b.U32(uint32(infinity))))
	result = b.flushed(b.Select(b.EqK(sum, 0), b.And(x, b.AndK(y, sign)), result), a.Has(ir.FlushResult))

	invalid := b.And(opposed, b.EqK(b.magnitude(y), infinity))
	result = b.Select(b.EqK(b.magnitude(x), infinity), b.Select(invalid, b.U32(uint32(sign|infinity|quiet)), x), result)
	return b.Select(b.isNaN(old), b.OrK(old, quiet), b.Select(b.isNaN(data), b.OrK(data, quiet), result))
}

// roundedShift divides by a power of two, and rounds to nearest even. The count
// is at least 1, and the top bit of x is clear.
func (b *builder) roundedShift(x, count ir.Value) ir.Value {
	belowHalf := b.AddK(b.Shl(b.Like(x, 1), b.AddK(count, -1)), -1)
	return b.Shr(b.Add(b.Add(x, belowHalf), b.AndK(b.Shr(x, count), 1)), count)
}

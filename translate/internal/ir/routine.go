package ir

import "fmt"

// A Routine is work that is too large or too rare to write out at each use. It
// stays one value in a program, and a module holds its [Body] once, as a function.
// It is a kind and a variant of that kind, and is the Imm of [Call], [CallLoad] and [CallStore].
type Routine uint32

// RoutineKind says what a routine computes.
type RoutineKind uint8

// The routines of package memory, whose variant is an [Access]. With paged addressing,
// those that reach global memory take the page directory as a last argument.
const (
	WalkPages  RoutineKind = 1 + iota // (directory, address): the device address of its page, or zero
	StoreBytes                        // (address, four words, bytes)
	// RetriedAtomic and LockedAtomic (address, data, second data) are the atomics that SPIR-V lacks.
	RetriedAtomic
	LockedAtomic
	UpdatedValue   // (old, data, second data): what an atomic leaves in memory
	ReadBuffer     // (descriptor, offset, index, scalar offset); the scalar unit has only the first two
	WriteBuffer    // the same, and the data
	ReadPieces     // (descriptor, offset, index, scalar offset, bytes)
	WritePieces    // the same, and four words
	CheckRange     // (descriptor, offset, index, scalar offset)
	FindLayout     // (format word)
	DecodeTexel    // (layout, format word, four words)
	EncodeTexel    // the same
	DecodeChannel  // (bits, width, number format); a variant that fixes the last two takes only the first
	EncodeChannel  // the same
	ReadPage       // (page, address): several words, which seldom cross into the next page
	ReadPages      // the same, where they do
	OpenWindow     // (descriptor): the device address of the buffer's start, and the bytes that lie in a row from there
	ReadWindow     // (window, descriptor, offset, index, scalar offset); the scalar unit has only the first three
	ReadPastWindow // the same, for what the window does not hold
	ReadTable      // (window, offset, address): several words of a table, which the window at its start may hold
	ReadPastTable  // the same, where it does not

	firstFloatRoutine RoutineKind = 1 << (32 - AccessBits)
)

// The routines of package softfloat, whose variant is a [FloatRoutine]. Unless one says
// otherwise, its result does not depend on what the host does with subnormals.
const (
	Flush  = firstFloatRoutine + iota // (x): zero for a subnormal
	Signal                            // (x, y): x made quiet if it is a signalling NaN, else y
	Order                             // (x): an integer that sorts as x does, with -0 below +0
	Class                             // (x): the bit of v_cmp_class
	SoftMin
	SoftMax
	SoftAdd
	SoftMul
	SoftFMA
	HalfFMA // rounds once on any host, whose modes for F16 apply
	SoftConvert
	FromSigned
	FromUnsigned
	ToSigned // saturating, with 0 for NaN
	ToUnsigned
	HalfTowardZero
	CutToHalf // what HalfTowardZero gives, as an F32
	// WidenColor makes an F32 of a 16-bit colour. If that was just rounded, the host's target may round it instead.
	WidenColor
	Ldexp // (x, n)
	FrexpMantissa
	FrexpExponent
	Sine   // of turns; a subnormal is the host's to treat
	Cosine // of turns
	// Logarithm is FLog2 with a small relative error near 1 too.
	Logarithm
	TrigPreop
	DivScale // (x, denominator, numerator)
	DivFlag  // (denominator, numerator): whether DivScale scales the quotient
	DivFMAS  // (x, y, z, flag)
	DivFixup // (quotient, denominator, numerator)
	Divide   // (numerator, denominator), to nearest even
	// Dot (x, y, sum) adds the four products of two vectors in turn, by the host's FMA, or as integers.
	Dot
	// SparseDot is the same for the first two words of x. Its third has two bits for each, which pick a word of y.
	SparseDot

	numRoutineKinds
)

var (
	readsWindow = gives(moved, vec4, vec4, word, integer, word, wide).orFewer(2)
	readsTable  = gives(moved, vec4, word, wide, wide)
)

var memoryRoutines = [firstFloatRoutine]struct {
	name      string
	signature signature
}{
	WalkPages:      {"walk_pages", gives(wide, wide, wide)},
	StoreBytes:     {"store_bytes", gives(nothing, address, vec4, word, wide).orFewer(1)},
	RetriedAtomic:  {"retried_atomic", gives(integer, address, asResult, asResult)},
	LockedAtomic:   {"locked_atomic", gives(integer, address, asResult, asResult)},
	UpdatedValue:   {"updated_value", gives(integer, asResult, asResult, asResult)},
	ReadBuffer:     {"read_buffer", gives(moved, vec4, word, integer, word, wide).orFewer(3)},
	WriteBuffer:    {"write_buffer", gives(nothing, vec4, word, word, word, moved, wide).orFewer(1)},
	ReadPieces:     {"read_pieces", gives(vec4, vec4, word, word, word, word, wide).orFewer(1)},
	WritePieces:    {"write_pieces", gives(nothing, vec4, word, word, word, word, vec4, wide).orFewer(1)},
	CheckRange:     {"check_range", gives(boolean, vec4, word, word, word)},
	FindLayout:     {"find_layout", ofWord},
	DecodeTexel:    {"decode_texel", gives(vec4, word, word, vec4)},
	EncodeTexel:    {"encode_texel", gives(vec4, word, word, vec4)},
	DecodeChannel:  {"decode_channel", gives(word, word, word, word).orFewer(2)},
	EncodeChannel:  {"encode_channel", gives(word, word, word, word).orFewer(2)},
	ReadPage:       {"read_page", gives(moved, wide, wide, wide)},
	ReadPages:      {"read_pages", gives(moved, wide, wide, wide)},
	OpenWindow:     {"open_window", gives(vec4, vec4, wide)},
	ReadWindow:     {"read_window", readsWindow},
	ReadPastWindow: {"read_past_window", readsWindow},
	ReadTable:      {"read_table", readsTable},
	ReadPastTable:  {"read_past_table", readsTable},
}

var floatRoutines = [numRoutineKinds]struct {
	name string
	// floats is the number of arguments of type From. One of type last follows them, unless that is Void.
	floats int
	last   Type
}{
	Flush: {"flush", 1, Void}, Signal: {"signal", 2, Void}, Order: {"order", 1, Void}, Class: {"class", 1, Void},
	SoftMin: {"soft_min", 2, Void}, SoftMax: {"soft_max", 2, Void},
	SoftAdd: {"soft_add", 2, Void}, SoftMul: {"soft_mul", 2, Void}, SoftFMA: {"soft_fma", 3, Void}, HalfFMA: {"half_fma", 3, Void},
	SoftConvert: {"soft_convert", 1, Void}, FromSigned: {"from_signed", 1, Void}, FromUnsigned: {"from_unsigned", 1, Void},
	ToSigned: {"to_signed", 1, Void}, ToUnsigned: {"to_unsigned", 1, Void},
	HalfTowardZero: {"half_toward_zero", 1, Void}, CutToHalf: {"cut_to_half", 1, Void}, WidenColor: {"widen_color", 1, Void},
	Ldexp: {"ldexp", 1, I32}, FrexpMantissa: {"frexp_mantissa", 1, Void}, FrexpExponent: {"frexp_exponent", 1, Void},
	Sine: {"sine", 1, Void}, Cosine: {"cosine", 1, Void}, Logarithm: {"logarithm", 1, Void}, TrigPreop: {"trig_preop", 1, I32},
	DivScale: {"div_scale", 3, Void}, DivFlag: {"div_flag", 2, Void}, DivFMAS: {"div_fmas", 3, Bool},
	DivFixup: {"div_fixup", 3, Void}, Divide: {"divide", 2, Void},
	Dot: {"dot", 2, I32}, SparseDot: {"sparse_dot", 2, I32},
}

// For returns the variant of a memory routine that serves an access.
func (k RoutineKind) For(a Access) Routine { return Routine(k)<<AccessBits | Routine(a) }

// Routine returns what a value calls.
func (in *Inst) Routine() Routine { return Routine(in.Imm) }

// IsFloat reports whether r is one of package softfloat's. Those keep their kind in the low byte.
func (r Routine) IsFloat() bool { return r>>AccessBits == 0 }

// Kind returns what r computes.
func (r Routine) Kind() RoutineKind {
	if r.IsFloat() {
		return RoutineKind(r)
	}
	return RoutineKind(r >> AccessBits)
}

// Access returns the variant of a memory routine.
func (r Routine) Access() Access { return Access(r) & (1<<AccessBits - 1) }

// A FloatRoutine is a float routine taken apart.
type FloatRoutine struct {
	Kind RoutineKind
	// From is the type of the float arguments, and To that of the result.
	From, To Type
	Rounding Rounding
	// Quick lets the host's arithmetic, which must round in the same way, serve wherever the routine finds that it is exact.
	Quick bool
	// Dividing marks arithmetic on what DivScale gave. It makes no difference to the body.
	Dividing bool
}

// Float takes a float routine apart.
func (r Routine) Float() FloatRoutine {
	return FloatRoutine{RoutineKind(r), Type(r >> 8 & 15), Type(r >> 12 & 15), Rounding(r >> 16 & 3), r>>18&1 != 0, r>>19&1 != 0}
}

// Routine is the inverse of [Routine.Float].
func (r FloatRoutine) Routine() Routine {
	return Routine(r.Kind) | Routine(r.From)<<8 | Routine(r.To)<<12 | Routine(r.Rounding)<<16 |
		Routine(truth(r.Quick))<<18 | Routine(truth(r.Dividing))<<19
}

// General returns r without its shortcut.
func (r FloatRoutine) General() FloatRoutine {
	r.Quick, r.Dividing = false, false
	return r
}

// Arguments returns the type of each argument, and then Void.
func (r FloatRoutine) Arguments() (types [4]Type) {
	row := &floatRoutines[r.Kind]
	for i := range row.floats {
		types[i] = r.From
	}
	types[row.floats] = row.last
	return types
}

// Canonical returns the one routine that stands for all those with the body of r.
func (r Routine) Canonical() Routine {
	if !r.IsFloat() {
		return r
	}
	variant := r.Float()
	variant.Dividing = false
	return variant.Routine()
}

func (r Routine) signature() signature {
	if !r.IsFloat() {
		return memoryRoutines[r.Kind()].signature
	}
	s := gives(ruleFor(r.Float().To))
	for _, t := range r.Float().Arguments() {
		if t != Void {
			s.operands = append(s.operands, ruleFor(t))
		}
	}
	return s
}

// String gives the routine's name and then its variant.
func (r Routine) String() string {
	switch kind, v := r.Kind(), r.Float(); {
	case r.IsFloat() && kind >= firstFloatRoutine && kind < numRoutineKinds && v.From < NumTypes:
		if kind >= Dot {
			v.From = v.To
		}
		return words(floatRoutines[kind].name, v.From.String(), nameOf(v.Rounding, "", "up", "down", "toward_zero"),
			flagNames(r>>18, "quick", "dividing"))
	case r.IsFloat() || memoryRoutines[kind].name == "":
		return unknown
	case r.Access() == 0:
		return memoryRoutines[kind].name
	case kind == DecodeChannel || kind == EncodeChannel:
		// The fields of the size and of the atomic operation hold what the variant fixes.
		a := r.Access()
		return words(memoryRoutines[kind].name, fmt.Sprintf("width=%d number=%d", a.Bytes(), uint8(a.Atomic())), a.flags())
	default:
		return words(memoryRoutines[kind].name, r.Access().String())
	}
}

// Call returns the result of a float routine.
func (f *Func) Call(r FloatRoutine, args ...Value) Value {
	return f.Make(Call, r.To, uint32(r.Routine()), args...)
}

// CallPlain calls a float routine that does not round, and whose result has its arguments' type.
func (f *Func) CallPlain(kind RoutineKind, t Type, args ...Value) Value {
	return f.Call(FloatRoutine{Kind: kind, From: t, To: t}, args...)
}

// Calls reports whether v is the result of a routine of the given kind that reaches no memory.
func (f *Func) Calls(v Value, kind RoutineKind) bool {
	in := &f.Insts[v]
	return in.Op == Call && in.Routine().Kind() == kind
}

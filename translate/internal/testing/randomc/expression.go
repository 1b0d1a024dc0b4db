package randomc

import "fmt"

// A reach says what an expression may depend on.
type reach uint8

const (
	// uniform expressions read only what starts out the same in all lanes of a
	// group. They may still differ between lanes after a divergent branch.
	uniform reach = iota
	divergent
)

// A width is the size in bits of the unsigned type that an expression has.
// Computing in those alone avoids overflow and the integer promotions.
type width int

func (f *function) leaf(w width, of reach) string {
	var x string
	switch n := f.r.IntN(10); {
	case n < 2:
		x = fmt.Sprintf("%#xu", pick(f.r, f.r.Uint64N(8), f.r.Uint64N(300), uint64(f.r.Uint32()), f.r.Uint64(), 1<<f.r.IntN(int(w))-1))
	case of == uniform || n < 3:
		x = pick(f.r, f.uniforms...)
	case n < 4 && len(f.counters) > 0:
		x = pick(f.r, f.counters...)
	case n < 5:
		x = f.element()
	default:
		x = pick(f.r, f.variables...)
	}
	return fmt.Sprintf("(u%d)%s", w, x)
}

// element returns a place in the private array.
func (f *function) element() string {
	index := pick(f.r, pick(f.r, f.variables...), pick(f.r, f.uniforms...), fmt.Sprint(f.r.IntN(64)))
	return fmt.Sprintf("array[WIDE(%s) %% %du]", index, f.arraySize)
}

func (f *function) expression(w width, of reach, depth int) string {
	if depth <= 0 {
		return f.leaf(w, of)
	}
	sub := func() string { return f.expression(w, of, depth-1-f.r.IntN(2)) }
	count := func() string { return fmt.Sprintf("(%s & %d)", f.leaf(32, of), w-1) }
	switch n := f.r.IntN(40); {
	case n < 16:
		return fmt.Sprintf("(%s %s %s)", sub(), pick(f.r, "+", "+", "-", "*", "^", "^", "&", "|"), sub())
	case n < 20:
		return fmt.Sprintf("(%s %s %s)", sub(), pick(f.r, "<<", ">>"), pick(f.r, count(), fmt.Sprint(f.r.IntN(int(w)))))
	case n < 22:
		return fmt.Sprintf("(u%d)((i%[1]d)%s >> %s)", w, sub(), count())
	case n < 26:
		return fmt.Sprintf("(u%d)(%s)%s", w, pick(f.r, "u8", "i8", "u16", "i16", "u32", "i32"), f.expression(pick[width](f.r, 32, 32, 64), of, depth-1))
	case n < 29:
		return fmt.Sprintf("(%s ? %s : %s)", f.condition(of, 0), sub(), sub())
	case n < 31:
		return fmt.Sprintf("(u%d)%s", w, f.condition(of, 1))
	case n < 33:
		a, b := f.leaf(w, of), f.leaf(w, of)
		return fmt.Sprintf("((%[1]s)%[2]s %[4]s (%[1]s)%[3]s ? %[2]s : %[3]s)", f.integerType(), a, b, pick(f.r, "<", ">"))
	case n < 34:
		return fmt.Sprintf("(%s%s)", pick(f.r, "~", "-"), sub())
	case n < 37 && f.inKernel:
		return fmt.Sprintf("(u%d)((INPUT(%s))in)[%s %% INPUT_WORDS]", w, pick(f.r, "u32", "u32", "u16", "i8"), f.expression(32, of, depth-1))
	}
	return fmt.Sprintf("(u%d)%s", w, f.rare(of, f.expression(32, of, depth-1), f.leaf(32, of)))
}

// rare returns one of the operations that take a sequence of instructions or a special one.
func (f *function) rare(of reach, a, b string) string {
	switch f.r.IntN(9) {
	case 0:
		return fmt.Sprintf("(WIDE(%s) %s (%s | 1))", a, pick(f.r, "/", "%"), b)
	case 1:
		return fmt.Sprintf("((i32)%s %s (i32)(WIDE(%s) %% 999 + 1))", a, pick(f.r, "/", "%"), b)
	case 2:
		return fmt.Sprintf("(WIDE(%s) %s %du)", a, pick(f.r, "/", "%"), 3+f.r.IntN(1000))
	case 3:
		return fmt.Sprintf("((u64)%s * %s >> 32)", a, b)
	case 4:
		return fmt.Sprintf("__builtin_%s(%s | %du)", pick(f.r, "popcount", "clz", "ctz"), a, uint32(1)<<f.r.IntN(32))
	case 5:
		return fmt.Sprintf("__builtin_%s(%s)", pick(f.r, "bswap32", "bitreverse32"), a)
	case 6:
		return fmt.Sprintf("__builtin_rotateleft32(%s, %s)", a, b)
	case 7:
		// The sum is exact, so it does not matter whether the compiler fuses it.
		return fmt.Sprintf("(i32)((float)(i8)%s * (float)(u8)%s + (float)(i16)%s * 0.25f)", a, b, f.leaf(32, of))
	}
	return fmt.Sprintf("(i64)((double)(i32)%s * 1.5 - (double)%s)", a, b)
}

func (f *function) integerType() string {
	return pick(f.r, "u32", "u32", "i32", "i32", "u64", "i64", "u16", "i16", "u8", "i8")
}

// condition returns a test. Some hold in half the lanes, some in few, and some
// in whole runs of lanes, so that a wave is often all on or all off.
func (f *function) condition(of reach, depth int) string {
	if depth > 0 && f.r.IntN(3) == 0 {
		return fmt.Sprintf("(%s %s %s)", f.condition(of, depth-1), pick(f.r, "&&", "||", "&", "|", "!="), f.condition(min(of, f.reach()), depth-1))
	}
	switch n := f.r.IntN(8); {
	case n < 3:
		return fmt.Sprintf("((%s & %d) %s 0)", f.expression(32, of, depth), pick(f.r, 1, 2, 3, 7, 0x30), pick(f.r, "==", "!="))
	case n < 4 && of == divergent && f.inKernel:
		return fmt.Sprintf("(lid %s %d)", pick(f.r, "<", ">=", "==", "!="), pick(f.r, 1, 5, 31, 32, 33, 40, 63, 64))
	}
	return fmt.Sprintf("((%[1]s)%[2]s %[3]s (%[1]s)%[4]s)", f.integerType(),
		f.expression(f.width(), of, depth), pick(f.r, "<", "<=", ">", ">="), f.leaf(f.width(), of))
}

func (f *function) reach() reach { return pick(f.r, uniform, divergent, divergent) }
func (f *function) width() width { return pick[width](f.r, 32, 32, 32, 64) }

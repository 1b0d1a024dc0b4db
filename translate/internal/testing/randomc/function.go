package randomc

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// maxDepth limits the nesting of statements, and so the number of loop counters.
const maxDepth = 4

// A function writes one C function. All its variables are set at its start, so
// that a goto can lead anywhere.
type function struct {
	r       *rand.Rand
	text    *strings.Builder
	helpers []string

	inKernel  bool
	arraySize int
	// variables and uniforms can be read; the first few of each can be written too.
	variables, uniforms []string
	// counters are those of the loops around the current statement.
	counters []string

	// budget is the number of statements left to write, and calls the number of calls.
	budget, calls int
	indent        int
	// jumps allows gotos. Labels in behind are placed, and those in ahead are still owed.
	jumps         bool
	behind, ahead []int
	labels        int
	// exit is a statement that leaves the function, or empty while lanes have yet to meet.
	exit string
}

const writableVariables, writableUniforms = 6, 2

func newFunction(r *rand.Rand, text *strings.Builder, helpers []string) *function {
	return &function{
		r: r, text: text, helpers: helpers, arraySize: pick(r, 2, 4, 7, 12, 40), jumps: r.IntN(3) == 0, calls: 2,
		variables: []string{"v0", "v1", "v2", "v3", "v4", "v5"}, uniforms: []string{"s0", "s1", "u0", "u1"},
	}
}

func (f *function) line(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if strings.HasPrefix(line, "}") {
		f.indent--
	}
	fmt.Fprintf(f.text, "%*s%s\n", 2*f.indent, "", line)
	if strings.HasSuffix(line, "{") {
		f.indent++
	}
}

// declare sets every variable from seed, an expression of the variable's number.
func (f *function) declare(seed string) {
	for i, name := range f.variables[:writableVariables] {
		t := f.integerType()
		if i == 0 {
			t = "u32"
		}
		f.line("%s %s = (%[1]s)(%[3]s);", t, name, fmt.Sprintf(seed, i))
	}
	f.line("u32 s0 = u0 ^ u1, fuel = %d, i0 = 0, i1 = 0, i2 = 0, i3 = 0;", 1+f.r.IntN(5))
	f.line("%s s1 = u1 >> 3;", pick(f.r, "u32", "u64"))
	f.line("%s array[%d];", pick(f.r, "u32", "u32", "u32", "u8", "i16", "u64"), f.arraySize)
	f.line("ROLLED for (u32 i = 0; i < %d; i++) array[i] = v0 * (2 * i + 1);", f.arraySize)
}

func (f *function) helper(name string) {
	f.line("\nNOINLINE u64 %s(u32 a, u64 b, u32 *note, u32 u0, u32 u1) {", name)
	f.declare("b * (2 * %d + 1) + a")
	f.exit = "return (u64)v1 + (u64)v2;"
	f.stretch(3 + f.r.IntN(5))
	f.line("*note += v0 + (u32)v3 + (u32)s1;")
	f.line("return ((u64)v4 << 20) ^ (u64)v5 ^ s0 ^ (u64)%s;", f.element())
	f.line("}")
}

func (f *function) kernel(k *Kernel) {
	f.inKernel = true
	f.line("\n%sKERNEL(%s) {", pick(f.r, "", fmt.Sprintf("FIXED(%d) ", k.Lanes)), k.Name)
	f.line("ENTER(%d);", k.Lanes)
	f.line("u32 id = group * size + lid, note = 0;")
	f.line("out += id * LANE_WORDS;")
	f.declare("in[(id * 6 + %d) %% INPUT_WORDS] * 0x100000003u")
	f.variables, f.uniforms = append(f.variables, "lid"), append(f.uniforms, "group")

	for range pick(f.r, 0, 0, 1, 2) {
		f.meet()
	}
	f.exit = "return;"
	f.stretch(8 + f.r.IntN(16))
	for i, name := range f.variables[:writableVariables] {
		f.line("out[%d] += (u32)%s + (u32)((u64)%[2]s >> 32);", i, name)
	}
	f.line("out[6] += s0 + (u32)s1 + note + fuel;")
	f.line("ROLLED for (u32 i = 0; i < %d; i++) out[7] = out[7] * 3 + (u32)array[i];", f.arraySize)
	f.line("}")
}

// meet writes code after which the lanes pass values through LDS. Every lane gets there equally often.
func (f *function) meet() {
	f.line("%s", pick(f.r, "{", "for (u32 round = 0; round <= (u0 & 3); round++) {", "if (u1 & 6) {"))
	f.stretch(1 + f.r.IntN(4))
	f.line("%s(%s, %s, %s);", pick(f.r, "SHARE", "SHARE", "GATHER"), f.variable(), f.expression(32, divergent, 1), f.expression(32, divergent, 1))
	f.line("}")
}

// stretch writes statements that no goto leaves or enters.
func (f *function) stretch(statements int) {
	for f.budget = statements; f.budget > 0; {
		f.statement(0)
	}
	for _, label := range f.ahead {
		f.line("L%d:;", label)
	}
	f.behind, f.ahead = nil, nil
}

func (f *function) block(depth int) {
	for range 1 + f.r.IntN(3) {
		f.statement(depth + 1)
	}
}

func (f *function) variable() string { return f.variables[f.r.IntN(writableVariables)] }

func (f *function) statement(depth int) {
	f.budget--
	f.placeLabel()
	nests := depth < maxDepth && f.budget > 0
	switch n := f.r.IntN(30); {
	case n < 6 && nests:
		f.branch(depth)
	case n < 11 && nests:
		f.loop(depth)
	case n < 13 && nests:
		f.choice(depth)
	case n < 17 && len(f.counters) > 0:
		f.line("if %s %s;", f.condition(f.reach(), 1), pick(f.r, "break", "continue"))
	case 17 <= n && n < 20 && f.jumps:
		f.jump()
	case n == 20 && f.exit != "":
		// Few lanes leave, and they leave a trace.
		f.line("if (%s && (v0 & 3) == 1) {", f.condition(f.reach(), 0))
		f.effect()
		f.line("%s", f.exit)
		f.line("}")
	case 21 <= n && n < 24 && len(f.helpers) > 0 && f.calls > 0:
		f.calls--
		note := map[bool]string{true: "&note", false: "note"}[f.inKernel]
		f.line("%s = %s(%s, %s, %s, s0, u1);", f.variable(), pick(f.r, f.helpers...), f.leaf(32, divergent), f.leaf(64, divergent), note)
	case n == 24:
		f.effect()
	default:
		f.assign()
	}
}

// assign mostly mixes the new value with the old, so that a wrong one shows at the end.
func (f *function) assign() {
	place, of := f.variable(), divergent
	switch f.r.IntN(6) {
	case 0:
		place, of = f.uniforms[f.r.IntN(writableUniforms)], uniform
	case 1:
		place = f.element()
	}
	w := f.width()
	value := f.expression(w, of, 1+f.r.IntN(3))
	if f.r.IntN(5) != 0 {
		value = fmt.Sprintf("(u64)%s %s %s", place, pick(f.r, "+", "^", "-", "* 3 +"), value)
	}
	f.line("%s = %s;", place, value)
}

// effect writes to memory.
func (f *function) effect() {
	value := f.expression(32, f.reach(), 1)
	switch {
	case !f.inKernel:
		f.line("*note ^= %s;", value)
	case f.r.IntN(3) == 0:
		// The compiler merges these across the wave.
		f.line("ADD(totals[%d], %s);", f.r.IntN(TotalWords), value)
	default:
		f.line("out[%s %% LANE_WORDS] += %s;", f.leaf(32, f.reach()), value)
	}
}

func (f *function) branch(depth int) {
	f.line("if %s {", f.condition(f.reach(), 1))
	f.block(depth)
	if f.r.IntN(2) == 0 {
		f.line("} else {")
		f.block(depth)
	}
	f.line("}")
}

// loop writes a loop whose counter goes up on every turn. Loops at one depth
// share a counter; only a goto that burns fuel leads back into an earlier one.
func (f *function) loop(depth int) {
	counter := fmt.Sprint("i", depth)
	limit := fmt.Sprintf("(%s & %d)", f.leaf(32, f.reach()), pick(f.r, 3, 7))
	end := "}"
	switch f.r.IntN(3) {
	case 0:
		f.line("for (%[1]s = 0; %[1]s <= %[2]s; %[1]s++) {", counter, limit)
	case 1:
		f.line("for (%[1]s = 0; %[1]s++ < 6 && %[2]s;) {", counter, f.condition(f.reach(), 1))
	default:
		f.line("%s = 0;", counter)
		f.line("do {")
		end = fmt.Sprintf("} while (++%s < %s);", counter, limit)
	}
	f.counters = append(f.counters, counter)
	f.block(depth)
	f.assign()
	f.counters = f.counters[:len(f.counters)-1]
	f.line("%s", end)
}

func (f *function) choice(depth int) {
	f.line("switch (WIDE(%s) %% 6) {", f.expression(32, f.reach(), 1))
	for _, n := range f.r.Perm(7)[:2+f.r.IntN(3)] {
		if n == 6 {
			f.line("default:;")
		} else {
			f.line("case %d:;", n)
		}
		f.statement(depth + 1)
		if f.r.IntN(4) != 0 {
			f.line("break;")
		}
	}
	f.line("}")
}

// jump writes a goto, which may lead into or out of any statement.
func (f *function) jump() {
	condition := f.condition(f.reach(), 0)
	if len(f.behind) > 0 && f.r.IntN(2) == 0 {
		f.line("if (%s && fuel > 0) { fuel--; goto L%d; }", condition, pick(f.r, f.behind...))
		return
	}
	f.labels++
	f.ahead = append(f.ahead, f.labels)
	f.line("if %s goto L%d;", condition, f.labels)
}

func (f *function) placeLabel() {
	if !f.jumps || f.r.IntN(4) != 0 {
		return
	}
	f.labels++
	label := f.labels
	if len(f.ahead) > 0 {
		label, f.ahead = f.ahead[0], f.ahead[1:]
	}
	f.behind = append(f.behind, label)
	f.line("L%d:;", label)
}

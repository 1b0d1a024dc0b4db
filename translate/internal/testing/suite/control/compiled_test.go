package control

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

const macros = `
#define FUNCTION __attribute__((noinline)) unsigned
#define KERNEL(name, result) __attribute__((amdgpu_kernel)) void name(__attribute__((address_space(1))) unsigned *out) { \
	unsigned x = __builtin_amdgcn_workitem_id_x(); out[x] = (result); }
`

func compile(t *testing.T, source string) []byte {
	t.Helper()
	c := exec.CommandContext(t.Context(), testenv.Tool(t, "clang-22", "clang"),
		"-x", "c", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib", "-O2", "-c", "-o", "-", "-")
	c.Stdin = strings.NewReader(macros + source)
	object, err := c.Output()
	if err != nil {
		t.Fatal(err)
	}
	return object
}

const callsSource = `
FUNCTION triple(unsigned x) { return 3 * x; }
FUNCTION pair(unsigned x) { return triple(x) + triple(x + 1); }
FUNCTION four(unsigned x) { return pair(x) ^ pair(x + 2); }
FUNCTION tail(unsigned x) { return four(x + 5); }
FUNCTION fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
unsigned (*const table[])(unsigned) = {triple, pair};
unsigned (*pointer)(unsigned) = triple;
FUNCTION repoint(unsigned x) { pointer = pair; return x; }

KERNEL(nested, tail(x))
KERNEL(recursive, fibonacci(x & 7))
KERNEL(virtual, table[x & 1](x))
KERNEL(variable, (x = repoint(x), __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"), pointer(x)))
`

// TestCompiledCalls has a compiler's ways of keeping a code address: on the stack, in a table, and in a variable that changes.
func TestCompiledCalls(t *testing.T) {
	t.Parallel()
	pair := func(x uint32) uint32 { return 6*x + 3 }
	object := compile(t, callsSource)
	for name, c := range map[string]struct {
		want    func(x uint32) uint32
		guesses bool
	}{
		"nested":    {func(x uint32) uint32 { return pair(x+5) ^ pair(x+7) }, false},
		"recursive": {func(x uint32) uint32 { return []uint32{0, 1, 1, 2, 3, 5, 8, 13}[x&7] }, false},
		"virtual":   {func(x uint32) uint32 { return []uint32{3 * x, pair(x)}[x&1] }, true},
		"variable":  {pair, true},
	} {
		e, err := load.One(load.Bytes("", object, load.Options{}), name, "")
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := kit.Dispatch(t, e.Program, &runner.Job{
			Grid: [3]uint32{32}, Group: [3]uint32{32}, Buffers: []runner.Buffer{{Name: "out", Size: 4 * 32}}, Args: []runner.Arg{{Buffer: "out"}},
		}, translate.Options{DynamicStack: 256})
		if err != nil {
			t.Fatal(err)
		}
		var want []uint32
		for x := range uint32(32) {
			want = append(want, c.want(x))
		}
		if got := outcome.Buffers["out"]; !slices.Equal(got, want) || warns(&outcome.Reflection, reflection.WarnCodeAddress) != c.guesses {
			t.Errorf("%s: got %v, want %v; the warnings are %v", name, got, want, outcome.Reflection.Warnings)
		}
	}
}

// TestCallsThatMayLeadToEachOther has functions that call through a pointer, as virtual ones do. Any may
// call any other, so a copy for each call would mean one for each order of them.
func TestCallsThatMayLeadToEachOther(t *testing.T) {
	t.Parallel()
	e, err := load.One(load.Bytes("", compile(t, `
unsigned (*table[5])(unsigned, unsigned);
#define STEP(n) FUNCTION step##n(unsigned x, unsigned left) { return left ? table[x % 5](x + 1, left - 1) * 10 + n : n; }
STEP(1) STEP(2) STEP(3) STEP(4) STEP(5)
unsigned (*table[])(unsigned, unsigned) = {step1, step2, step3, step4, step5};
KERNEL(chain, table[x % 5](x + 1, 2))
`), load.Options{}), "chain", "")
	if err != nil {
		t.Fatal(err)
	}
	result, err := kit.Validate(t, e.Program, translate.Options{GroupSize: [3]uint32{32, 1, 1}})
	if err != nil {
		t.Fatal(err)
	}
	if words, instructions := len(result.Words), result.Reflection.Instructions; words > 100*instructions {
		t.Errorf("%d words for %d instructions", words, instructions)
	}
}

package executor

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/wavelift/wavelift/spirv"
)

const (
	testLanes   = 256
	testAddress = 1 << 40
)

// A shader is a module being built, in which each invocation stores one word.
type shader struct {
	*spirv.Builder
	u32, boolean    spirv.Type
	index, subgroup spirv.Value
}

func (s shader) below(n uint32) spirv.Value { return s.ULessThan(s.boolean, s.index, s.ConstU32(n)) }

func (s shader) load(address uint64, align uint32) spirv.Value {
	pointer := s.ConvertUToPtr(s.TypePointer(spirv.StorageClassPhysicalStorageBuffer, s.u32), s.ConstU64(address))
	return s.Load(s.u32, pointer, spirv.MemoryAccess{}.Aligned(align))
}

// when returns what then makes where the condition holds, and elsewhere zero.
func (s shader) when(condition spirv.Value, then func() spirv.Value) spirv.Value {
	before, taken, merge := s.NewLabel(), s.NewLabel(), s.NewLabel()
	s.Branch(before)
	s.Into(before).Label()
	s.SelectionMerge(merge, spirv.SelectionControlNone)
	s.BranchConditional(condition, taken, merge)
	s.Into(taken).Label()
	v := then()
	s.Branch(merge)
	s.Into(merge).Label()
	return s.Phi(s.u32, spirv.Incoming{Value: v, Parent: taken}, spirv.Incoming{Value: s.ConstU32(0), Parent: before})
}

func (s shader) barrier() spirv.Value {
	s.ControlBarrier(s.ConstScope(spirv.ScopeWorkgroup), s.ConstScope(spirv.ScopeWorkgroup), s.ConstU32(0))
	return s.index
}

// ballot returns a word of the mask of the active invocations.
func (s shader) ballot(word uint32) spirv.Value {
	return s.CompositeExtract(s.u32, s.GroupNonUniformBallot(s.TypeVector(s.u32, 4), s.subgroup, s.ConstBool(true)), word)
}

func (s shader) tooFar() spirv.Value { return s.ShiftLeftLogical(s.u32, s.index, s.ConstU32(32)) }

// runShader runs a body in subgroups of 128.
func runShader(t *testing.T, body func(shader) spirv.Value) ([]byte, error) {
	b := spirv.NewBuilder(spirv.Version16)
	b.MemoryModel(spirv.AddressingModelPhysicalStorageBuffer64, spirv.MemoryModelGLSL450)
	main := b.Function(b.TypeVoid(), spirv.FunctionControlNone, b.TypeFunction(b.TypeVoid()))
	b.EntryPoint(spirv.ExecutionModelGLCompute, main, "main")
	b.ExecutionMode(main, spirv.ExecutionModeLocalSize(testLanes, 1, 1))
	b.Label()
	s, u64 := shader{Builder: b, u32: b.TypeInt(32, 0), boolean: b.TypeBool(), subgroup: b.ConstScope(spirv.ScopeSubgroup)}, b.TypeInt(64, 0)
	input := b.Variable(b.TypePointer(spirv.StorageClassInput, s.u32), spirv.StorageClassInput)
	b.Decorate(input, spirv.DecorationBuiltIn(spirv.BuiltInLocalInvocationIndex))
	s.index = b.Load(s.u32, input)
	address := b.IAdd(u64, b.ConstU64(testAddress), b.IMul(u64, b.UConvert(u64, s.index), b.ConstU64(4)))
	pointer := b.ConvertUToPtr(b.TypePointer(spirv.StorageClassPhysicalStorageBuffer, s.u32), address)
	b.Store(pointer, body(s), spirv.MemoryAccess{}.Aligned(4))
	b.Return()
	b.FunctionEnd()
	words, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	data := make([]byte, 4*testLanes)
	return data, run(words, Device{SubgroupSize: 128}, 1, memory{{testAddress, data}})
}

func TestFailures(t *testing.T) {
	const private = spirv.StorageClassFunction
	for name, test := range map[string]struct {
		want error
		body func(shader) spirv.Value
	}{
		"a shift by the width":       {ErrUndefined, shader.tooFar},
		"one that is not selected":   {nil, func(s shader) spirv.Value { return s.Select(s.u32, s.below(testLanes), s.index, s.tooFar()) }},
		"one that is masked off":     {nil, func(s shader) spirv.Value { return s.BitwiseAnd(s.u32, s.tooFar(), s.ConstU32(0)) }},
		"one that decides a branch":  {ErrUndefined, func(s shader) spirv.Value { return s.when(s.IEqual(s.boolean, s.tooFar(), s.index), s.barrier) }},
		"a load out of bounds":       {ErrUndefined, func(s shader) spirv.Value { return s.load(testAddress+4*testLanes, 4) }},
		"a misaligned load":          {ErrUndefined, func(s shader) spirv.Value { return s.load(testAddress+4, 8) }},
		"a barrier for all":          {nil, func(s shader) spirv.Value { return s.when(s.below(testLanes), s.barrier) }},
		"a barrier for some lanes":   {ErrUndefined, func(s shader) spirv.Value { return s.when(s.below(200), s.barrier) }},
		"a barrier for one subgroup": {ErrUndefined, func(s shader) spirv.Value { return s.when(s.below(128), s.barrier) }},
		"an operation that it lacks": {ErrUnsupported, func(s shader) spirv.Value { return s.SDiv(s.u32, s.index, s.index) }},
		"a conversion past its range": {ErrUndefined, func(s shader) spirv.Value {
			return s.ConvertFToU(s.u32, s.Constant(s.TypeFloat(32), uint64(math.Float32bits(-1))))
		}},
		"a read of an inactive lane": {ErrUndefined, func(s shader) spirv.Value {
			return s.when(s.below(5), func() spirv.Value { return s.GroupNonUniformShuffle(s.u32, s.subgroup, s.index, s.ConstU32(5)) })
		}},
		"an index past an array": {ErrUndefined, func(s shader) spirv.Value {
			array := s.Variable(s.TypePointer(private, s.TypeArray(s.u32, s.ConstU32(testLanes-1))), private)
			s.Store(s.AccessChain(s.TypePointer(private, s.u32), array, s.index), s.index)
			return s.index
		}},
	} {
		if _, err := runShader(t, test.body); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

func TestSubgroupsPartAndReconverge(t *testing.T) {
	data, err := runShader(t, func(s shader) spirv.Value {
		inside := s.when(s.below(100), func() spirv.Value { return s.ballot(3) })
		return s.BitwiseXor(s.u32, inside, s.ballot(3))
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range map[int]uint32{0: 0xfffffff0, 99: 0xfffffff0, 100: 0xffffffff, 255: 0xffffffff} {
		if got := le.Uint32(data[4*i:]); got != want {
			t.Errorf("invocation %d has %#x, want %#x", i, got, want)
		}
	}
}

func TestRoundingAgreesWithTheHost(t *testing.T) {
	r, all := rand.New(rand.NewPCG(1, 2)), formats(false)
	for range 20000 {
		// Short fractions make ties common.
		x, y := r.Uint32()&^(1<<r.IntN(23)-1), r.Uint32()
		product := math.Float32frombits(x) * math.Float32frombits(y)
		if got := all[32].fused(all[32].decode(uint64(x)), all[32].decode(uint64(y)), math.Copysign(0, -1)); !math.IsNaN(float64(product)) && got != uint64(math.Float32bits(product)) {
			t.Fatalf("%#x × %#x = %#x, want %x", x, y, got, product)
		}
		a, b, c := math.Float64frombits(r.Uint64()), math.Float64frombits(r.Uint64()), math.Float64frombits(r.Uint64()>>r.IntN(16))
		if got, want := all[64].fused(a, b, c), math.FMA(a, b, c); !math.IsNaN(want) && got != math.Float64bits(want) {
			t.Fatalf("%x × %x + %x = %#x, want %x", a, b, c, got, want)
		}
	}
}

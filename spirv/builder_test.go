package spirv_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/spirv"
)

func wantOpcodes(t *testing.T, m *spirv.Module, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.Fields(want), opcodes(m)); diff != "" {
		t.Error(diff)
	}
}

func TestSectionsIgnoreTheOrderOfCalls(t *testing.T) {
	s := shader{Builder: spirv.NewBuilder(spirv.Version16)}
	main := s.function()
	s.Label()
	s.GLSL().Sqrt(s.f32(), s.Undef(s.f32()))
	s.Decorate(s.SpecConstant(s.f32(), 0), spirv.DecorationSpecId(1))
	s.ModuleProcessed("test")
	s.Name(main, "main")
	s.Line(s.String("file"), 1, 1)
	s.ExecutionMode(main, spirv.ExecutionModeLocalSize(1, 1, 1))
	s.EntryPoint(spirv.ExecutionModelGLCompute, main, "main")
	s.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelSimple)
	s.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelGLSL450)
	s.Extension("SPV_KHR_non_semantic_info")
	s.Capability(spirv.CapabilityFloat64)
	m := s.valid(t)
	wantOpcodes(t, m, `Capability Capability Extension ExtInstImport MemoryModel EntryPoint ExecutionMode
		String Name ModuleProcessed Decorate TypeVoid TypeFunction TypeFloat Undef SpecConstant
		Function Label ExtInst Line Return FunctionEnd`)
	if got := m.Instructions[0].String(); got != "OpCapability Float64" {
		t.Errorf("the capability declared last is not first: %s", got)
	}
	if got := m.Instructions[4].String(); got != "OpMemoryModel Logical GLSL450" {
		t.Errorf("got %s", got)
	}
}

func TestSecondBufferIsDecoratedBeforeTheFirstIsDeclared(t *testing.T) {
	s := compute()
	s.Store(s.buffer(s.u32(), 0), s.Load(s.u32(), s.buffer(s.u32(), 1)))
	wantOpcodes(t, s.valid(t), `Capability MemoryModel EntryPoint ExecutionMode
		Decorate MemberDecorate Decorate Decorate Decorate MemberDecorate Decorate Decorate
		TypeVoid TypeFunction TypeInt TypeStruct TypePointer Variable TypePointer Constant TypeStruct TypePointer Variable
		Function Label AccessChain AccessChain Load Store Return FunctionEnd`)
}

func TestNestedFunctionsAndLateVariables(t *testing.T) {
	s := compute()
	next := s.NewLabel()
	s.Branch(next)
	s.Into(next).Label()
	helper := s.function()
	s.Label()
	s.IAdd(s.u32(), s.ConstU32(1), s.ConstU32(1))
	s.variable(spirv.StorageClassFunction, s.u32())
	s.end()
	s.FunctionCall(s.TypeVoid(), helper)
	s.Store(s.variable(spirv.StorageClassFunction, s.u32()), s.ConstU32(1))
	m := s.valid(t)
	m.Instructions = m.Instructions[slices.Index(opcodes(m), "Function"):]
	wantOpcodes(t, m, `Function Label Variable IAdd Return FunctionEnd
		Function Label Variable Branch Label FunctionCall Store Return FunctionEnd`)
}

func TestPrototypesComeBeforeBodies(t *testing.T) {
	s := compute()
	s.end()
	s.function()
	s.FunctionEnd()
	s.function()
	s.Label()
	m := parse(t, s.finish(t))
	m.Instructions = m.Instructions[slices.Index(opcodes(m), "Function"):]
	wantOpcodes(t, m, "Function FunctionEnd Function Label Return FunctionEnd Function Label Return FunctionEnd")
}

func TestUniqueDeclarations(t *testing.T) {
	s := compute()
	for round := range 2 { // the second round grows the table in old storage
		s.Reset(spirv.Version16)
		s.start(spirv.ExecutionModelGLCompute)
		ids := map[spirv.Value]uint32{}
		for i := range uint32(10000) {
			ids[s.ConstU32(i%5000*65536)] = i
		}
		if len(ids) != 5000 {
			t.Errorf("round %d: 5000 constants have %d IDs", round, len(ids))
		}
	}
	one := s.ConstU32(1)
	for name, c := range map[string]struct {
		a, b spirv.Ref
		same bool
	}{
		"vector":        {s.TypeVector(s.f32(), 4), s.TypeVector(s.f32(), 4), true},
		"composite":     {s.ConstantComposite(s.TypeVector(s.u32(), 2), one, one), s.ConstantComposite(s.TypeVector(s.u32(), 2), one, one), true},
		"both spelling": {one, s.Constant(s.u32(), 1), true},
		"bool":          {s.ConstBool(true), s.ConstantTrue(s.TypeBool()), true},
		"extension":     {s.Constant(s.TypeInt(16, 1), 0xffff), s.Constant(s.TypeInt(16, 1), ^uint64(0)), true},
		"signedness":    {one, s.ConstI32(1), false},
		"zeros":         {s.ConstF32Bits(0), s.ConstF32Bits(1 << 31), false},
		"array":         {s.TypeArray(s.u32(), one), s.TypeArray(s.u32(), one), false},
		"runtime array": {s.TypeRuntimeArray(s.u32()), s.TypeRuntimeArray(s.u32()), false},
		"struct":        {s.TypeStruct(s.u32()), s.TypeStruct(s.u32()), false},
		"spec constant": {s.SpecConstant(s.u32(), 1), s.SpecConstant(s.u32(), 1), false},
		"own pointer":   {s.Into(s.NewType()).TypePointer(spirv.StorageClassPrivate, s.u32()), s.TypePointer(spirv.StorageClassPrivate, s.u32()), false},
	} {
		if (c.a == c.b) != c.same {
			t.Errorf("%s: IDs %v and %v", name, c.a, c.b)
		}
	}
	s.valid(t)
}

func TestForwardReferences(t *testing.T) {
	s := compute()
	header, body, merge := s.NewLabel(), s.NewLabel(), s.NewLabel()
	next, zero := s.NewValue(), s.NewValue()
	earlier := s.ConstU32(0)
	s.Branch(header)
	s.Into(header).Label()
	i := s.Phi(s.u32(), spirv.Incoming{Value: zero, Parent: s.entry}, spirv.Incoming{Value: next, Parent: body})
	more := s.ULessThan(s.TypeBool(), i, s.ConstU32(4))
	s.LoopMerge(merge, body, spirv.LoopControl{}.MaxIterations(4).DependencyLength(2))
	s.BranchConditional(more, body, merge)
	s.Into(body).Label()
	if got := s.Into(next).IAdd(s.u32(), i, s.ConstU32(77)); got != next {
		t.Errorf("an operand took the reserved ID: got %d, want %d", got, next)
	}
	s.Branch(header)
	s.Into(merge).Label()
	if got := s.Into(zero).ConstU32(0); got != earlier {
		t.Errorf("a second zero: %d and %d", got, earlier)
	}
	pair := s.TypeVector(s.u32(), 2)
	if s.ConstantComposite(pair, zero, zero) != s.ConstantComposite(pair, earlier, earlier) {
		t.Error("a constant made from the reserved ID is declared twice")
	}
	if root := s.NewValue(); s.Into(root).GLSL().Sqrt(s.f32(), s.ConstF32Bits(0)) != root {
		t.Error("the import took the reserved ID")
	}
	if got := find(s.valid(t), spirv.OpPhi)[0].Operands[0].Words[0]; got != uint32(earlier) {
		t.Errorf("the phi starts at %%%d, want %%%d", got, earlier)
	}
}

// The expected words follow the specification's section on literals.
func TestOperandEncoding(t *testing.T) {
	for name, c := range map[string]struct {
		emit func(s shader)
		op   spirv.Op
		want []uint32 // the last words
	}{
		"i16":    {func(s shader) { s.Constant(s.TypeInt(16, 1), 0x8000) }, spirv.OpConstant, []uint32{0xffff8000}},
		"f16":    {func(s shader) { s.ConstF16Bits(0xbc00) }, spirv.OpConstant, []uint32{0xbc00}},
		"i64":    {func(s shader) { s.ConstI64(-2) }, spirv.OpConstant, []uint32{0xfffffffe, 0xffffffff}},
		"f64":    {func(s shader) { s.ConstF64Bits(1<<62 | 5) }, spirv.OpConstant, []uint32{5, 1 << 30}},
		"string": {func(s shader) { s.Name(s.main, "abcd") }, spirv.OpName, []uint32{0x64636261, 0}},
		"mask parameters in bit order": {
			func(s shader) { s.ImageWrite(1, 2, 3, spirv.ImageOperands{}.Sample(9).SignExtend().Grad(7, 8).Lod(6)) },
			spirv.OpImageWrite, []uint32{3, 0x1046, 6, 7, 8, 9},
		},
		"empty mask": {func(s shader) { s.Store(8, 9, spirv.MemoryAccess{}) }, spirv.OpStore, []uint32{8, 9}},
		"two masks": {
			func(s shader) { s.CopyMemory(8, 9, spirv.MemoryAccess{}, spirv.MemoryAccess{}.Aligned(4)) },
			spirv.OpCopyMemory, []uint32{9, 0, 2, 4},
		},
		"decoration with a string": {
			func(s shader) { s.Decorate(s.main, spirv.DecorationLinkageAttributes("f", spirv.LinkageTypeImport)) },
			spirv.OpDecorate, []uint32{41, 'f', 1},
		},
		"wide switch": {
			func(s shader) { s.Switch(s.ConstU64(0), 8, spirv.Case{Literal: 3<<32 | 2, Target: 9}) },
			spirv.OpSwitch, []uint32{8, 2, 3, 9},
		},
	} {
		s := compute()
		c.emit(s)
		var got []uint32
		for _, o := range find(parse(t, s.finish(t)), c.op)[0].Operands {
			got = append(got, o.Words...)
		}
		if !slices.Equal(got[max(0, len(got)-len(c.want)):], c.want) {
			t.Errorf("%s: got %#x, want it to end in %#x", name, got, c.want)
		}
	}
}

func TestMistakesComeOutOfFinish(t *testing.T) {
	for want, mistake := range map[string]func(s shader){
		"OpIAdd is outside a function": func(s shader) { s.end(); s.IAdd(1, 2, 3) },
		"still open":                   func(s shader) { s.function() },
		"no memory model":              func(s shader) { s.Reset(spirv.Version16) },
		"unknown version":              func(s shader) { s.Reset(16) },
		"has not reserved":             func(s shader) { s.Into(spirv.Label(99)).Label() },
		"OpLabel has defined already":  func(s shader) { s.Into(s.entry).Label() },
		"OpNop has no result":          func(s shader) { s.Into(s.NewValue()).Nop() },
		"zero byte":                    func(s shader) { s.Name(s.main, "a\x00b") },
		"at most 65535":                func(s shader) { s.String(strings.Repeat("x", 4<<16)) },
		"does not fit the 32 bits":     func(s shader) { s.Constant(s.u32(), 1<<32) },
		"integer or float type":        func(s shader) { s.Constant(s.TypeBool(), 1) },
		"must be defined first":        func(s shader) { s.Switch(s.NewValue(), 1, spirv.Case{}) },
		"at most 1 optional":           func(s shader) { s.Variable(1, spirv.StorageClassPrivate, 2, 3) },
		"has a later one":              func(s shader) { s.Source(spirv.SourceLanguageGLSL, 450, 0, "text") },
		"variables but no block":       func(s shader) { s.function(); s.variable(spirv.StorageClassFunction, s.u32()); s.end() },
		"OpCopyLogical needs SPIR-V 1.4": func(s shader) {
			s.Reset(spirv.Version13)
			s.start(spirv.ExecutionModelGLCompute)
			s.CopyLogical(1, 2)
		},
	} {
		s := compute()
		mistake(s)
		s.end()
		if words, err := s.Finish(); words != nil || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		s.Reset(spirv.Version16)
		s.start(spirv.ExecutionModelGLCompute)
		if diff := cmp.Diff(compute().finish(t), s.finish(t)); diff != "" {
			t.Errorf("Reset after %q: %s", want, diff)
		}
	}
}

func TestFinishTwice(t *testing.T) {
	s := newShader(spirv.Version16, spirv.ExecutionModelFragment)
	s.variable(spirv.StorageClassInput, s.TypeInt(64, 0), spirv.DecorationLocation(0))
	first := s.finish(t)
	if second, err := s.Finish(); err != nil || !slices.Equal(first, second) {
		t.Errorf("the second module differs: %v", err)
	}
}

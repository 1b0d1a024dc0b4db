package spirv_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate"
)

// A shader is a builder with an entry point whose first block is open.
type shader struct {
	*spirv.Builder
	main  spirv.Func
	entry spirv.Label
}

func newShader(version spirv.Version, model spirv.ExecutionModel) shader {
	s := shader{Builder: spirv.NewBuilder(version)}
	s.start(model)
	return s
}

func compute() shader { return newShader(spirv.Version16, spirv.ExecutionModelGLCompute) }

func (s *shader) start(model spirv.ExecutionModel) {
	s.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelGLSL450)
	s.main = s.function()
	s.EntryPoint(model, s.main, "main")
	switch model {
	case spirv.ExecutionModelGLCompute, spirv.ExecutionModelMeshEXT:
		s.ExecutionMode(s.main, spirv.ExecutionModeLocalSize(1, 1, 1))
	case spirv.ExecutionModelFragment:
		s.ExecutionMode(s.main, spirv.ExecutionModeOriginUpperLeft())
	}
	s.entry = s.Label()
}

func (s shader) function() spirv.Func {
	return s.Function(s.TypeVoid(), spirv.FunctionControlNone, s.TypeFunction(s.TypeVoid()))
}

func (s shader) end() {
	s.Return()
	s.FunctionEnd()
}

func (s shader) u32() spirv.Type { return s.TypeInt(32, 0) }
func (s shader) f32() spirv.Type { return s.TypeFloat(32) }

func (s shader) variable(class spirv.StorageClass, t spirv.Type, decorations ...spirv.Decoration) spirv.Value {
	v := s.Variable(s.TypePointer(class, t), class)
	for _, d := range decorations {
		s.Decorate(v, d)
	}
	return v
}

func (s shader) resource(class spirv.StorageClass, t spirv.Type, binding uint32) spirv.Value {
	return s.variable(class, t, spirv.DecorationDescriptorSet(0), spirv.DecorationBinding(binding))
}

// buffer declares a storage buffer of one member and returns a pointer to that.
func (s shader) buffer(member spirv.Type, binding uint32) spirv.Value {
	block := s.TypeStruct(member)
	s.Decorate(block, spirv.DecorationBlock())
	s.MemberDecorate(block, 0, spirv.DecorationOffset(0))
	v := s.resource(spirv.StorageClassStorageBuffer, block, binding)
	return s.AccessChain(s.TypePointer(spirv.StorageClassStorageBuffer, member), v, s.ConstU32(0))
}

// finish closes the open function.
func (s shader) finish(tb testing.TB) []uint32 {
	tb.Helper()
	s.end()
	words, err := s.Finish()
	if err != nil {
		tb.Fatal(err)
	}
	return words
}

// valid finishes a module that Check and spirv-val must accept.
func (s shader) valid(t *testing.T) *spirv.Module {
	t.Helper()
	words := s.finish(t)
	m := parse(t, words)
	if err := spirv.Check(words); err != nil {
		t.Fatalf("%v\n%v", err, m)
	}
	t.Run("spirv-val", func(t *testing.T) {
		v := validate.Find()
		if _, err := v.Path(); err != nil {
			testenv.Skip(t, "%v", err)
		}
		if r := v.Validate(t.Context(), words); r.Verdict != validate.Valid {
			t.Errorf("%v: %s\n%v", r.Verdict, r.Message, m)
		}
	})
	return m
}

func parse(tb testing.TB, words []uint32) *spirv.Module {
	tb.Helper()
	m, err := spirv.Parse(words)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

// find returns the instructions with an opcode.
func find(m *spirv.Module, op spirv.Op) []spirv.Instruction {
	return slices.DeleteFunc(slices.Clone(m.Instructions), func(in spirv.Instruction) bool { return in.Op != op })
}

// opcodes lists a module's opcodes without "Op".
func opcodes(m *spirv.Module) []string {
	var names []string
	for _, in := range m.Instructions {
		names = append(names, strings.TrimPrefix(in.Op.String(), "Op"))
	}
	return names
}

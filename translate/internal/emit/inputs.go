package emit

import (
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// inputState holds what the module has declared of its host.
type inputState struct {
	// parameters is sorted, and block is their value.
	parameters []ir.Parameter
	block      spirv.Value
	builtins   []builtin
	pairType   spirv.Type
	slots      []ownArray
	// overflowBytes is the workgroup memory that holds invocations' own arrays.
	overflowBytes uint32
}

type builtin struct {
	which    spirv.BuiltIn
	variable spirv.Value
}

// ParameterBinding is the binding of the parameters when they do not fit in push constants.
const ParameterBinding = 0

var sources = [...]reflection.Source{
	ir.UserData >> 24: reflection.UserData, ir.KernelArgument >> 24: reflection.KernelArgument,
	ir.DispatchPacket >> 24: reflection.DispatchPacket, ir.GridSize >> 24: reflection.GridSize,
	ir.ProgramAddress >> 24: reflection.ProgramAddress, ir.PageDirectory >> 24: reflection.PageDirectory,
	ir.Draw >> 24: reflection.Draw, ir.UserDataAddress >> 24: reflection.UserDataAddress, ir.Batch >> 24: reflection.Batch,
	ir.SecondPartAddress >> 24: reflection.SecondPartAddress, ir.TrapReport >> 24: reflection.TrapReport,
	ir.GlobalDataShare >> 24: reflection.GlobalDataShare, ir.LaunchOrder >> 24: reflection.LaunchOrder, ir.GroupMemory >> 24: reflection.GroupMemory,
	ir.TraceValue >> 24: reflection.TraceValue, ir.BufferStart >> 24: reflection.BufferOffset,
	ir.FirstGroup >> 24: reflection.FirstGroup,
}

func compareParameters(x, y ir.Parameter) int {
	if x.Source() != y.Source() {
		return int(x.Source()>>24) - int(y.Source()>>24)
	}
	return int(x.Index()) - int(y.Index())
}

// startInputs lays out the parameters that are used, and loads them.
func (e *emitter) startInputs() {
	e.inputState = inputState{parameters: e.parameters[:0], builtins: e.builtins[:0], slots: e.slots[:0]}
	for v, home := range e.schedule.Home {
		if in := &e.f.Insts[v]; home != ir.NoBlock && in.Op == ir.Param {
			e.parameters = append(e.parameters, ir.Parameter(in.Imm))
		}
	}
	if e.ldsInBuffer {
		e.parameters = append(e.parameters, ir.GroupMemory.Aligned(2), ir.GroupMemory+1)
	}
	slices.SortFunc(e.parameters, compareParameters)
	n := uint32(len(e.parameters))
	out := &e.out.Parameters
	out.Words = make([]reflection.Parameter, n)
	for i, p := range e.parameters {
		out.Words[i] = reflection.Parameter{Source: sources[p.Source()>>24], Index: p.Index()}
		if p.Alignment() != 0 {
			out.Words[i].Align = 1 << p.Alignment()
		}
	}
	if n == 0 {
		return
	}
	class, element, stride, offset := spirv.StorageClassPushConstant, ir.I32, uint32(4), e.u.PushOffset
	if out.Uniform = offset+4*n > e.u.Device.PushBytes; out.Uniform {
		// A uniform buffer's arrays have a stride of 16.
		class, element, stride, offset, n = spirv.StorageClassUniform, ir.Vec4, 16, 0, (n+3)/4
		out.Set, out.Binding = e.u.Set, ParameterBinding
	}
	out.PushOffset = offset
	array := e.TypeArray(e.typeOf(element), e.ConstU32(n))
	e.Decorate(array, spirv.DecorationArrayStride(stride))
	block := e.TypeStruct(array)
	e.Decorate(block, spirv.DecorationBlock())
	e.MemberDecorate(block, 0, spirv.DecorationOffset(offset))
	variable := e.Variable(e.TypePointer(class, block), class)
	if out.Uniform {
		e.Decorate(variable, spirv.DecorationDescriptorSet(out.Set))
		e.Decorate(variable, spirv.DecorationBinding(out.Binding))
	}
	e.block = e.Load(block, variable)
}

func (e *emitter) parameter(p ir.Parameter) spirv.Value {
	at, _ := slices.BinarySearchFunc(e.parameters, p, compareParameters)
	i := uint32(at)
	if e.out.Parameters.Uniform {
		return e.CompositeExtract(e.typeOf(ir.I32), e.block, 0, i/4, i%4)
	}
	return e.CompositeExtract(e.typeOf(ir.I32), e.block, 0, i)
}

// builtin loads a built-in input.
func (e *emitter) builtin(which spirv.BuiltIn, t spirv.Type) spirv.Value {
	for _, b := range e.builtins {
		if b.which == which {
			return e.Load(t, b.variable)
		}
	}
	variable := e.Variable(e.TypePointer(spirv.StorageClassInput, t), spirv.StorageClassInput)
	e.Decorate(variable, spirv.DecorationBuiltIn(which))
	e.builtins = append(e.builtins, builtin{which, variable})
	return e.Load(t, variable)
}

func (e *emitter) hostInput(which ir.HostInput) spirv.Value {
	word := e.typeOf(ir.I32)
	switch which {
	case ir.LocalIndex:
		return e.builtin(spirv.BuiltInLocalInvocationIndex, word)
	case ir.Helper:
		return e.Select(word, e.isHelper(), e.ConstU32(1), e.ConstU32(0))
	case ir.NoGroups:
		groups := e.CompositeExtract(word, e.builtin(spirv.BuiltInNumWorkgroups, e.typeOf(ir.Vec3)), 0)
		return e.Select(word, e.IEqual(e.typeOf(ir.Bool), groups, e.ConstU32(0)), e.ConstU32(1), e.ConstU32(0))
	case ir.SubgroupID:
		return e.builtin(spirv.BuiltInSubgroupId, word)
	case ir.SubgroupInvocation:
		return e.builtin(spirv.BuiltInSubgroupLocalInvocationId, word)
	}
	return e.CompositeExtract(word, e.builtin(spirv.BuiltInLocalInvocationId, e.typeOf(ir.Vec3)), uint32(which-ir.LocalX))
}

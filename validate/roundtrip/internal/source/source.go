// Package source reads the interface of a shader that was compiled from GLSL, and makes edited copies of it.
package source

import (
	"fmt"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/spirv"
)

// Shader is a module with its interface.
type Shader struct {
	// Words is the module, with coarse derivatives wherever fine ones are not asked for, and directions that end on their cube.
	Words []uint32
	// Undiscarding is nil unless derivatives follow a discard. It is then the module with returns for discards.
	Undiscarding []uint32
	EntryPoint   string
	Model        spirv.ExecutionModel
	Variables    []*Variable
	Extensions   []string
	BuiltIns     map[spirv.BuiltIn]bool
	// Subgroups says that it has subgroup operations.
	Subgroups bool
	// Sparse says that it asks whether texels are resident.
	Sparse bool
	// Appends says that it uses what an atomic returns, which depends on the order of invocations.
	Appends bool
	// FloatBits and PackedHalves say that it turns floats, or pairs of 16-bit floats, into integers bit for bit.
	FloatBits, PackedHalves bool
	fragment                bool
}

// Variable is a global variable other than a built-in.
type Variable struct {
	Name                                     string
	Class                                    spirv.StorageClass
	Type                                     *Type
	Set, Binding, Location, Component, Index uint32
	// Compares and Integers say that an image or a sampler takes part in comparing depths, or in sampling integers.
	Compares, Integers bool
	builtIn            bool
}

// Type is a SPIR-V type. Op tells which fields count.
type Type struct {
	Op   spirv.Op
	Name string
	// Number and Bits describe a scalar.
	Number texel.Number
	Bits   uint32
	// Elem is what a vector, matrix, array, pointer or sampled image is of, or an image's scalar.
	Elem *Type
	// Count is the length of a vector or an array, or a matrix's columns. Stride is an array's.
	Count, Stride uint32
	Members       []Member
	Image         Image
}

// Member is a member of a structure.
type Member struct {
	Type                 *Type
	Offset, MatrixStride uint32
	RowMajor             bool
	// Uses says what the shader does with each component, if they are integers.
	Uses [4]Use
}

// Image describes an image type.
type Image struct {
	Dim                                  spirv.Dim
	Depth, Arrayed, Multisample, Storage bool
	Format                               spirv.ImageFormat
}

// Scalar gives the type of the scalars in a type that is no structure.
func (t *Type) Scalar() *Type {
	for t.Elem != nil && t.Op != spirv.OpTypePointer {
		t = t.Elem
	}
	return t
}

type reader struct {
	Shader
	types     map[uint32]*Type
	constants map[uint32]uint32
	variables map[uint32]*Variable
}

// Read describes a module, which must be valid.
func Read(words []uint32) (*Shader, error) {
	if err := spirv.Check(words); err != nil {
		return nil, err
	}
	module, err := spirv.Parse(words)
	if err != nil {
		return nil, err
	}
	r := reader{Shader{Words: pin(words), BuiltIns: map[spirv.BuiltIn]bool{}}, map[uint32]*Type{}, map[uint32]uint32{}, map[uint32]*Variable{}}
	for _, in := range module.Instructions {
		if err := r.declare(in); err != nil {
			return nil, err
		}
	}
	for _, in := range module.Instructions {
		r.annotate(in)
	}
	for _, in := range module.Instructions {
		if v := r.variables[uint32(in.Result)]; v != nil && !v.builtIn {
			r.Variables = append(r.Variables, v)
		}
	}
	r.findUses(module)
	r.findPairs(module)
	r.Undiscarding, err = withoutDiscards(r.Words)
	return &r.Shader, err
}

// operand gives the first word of an operand, or zero if there is none.
func operand(in spirv.Instruction, i int) uint32 {
	if i >= len(in.Operands) || len(in.Operands[i].Words) == 0 {
		return 0
	}
	return in.Operands[i].Words[0]
}

// typeOf allows for a pointer that is used before it is declared.
func (r *reader) typeOf(id uint32) *Type {
	if r.types[id] == nil {
		r.types[id] = new(Type)
	}
	return r.types[id]
}

func (r *reader) declare(in spirv.Instruction) error {
	id, first, second := uint32(in.Result), operand(in, 0), operand(in, 1)
	t := Type{Op: in.Op}
	switch in.Op {
	case spirv.OpEntryPoint:
		r.Model = spirv.ExecutionModel(first)
		r.EntryPoint, r.fragment = in.Operands[2].Text(), spirv.ExecutionModel(first) == spirv.ExecutionModelFragment
	case spirv.OpCapability:
		r.Subgroups = r.Subgroups || spirv.Capability(first) == spirv.CapabilityGroupNonUniform
		r.Sparse = r.Sparse || spirv.Capability(first) == spirv.CapabilitySparseResidency
	case spirv.OpConstant, spirv.OpSpecConstant:
		r.constants[id] = first
	case spirv.OpSpecConstantOp:
		a, knownA := r.constants[second]
		b, knownB := r.constants[operand(in, 2)]
		if value, ok := map[spirv.Op]uint32{spirv.OpIAdd: a + b, spirv.OpISub: a - b, spirv.OpIMul: a * b}[spirv.Op(first)]; ok && knownA && knownB {
			r.constants[id] = value
		}
	case spirv.OpExtension:
		r.Extensions = append(r.Extensions, in.Operands[0].Text())
	case spirv.OpVariable:
		if pointer := r.typeOf(uint32(in.Type)); spirv.StorageClass(first) != spirv.StorageClassFunction && pointer.Elem != nil {
			r.variables[id] = &Variable{Class: spirv.StorageClass(first), Type: pointer.Elem}
		}
	case spirv.OpTypeInt:
		t.Number, t.Bits = texel.Uint+texel.Number(second&1), first
	case spirv.OpTypeFloat:
		t.Number, t.Bits = texel.Float, first
	case spirv.OpTypeVector, spirv.OpTypeMatrix, spirv.OpTypeRuntimeArray, spirv.OpTypeSampledImage:
		t.Elem, t.Count = r.typeOf(first), second
	case spirv.OpTypeArray:
		t.Elem, t.Count = r.typeOf(first), r.constants[second]
		if t.Count == 0 {
			return fmt.Errorf("the length of the array %%%d is more than sums and products of specialization constants", id)
		}
	case spirv.OpTypePointer:
		t.Elem = r.typeOf(second)
	case spirv.OpTypeStruct:
		for i := range in.Operands {
			t.Members = append(t.Members, Member{Type: r.typeOf(operand(in, i))})
		}
	case spirv.OpTypeImage:
		t.Elem = r.typeOf(first)
		t.Image = Image{spirv.Dim(second), operand(in, 2) == 1, operand(in, 3) == 1, operand(in, 4) == 1, operand(in, 5) == 2, spirv.ImageFormat(operand(in, 6))}
	}
	if t.Bits != 0 || t.Elem != nil || in.Op == spirv.OpTypeStruct || in.Op == spirv.OpTypeSampler {
		*r.typeOf(id) = t
	}
	return nil
}

func (r *reader) annotate(in spirv.Instruction) {
	t, v := r.types[operand(in, 0)], r.variables[operand(in, 0)]
	switch {
	case in.Op == spirv.OpName && v != nil:
		v.Name = in.Operands[1].Text()
	case in.Op == spirv.OpName && t != nil:
		t.Name = in.Operands[1].Text()
	case in.Op == spirv.OpDecorate && t != nil && in.Operands[1].String() == "ArrayStride":
		t.Stride = operand(in, 2)
	case in.Op == spirv.OpDecorate && v != nil:
		r.decorate(v, in.Operands[1].String(), operand(in, 2))
	case in.Op == spirv.OpMemberDecorate && t != nil && operand(in, 1) < uint32(len(t.Members)):
		switch m := &t.Members[operand(in, 1)]; in.Operands[2].String() {
		case "Offset":
			m.Offset = operand(in, 3)
		case "MatrixStride":
			m.MatrixStride = operand(in, 3)
		case "RowMajor":
			m.RowMajor = true
		}
	}
}

func (r *reader) decorate(v *Variable, decoration string, value uint32) {
	fields := map[string]*uint32{"DescriptorSet": &v.Set, "Binding": &v.Binding, "Location": &v.Location, "Component": &v.Component, "Index": &v.Index}
	if field := fields[decoration]; field != nil {
		*field = value
	} else if decoration == "BuiltIn" {
		v.builtIn, r.BuiltIns[spirv.BuiltIn(value)] = true, true
	}
}

package source

import (
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/spirv"
)

// Use is what a shader does with an integer from a buffer. Of several, the last in this order counts.
type Use uint8

// The uses.
const (
	Plain Use = iota
	Divisor
	Flags
	// Limit is compared for order with something that varies, and Bound ends a loop.
	Limit
	Bound
	// Denominator is converted to a float and divided by.
	Denominator
	// Packed holds the bits of floats.
	Packed
	Index
)

// tracer follows integers from buffers through the code, without regard to order or to calls.
type tracer struct {
	*reader
	typeOfValue map[uint32]*Type
	// origins lists what a value, or all that was stored in a variable, is computed from.
	origins map[uint32][]*Use
	// vectors marks a value that is a member's whole vector, whose components can still be told apart.
	vectors map[uint32]*[4]Use
	// roots gives the variable that a pointer points into.
	roots    map[uint32]uint32
	loopEnds map[uint32]bool
	atomics  map[uint32]bool
	// converted gives the integer that a float was made from.
	converted map[uint32]uint32
}

func (r *reader) findUses(module *spirv.Module) {
	t := tracer{r, map[uint32]*Type{}, map[uint32][]*Use{}, map[uint32]*[4]Use{}, map[uint32]uint32{}, map[uint32]bool{}, map[uint32]bool{}, map[uint32]uint32{}}
	// The second turn carries what a loop stores back to its start.
	for range 2 {
		for _, in := range module.Instructions {
			if in.Type != 0 {
				t.typeOfValue[uint32(in.Result)] = r.typeOf(uint32(in.Type))
			}
			t.step(in)
		}
	}
}

func (t *tracer) mark(id uint32, use Use) {
	for _, origin := range t.origins[id] {
		*origin = max(*origin, use)
	}
}

func (t *tracer) join(id uint32, origins ...*Use) {
	for _, origin := range origins {
		if !slices.Contains(t.origins[id], origin) {
			t.origins[id] = append(t.origins[id], origin)
		}
	}
}

func (t *tracer) isFloat(id uint32) bool {
	return t.typeOfValue[id] != nil && t.typeOfValue[id].Scalar().Number == texel.Float
}

func (t *tracer) step(in spirv.Instruction) {
	id, first, second := uint32(in.Result), operand(in, 0), operand(in, 1)
	switch in.Op {
	case spirv.OpName, spirv.OpDecorate:
		return
	case spirv.OpVariable:
		t.roots[id] = id
	case spirv.OpAccessChain, spirv.OpInBoundsAccessChain:
		t.accessChain(in)
		return
	case spirv.OpLoad:
		t.vectors[id] = t.vectors[first]
		t.join(id, t.origins[t.roots[first]]...)
	case spirv.OpStore:
		if root := t.roots[first]; root != 0 {
			t.join(root, t.origins[second]...)
		}
	case spirv.OpCompositeExtract, spirv.OpVectorShuffle:
		if vector := t.vectors[first]; vector != nil {
			for i, o := range in.Operands {
				if o.Kind == spirv.OperandLiteral {
					t.join(id, &vector[operand(in, i)%4])
				}
			}
			return
		}
	case spirv.OpAtomicIAdd, spirv.OpAtomicISub, spirv.OpAtomicIIncrement, spirv.OpAtomicIDecrement, spirv.OpAtomicExchange:
		t.atomics[id] = true
		return
	default:
		t.markUses(in)
	}
	for i, o := range in.Operands {
		if o.Kind != spirv.OperandID {
			continue
		}
		t.Appends = t.Appends || t.atomics[operand(in, i)]
		if id != 0 && !t.isFloat(id) && !strings.HasPrefix(in.Op.String(), "OpImage") {
			t.join(id, t.origins[operand(in, i)]...)
		}
	}
}

func (t *tracer) markUses(in spirv.Instruction) {
	id, first, second := uint32(in.Result), operand(in, 0), operand(in, 1)
	switch in.Op {
	case spirv.OpLoopMerge:
		t.loopEnds[first] = true
	case spirv.OpBranchConditional:
		if t.loopEnds[second] || t.loopEnds[operand(in, 2)] {
			t.mark(first, Bound)
		}
	case spirv.OpULessThan, spirv.OpSLessThan, spirv.OpULessThanEqual, spirv.OpSLessThanEqual,
		spirv.OpUGreaterThan, spirv.OpSGreaterThan, spirv.OpUGreaterThanEqual, spirv.OpSGreaterThanEqual:
		_, firstFixed := t.constants[first]
		if _, secondFixed := t.constants[second]; !firstFixed && !secondFixed {
			t.mark(first, Limit)
			t.mark(second, Limit)
		}
	case spirv.OpBitwiseAnd:
		t.mark(first, Flags)
		t.mark(second, Flags)
	case spirv.OpUDiv, spirv.OpSDiv, spirv.OpUMod, spirv.OpSMod, spirv.OpSRem:
		t.mark(second, Divisor)
	case spirv.OpConvertSToF, spirv.OpConvertUToF:
		t.converted[id] = first
	case spirv.OpFDiv:
		t.mark(t.converted[second], Denominator)
	case spirv.OpBitcast:
		if t.FloatBits = t.FloatBits || t.isFloat(first); t.isFloat(id) {
			t.mark(first, Packed)
		}
	case spirv.OpExtInst:
		f := function(second)
		if t.PackedHalves = t.PackedHalves || f == packHalf2x16; f >= firstUnpack && f <= lastUnpack {
			t.mark(operand(in, 2), Packed)
		}
	}
}

func (t *tracer) accessChain(in spirv.Instruction) {
	id, base := uint32(in.Result), operand(in, 0)
	t.roots[id] = t.roots[base]
	if t.typeOfValue[base] == nil {
		return
	}
	var uses *[4]Use
	at, component := t.typeOfValue[base].Elem, -1
	for i := 1; i < len(in.Operands) && at != nil; i++ {
		t.mark(operand(in, i), Index)
		t.Appends = t.Appends || t.atomics[operand(in, i)]
		index, constant := t.constants[operand(in, i)]
		if at.Op == spirv.OpTypeStruct && index < uint32(len(at.Members)) {
			at, uses = at.Members[index].Type, &at.Members[index].Uses
			continue
		}
		if at.Op == spirv.OpTypeVector && constant {
			component = int(index % 4)
		}
		at = at.Elem
	}
	switch {
	case uses == nil || at == nil || !at.Scalar().Number.Integer():
	case component >= 0:
		t.join(id, &uses[component])
	default:
		if t.join(id, &uses[0], &uses[1], &uses[2], &uses[3]); at.Op == spirv.OpTypeVector {
			t.vectors[id] = uses
		}
	}
}

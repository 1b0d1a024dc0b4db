package source

import (
	"math"
	"strings"

	"github.com/wavelift/wavelift/spirv"
)

// Each of these gives a shader that is as right as the first by Vulkan's rules, or nil if it would be the same.

// Poisoned gives a shader in which an operation gives poison when its operands leave its result undefined.
func (s *Shader) Poisoned(poison float64) []uint32 {
	return rewrite(s.Words, func(e *editor, in spirv.Instruction) bool {
		undefined := e.undefinedIf(in)
		if undefined != 0 {
			e.replace(in, spirv.OpSelect, undefined, e.constant(uint32(in.Type), poison), e.renamed(in))
		}
		return undefined != 0
	})
}

// undefinedIf emits the condition under which an instruction has no defined result, or gives zero.
func (e *editor) undefinedIf(in spirv.Instruction) uint32 {
	t, a, b := uint32(in.Type), operand(in, 0), operand(in, 1)
	or := func(x, y uint32) uint32 { return e.value(spirv.OpLogicalOr, e.booleans(t), x, y) }
	bits := float64(operand(e.scalar(t), 0))
	switch in.Op {
	case spirv.OpUDiv, spirv.OpSDiv, spirv.OpUMod:
		return e.compare(spirv.OpIEqual, b, 0)
	// A shader that does not ask for NaNs and infinities need not get them.
	case spirv.OpFDiv, spirv.OpFMod, spirv.OpFRem:
		return e.compare(spirv.OpFOrdEqual, b, 0)
	case spirv.OpBitFieldSExtract, spirv.OpBitFieldUExtract, spirv.OpBitFieldInsert:
		offset, count := operand(in, len(in.Operands)-2), operand(in, len(in.Operands)-1)
		end := e.value(spirv.OpIAdd, e.typeOf(offset), offset, count)
		return e.spread(t, e.value(spirv.OpUGreaterThan, e.declare(spirv.OpTypeBool), end, e.constant(e.typeOf(offset), bits)))
	case spirv.OpImageQuerySizeLod:
		return e.spread(t, e.value(spirv.OpUGreaterThanEqual, e.declare(spirv.OpTypeBool), b, e.value(spirv.OpImageQueryLevels, e.typeOf(b), a)))
	case spirv.OpSMod, spirv.OpSRem:
		return or(e.compare(spirv.OpSLessThan, a, 0), e.compare(spirv.OpSLessThanEqual, b, 0))
	case spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic:
		return e.compare(spirv.OpUGreaterThanEqual, b, bits)
	case spirv.OpConvertFToU:
		return or(e.compare(spirv.OpFUnordLessThanEqual, a, -1), e.compare(spirv.OpFOrdGreaterThanEqual, a, math.Exp2(bits)))
	case spirv.OpConvertFToS:
		return or(e.compare(spirv.OpFUnordLessThan, a, -math.Exp2(bits-1)), e.compare(spirv.OpFOrdGreaterThanEqual, a, math.Exp2(bits-1)))
	}
	x, y, z := operand(in, 2), operand(in, 3), operand(in, 4)
	switch e.function(in) {
	case sqrt:
		return e.compare(spirv.OpFOrdLessThan, x, 0)
	case pow:
		return or(e.compare(spirv.OpFOrdLessThan, x, 0),
			e.value(spirv.OpLogicalAnd, e.booleans(t), e.compare(spirv.OpFOrdEqual, x, 0), e.compare(spirv.OpFOrdLessThanEqual, y, 0)))
	case atan2:
		return e.value(spirv.OpLogicalAnd, e.booleans(t), e.compare(spirv.OpFOrdEqual, x, 0), e.compare(spirv.OpFOrdEqual, y, 0))
	case normalize:
		zero := e.compare(spirv.OpFOrdEqual, x, 0)
		if e.definitions[t].Op != spirv.OpTypeVector {
			return zero
		}
		return e.spread(t, e.value(spirv.OpAll, e.declare(spirv.OpTypeBool), zero))
	case log, log2, inverseSqrt:
		return e.compare(spirv.OpFOrdLessThanEqual, x, 0)
	case asin, acos:
		return or(e.compare(spirv.OpFOrdLessThan, x, -1), e.compare(spirv.OpFOrdGreaterThan, x, 1))
	case acosh:
		return e.compare(spirv.OpFOrdLessThan, x, 1)
	case smoothStep:
		return e.value(spirv.OpFOrdGreaterThanEqual, e.booleans(t), x, y)
	case fClamp:
		return e.value(spirv.OpFOrdGreaterThan, e.booleans(t), y, z)
	case uClamp:
		return e.value(spirv.OpUGreaterThan, e.booleans(t), y, z)
	case sClamp:
		return e.value(spirv.OpSGreaterThan, e.booleans(t), y, z)
	}
	return 0
}

// Confined gives a shader in which an index past an array's end picks its first element, or else its last.
func (s *Shader) Confined(first bool) []uint32 {
	return rewrite(s.Words, func(e *editor, in spirv.Instruction) bool {
		if in.Op != spirv.OpAccessChain {
			return false
		}
		operands, at, changed := []uint32{operand(in, 0)}, e.definitions[e.pointee(operand(in, 0))], false
		for i := 1; i < len(in.Operands); i++ {
			index, element := operand(in, i), operand(at, 0)
			var count uint32
			switch at.Op {
			case spirv.OpTypeStruct:
				element = operand(at, int(operand(e.definitions[index], 0)))
			case spirv.OpTypeArray:
				count = e.length(at)
			case spirv.OpTypeVector, spirv.OpTypeMatrix:
				count = operand(at, 1)
			}
			if count != 0 && e.definitions[index].Op != spirv.OpConstant {
				t, other := e.typeOf(index), count-1
				if first {
					other = 0
				}
				index, changed = e.value(spirv.OpSelect, t, e.compare(spirv.OpULessThan, index, float64(count)), index, e.constant(t, float64(other))), true
			}
			operands, at = append(operands, index), e.definitions[element]
		}
		if changed {
			e.replace(in, in.Op, operands...)
		}
		return changed
	})
}

// Initialised gives a shader whose outputs and variables start as poison, where they had no value.
func (s *Shader) Initialised(poison float64) []uint32 {
	return rewrite(s.Words, func(e *editor, in spirv.Instruction) bool {
		if in.Op == spirv.OpFunction && e.inMain {
			e.initialiseGlobals(poison)
		}
		if in.Op != spirv.OpVariable || len(in.Operands) > 1 {
			return false
		}
		value := e.constant(e.pointee(uint32(in.Result)), poison)
		if value != 0 {
			e.replace(in, in.Op, operand(in, 0), value)
		}
		return value != 0
	})
}

func (e *editor) initialiseGlobals(poison float64) {
	used, shared := map[uint32]bool{}, false
	for _, in := range e.module.Instructions {
		if in.Op == spirv.OpStore || in.Op == spirv.OpLoad || in.Op == spirv.OpAccessChain {
			used[operand(in, 0)] = true
		}
	}
	for _, in := range e.module.Instructions {
		id, class := uint32(in.Result), spirv.StorageClass(operand(in, 0))
		if in.Op != spirv.OpVariable || len(in.Operands) > 1 || !used[id] {
			continue
		}
		_, located := e.decoration(id, spirv.DecorationKindLocation)
		if class != spirv.StorageClassPrivate && class != spirv.StorageClassWorkgroup && (class != spirv.StorageClassOutput || !located) {
			continue
		}
		if value := e.constant(e.pointee(id), poison); value != 0 {
			e.prologue, shared = append(e.prologue, instruction(spirv.OpStore, id, value)...), shared || class == spirv.StorageClassWorkgroup
		}
	}
	if shared {
		group := e.word(uint32(spirv.ScopeWorkgroup))
		semantics := e.word(uint32(spirv.MemorySemanticsAcquireRelease | spirv.MemorySemanticsWorkgroupMemory))
		e.prologue = append(e.prologue, instruction(spirv.OpControlBarrier, group, group, semantics)...)
	}
}

func takesDerivatives(op spirv.Op) bool {
	name := op.String()
	return strings.HasSuffix(name, "ImplicitLod") || strings.HasPrefix(name, "OpDPd") || strings.HasPrefix(name, "OpFwidth")
}

// Diverged gives a fragment shader in which a derivative, or a sample that needs one, gives poison when part of
// its quad has gone another way. A driver need not count helper invocations; with unsure, they are taken to have gone too.
func (s *Shader) Diverged(poison float64, unsure bool) []uint32 {
	var atEntry uint32
	return rewrite(s.Words, func(e *editor, in spirv.Instruction) bool {
		if !takesDerivatives(in.Op) || e.definitions[uint32(in.Type)].Op == spirv.OpTypeStruct {
			return false
		}
		e.need(spirv.CapabilityGroupNonUniformClustered)
		count := []uint32{e.subgroupScope(), uint32(spirv.GroupOperationClusteredReduce), e.word(1), e.word(4)}
		if atEntry == 0 {
			atEntry = e.variable(spirv.StorageClassPrivate, e.u32())
			all := e.fresh()
			e.prologue = append(instruction(spirv.OpGroupNonUniformIAdd, append([]uint32{e.u32(), all}, count...)...), instruction(spirv.OpStore, atEntry, all)...)
		}
		all := e.word(4)
		if !unsure {
			all = e.value(spirv.OpLoad, e.u32(), atEntry)
		}
		whole := e.value(spirv.OpIEqual, e.declare(spirv.OpTypeBool), e.value(spirv.OpGroupNonUniformIAdd, e.u32(), count...), all)
		e.replace(in, spirv.OpCopyObject, e.choose(uint32(in.Type), whole, e.renamed(in), e.constant(uint32(in.Type), poison)))
		return true
	})
}

package source

import "github.com/wavelift/wavelift/spirv"

// Mirrored gives a compute shader whose workgroups, and the invocations in each, are numbered backwards.
// Vulkan promises no order, so a result that this changes comes from a race. It is nil for a
// shader with subgroup operations, which may count on the invocations of a subgroup being in order.
func (s *Shader) Mirrored(threads, groups [3]uint32) []uint32 {
	if s.Subgroups {
		return nil
	}
	return rewrite(s.Words, func(e *editor, in spirv.Instruction) bool {
		which, index, ok := e.loadedBuiltIn(in)
		var last uint32
		switch {
		case !ok:
			return false
		case which == spirv.BuiltInLocalInvocationIndex:
			last = e.word(threads[0]*threads[1]*threads[2] - 1)
		case which == spirv.BuiltInLocalInvocationId:
			last = e.vector(threads[0]-1, threads[1]-1, threads[2]-1)
		case which == spirv.BuiltInWorkgroupId:
			last = e.vector(groups[0]-1, groups[1]-1, groups[2]-1)
		case which == spirv.BuiltInGlobalInvocationId:
			last = e.vector(threads[0]*groups[0]-1, threads[1]*groups[1]-1, threads[2]*groups[2]-1)
		default:
			return false
		}
		e.replace(in, spirv.OpISub, e.part(in, last, index), e.renamed(in))
		return true
	})
}

// Solitary gives a shader in which each invocation takes itself for a whole subgroup. What does not
// depend on the size stays, if it fits the device's: quads, clusters, and shuffles by index or by mask.
func (s *Shader) Solitary(size uint32) []uint32 {
	if !s.Subgroups {
		return nil
	}
	return rewrite(s.Words, func(e *editor, in spirv.Instruction) bool {
		if which, index, ok := e.loadedBuiltIn(in); ok {
			return e.solitaryBuiltIn(in, which, index)
		}
		return e.solitaryVote(in) || e.solitaryShuffle(in, size) || e.solitaryArithmetic(in, size)
	})
}

func (e *editor) solitaryBuiltIn(in spirv.Instruction, which spirv.BuiltIn, index uint32) bool {
	var value uint32
	switch which {
	case spirv.BuiltInSubgroupSize:
		value = e.word(1)
	case spirv.BuiltInSubgroupLocalInvocationId:
		value = e.word(0)
	case spirv.BuiltInSubgroupEqMask, spirv.BuiltInSubgroupGeMask, spirv.BuiltInSubgroupLeMask:
		value = e.vector(1, 0, 0, 0)
	case spirv.BuiltInSubgroupGtMask, spirv.BuiltInSubgroupLtMask:
		value = e.vector(0, 0, 0, 0)
	default:
		return false
	}
	e.replace(in, spirv.OpCopyObject, e.part(in, value, index))
	return true
}

func (e *editor) solitaryVote(in spirv.Instruction) bool {
	ownBit := func(ballot uint32) uint32 {
		return e.value(spirv.OpBitwiseAnd, e.u32(), e.value(spirv.OpCompositeExtract, e.u32(), ballot, 0), e.word(1))
	}
	switch first := operand(in, 1); in.Op {
	case spirv.OpGroupNonUniformElect, spirv.OpGroupNonUniformAllEqual:
		e.replace(in, spirv.OpCopyObject, e.constant(uint32(in.Type), 1))
	case spirv.OpGroupNonUniformAll, spirv.OpGroupNonUniformAny, spirv.OpGroupNonUniformBroadcastFirst:
		e.replace(in, spirv.OpCopyObject, first)
	case spirv.OpGroupNonUniformBallot:
		e.replace(in, spirv.OpCompositeConstruct, e.value(spirv.OpSelect, e.u32(), first, e.word(1), e.word(0)), e.word(0), e.word(0), e.word(0))
	case spirv.OpGroupNonUniformInverseBallot:
		e.replace(in, spirv.OpINotEqual, ownBit(first), e.word(0))
	case spirv.OpGroupNonUniformBallotBitCount:
		count := e.word(0)
		if spirv.GroupOperation(first) != spirv.GroupOperationExclusiveScan {
			count = ownBit(operand(in, 2))
		}
		e.replace(in, spirv.OpCopyObject, count)
	default:
		return false
	}
	return true
}

func (e *editor) solitaryShuffle(in spirv.Instruction, size uint32) bool {
	t, own := uint32(in.Type), operand(in, 1)
	switch in.Op {
	case spirv.OpGroupNonUniformShuffleUp, spirv.OpGroupNonUniformShuffleDown:
		// Every invocation is now at both ends of its subgroup.
		e.replace(in, spirv.OpCopyObject, own)
	case spirv.OpGroupNonUniformShuffle, spirv.OpGroupNonUniformBroadcast, spirv.OpGroupNonUniformShuffleXor:
		// An index may come from the invocation's number or from a ballot, so zero now names the invocation itself.
		value := e.choose(t, e.compare(spirv.OpIEqual, operand(in, 2), 0), own, e.renamed(in))
		e.replace(in, spirv.OpCopyObject, e.choose(t, e.compare(spirv.OpULessThan, operand(in, 2), float64(size)), value, e.constant(t, 0)))
	default:
		return false
	}
	return true
}

func (e *editor) solitaryArithmetic(in spirv.Instruction, size uint32) bool {
	if in.Op < spirv.OpGroupNonUniformIAdd || in.Op > spirv.OpGroupNonUniformLogicalXor {
		return false
	}
	value := operand(in, 2)
	switch spirv.GroupOperation(operand(in, 1)) {
	case spirv.GroupOperationClusteredReduce:
		if operand(e.definitions[operand(in, 3)], 0) <= size {
			return false
		}
	case spirv.GroupOperationExclusiveScan:
		// Zero is the identity of a sum, the only scan from which a shader makes results that hold at any size.
		value = e.constant(uint32(in.Type), 0)
	}
	e.replace(in, spirv.OpCopyObject, value)
	return true
}

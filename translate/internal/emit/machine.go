package emit

import (
	"fmt"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/reflection"
)

// machine writes the operations on the host itself: its inputs, its subgroup and its barriers.
func (e *emitter) machine(in *ir.Inst) spirv.Value {
	x := in.Args[0]
	switch in.Op {
	case ir.Param:
		return e.parameter(ir.Parameter(in.Imm))
	case ir.Builtin:
		return e.hostInput(ir.HostInput(in.Imm))
	case ir.Covered:
		return e.LogicalNot(e.typeOf(ir.Bool), e.isHelper())
	case ir.GroupID:
		return e.groupID(in.Imm)
	case ir.GroupNumber:
		return e.groupNumber()
	case ir.SubgroupBallot:
		mask := e.GroupNonUniformBallot(e.typeOf(ir.Vec4), e.ConstScope(spirv.ScopeSubgroup), e.bits(x))
		if in.Type == ir.I64 {
			return e.pack(e.CompositeExtract(e.typeOf(ir.I32), mask, 0), e.CompositeExtract(e.typeOf(ir.I32), mask, 1))
		}
		return e.CompositeExtract(e.typeOf(ir.I32), mask, 0)
	case ir.SubgroupAny:
		return e.GroupNonUniformAny(e.typeOf(ir.Bool), e.ConstScope(spirv.ScopeSubgroup), e.bits(x))
	case ir.SubgroupShuffle, ir.QuadBroadcast, ir.QuadSwap:
		if in.Type == ir.I64 {
			// In one piece it would need shaderSubgroupExtendedTypes.
			return e.pack(e.exchange(in, ir.I32, e.half(x, 0)), e.exchange(in, ir.I32, e.half(x, 1)))
		}
		return e.exchange(in, in.Type, e.bits(x))
	case ir.SlotLoad:
		return e.Load(e.typeOf(in.Type), e.slot(in, in.Type))
	case ir.SlotStore:
		e.Store(e.slot(in, e.f.Type(in.Args[1]).Bits()), e.bits(in.Args[1]))
	case ir.Barrier:
		if x != ir.None {
			return e.meet(e.bits(x))
		}
		e.synchronize(spirv.ScopeWorkgroup)
	case ir.WaveSync:
		e.synchronize(spirv.ScopeSubgroup)
	default:
		panic(fmt.Sprintf("%s reached the emitter", in.Op))
	}
	return 0
}

// exchange reads a value from the invocation that a shuffle or a quad operation names.
func (e *emitter) exchange(in *ir.Inst, t ir.Type, value spirv.Value) spirv.Value {
	switch scope := e.ConstScope(spirv.ScopeSubgroup); in.Op {
	case ir.QuadBroadcast:
		return e.GroupNonUniformQuadBroadcast(e.typeOf(t), scope, value, e.ConstU32(in.Imm))
	case ir.QuadSwap:
		return e.GroupNonUniformQuadSwap(e.typeOf(t), scope, value, e.ConstU32(in.Imm-1))
	default:
		return e.GroupNonUniformShuffle(e.typeOf(t), scope, value, e.bits(in.Args[1]))
	}
}

// meet is a barrier that tells whether any wave is still running. Those that
// are write the iteration's number, which the first iteration always does.
func (e *emitter) meet(running spirv.Value) spirv.Value {
	word, scope, relaxed := e.typeOf(ir.I32), e.ConstScope(spirv.ScopeWorkgroup), e.ConstU32(0)
	turns := e.Variable(e.TypePointer(spirv.StorageClassFunction, word), spirv.StorageClassFunction, e.ConstU32(0))
	latest := e.Variable(e.TypePointer(spirv.StorageClassWorkgroup, word), spirv.StorageClassWorkgroup)
	e.out.WorkgroupBytes += 4
	turn := e.IAdd(word, e.Load(word, turns), e.ConstU32(1))
	e.Store(turns, turn)
	write, merge := e.NewLabel(), e.NewLabel()
	e.SelectionMerge(merge, spirv.SelectionControlNone)
	e.BranchConditional(running, write, merge)
	e.begin(write)
	e.AtomicStore(latest, scope, relaxed, turn)
	e.Branch(merge)
	e.begin(merge)
	e.synchronize(spirv.ScopeWorkgroup)
	return e.UGreaterThanEqual(e.typeOf(ir.Bool), e.AtomicLoad(word, latest, scope, relaxed), turn)
}

// synchronize waits for the invocations of a scope, and lets them see each other's writes.
func (e *emitter) synchronize(scope spirv.Scope) {
	semantics := spirv.MemorySemanticsAcquireRelease | spirv.MemorySemanticsWorkgroupMemory | release | acquire
	if !e.localBarriers {
		semantics |= spirv.MemorySemanticsUniformMemory | e.imageSemantics()
	}
	// A subgroup that is kept together needs no control barrier.
	together := e.u.Device.Has(reflection.ShaderMaximalReconvergence) || e.u.Device.Quirks.Has(quirk.SubgroupBarrier)
	if scope == spirv.ScopeSubgroup && e.u.Waves() > 1 && together {
		e.MemoryBarrier(e.ConstScope(scope), e.ConstSemantics(semantics))
		return
	}
	e.ControlBarrier(e.ConstScope(scope), e.ConstScope(scope), e.ConstSemantics(semantics))
}

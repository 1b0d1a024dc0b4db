package emit

import (
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
)

// groupState says which of the guest's workgroups this one is, and where its LDS lies.
type groupState struct {
	// drawn is the number that the workgroup has drawn from a counter, or 0 if it is the host's of the same id.
	drawn spirv.Value
	// ended then points to the count of its invocations that have ended, and inRounds is as in [Input].
	ended    spirv.Value
	inRounds bool
	// ldsInBuffer puts LDS in the host's memory, and ldsBase is then the variable that has its address.
	ldsInBuffer bool
	ldsBase     spirv.Value
}

// startGroup runs at the top of the main function, after the parameters have been loaded.
func (e *emitter) startGroup() {
	e.drawn = 0
	if _, ordered := slices.BinarySearchFunc(e.parameters, ir.LaunchOrder, compareParameters); ordered {
		e.drawNumber()
	}
	if !e.ldsInBuffer {
		return
	}
	if e.out.GroupMemoryBytes = e.u.LDSBytes; e.u.Stage.Host != stage.HostCompute {
		e.needStores()
	}
	words := e.typeOf(ir.Vec2)
	e.ldsBase = e.Variable(e.TypePointer(spirv.StorageClassPrivate, words), spirv.StorageClassPrivate)
	start := e.extended(spirv.Builder.UMulExtended, e.hostGroupNumber(), e.ConstU32(e.u.LDSBytes))
	base := e.addPairs(pair{e.parameter(ir.GroupMemory), e.parameter(ir.GroupMemory + 1)}, start)
	e.Store(e.ldsBase, e.CompositeConstruct(words, base.lo, base.hi))
}

func (e *emitter) groupsAlong(axis uint32) spirv.Value {
	return e.CompositeExtract(e.typeOf(ir.I32), e.builtin(spirv.BuiltInNumWorkgroups, e.typeOf(ir.Vec3)), axis)
}

func (e *emitter) hostGroupID(axis uint32) spirv.Value {
	return e.CompositeExtract(e.typeOf(ir.I32), e.builtin(spirv.BuiltInWorkgroupId, e.typeOf(ir.Vec3)), axis)
}

func (e *emitter) groupID(axis uint32) spirv.Value {
	word := e.typeOf(ir.I32)
	if e.drawn == 0 {
		return e.hostGroupID(axis)
	}
	number := e.drawn
	for lower := range axis {
		number = e.UDiv(word, number, e.groupsAlong(lower))
	}
	return e.UMod(word, number, e.groupsAlong(axis))
}

// groupNumber counts the workgroups along x first.
func (e *emitter) groupNumber() spirv.Value {
	if e.drawn != 0 {
		return e.drawn
	}
	return e.hostGroupNumber()
}

func (e *emitter) hostGroupNumber() spirv.Value {
	word, number := e.typeOf(ir.I32), e.hostGroupID(2)
	for _, axis := range [...]uint32{1, 0} {
		number = e.IAdd(word, e.IMul(word, number, e.groupsAlong(axis)), e.hostGroupID(axis))
	}
	return number
}

// ldsWordInBuffer returns a pointer to a word of LDS that lies in the host's memory.
func (e *emitter) ldsWordInBuffer(index spirv.Value) spirv.Value {
	word, offset := e.typeOf(ir.I32), e.ofWords(ir.Shl, index, e.ConstU32(2))
	if e.mayLoadUnasked() {
		offset = e.ofWords(ir.Or, offset, e.varyingZero())
	}
	base := e.Load(e.typeOf(ir.Vec2), e.ldsBase)
	at := e.addPairs(pair{e.CompositeExtract(word, base, 0), e.CompositeExtract(word, base, 1)}, pair{offset, e.bits(ir.Zero)})
	return e.devicePointer(word, e.pack(at.lo, at.hi))
}

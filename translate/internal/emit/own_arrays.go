package emit

import (
	"math/bits"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/internal/stage"
)

// Vulkan states no limit on an invocation's own memory, but under [quirk.PrivateMemory] there is one.
// An invocation that holds a whole wave can pass it, and then has a workgroup of so few
// that the rest may fit in workgroup memory.

const (
	// roomyPrivateBytes leaves some of that for the driver's spills.
	roomyPrivateBytes = 12 << 10
	// lateWorkgroupBytes covers the locks and the barrier's word, which may be declared later.
	lateWorkgroupBytes = 64
)

// An ownArray is one that each invocation has to itself.
type ownArray struct {
	variable spirv.Value
	// shared says that it lies in workgroup memory, beside those of the other invocations.
	shared bool
}

// ownElement returns a pointer to an element of an array, which it declares at its first use.
func (e *emitter) ownElement(a *ownArray, element ir.Type, length uint32, index spirv.Value) spirv.Value {
	t := e.typeOf(element)
	if a.variable == 0 {
		// Vulkan counts three words of an array's element as four.
		words := uint32(1) << bits.Len(uint(element.Len()-1))
		*a = e.declareOwn(t, length, element.Width()/8*words*length)
	}
	if a.shared {
		return e.AccessChain(e.TypePointer(spirv.StorageClassWorkgroup, t), a.variable, e.hostInput(ir.LocalIndex), index)
	}
	return e.AccessChain(e.TypePointer(spirv.StorageClassFunction, t), a.variable, index)
}

func (e *emitter) declareOwn(element spirv.Type, length, bytes uint32) ownArray {
	array, invocations := e.TypeArray(element, e.ConstU32(length)), e.layout.Invocations()
	all := uint64(bytes) * uint64(invocations)
	if !e.u.Device.Quirks.Has(quirk.PrivateMemory) || e.u.Stage.Host != stage.HostCompute || e.out.PrivateBytes+bytes <= roomyPrivateBytes ||
		uint64(e.u.LDSBytes+e.overflowBytes+lateWorkgroupBytes)+all > uint64(e.u.Device.WorkgroupBytes) {
		e.out.PrivateBytes += bytes
		return ownArray{e.Variable(e.TypePointer(spirv.StorageClassFunction, array), spirv.StorageClassFunction), false}
	}
	e.overflowBytes += uint32(all)
	e.out.WorkgroupBytes += uint32(all)
	array = e.TypeArray(array, e.ConstU32(invocations))
	return ownArray{e.Variable(e.TypePointer(spirv.StorageClassWorkgroup, array), spirv.StorageClassWorkgroup), true}
}

// slot returns a pointer to an element of one of the arrays that hold an invocation's lanes.
func (e *emitter) slot(in *ir.Inst, t ir.Type) spirv.Value {
	for int(in.Imm) >= len(e.slots) {
		e.slots = append(e.slots, ownArray{})
	}
	return e.ownElement(&e.slots[in.Imm], t, e.layout.Lanes, e.bits(in.Args[0]))
}

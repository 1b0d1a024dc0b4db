package lift

import "github.com/wavelift/wavelift/isa"

// The reasons for refusing an operation.
const (
	reasonTrap         = "it returns from a trap handler, and Vulkan has none"
	reasonGWS          = "Vulkan has no global wave sync"
	reasonPacked       = "the manual does not say which texels it reads, or how it packs them"
	reasonNamedBarrier = "the manual has no barrier but the workgroup's and the trap handler's"
	reasonBarrierState = "the number of waves that have signalled a barrier is not kept"
	reasonOrderedAdd   = "it waits for the turn of each wave of a draw, which nothing here keeps"
	reasonStack        = "the stack of a ray's traversal is not translated"
	reasonWideNodes    = "no manual gives the layout of the instances and wide nodes that it reads"
	reasonMissing      = "it is not translated"
)

var refusals = [isa.NumOps]string{
	isa.SRfeB64: reasonTrap, isa.SRfeRestoreB64: reasonTrap,
	isa.DsGwsInit: reasonGWS, isa.DsGwsBarrier: reasonGWS, isa.DsGwsSemaV: reasonGWS, isa.DsGwsSemaP: reasonGWS,
	isa.DsGwsSemaBr: reasonGWS, isa.DsGwsSemaReleaseAll: reasonGWS,
	isa.SBarrierInit: reasonNamedBarrier, isa.SBarrierJoin: reasonNamedBarrier, isa.SBarrierLeave: reasonNamedBarrier,
	isa.SGetBarrierState: reasonBarrierState, isa.GlobalAtomicOrderedAddB64: reasonOrderedAdd,
	isa.DsBvhStackRtnB32: reasonStack, isa.DsBvhStackPush8Pop1RtnB32: reasonStack, isa.DsBvhStackPush8Pop2RtnB64: reasonStack,
	isa.ImageBvhDualIntersectRay: reasonWideNodes, isa.ImageBvh8IntersectRay: reasonWideNodes,
	isa.ImageGather4hPck: reasonPacked, isa.ImageGather8hPck: reasonPacked,
}

// Refusal returns why an operation is refused, or "" if it is translated.
func Refusal(op isa.Op) string {
	switch {
	case meaningOf(op) != nil:
		return ""
	case refusals[op] != "":
		return refusals[op]
	}
	return reasonMissing
}

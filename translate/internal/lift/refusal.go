package lift

import "github.com/wavelift/wavelift/isa"

// The reasons for refusing an operation.
const (
	reasonTrap    = "it returns from a trap handler, and Vulkan has none"
	reasonGWS     = "Vulkan has no global wave sync"
	reasonPacked  = "the manual does not say which texels it reads, or how it packs them"
	reasonMissing = "it is not translated"
)

var refusals = [isa.NumOps]string{
	isa.SRfeB64: reasonTrap, isa.SRfeRestoreB64: reasonTrap,
	isa.DsGwsInit: reasonGWS, isa.DsGwsBarrier: reasonGWS, isa.DsGwsSemaV: reasonGWS, isa.DsGwsSemaP: reasonGWS,
	isa.DsGwsSemaBr: reasonGWS, isa.DsGwsSemaReleaseAll: reasonGWS,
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

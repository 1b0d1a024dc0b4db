package call

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// keptBytes is the heap that may stay for later calls. Shaders and common kernels need far less.
	keptBytes = 128 << 20
	// shortCall is too short to fill that much, so such a call need not even look.
	shortCall = 10 * time.Millisecond
)

// GiveBack returns the heap to the system if a call has left it large. Go would wait for a
// collection, and a host that makes no more calls allocates nothing that could start one.
func GiveBack(took time.Duration) {
	if took > shortCall && heldBytes() > keptBytes {
		runtime.GC() // A pool lets go of its storage in the second collection.
		debug.FreeOSMemory()
	}
}

func heldBytes() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}

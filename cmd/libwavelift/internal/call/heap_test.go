package call

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func forcedCollections() uint32 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.NumForcedGC
}

func TestOnlyALongCallWithALargeHeapCollects(t *testing.T) {
	debug.FreeOSMemory()
	before := forcedCollections()
	GiveBack(time.Second)
	large := make([]byte, 2*keptBytes)
	GiveBack(time.Millisecond)
	runtime.KeepAlive(large)
	if n := forcedCollections() - before; n != 0 {
		t.Errorf("small programs paid for %d collections", n)
	}
	if GiveBack(time.Second); heldBytes() > keptBytes {
		t.Errorf("the heap still has %d MiB", heldBytes()>>20)
	}
}

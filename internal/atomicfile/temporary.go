package atomicfile

import (
	"os"
	"sync"
)

// temporary holds the files and folders that must not outlive the process.
// Whoever makes one, or renames a set of them, holds inUse for reading.
var temporary struct {
	inUse sync.RWMutex
	paths sync.Map
}

// TempDir makes a temporary folder, which remove or [Abandon] removes.
func TempDir() (dir string, remove func(), err error) {
	temporary.inUse.RLock()
	defer temporary.inUse.RUnlock()
	if dir, err = os.MkdirTemp("", "wavelift"); err != nil {
		return "", nil, err
	}
	temporary.paths.Store(dir, nil)
	return dir, func() { discard(dir) }, nil
}

func discard(path string) {
	_ = os.RemoveAll(path) // Nothing depends on it, and an error that led here is the one to report.
	temporary.paths.Delete(path)
}

// Abandon is for a process that is about to die. It removes every temporary
// file and folder. A [Write] has by then renamed all its files or none, and
// whatever would make or rename another blocks for good.
func Abandon() {
	temporary.inUse.Lock()
	for path := range temporary.paths.Range {
		discard(path.(string))
	}
}

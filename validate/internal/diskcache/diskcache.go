// Package diskcache keeps results that can be made again, in a folder that several processes may share.
//
// An entry is a file named for its key, which holds a checksum and then the value. It appears whole or
// not at all, so there is no lock. The time of its last change is that of its last use.
package diskcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/wavelift/wavelift/internal/atomicfile"
)

// Key is a hash of all that a value depends on.
type Key [sha256.Size]byte

// Cache is safe for concurrent use.
type Cache struct {
	Dir string
	// Limit bounds the entries' bytes. Processes that write at the same time can each pass it by an eighth, for a while.
	Limit int64

	mu sync.Mutex
	// room is what may be written before the folder is measured again.
	room int64
}

const suffix = ".kernel"

// entryName matches the cache's own files. It touches no other.
var entryName = regexp.MustCompile(`^[0-9a-f]{64}\` + suffix + `$`)

func (c *Cache) path(key Key) string { return filepath.Join(c.Dir, hex.EncodeToString(key[:])+suffix) }

func checksum(key Key, value []byte) []byte {
	h := sha256.New()
	h.Write(key[:])
	h.Write(value)
	return h.Sum(nil)
}

// Get gives a value, unless its entry is missing or damaged.
func (c *Cache) Get(key Key) ([]byte, bool) {
	data, err := os.ReadFile(c.path(key))
	if err != nil || len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], checksum(key, data[sha256.Size:])) {
		return nil, false
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // A cache that is read-only is still of use.
	return data[sha256.Size:], true
}

// Put keeps a value, and removes the entries that were used longest ago if there are too many.
func (c *Cache) Put(key Key, value []byte) error {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	data := append(checksum(key, value), value...)
	if err := atomicfile.Write(atomicfile.File{Path: c.path(key), Data: data}); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.room -= int64(len(data)); c.room >= 0 {
		return nil
	}
	return c.trim()
}

func (c *Cache) trim() error {
	files, err := os.ReadDir(c.Dir)
	var entries []fs.FileInfo
	var total int64
	for _, f := range files {
		// Another process may be trimming too.
		if info, err := f.Info(); err == nil && entryName.MatchString(f.Name()) {
			entries, total = append(entries, info), total+info.Size()
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for ; total > c.Limit; entries = entries[1:] {
		_ = os.Remove(filepath.Join(c.Dir, entries[0].Name()))
		total -= entries[0].Size()
	}
	c.room = min(c.Limit/8, c.Limit-total)
	return err
}

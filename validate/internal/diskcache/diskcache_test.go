package diskcache

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func TestDamageIsAMiss(t *testing.T) {
	c := &Cache{Dir: filepath.Join(t.TempDir(), "new"), Limit: 1 << 20}
	must(t, c.Put(Key{2}, []byte("other")))
	misplaced, err := os.ReadFile(c.path(Key{2}))
	must(t, err)
	for name, spoil := range map[string]func([]byte) []byte{
		"empty":     func([]byte) []byte { return nil },
		"cut short": func(b []byte) []byte { return b[:len(b)-1] },
		"changed":   func(b []byte) []byte { return bytes.Replace(b, []byte("val"), []byte("vol"), 1) },
		"misplaced": func([]byte) []byte { return misplaced },
	} {
		must(t, c.Put(Key{1}, []byte("value")))
		if got, _ := c.Get(Key{1}); string(got) != "value" {
			t.Errorf("the value is %q", got)
		}
		data, err := os.ReadFile(c.path(Key{1}))
		must(t, err)
		must(t, os.WriteFile(c.path(Key{1}), spoil(data), 0o600))
		if _, ok := c.Get(Key{1}); ok {
			t.Errorf("an entry that is %s is a hit", name)
		}
	}
}

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), Limit: 3500}
	stranger := filepath.Join(c.Dir, "notes.kernel")
	must(t, os.WriteFile(stranger, make([]byte, 9000), 0o600))
	for i := range byte(3) {
		must(t, c.Put(Key{i}, make([]byte, 1000)))
		must(t, os.Chtimes(c.path(Key{i}), time.Time{}, time.Unix(1000+int64(i), 0)))
	}
	c.Get(Key{0})
	must(t, c.Put(Key{3}, make([]byte, 1000)))
	for i, want := range []bool{true, false, true, true} {
		if _, ok := c.Get(Key{byte(i)}); ok != want {
			t.Errorf("entry %d is there: %t", i, ok)
		}
	}
	_, err := os.Stat(stranger)
	must(t, err)
}

func TestWritersShareAFolder(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			c := &Cache{Dir: dir, Limit: 5000}
			for i := range byte(12) {
				value := bytes.Repeat([]byte{i % 6}, 1000)
				must(t, c.Put(Key{i % 6}, value))
				if got, ok := c.Get(Key{i % 6}); ok && !bytes.Equal(got, value) {
					t.Errorf("entry %d holds another value", i%6)
				}
			}
		})
	}
	writers.Wait()
	if files, _ := os.ReadDir(dir); len(files) == 0 || len(files) > 4 {
		t.Errorf("the folder has %d files, and there is room for 4", len(files))
	}
}

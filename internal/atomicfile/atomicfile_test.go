package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestFailureChangesNothing(t *testing.T) {
	dir := t.TempDir()
	old := filepath.Join(dir, "old")
	if err := Write(File{old, []byte("before")}); err != nil {
		t.Fatal(err)
	}
	err := Write(File{old, []byte("after")}, File{filepath.Join(dir, "absent", "new"), nil})
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want a missing folder", err)
	}
	if err := Write(File{old, []byte("after")}, File{t.TempDir(), nil}); err == nil {
		t.Error("a folder was written as a file")
	}
	if data, _ := os.ReadFile(old); string(data) != "before" {
		t.Errorf("the old file holds %q", data)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("files were left: %v", entries)
	}
}

func TestLinkIsNotFollowed(t *testing.T) {
	outside, link := filepath.Join(t.TempDir(), "outside"), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(outside, link); err != nil {
		t.Fatal(err)
	}
	if err := Write(File{link, []byte("data")}); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(outside); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the link's target was written: %v", err)
	}
}

func TestAbandonRemovesWhatIsStaged(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(Write(File{filepath.Join(dir, "done"), nil}), stage(filepath.Join(dir, ".tmp-half"), nil, nil)); err != nil {
		t.Fatal(err)
	}
	Abandon()
	defer temporary.inUse.Unlock()
	if left, _ := os.ReadDir(dir); len(left) != 1 || left[0].Name() != "done" {
		t.Errorf("the folder holds %v", left)
	}
}

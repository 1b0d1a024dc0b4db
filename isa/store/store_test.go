package store_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/storefile"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/isa/store"
)

func Example() {
	dir, err := os.MkdirTemp("", "title")
	if err != nil {
		log.Fatal(err)
	}
	s, err := store.Create(dir)
	code := []byte{0x00, 0x00, 0x81, 0xbf}
	for _, userSGPRs := range []uint32{2, 4, 2} {
		context := program.DefaultContext(isa.GFX700, program.StageCompute)
		context.UserSGPRs = userSGPRs
		if err == nil {
			_, err = s.Put(store.Record{Code: code, Context: &context})
		}
	}
	if err != nil {
		log.Fatal(err)
	}
	keys, err := s.Keys()
	fmt.Println(len(keys), err, os.RemoveAll(dir))
	// Output: 2 <nil> <nil>
}

func record(n, userSGPRs int) store.Record {
	context := program.DefaultContext(isa.GFX1013, program.StageVertex)
	context.UserSGPRs = uint32(userSGPRs)
	return store.Record{Code: bytes.Repeat([]byte{byte(n), byte(n >> 8), 0x80, 0xbf}, 16<<10), Context: &context}
}

func create(t *testing.T, dir string) *store.Store {
	s, err := store.Create(dir)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func put(t *testing.T, s *store.Store, r store.Record) store.Key {
	key, err := s.Put(r)
	if err != nil {
		t.Error(err)
	}
	return key
}

// whole reads every record and gives their number.
func whole(t *testing.T, dir string) int {
	s := create(t, dir)
	keys, err := s.Keys()
	for _, key := range keys {
		_, getErr := s.Get(key)
		err = errors.Join(err, getErr)
	}
	if err != nil {
		t.Fatal(err)
	}
	return len(keys)
}

func TestOneProgramUnderManyContexts(t *testing.T) {
	dir := t.TempDir()
	s := create(t, dir)
	fetching := record(1, 2)
	fetching.FetchShader, fetching.Descriptors = []byte("fetch"), []byte("descriptors")
	halved := record(1, 2)
	halved.SecondPart = []byte("rest")
	for _, r := range []store.Record{record(1, 2), record(1, 4), fetching, halved, {Code: []byte("\x7fELF")}} {
		got, err := s.Get(put(t, s, r))
		if diff := cmp.Diff(r, got); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
	codes, _ := filepath.Glob(filepath.Join(dir, "gfx1013", "*.bin"))
	if len(codes) != 1 || whole(t, dir) != 5 {
		t.Fatalf("code files %v, %d records", codes, whole(t, dir))
	}
	var counts []uint32
	for e := range load.File(codes[0], load.Options{}) {
		if e.Err != nil {
			t.Fatal(e.Err)
		}
		counts = append(counts, e.Program.Context.UserSGPRs)
	}
	if slices.Sort(counts); !slices.Equal(counts, []uint32{2, 2, 2, 4}) {
		t.Errorf("the loader finds contexts with %v user SGPRs", counts)
	}
}

func TestDamageIsFoundAndMended(t *testing.T) {
	dir := t.TempDir()
	s := create(t, dir)
	key := put(t, s, record(1, 2))
	codes, _ := filepath.Glob(filepath.Join(dir, "*", "*.bin"))
	if err := os.Truncate(codes[0], 8); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Get(key); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v, want damage", err)
	}
	if put(t, s, record(1, 2)); whole(t, dir) != 1 {
		t.Error("the record was not mended")
	}
}

func TestBadStoresAndRecords(t *testing.T) {
	dir := t.TempDir()
	if _, err := store.Open(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an empty folder: %v", err)
	}
	s := create(t, dir)
	for _, r := range []store.Record{{}, {Code: []byte("raw")}, record(1, 99)} {
		if _, err := s.Put(r); err == nil {
			t.Errorf("kept %d bytes under %v", len(r.Code), r.Context)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, storefile.Marker), []byte(`{"format": 2, "more": 1}`), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Create(dir); err == nil || !strings.Contains(err.Error(), "has format 2") {
		t.Errorf("a later format: %v", err)
	}
}

func TestSeveralWriters(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			s, err := store.Create(dir)
			if err != nil {
				t.Error(err)
				return
			}
			for n := range 12 {
				put(t, s, record(n%4, n%3))
			}
		})
	}
	writers.Wait()
	if files, _ := os.ReadDir(filepath.Join(dir, "gfx1013")); whole(t, dir) != 12 || len(files) != 4+12 {
		t.Errorf("%d records in %d files", whole(t, dir), len(files))
	}
}

const childVariable = "WAVELIFT_TEST_STORE"

// TestMain doubles as a writer that runs until it fails or is killed.
func TestMain(m *testing.M) {
	if dir := os.Getenv(childVariable); dir != "" {
		s, err := store.Create(dir)
		for n := 0; err == nil && n < 1000; n++ {
			fmt.Println(n)
			_, err = s.Put(record(n, 2))
		}
		log.Fatal(err)
	}
	m.Run()
}

func TestWholeAfterAKill(t *testing.T) {
	dir := t.TempDir()
	for round := 1; round <= 8; round++ {
		writer := exec.Command(os.Args[0])
		writer.Env = append(os.Environ(), childVariable+"="+dir)
		out, err := writer.StdoutPipe()
		if err := errors.Join(err, writer.Start()); err != nil {
			t.Fatal(err)
		}
		for lines := bufio.NewScanner(out); lines.Scan() && lines.Text() != fmt.Sprint(3*round); {
			continue
		}
		if err := writer.Process.Kill(); err != nil || writer.Wait() == nil {
			t.Fatalf("the writer was not killed: %v", err)
		}
		if n := whole(t, dir); n < 3*round {
			t.Fatalf("%d records are left of %d", n, 3*round)
		}
	}
}

// A limit on file size makes writes fail part of the way, as a full disk does.
func TestWholeAfterAFailedWrite(t *testing.T) {
	dir := t.TempDir()
	put(t, create(t, dir), record(500, 2))
	writer := exec.Command(testenv.Tool(t, "sh"), "-c", `ulimit -f 8 && exec "$0"`, os.Args[0])
	writer.Env = append(os.Environ(), childVariable+"="+dir)
	if out, err := writer.CombinedOutput(); err == nil || !bytes.Contains(out, []byte("cannot write")) {
		t.Fatalf("%v\n%s", err, out)
	}
	if files, _ := os.ReadDir(filepath.Join(dir, "gfx1013")); whole(t, dir) != 1 || len(files) != 2 {
		t.Errorf("%d records in %d files", whole(t, dir), len(files))
	}
}

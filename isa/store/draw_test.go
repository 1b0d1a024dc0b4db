package store_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/isa/store"
)

func TestDrawKeepsItsProgramsTogether(t *testing.T) {
	dir := t.TempDir()
	s, err := store.Create(dir)
	if err != nil {
		t.Fatal(err)
	}
	if keys, err := s.Draws(); keys != nil || err != nil {
		t.Errorf("a new store has the draws %v: %v", keys, err)
	}
	stages := []program.Stage{program.StageVertex, program.StagePixel}
	var records []store.Record
	for _, stage := range stages {
		records = append(records, store.Record{Code: []byte(stage), Context: new(program.DefaultContext(isa.GFX700, stage))})
	}
	key, err := s.PutDraw(records)
	if again, _ := s.PutDraw(records); err != nil || again != key {
		t.Fatalf("the keys are %q and %q: %v", key, again, err)
	}
	draws, _ := s.Draws()
	if all, _ := s.Keys(); !slices.Equal(draws, []store.Key{key}) || len(all) != len(stages) {
		t.Errorf("the store has the draws %v and the records %v", draws, all)
	}
	programs, err := s.Draw(key)
	if err != nil || len(programs) != len(stages) {
		t.Fatalf("%v: %v", programs, err)
	}
	for i, key := range programs {
		if r, err := s.Get(key); err != nil || string(r.Code) != string(stages[i]) {
			t.Errorf("program %d is %q: %v", i, r.Code, err)
		}
	}

	if _, err := s.PutDraw([]store.Record{{Code: []byte("\x7fELF")}}); err == nil {
		t.Error("a code object was kept as a draw")
	}
	if err := os.WriteFile(filepath.Join(dir, string(key)+".draw"), []byte(`{"programs": ["../elsewhere"]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Draw(key); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged list gives %v", err)
	}
}

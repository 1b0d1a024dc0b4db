package main

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/grammar"
	"github.com/wavelift/wavelift/internal/testenv"
)

func TestGrammarIsWhatLLVMSays(t *testing.T) {
	files, err := derive(testenv.Tool(t, "llvm-mc-22", "llvm-mc"), grammar.ISA())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"opcodes.txt", "symbols.txt"} {
		committed, err := fs.ReadFile(grammar.ISA(), name)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(strings.Split(string(committed), "\n"), strings.Split(files[name], "\n")); diff != "" {
			t.Errorf("%s is stale; run `go run ./gen/derive` with LLVM 22 (-committed +derived):\n%s", name, diff)
		}
	}
}

func TestBadRules(t *testing.T) {
	for text, want := range map[string]string{
		"colour v_.* red":                   `rules.txt:1: unknown or incomplete "colour"`,
		"type v_.*":                         "incomplete",
		"type v_( Dst=F32":                  "missing closing )",
		"returns v_nop\nreturns v_nothing_": "rules.txt:2: the rule matches nothing",
	} {
		rs, err := readRules(fstest.MapFS{"rules.txt": {Data: []byte(text)}})
		if err == nil {
			rs.matching("returns", "v_nop")
			err = rs.checkUsed()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestMissingLLVM(t *testing.T) {
	if _, err := derive("no-such-llvm-mc", grammar.ISA()); err == nil || !strings.Contains(err.Error(), "no-such-llvm-mc") {
		t.Errorf("got %v, want an error that names the program", err)
	}
}

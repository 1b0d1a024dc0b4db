package main

import (
	"io"
	"strings"
	"testing"
)

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for _, c := range rootCommand(io.Discard).Commands() {
		if !strings.Contains(c.Example, "wavelift "+c.Name()) {
			t.Errorf("%s has no example", c.Name())
		}
		for line := range strings.Lines(c.Example) {
			line, _, _ = strings.Cut(line, ">")
			args := strings.Fields(line)
			if len(args) == 0 || args[0] != "wavelift" {
				continue
			}
			found, rest, err := rootCommand(io.Discard).Find(args[1:])
			if err == nil {
				err = found.ParseFlags(rest)
			}
			if err == nil {
				err = found.ValidateArgs(found.Flags().Args())
			}
			if err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}

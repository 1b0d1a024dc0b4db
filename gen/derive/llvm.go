package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/gen/internal/isagen"
)

// An llvm runs llvm-mc for one processor and wave size. It spells 16-bit registers as such where the processor has them.
type llvm struct {
	path, processor string
	wave            int
}

// An answer is an instruction as llvm-mc prints and encodes it.
type answer struct {
	text string
	word isagen.Word
	size int // 0 if the text was refused
}

// isComplaint reports whether the text has a comment in place of an operand that is not allowed.
func (a answer) isComplaint() bool { return strings.Contains(a.text, "/*") }

func (l llvm) run(input string, args ...string) (answers []answer, diagnostics string, err error) {
	features := fmt.Sprint("-mattr=+real-true16,+wavefrontsize", l.wave)
	cmd := exec.Command(l.path, append(args, "-triple=amdgcn", "-mcpu="+l.processor, features, "-show-encoding")...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	// Status 1 only says that some line was refused.
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 1) {
		return nil, "", fmt.Errorf("%s for %s: %w", l.path, l.processor, err)
	}
	for line := range strings.Lines(stdout.String()) {
		text, encoding, ok := strings.Cut(line, "; encoding: [")
		if !ok {
			continue
		}
		var code [16]byte
		values := strings.Split(strings.TrimRight(encoding, "]\n"), ",")
		for i, v := range values[:min(len(values), 12)] {
			// A branch to a name has letters for its offset; they read as 0.
			b, _ := strconv.ParseUint(v, 0, 8)
			code[i] = byte(b)
		}
		answers = append(answers, answer{strings.TrimSpace(text), isagen.Word{binary.LittleEndian.Uint64(code[:]), binary.LittleEndian.Uint64(code[8:])}, len(values)})
	}
	return answers, stderr.String(), nil
}

// filler follows each disassembled instruction, in case it takes a literal.
const filler = 0x1234

// disassemble returns what llvm-mc makes of instructions of the given size. It
// leaves out those that it refuses, and may add the filler as an instruction.
func (l llvm) disassemble(words []isagen.Word, sizes []int) ([]answer, error) {
	var input strings.Builder
	for i, word := range words {
		code := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, word[0]), word[1])[:sizes[i]]
		input.WriteString("[")
		for _, b := range binary.LittleEndian.AppendUint32(code, filler) {
			fmt.Fprintf(&input, "%d ", b)
		}
		input.WriteString("]\n")
	}
	answers, _, err := l.run(input.String(), "-disassemble")
	return answers, err
}

var errorLine = regexp.MustCompile(`(?m)^<stdin>:(\d+):\d+: error:`)

// assemble returns one answer for each line.
func (l llvm) assemble(lines []string) ([]answer, error) {
	accepted, diagnostics, err := l.run(strings.Join(lines, "\n") + "\n")
	if err != nil {
		return nil, err
	}
	refused := map[string]bool{}
	for _, m := range errorLine.FindAllStringSubmatch(diagnostics, -1) {
		refused[m[1]] = true
	}
	if len(accepted)+len(refused) != len(lines) {
		return nil, fmt.Errorf("%s for %s answered %d of %d lines", l.path, l.processor, len(accepted)+len(refused), len(lines))
	}
	answers := make([]answer, len(lines))
	for i := range lines {
		if !refused[strconv.Itoa(i+1)] {
			answers[i], accepted = accepted[0], accepted[1:]
		}
	}
	return answers, nil
}

// A batch collects questions so that one run of llvm-mc answers them all.
type batch struct {
	lines    []string
	accepted []func(answer)
}

// ask arranges for accepted to be called if the text assembles.
func (b *batch) ask(text string, accepted func(answer)) {
	b.lines = append(b.lines, text)
	b.accepted = append(b.accepted, accepted)
}

func (b *batch) run(l llvm) error {
	answers, err := l.assemble(b.lines)
	for i, a := range answers {
		if a.size != 0 {
			b.accepted[i](a)
		}
	}
	return err
}

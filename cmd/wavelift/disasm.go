package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/internal/plural"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
)

func disasmCommand() *cobra.Command {
	var f programFlags
	c := &cobra.Command{
		Use:   "disasm PROGRAM",
		Short: "Print a program as assembly, in LLVM's syntax",
		Example: `  wavelift disasm saxpy.hsaco
  echo bf810000 | wavelift disasm --arch ps4 -`,
		Args: operands(cobra.ExactArgs(1)),
		RunE: func(c *cobra.Command, args []string) error {
			e, err := f.load(c, args[0])
			if incomplete, ok := errors.AsType[*load.StateError](err); ok {
				warn(c, "%v", incomplete)
				e.Program, err = incomplete.Code, nil
			}
			if err != nil {
				return err
			}
			l := listing{Program: e.Program, out: bufio.NewWriter(c.OutOrStdout())}
			if err := l.print(); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return nil
		},
	}
	f.register(c)
	return c
}

// listing prints a program, and goes on past what it cannot decode.
type listing struct {
	*program.Program
	out      *bufio.Writer
	failures int
	first    error
}

// extent says how far a run of code goes.
type extent uint8

const (
	toLimit   extent = iota
	toReturn         // the last instruction that flow can reach
	toPadding        // past that too, for as long as what follows looks like code
)

func (l *listing) print() error {
	fmt.Fprintf(l.out, "// %q: %v %s, wave%d\n", l.Name, l.Context.Arch, l.Context.Stage, l.Context.Wave)
	if size := len(l.Image); l.CodeBytes != 0 {
		l.code(int(l.Entry), int(l.Entry+l.CodeBytes), toLimit)
	} else if end := l.code(int(l.Entry), size, toPadding); end < size && l.Kernel == nil {
		fmt.Fprintf(l.out, "// then %s of padding or data\n", plural.Of(size-end, "byte"))
	}
	for i, start := range l.Functions {
		limit := uint32(len(l.Image))
		if i+1 < len(l.Functions) {
			limit = l.Functions[i+1]
		}
		if start != l.Entry {
			fmt.Fprintf(l.out, "\n// function at %#x\n", start)
			l.code(int(start), int(limit), toReturn)
		}
	}
	if err := l.out.Flush(); err != nil || l.first == nil {
		return err
	}
	if l.failures > 1 {
		l.first = fmt.Errorf("%w (and %d more)", l.first, l.failures-1)
	}
	if errors.Is(l.first, isa.ErrTruncated) {
		return l.first
	}
	return withStatus(statusRefused, l.first)
}

// code prints from an offset and gives the offset at which it stopped.
func (l *listing) code(at, limit int, e extent) int {
	var inst isa.Inst
	// reach is the furthest offset that flow is known to get to.
	for reach, previous := at, isa.Op(0); at < limit; previous = inst.Op {
		code := l.Image[at:limit]
		err := isa.Decode(l.Context.Arch, l.Context.Wave, code, &inst)
		if at > reach && (e == toReturn || e == toPadding && (err != nil || inst.Op == isa.SCodeEnd || binary.LittleEndian.Uint32(code) == 0)) {
			break
		}
		if err != nil {
			at += l.undecoded(at, code, err)
			reach = max(reach, at)
			continue
		}
		l.line(inst.String(), at, code[:inst.Size])
		at += int(inst.Size)
		if inst.Op == isa.SBranch || strings.HasPrefix(inst.Op.String(), "s_cbranch") {
			reach = max(reach, at+4*int(inst.SImm16))
		}
		// A jump to an address just computed is a far branch, not a return.
		returns := inst.Op == isa.SSetpcB64 && previous != isa.SAddcU32
		if inst.Op != isa.SEndpgm && inst.Op != isa.SBranch && !returns && at-int(inst.Size) <= reach {
			reach = max(reach, at)
		}
	}
	return at
}

// undecoded prints bytes that are no instruction as data, and gives their number.
func (l *listing) undecoded(at int, code []byte, err error) int {
	if l.failures++; l.first == nil {
		l.first = fmt.Errorf("offset %#x: %w", at, err)
	}
	size := 4
	if bad, ok := errors.AsType[*isa.DecodeError](err); ok {
		size = max(size, bad.Size)
	}
	size = min(size, len(code))
	var values []string
	for _, b := range code[:size] {
		values = append(values, fmt.Sprintf("%#02x", b))
	}
	l.line(".byte "+strings.Join(values, ", "), at, code[:size&^3])
	return size
}

func (l *listing) line(text string, at int, code []byte) {
	fmt.Fprintf(l.out, "\t%-58s // %06x:", text, at)
	for word := range slices.Chunk(code, 4) {
		fmt.Fprintf(l.out, " %08x", binary.LittleEndian.Uint32(word))
	}
	fmt.Fprintln(l.out)
}

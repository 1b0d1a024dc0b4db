package isa_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
)

// A target is an architecture and a wave size.
type target struct {
	arch isa.Arch
	wave isa.Wave
}

func (tg target) String() string { return fmt.Sprintf("%vw%d", tg.arch, tg.wave) }

// targets lists those that LLVM knows.
func targets() []target {
	var all []target
	for _, arch := range isa.Archs() {
		if arch == isa.PS4Pro {
			continue
		}
		all = append(all, target{arch, isa.Wave64})
		if arch.Generation() >= 10 {
			all = append(all, target{arch, isa.Wave32})
		}
	}
	return all
}

// A listing is an instruction as llvm-mc prints and encodes it. If llvm-mc
// refused it, code is nil and text is the message.
type listing struct {
	text string
	code []byte
	line int // of the last numbered label before it
}

func (tg target) llvmMC(t *testing.T, input string, args ...string) (listings []listing, diagnostics string) {
	t.Helper()
	args = append(args, "-triple=amdgcn", "-show-encoding", "-mcpu="+tg.arch.String(), fmt.Sprint("-mattr=+real-true16,+wavefrontsize", tg.wave))
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "llvm-mc-22", "llvm-mc"), args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 1) {
		t.Fatalf("llvm-mc: %v", err)
	}
	label := 0
	for line := range strings.Lines(stdout.String()) {
		if number, ok := strings.CutPrefix(line, "L"); ok {
			label, _ = strconv.Atoi(strings.TrimRight(number, ":\n"))
		}
		text, encoding, ok := strings.Cut(line, "; encoding: [")
		if !ok {
			continue
		}
		l := listing{text: strings.Join(strings.Fields(text), " "), line: label}
		for value := range strings.SplitSeq(strings.TrimRight(encoding, "]\n"), ",") {
			b, err := strconv.ParseUint(value, 0, 8)
			if err != nil {
				t.Fatalf("llvm-mc printed %q", line)
			}
			l.code = append(l.code, byte(b))
		}
		listings = append(listings, l)
	}
	return listings, stderr.String()
}

var errorLine = regexp.MustCompile(`(?m)^<stdin>:(\d+):\d+: (error: .*)`)

// assemble returns a listing for each line.
func (tg target) assemble(t *testing.T, lines []string) []listing {
	t.Helper()
	var input strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&input, "L%d: %s\n", i, line)
	}
	accepted, diagnostics := tg.llvmMC(t, input.String())
	listings := make([]listing, len(lines))
	for _, l := range accepted {
		listings[l.line] = l
	}
	// It encodes some lines that it complains of.
	for _, m := range errorLine.FindAllStringSubmatch(diagnostics, -1) {
		number, _ := strconv.Atoi(m[1])
		listings[number-1] = listing{text: m[2]}
	}
	return listings
}

// disassemble returns the instructions that llvm-mc finds in the pieces of
// code, each with the bytes that llvm-mc encodes it to again.
func (tg target) disassemble(t *testing.T, codes [][]byte) []listing {
	t.Helper()
	var input []byte
	for _, code := range codes {
		input = append(input, '[')
		for _, b := range code {
			input = append(strconv.AppendUint(input, uint64(b), 10), ' ')
		}
		input = append(input, "]\n"...)
	}
	listings, _ := tg.llvmMC(t, string(input), "-disassemble")
	return listings
}

// tolerated lists the ways in which our text may differ from LLVM's, as
// docs/isa.md does. Each says whether it explains a pair of texts. Ours must
// assemble to the right bytes all the same.
var tolerated = []struct {
	name     string
	explains func(ours, theirs string) bool
}{
	{"numeric immediate", func(ours, theirs string) bool {
		m := numericImmediate.FindStringSubmatch(ours)
		return m != nil && strings.HasPrefix(theirs, m[1]) && strings.HasSuffix(theirs, m[2])
	}},
	{"VOP3 without operands", func(ours, theirs string) bool { return ours == theirs+"_e64" }},
	{"halves of registers", func(ours, theirs string) bool {
		plain := func(text string) string {
			if strings.Contains(text, ".h") {
				text = opSel.ReplaceAllString(text, "")
			}
			return forcedLiteral.ReplaceAllString(strings.ReplaceAll(text, ".l", ""), "$1")
		}
		return plain(ours) == plain(theirs)
	}},
	{"forced literal", func(ours, theirs string) bool {
		return forcedLiteral.ReplaceAllString(ours, "$1") == forcedLiteral.ReplaceAllString(theirs, "$1")
	}},
	{"f64 literal under a modifier", func(ours, theirs string) bool {
		return theirs == f64Literal.ReplaceAllStringFunc(ours, func(number string) string {
			f, _ := strconv.ParseFloat(number, 64)
			return fmt.Sprintf("%#x", math.Float64bits(f)>>32)
		})
	}},
}

var (
	numericImmediate = regexp.MustCompile(`^(s_\w+ |s_sendmsg_rtn_b.. \S+ |ds_swizzle_b32 .* offset:)(?:\d+|0x\w+)(| gds|, s\[.*)$`)
	opSel            = regexp.MustCompile(` op_sel:\S+`)
	forcedLiteral    = regexp.MustCompile(`lit\((\w+)\)`)
	f64Literal       = regexp.MustCompile(`-?\d\.\d{16}e[-+]\d+`)
)

func sameText(ours, theirs string) bool {
	for _, difference := range tolerated {
		if ours == theirs || difference.explains(ours, theirs) {
			return true
		}
	}
	return false
}

// failures keeps a test that compares thousands of instructions readable.
type failures struct {
	*testing.T
	count int
}

func (f *failures) add(format string, args ...any) {
	f.Helper()
	const most = 20
	if f.count++; f.count > most {
		f.Fatal("too many failures")
	}
	f.Errorf(format, args...)
}

func mustDecode(tb testing.TB, tg target, code []byte) isa.Inst {
	tb.Helper()
	var inst isa.Inst
	if err := isa.Decode(tg.arch, tg.wave, code, &inst); err != nil {
		tb.Fatal(err)
	}
	return inst
}

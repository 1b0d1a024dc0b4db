package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/gen/internal/isagen"
)

// The register and the constants that are put in place of an operand, and the
// operand code of the inline one.
const (
	probeRegister = 40
	probeInline   = "7"
	inlineCode    = 135
	probeLiteral  = "0x1234"
)

// syntaxes recognises the words of a sample that are no registers. An empty
// field is found by changing the number.
var syntaxes = []struct {
	pattern       *regexp.Regexp
	syntax, field string
}{
	{regexp.MustCompile(`^attr`), "attr", "attr"},
	{regexp.MustCompile(`^p\d+$`), "param", "param"},
	{regexp.MustCompile(`^hwreg`), "hwreg", "simm16"},
	{regexp.MustCompile(`^sendmsg`), "sendmsg", "simm16"},
	{regexp.MustCompile(`^vmcnt`), "waitcnt", "simm16"},
	{regexp.MustCompile(`^gpr_idx`), "gpr_idx", ""},
	{regexp.MustCompile(`^(0x|depctr|UC_VERSION|\{)`), "hex", ""},
	{regexp.MustCompile(`^\d+$`), "decimal", ""},
}

// probe finds each operand's field, and the kinds and modifiers that each form allows.
func (t *target) probe() error {
	var b batch
	for _, f := range t.forms {
		f.operands = make([]isagen.Operand, len(f.statement.operands))
		for i := range f.operands {
			if err := t.probeOperand(&b, f, i); err != nil {
				return err
			}
		}
		t.probeModifiers(&b, f)
	}
	return b.run(t.llvm)
}

// observe disassembles each sample with a change, and flags the operands that differ in the way that is sought.
func (t *target) observe(l llvm, change func(*form) (isagen.Word, bool), flag string, differs func(before, after string) bool) error {
	var words []isagen.Word
	var sizes []int
	asked := map[isagen.Word]*form{}
	for _, f := range t.forms {
		if word, ok := change(f); ok {
			words, sizes, asked[word] = append(words, word), append(sizes, f.format.Size), f
		}
	}
	if len(words) == 0 {
		return nil
	}
	answers, err := l.disassemble(words, sizes)
	for _, a := range answers {
		if f, after := asked[a.word], parseStatement(a.text).operands; f != nil && len(after) == len(f.operands) {
			for i, before := range f.statement.operands {
				if differs(before, after[i]) {
					f.operands[i].Flags += flag
				}
			}
		}
	}
	return err
}

// findAccumulators flags the operands that a bit moves to accumulation registers.
func (t *target) findAccumulators() error {
	return t.observe(t.llvm, func(f *form) (isagen.Word, bool) {
		word := f.sample.word
		for _, name := range []string{"acc", "acc0", "acc1"} {
			word = f.format.Field(name).Set(word, 1)
		}
		return word, word != f.sample.word
	}, "c", func(before, after string) bool { return before[0] == 'v' && after[0] == 'a' })
}

// findDoubled flags the VGPRs that are twice as many in a wave of 32, which only holds for processors that have VOPD.
func (t *target) findDoubled() error {
	narrow, hasDual := llvm{t.path, t.processor, 32}, slices.ContainsFunc(t.enc.Formats, func(f *isagen.Format) bool { return isDual(f) && f.Archs.Has(t.index) })
	return t.observe(narrow, func(f *form) (isagen.Word, bool) { return f.sample.word, hasDual }, "d", func(before, after string) bool {
		file, width := parseRegister(before)
		return file == "v" && countRegisters(after) == 2*width
	})
}

func (t *target) probeOperand(b *batch, f *form, i int) error {
	o, text := &f.operands[i], f.statement.operands[i]
	roles := t.rules.settings("role", f.op, f.mnemonic)
	// try learns the field from the first replacement that puts code in one.
	try := func(s statement, code uint64, flag string) {
		b.ask(s.String(), func(a answer) {
			if !t.same(f, a) || a.isComplaint() {
				return
			}
			for _, field := range f.format.Fields {
				_, isOperand := roles[field.Name]
				if (isOperand || o.Syntax != "") && field.Get(a.word) == code && field.Get(f.sample.word) != code {
					if o.Field == "" || o.Field == "vcc" {
						o.Field = field.Name
					}
					o.Flags += flag
					return
				}
			}
		})
	}

	file, width := parseRegister(text)
	vector := register("v", probeRegister, max(width, 1))
	switch {
	case file == "a":
		o.Width, o.Flags, vector = width, "vo", register(file, probeRegister, width)
	case strings.HasSuffix(text, ".l"):
		o.Width, o.Flags, vector = width, "vt", vector+".l"
	case width > 0:
		o.Width, o.Flags = width, file
	case text == "null":
		o.Field, o.Width = "sdst", 1
		return nil
	case text == "m0":
		o.Width = 1
	case strings.HasPrefix(text, "["):
		o.Field, o.Width, o.Flags = "vaddr", countRegisters(text), "v"
		return nil
	case text == "vcc":
		o.Field, o.Width, vector = "vcc", 2, register("v", probeRegister, 2)
	case text == "off":
		o.Field, o.Width, o.Flags = "vaddr", 1, "v"
		return nil
	case text == fmt.Sprintf("%#x", filler):
		o.Field, o.Width, o.Flags = "literal", 1, "l"
		return nil
	default:
		for _, s := range syntaxes {
			if s.pattern.MatchString(text) {
				o.Syntax, o.Field = s.syntax, s.field
				if !f.format.Has(o.Field) {
					o.Field = ""
					try(f.with(i, "5").withoutCounters(), 5, "")
				}
				return nil
			}
		}
		return fmt.Errorf("%s: %q: cannot tell what %q is", t.processor, f.sample.text, text)
	}

	try(f.with(i, vector), isagen.FirstVGPR+probeRegister, "v")
	try(f.with(i, register("s", probeRegister, o.Width)), probeRegister, "s")
	try(f.with(i, probeInline), inlineCode, "i")
	if f.format.Has("literal") && !f.format.Has("imm") {
		try(f.with(i, probeLiteral), f.format.Field("literal").XOR, "l")
	}
	if !f.format.Has("neg0") {
		return nil
	}
	for _, m := range []struct{ flag, field, spelling string }{{"n", "neg", "-%s"}, {"a", "abs", "|%s|"}, {"x", "sext", "sext(%s)"}} {
		b.ask(f.with(i, fmt.Sprintf(m.spelling, text)).String(), func(a answer) {
			for slot := range 3 {
				if field := f.format.Field(m.field + strconv.Itoa(slot)); t.same(f, a) && field.Get(a.word) != field.Get(f.sample.word) && strings.HasSuffix(o.Field, strconv.Itoa(slot)) {
					o.Flags += m.flag
				}
			}
		})
	}
	return nil
}

// withoutCounters drops the words after the first of a list such as "depctr_a(0) depctr_b(0)".
func (s statement) withoutCounters() statement {
	if len(s.modifiers) > 0 && strings.HasSuffix(s.modifiers[0], ")") {
		s.modifiers = nil
	}
	return s
}

func (t *target) probeModifiers(b *batch, f *form) {
	f.modifiers = map[string]bool{}
	for _, m := range t.enc.Modifiers {
		field := f.format.Field(m.Field)
		if field.Name == "" {
			continue
		}
		var tries []statement
		for _, spelling := range m.Spellings {
			operand, replaces := strings.CutPrefix(spelling, "=")
			switch {
			case replaces && f.format.Has("imm") && len(f.operands) > 0:
				tries = append(tries, f.with(len(f.operands)-1, operand))
			case replaces:
			case m.Reshapes:
				for _, s := range f.reshaped() {
					tries = append(tries, s.adding(spelling)...)
				}
			default:
				tries = append(tries, f.adding(spelling)...)
			}
			// A modifier that the sample has is a choice if it can be left out.
			if s := f.without(spelling); len(s.modifiers) < len(f.statement.modifiers) && len(s.operands) > 0 {
				tries = append(tries, s, s.with(0, ""))
			}
		}
		for _, s := range tries {
			b.ask(s.String(), func(a answer) {
				if t.same(f, a) && field.Get(a.word) != field.Get(f.sample.word) {
					f.modifiers[m.Field] = true
				}
			})
		}
	}
}

// reshaped returns the sample as it is, without its first operand, and with
// other widths for the first two, which are the data and the address.
func (f *form) reshaped() []statement {
	all := []statement{f.statement}
	for i, text := range f.statement.operands[:min(2, len(f.operands))] {
		file, width := parseRegister(text)
		if file != "v" && text != "off" {
			continue
		}
		if i == 0 {
			all = append(all, f.with(0, ""))
		}
		for w := max(1, width-3); w <= width+2; w++ {
			all = append(all, f.with(i, register("v", 0, w)))
		}
	}
	return all
}

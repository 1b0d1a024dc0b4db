package main

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/gen/internal/isagen"
)

// A target is an architecture being derived.
type target struct {
	llvm
	index int
	enc   *isagen.Encodings
	rules rules
	forms []*form
}

// A form is an opcode in one format, with a sample that assembles.
type form struct {
	statement
	// op is the oldest mnemonic of the operation.
	op     string
	format *isagen.Format
	sample answer

	operands  []isagen.Operand
	modifiers map[string]bool
	addresses []byte
}

// canDisassemble is false for gfx7, for which llvm-mc stops with a fatal error.
func (t *target) canDisassemble() bool { return !strings.HasPrefix(t.processor, "gfx7") }

func (f *form) opcode() uint64 { return f.format.Field("op").Get(f.sample.word) }

// same reports whether an answer has the opcode and format of f.
func (t *target) same(f *form, a answer) bool {
	return t.enc.Identify(t.index, a.word) == f.format && f.format.Field("op").Get(a.word) == f.opcode()
}

// sweep disassembles every opcode of every format with each fill.
func (t *target) sweep() ([]string, error) {
	var words []isagen.Word
	var sizes []int
	asked := map[isagen.Word]bool{}
	for _, format := range t.enc.Formats {
		if !format.Archs.Has(t.index) || isDual(format) {
			continue
		}
		for _, fill := range t.rules.matching("fill", format.Name) {
			for opcode := range opcodeCount(format) {
				word := format.Word(opcode)
				for _, arg := range fill.args {
					field, text, _ := strings.Cut(arg, "=")
					value, err := strconv.ParseUint(text, 0, 64)
					if err != nil {
						return nil, fmt.Errorf("%s: %w", fill.where, err)
					}
					word = format.Field(field).Set(word, value)
				}
				if t.enc.Identify(t.index, word) == format && !asked[word] {
					words, sizes, asked[word] = append(words, word), append(sizes, format.Size), true
				}
			}
		}
	}
	answers, err := t.disassemble(words, sizes)
	if err != nil {
		return nil, err
	}
	// Texts that encode to just what was asked come first. Among the others are
	// fillers, and the remains of instructions that were read as shorter ones.
	var exact, others []string
	for _, a := range answers {
		if a.isComplaint() {
			continue
		}
		if asked[a.word] {
			exact = append(exact, a.text)
		} else {
			others = append(others, a.text)
		}
		// Without operands, the text does not say that it is VOP3.
		if strings.HasPrefix(a.text, "v_") && !strings.Contains(a.text, " ") {
			others = append(others, a.text+"_e64")
		}
	}
	return unique(append(exact, others...)), nil
}

func opcodeCount(format *isagen.Format) uint64 { return format.Field("op").Get(format.Bits()) + 1 }

func unique(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		old := seen[text]
		seen[text] = true
		return old
	})
}

// guesses turns other architectures' texts into some that t may accept.
func (t *target) guesses(texts []string) []string {
	var guesses []string
	for _, text := range texts {
		s := parseStatement(text).without("dim")
		if s.suffix == "_sdwa" || strings.HasSuffix(s.suffix, "_dpp") {
			continue
		}
		mnemonics := []string{s.mnemonic}
		for _, r := range t.rules.matching("like", s.mnemonic) {
			mnemonics = append(mnemonics, r.pattern.ReplaceAllString(s.mnemonic, r.args[0]))
		}
		for _, s.mnemonic = range mnemonics {
			for _, s.suffix = range []string{"", "_e64"} {
				guesses = append(guesses, s.String())
			}
		}
	}
	return unique(guesses)
}

// choose makes a form of the first text that assembles for each opcode.
func (t *target) choose(texts []string) error {
	type key struct {
		format *isagen.Format
		opcode uint64
	}
	seen := map[key]bool{}
	var b batch
	for _, text := range texts {
		b.ask(text, func(a answer) {
			f := &form{statement: parseStatement(a.text), format: t.enc.Identify(t.index, a.word), sample: a}
			// The assembler also takes other generations' mnemonics as aliases.
			if f.format == nil || isDual(f.format) || f.mnemonic != parseStatement(text).mnemonic || seen[key{f.format, f.opcode()}] {
				return
			}
			// A fill can set a modifier by the way. Only an atomic needs one, to show its Dst.
			if len(t.rules.matching("avoid", f.statement.modifiers...)) > 0 && len(t.rules.matching("returns", f.mnemonic)) == 0 {
				return
			}
			if f.format.Name == "VOP3" && len(f.statement.operands) == 0 {
				f.suffix = "_e64"
			}
			seen[key{f.format, f.opcode()}] = true
			t.forms = append(t.forms, f)
		})
	}
	return b.run(t.llvm)
}

// countAddresses asks how many address registers each image opcode takes for
// each dimensionality, without and with A16.
func (t *target) countAddresses() error {
	const dims = 8
	var images []*form
	var words []isagen.Word
	var sizes []int
	for _, f := range t.forms {
		if !f.format.Has("dim") {
			continue
		}
		images, f.addresses = append(images, f), bytes.Repeat([]byte{'0'}, 2*dims)
		for i := range uint64(2 * dims) {
			words = append(words, f.format.Field("a16").Set(f.format.Field("dim").Set(f.sample.word, i%dims), i/dims))
			sizes = append(sizes, f.format.Size)
		}
	}
	if len(images) == 0 {
		return nil
	}
	answers, err := t.disassemble(words, sizes)
	if err != nil {
		return err
	}
	// The disassembler prints some width even where it knows none that fits.
	var b batch
	for _, guess := range answers {
		b.ask(guess.text, func(a answer) {
			for _, f := range images {
				if t.same(f, a) {
					width := countRegisters(parseStatement(a.text).operands[1])
					f.modifiers["a16"] = f.modifiers["a16"] || f.format.Field("a16").Get(a.word) != 0
					f.addresses[f.format.Field("a16").Get(a.word)*dims+f.format.Field("dim").Get(a.word)] = strconv.FormatInt(int64(width), 16)[0]
				}
			}
		})
	}
	return b.run(t.llvm)
}

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/gen/internal/isagen"
)

func isDual(format *isagen.Format) bool { return strings.HasPrefix(format.Name, "VOPD") }

// findDual adds the forms of VOPD. Only their opcodes are asked for: each has the operands of a VOP1 or VOP2 form.
// It adds those forms to plain, since an architecture may keep an operation only in VOPD.
func (t *target) findDual(known map[string]bool, plain map[string]*form) error {
	formats := [2]*isagen.Format{t.enc.Format(t.index, "VOPD"), t.enc.Format(t.index, "VOPD_Y")}
	if formats[0] == nil {
		return nil
	}
	for _, f := range t.forms {
		if f.format.Name == "VOP1" || f.format.Name == "VOP2" {
			plain[f.op] = f
		}
	}
	for half, format := range formats {
		var words []isagen.Word
		for opcode := range opcodeCount(format) {
			words = append(words, format.Word(opcode))
		}
		answers, err := llvm{t.path, t.processor, 32}.disassemble(words, slices.Repeat([]int{format.Size}, len(words)))
		if err != nil {
			return err
		}
		for _, a := range answers {
			texts := strings.Split(a.text, " :: ")
			if len(texts) != len(formats) {
				continue
			}
			f := &form{format: format, sample: answer{a.text, format.Word(format.Field("op").Get(a.word)), a.size}}
			f.mnemonic = parseStatement(texts[half]).mnemonic
			f.op = t.rules.oldest(strings.Replace(f.mnemonic, "dual_", "", 1), known)
			like := plain[f.op]
			for _, r := range t.rules.matching("dual", f.op) {
				like = plain[r.args[0]]
			}
			if like == nil {
				return fmt.Errorf("%s: %s is like no VOP1 or VOP2 operation: add a dual rule", t.processor, f.mnemonic)
			}
			f.operands = slices.Clone(like.operands)
			for i := range f.operands {
				if f.operands[i].Field == "vcc" {
					f.operands[i].Flags = "h"
				}
			}
			t.forms = append(t.forms, f)
		}
	}
	return nil
}

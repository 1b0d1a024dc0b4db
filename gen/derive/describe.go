package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/gen/internal/isagen"
)

// describe combines what was learnt about a form with the rules. The row has no opcodes yet.
func (t *target) describe(f *form) (*isagen.Row, error) {
	row := &isagen.Row{Mnemonic: f.op, Format: f.format.Name, Suffix: f.suffix, Addresses: string(f.addresses)}
	if f.mnemonic != f.op {
		row.Spelling = f.mnemonic
	}
	for _, r := range t.rules.matching("runs", f.op) {
		row.Addresses += "/" + strings.Join(r.args, "/")
	}
	for _, r := range t.rules.matching("family", f.format.Name, f.op) {
		row.Family = r.args[0]
	}
	for _, m := range t.enc.Modifiers {
		if f.modifiers[m.Field] {
			row.Modifiers = append(row.Modifiers, m.Field)
		}
	}
	for _, step := range []func(*form, *isagen.Row) error{t.giveRoles, t.giveTypes, t.findSettings} {
		if err := step(f, row); err != nil {
			return nil, fmt.Errorf("%s: %q: %w", t.processor, f.sample.text, err)
		}
	}
	return row, nil
}

func (t *target) giveRoles(f *form, row *isagen.Row) error {
	roles := t.rules.settings("role", f.op, f.mnemonic)
	byRole := map[string]isagen.Operand{}
	for i, o := range f.operands {
		o.Role = roles[o.Field]
		switch {
		case o.Field == "":
			return fmt.Errorf("operand %d is in no field", i)
		case o.Syntax != "" && o.Role != "" && (o.Field == "simm16" || o.Syntax == "gpr_idx" || o.Syntax == "sendmsg"):
			o.Width, o.Flags = 1, "k"
		case o.Syntax != "":
			o.Role = ""
		case o.Field == "vcc" && i == 0:
			o.Role = "Dst"
		case o.Field == "vcc" && i == len(f.operands)-1:
			o.Role = "Src2"
		case o.Field == "vcc":
			o.Role = "SDst"
		case o.Role == "":
			return fmt.Errorf("field %s has no role", o.Field)
		}
		o.Flags = among(o.Flags, "vsilnaxktcodh")
		byRole[o.Role] = o
		row.Operands = append(row.Operands, o)
	}
	for _, r := range t.rules.matching("implicit", f.op) {
		like := byRole[r.args[len(r.args)-1]]
		o := isagen.Operand{Role: r.args[0], Field: r.args[1], Width: cmp.Or(like.Width, 2), Flags: among(like.Flags, "tcod") + "h"}
		if o.Role == "Dst" && len(t.rules.matching("halved", f.op)) > 0 {
			o.Width /= 2
		}
		row.Operands = append(row.Operands, o)
	}
	for i, o := range row.Operands {
		if o.Role == "Dst" && len(t.rules.matching("returns", f.op)) > 0 {
			row.Operands[i].Flags += "g"
		}
	}
	return nil
}

// among returns those of some flags that are in a list, once each and in its order.
func among(flags, list string) string {
	return strings.Map(func(flag rune) rune {
		if strings.ContainsRune(flags, flag) {
			return flag
		}
		return -1
	}, list)
}

var typePattern = regexp.MustCompile(`^([biuf]|bf)(4|8|16|24|32|64)$`)

// namedTypes returns the types that a mnemonic gives its destination and sources.
func namedTypes(mnemonic string) (dst, src string) {
	dst, src = "", "B32"
	for word := range strings.SplitSeq(mnemonic, "_") {
		if m := typePattern.FindStringSubmatch(word); m != nil && word != "bf8" {
			if m[2] != "16" && m[2] != "64" {
				m[2] = "32"
			}
			src = strings.ToUpper(m[1]) + m[2]
			dst = cmp.Or(dst, src)
		}
	}
	return cmp.Or(dst, src), src
}

func (t *target) giveTypes(f *form, row *isagen.Row) error {
	alu := strings.HasPrefix(f.format.Name, "SOP") || strings.HasPrefix(f.op, "v_")
	dst, src := namedTypes(f.op)
	types := t.rules.settings("type", f.op)
	for i := range row.Operands {
		o := &row.Operands[i]
		switch {
		case o.Role == "":
			continue
		case !alu, row.Family == "Matrix" && (o.Role == "Src0" || o.Role == "Src1"):
			o.Type = "B32"
			continue
		case row.Family == "Matrix":
			o.Type = dst
			if o.Role == "Src2" {
				o.Type = cmp.Or(types[o.Role], dst)
			}
			continue
		case o.Role == "Dst":
			o.Type = cmp.Or(types[o.Role], dst)
		default:
			o.Type = cmp.Or(types[o.Role], src)
		}
		if strings.Contains(o.Flags, "t") && !strings.HasSuffix(o.Type, "16") {
			o.Type = "U16"
		}
		if wide := strings.HasSuffix(o.Type, "64") || o.Type == "Mask" || o.Type == "F32x2"; wide != (o.Width == 2) {
			return fmt.Errorf("%s is %d dwords wide, which does not fit type %s: add a type rule", o.Role, o.Width, o.Type)
		}
	}
	return nil
}

// findSettings accounts for every bit in which the sample differs from the
// format's defaults, outside its operands.
func (t *target) findSettings(f *form, row *isagen.Row) error {
	differs := f.format.Word(f.opcode())
	for half, bits := range f.format.Bits() {
		differs[half] = (differs[half] ^ f.sample.word[half]) & bits
	}
	for _, o := range row.Operands {
		field := f.format.Field(o.Field)
		differs[field.Half] &^= field.Mask()
	}
	// Of two fields in the same bits, the one that is not a VGPR reads better.
	fields := slices.Clone(f.format.Fields)
	slices.SortStableFunc(fields, func(a, b isagen.Field) int { return cmp.Compare(a.XOR, b.XOR) })
	for _, field := range fields {
		if differs[field.Half]&field.Mask() != 0 {
			row.Settings = append(row.Settings, isagen.Setting{Field: field.Name, Value: field.Get(f.sample.word)})
			differs[field.Half] &^= field.Mask()
		}
	}
	if differs != (isagen.Word{}) {
		return fmt.Errorf("bits %#x are in no field of %s", differs, f.format.Name)
	}
	return nil
}

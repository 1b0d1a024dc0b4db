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
	row := &isagen.Row{Mnemonic: f.mnemonic, Format: f.format.Name, Suffix: f.suffix, Addresses: string(f.addresses)}
	for _, r := range t.rules.matching("family", f.format.Name, f.mnemonic) {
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
	roles := t.rules.settings("role", f.mnemonic)
	widths := map[string]int{}
	for i, o := range f.operands {
		o.Role = roles[o.Field]
		switch {
		case o.Field == "":
			return fmt.Errorf("operand %d is in no field", i)
		case o.Syntax != "" && o.Role != "" && (o.Field == "simm16" || o.Syntax == "gpr_idx"):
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
		o.Flags = strings.Map(func(flag rune) rune {
			if strings.ContainsRune(o.Flags, flag) {
				return flag
			}
			return -1
		}, "vsilnaxk")
		widths[o.Role] = o.Width
		row.Operands = append(row.Operands, o)
	}
	for _, r := range t.rules.matching("implicit", f.mnemonic) {
		o := isagen.Operand{Role: r.args[0], Field: r.args[1], Width: cmp.Or(widths[r.args[len(r.args)-1]], 2), Flags: "h"}
		if o.Role == "Dst" && len(t.rules.matching("halved", f.mnemonic)) > 0 {
			o.Width /= 2
		}
		row.Operands = append(row.Operands, o)
	}
	for i, o := range row.Operands {
		if o.Role == "Dst" && len(t.rules.matching("returns", f.mnemonic)) > 0 {
			row.Operands[i].Flags += "g"
		}
	}
	return nil
}

var typePattern = regexp.MustCompile(`^([biuf])(4|8|16|24|32|64)$`)

// namedTypes returns the types that a mnemonic gives its destination and sources.
func namedTypes(mnemonic string) (dst, src string) {
	dst, src = "", "B32"
	for word := range strings.SplitSeq(mnemonic, "_") {
		if m := typePattern.FindStringSubmatch(word); m != nil {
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
	alu := strings.HasPrefix(f.format.Name, "SOP") || strings.HasPrefix(f.mnemonic, "v_")
	dst, src := namedTypes(f.mnemonic)
	types := t.rules.settings("type", f.mnemonic)
	for i := range row.Operands {
		o := &row.Operands[i]
		switch {
		case o.Role == "":
			continue
		case !alu:
			o.Type = "B32"
			continue
		case o.Role == "Dst":
			o.Type = cmp.Or(types[o.Role], dst)
		default:
			o.Type = cmp.Or(types[o.Role], src)
		}
		if wide := strings.HasSuffix(o.Type, "64") || o.Type == "Mask"; wide != (o.Width == 2) {
			return fmt.Errorf("%s is %d dwords wide, which does not fit type %s: add a type rule", o.Role, o.Width, o.Type)
		}
	}
	return nil
}

// findSettings accounts for every bit in which the sample differs from the
// format's defaults, outside its operands.
func (t *target) findSettings(f *form, row *isagen.Row) error {
	differs := f.sample.word ^ f.format.Word(f.opcode())
	if f.format.Size == 4 {
		differs &= 1<<32 - 1
	}
	for _, o := range row.Operands {
		differs &^= f.format.Field(o.Field).Mask()
	}
	// Of two fields in the same bits, the one that is not a VGPR reads better.
	fields := slices.Clone(f.format.Fields)
	slices.SortStableFunc(fields, func(a, b isagen.Field) int { return cmp.Compare(a.XOR, b.XOR) })
	for _, field := range fields {
		if differs&field.Mask() != 0 {
			row.Settings = append(row.Settings, isagen.Setting{Field: field.Name, Value: field.Get(f.sample.word)})
			differs &^= field.Mask()
		}
	}
	if differs != 0 {
		return fmt.Errorf("bits %#x are in no field of %s", differs, f.format.Name)
	}
	return nil
}

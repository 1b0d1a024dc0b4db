package oracle

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// Instructions that the manuals define by others: the dual ones, and floats in SGPRs.

// dual runs two operations, each on the registers as they were before both.
func (m *Machine) dual(inst *isa.Inst) Result {
	first, y := &m.Vectors[inst.Args[isa.Dst].Reg], inst.Second()
	before := *first
	result := operations[inst.Op](m, inst)
	after := *first
	*first = before
	second := operations[y.Op](m, &y)
	*first = after
	result.Open, result.Subnormal = result.Open|second.Open, result.Subnormal|second.Subnormal
	// A Result describes one destination.
	for index := range int(inst.Wave) {
		result.Open |= bit(second.allowed != nil && second.allowed[index] != nil) << index
	}
	return result
}

// inOneLane runs a vector operation on scalar operands, whatever EXEC is. A 16-bit result clears the other half.
func inOneLane(op isa.Op, source kind, opSel uint8) operation {
	return func(m *Machine, inst *isa.Inst) Result {
		if m.spare == nil {
			m.spare = new(Machine)
		}
		one, moved := m.spare, *inst
		one.Mode, one.Scalars[isa.ExecLo], one.Vectors[0][0] = m.Mode, 1, 0
		moved.Op, moved.Encoding, moved.OpSel, moved.Args[isa.Dst] = op, isa.VOP3, opSel, isa.Operand{Kind: isa.Scalar}
		for role := isa.Src0; role <= isa.Src2; role++ {
			o := &moved.Args[role]
			one.Vectors[role][0] = uint32(m.read(inst, o, source, 0))
			o.Kind, o.Reg = isa.Vector, isa.Reg(role)
		}
		result := one.Execute(&moved)
		if op.Family() == isa.FamilyCompare {
			m.SCC = one.Scalars[0] != 0
		} else {
			m.setScalars(inst.Args[isa.Dst].Reg, 32, uint64(one.Vectors[0][0]))
		}
		// What holds for that lane holds for any that copies the result.
		result.Open, result.Subnormal = -result.Open, -result.Subnormal
		if result.allowed != nil {
			copy(result.allowed[:], slices.Repeat(result.allowed[:1], len(result.allowed)))
		}
		return result
	}
}

func init() {
	scalarFloat := regexp.MustCompile(`^(?:v_)?s_(\w*_f(?:16|32)(?:_[iu]32)?)$`)
	respell := strings.NewReplacer("cvt_hi_", "cvt_", "pk_rtz", "pkrtz")
	for op := range isa.Op(isa.NumOps) {
		if match := scalarFloat.FindStringSubmatch(op.String()); match != nil {
			twin, _ := isa.LookupOp("v_" + respell.Replace(match[1]))
			define(match[0], inOneLane(twin, kindOf(match[0]), uint8(bit(op == isa.SCvtHiF32F16))))
		}
	}
}

package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/oracle"
)

const outputWords = 1 << outputShift / 4

// A verdict is how one case fared.
type verdict struct {
	compared, wrong int
	// first describes the first wrong lane.
	first string
}

// interpret runs one group on the oracle, and fills in the result of each step.
func (p *Program) interpret(m *oracle.Machine, inputs []row, group int, results []oracle.Result) {
	exec := uint64(1)<<p.lanes - 1
	m.Scalars[isa.ExecLo], m.Scalars[isa.ExecHi] = uint32(exec), uint32(exec>>32)
	copy(m.Scalars[scalarInputs:], inputs[group][:columns])
	for lane := range p.lanes {
		for c, word := range inputs[group*p.lanes+lane][:columns] {
			m.Vectors[int(vectorInputs)+c][lane] = word
		}
	}
	for i := range p.steps {
		results[i] = m.Execute(&p.steps[i])
	}

}

// compare runs the oracle on the first rows, and holds a device's output to it.
// Lanes that meet a subnormal count only if subnormals is set.
func (p *Program) compare(mode oracle.Mode, inputs []row, rows int, output []uint32, subnormals bool) []verdict {
	verdicts := make([]verdict, len(p.checks))
	results := make([]oracle.Result, len(p.steps))
	m := new(oracle.Machine)
	for group := range rows / p.lanes {
		m.Mode = mode
		p.interpret(m, inputs, group, results)
		var want []uint32
		for i := range p.checks {
			k, v := &p.checks[i], &verdicts[i]
			result := &results[k.step]
			for lane := range p.lanes {
				if result.Open>>lane&1 != 0 || result.Subnormal>>lane&1 != 0 && !subnormals {
					continue
				}
				at := group*p.lanes + lane
				got := output[at*outputWords+k.first:][:k.count]
				want = want[:0]
				for slot := range k.count {
					want = append(want, m.Vectors[int(firstSlot)+k.first+slot][lane])
				}
				v.compared++
				if slices.Equal(got, want) || slices.Equal(got[k.direct:], want[k.direct:]) && result.Allows(lane, got[:k.direct]) {
					continue
				}
				if v.wrong++; v.wrong == 1 {
					v.first = fmt.Sprintf("lane %d: %s: got %#x, want %#x %s",
						lane, k.describeInputs(&inputs[at], &inputs[group]), got, want, result.Describe(lane))
				}
			}
		}
	}
	return verdicts
}

func (k *check) describeInputs(lane, wave *row) string {
	if k.constants != nil {
		lane, wave = k.constants, k.constants
	}
	var parts []string
	for n, role := range sources {
		o, inputs := k.Inst.Args[role], lane
		if o.Kind == isa.Scalar {
			inputs = wave
		}
		first := k.column(n)
		switch {
		case o.Kind == isa.None || o.IsConstant() || o.Type == isa.Mask:
			continue
		case k.form.Operands[role] == 0:
		case o.Kind == isa.Scalar:
			first = column(o.Reg - scalarInputs)
		default:
			first = column(o.Reg - vectorInputs)
		}
		x := uint64(inputs[first])
		if o.Width > 1 {
			x |= uint64(inputs[first+1]) << 32
		}
		parts = append(parts, fmt.Sprintf("%v=%#x", role, x))
	}
	if k.Inst.Op.Family() == isa.FamilyScalarALU {
		return strings.Join(parts, " ") + fmt.Sprintf(" old=%#x scc=%d", wave[old], wave[flags]>>8&1)
	}
	if k.readsMask() && !k.scalarMask {
		parts = append(parts, fmt.Sprint("mask=", lane[flags]>>31))
	}
	if k.Masked && lane[active] == 0 {
		parts = append(parts, "inactive")
	}
	return strings.Join(parts, " ") + fmt.Sprintf(" old=%#x", lane[old])
}

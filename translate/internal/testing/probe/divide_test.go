package probe

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/oracle"
)

// The oracle departs from the manuals' text for the steps of a division. That
// its steps add up to a correctly rounded quotient shows it right to do so.
func TestModelDivides(t *testing.T) {
	trial := Trial{Target: kit.GFX1030W64, Mode: oracle.Mode{Floats: 0xf0}}
	p, inputs := trial.divisions(), makeRows(1)
	m, output := &oracle.Machine{Mode: trial.Mode}, make([]uint32, len(inputs)*outputWords)
	for group := range len(inputs) / p.lanes {
		p.interpret(m, inputs, group, make([]oracle.Result, len(p.steps)))
		for lane := range p.lanes {
			for slot := range p.used {
				output[(group*p.lanes+lane)*outputWords+slot] = m.Vectors[int(firstSlot)+slot][lane]
			}
		}
	}
	trial.checkQuotients(t, inputs, output, true)
}

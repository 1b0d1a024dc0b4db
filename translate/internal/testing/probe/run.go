package probe

import (
	"cmp"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/oracle"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A Trial says how to run cases on a device and compare them with the oracle.
type Trial struct {
	Target  kit.Target
	Mode    oracle.Mode
	Options translate.Options
	Seed    uint64
	// Rows is the number of sets of inputs, a multiple of 64 up to [AllRows].
	Rows int
	// Constant sets the inputs from literals, so that the translator can work
	// the results out. Each case then gets one row.
	Constant bool
	// Host, if set, takes the place of the device.
	Host kit.Host
}

// A Tally counts what trials compared.
type Tally struct {
	Programs, Cases, Values int
}

// class sorts cases so that a few do not decide the wave model or the warnings of many.
func (c *Case) class() int {
	switch op := c.Inst.Op; {
	case op.Family() == isa.FamilyScalarALU:
		return 0
	case c.scalarMask || c.Inst.Encoding.Extension() != 0 || named(op, "lane", "mbcnt"):
		return 1
	}
	class := 2
	for _, o := range c.Inst.Args {
		class = max(class, map[isa.Type]int{isa.F16: 3, isa.F16x2: 3, isa.F64: 4, isa.F32: 5}[o.Type])
	}
	return class
}

// Run fails the test for each case that does not translate or that gives a wrong value.
func (tr Trial) Run(t *testing.T, cases []Case, tally *Tally) {
	t.Helper()
	if tr.Target.Arch.Generation() >= 12 {
		tr.Mode.IEEE, tr.Mode.DX10Clamp = false, true
	}
	inputs := makeRows(tr.Seed)
	cases = slices.Clone(cases)
	slices.SortStableFunc(cases, func(a, b Case) int { return cmp.Compare(a.class(), b.class()) })
	for len(cases) > 0 {
		cases = cases[tr.runSome(t, inputs, cases, tally):]
	}
}

// build makes a program of the first cases, as many as fit and are of one class.
func (tr Trial) build(inputs []row, cases []Case, tally *Tally) *Program {
	// One lane is enough to see a scalar result, and leaves room for more rows.
	lanes := int(tr.Target.Wave)
	if cases[0].class() == 0 {
		lanes = 1
	}
	p := NewProgram(tr.Target, lanes)
	if tr.Mode.FP16Overflow {
		p.setMode(overflowField, 1)
	}
	for i, c := range cases {
		if p.Full() || !p.reaches(c) || c.class() != cases[0].class() {
			break
		}
		if tr.Constant {
			p.constants = &inputs[(tally.Cases+i)%len(inputs)]
		}
		p.Add(c)
	}
	return p
}

// runSome runs one program's worth of cases, and returns how many that was.
func (tr Trial) runSome(t *testing.T, inputs []row, cases []Case, tally *Tally) int {
	t.Helper()
	p := tr.build(inputs, cases, tally)
	cases = cases[:len(p.checks)]
	rows := tr.Rows
	if tr.Constant {
		rows = p.lanes
	}
	outcome, err := tr.dispatch(t, p, inputs, rows)
	if err != nil && len(cases) == 1 {
		t.Errorf("%v: %v", cases[0].Inst, err)
	} else if err != nil {
		failed := t.Failed()
		tr.runSome(t, inputs, cases[:len(cases)/2], tally)
		tr.runSome(t, inputs, cases[len(cases)/2:], tally)
		if !failed && !t.Failed() {
			t.Errorf("%v and the %d cases after it: %v", cases[0].Inst, len(cases)-1, err)
		}
	}
	if err != nil {
		return len(cases)
	}

	warned := warnsOfSubnormals(outcome)
	if warned && tr.Options.ExactDenormals {
		t.Errorf("%v and the cases after it: subnormals were to be exact, but: %+v", cases[0].Inst, outcome.Reflection.Warnings)
	}
	tally.Programs++
	// The bit is reserved before the Vega manual, and setting it there must change nothing.
	tr.Mode.FP16Overflow = tr.Mode.FP16Overflow && tr.Target.Arch.Generation() >= 9
	for i, v := range p.compare(tr.Mode, inputs, rows, outcome.Buffers["out"], !warned) {
		tally.Cases, tally.Values = tally.Cases+1, tally.Values+v.compared
		// Only a subnormal constant, under a warning, can leave nothing to compare.
		if v.compared == 0 && rows == AllRows && !slices.ContainsFunc(cases[i].Inst.Args[:], isa.Operand.IsConstant) {
			t.Errorf("%v: no value was compared", p.steps[p.checks[i].step])
		}
		if v.wrong > 0 {
			t.Errorf("%v: %d of %d wrong (%v model); %s", p.steps[p.checks[i].step], v.wrong, v.compared, outcome.Reflection.Wave.Model, v.first)
		}
	}
	return len(cases)
}

func (tr Trial) dispatch(t *testing.T, p *Program, inputs []row, rows int) (*kit.Outcome, error) {
	t.Helper()
	code, err := p.Finish(kit.Modes(tr.Mode.Floats, tr.Mode.IEEE, tr.Mode.DX10Clamp))
	if err != nil {
		return nil, err
	}
	var words []uint32
	for _, row := range inputs[:rows] {
		words = append(words, row[:]...)
	}
	options := tr.Options
	options.Addressing = cmp.Or(options.Addressing, reflection.Direct)
	return cmp.Or[kit.Host](tr.Host, kit.Vulkan{}).Try(t, code, kit.Job{
		Buffers: []kit.Buffer{{Name: "in", Words: words}, {Name: "out", Words: make([]uint32, rows*outputWords)}},
		Grid:    [3]uint32{uint32(rows), 1, 1},
		Options: options,
	})
}

func warnsOfSubnormals(outcome *kit.Outcome) bool {
	return slices.ContainsFunc(outcome.Reflection.Warnings, func(w reflection.Warning) bool { return w.Kind == reflection.WarnDenormals })
}

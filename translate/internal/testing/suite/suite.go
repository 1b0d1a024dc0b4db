// Package suite holds what the end-to-end tests of the translator share.
// The tests are in the packages below it, one for each subject.
package suite

import (
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// ModuleText validates a program's module, and returns it as text with the kinds of its warnings, sorted.
func ModuleText(t *testing.T, p *program.Program, o translate.Options) (text string, warnings []reflection.WarningKind) {
	result, err := kit.Validate(t, p, o)
	if err != nil {
		t.Fatal(err)
	}
	module, err := spirv.Parse(result.Words)
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range result.Reflection.Warnings {
		warnings = append(warnings, w.Kind)
	}
	slices.Sort(warnings)
	return module.String(), warnings
}

// BitIf returns a word whose bit n is c.
func BitIf(c bool, n int) uint32 {
	if c {
		return 1 << n
	}
	return 0
}

// SweepOptions has each wave model, with the other options spread among them.
// A subgroup of 64 holds any wave, so the lane model refuses nothing.
var SweepOptions = []translate.Options{
	{Model: reflection.Lane, Device: translate.Device{SubgroupSize: 64}},
	{Model: reflection.Split, Device: translate.Device{SubgroupSize: 8}, Addressing: reflection.Paged},
	{Model: reflection.Whole, ExactDenormals: true},
}

// ReachLDS lists the operations that a stage without a workgroup refuses; TestLDSNeedsAWorkgroup holds it to that.
func ReachLDS() []isa.Op {
	var ops []isa.Op
	for op := isa.Op(1); op < isa.NumOps; op++ {
		touchesNone := op == isa.DsSwizzleB32 || op == isa.DsPermuteB32 || op == isa.DsBpermuteB32 || op == isa.DsBpermuteFiB32 ||
			op == isa.DsNop || op == isa.DsOrderedCount
		if op.Family() == isa.FamilyLDS && !touchesNone || op == isa.BufferStoreLdsDword {
			ops = append(ops, op)
		}
	}
	return ops
}

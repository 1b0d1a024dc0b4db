package memory

import (
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// TestKeptBodiesSuitEachArchitecture uses a routine in which gfx810 differs from the rest of its generation.
func TestKeptBodiesSuitEachArchitecture(t *testing.T) {
	var kept Bodies
	routine := decodeTexel.of(ir.Global.Sized(16))
	for _, arch := range isa.Archs() {
		context := program.DefaultContext(arch, program.StageCompute)
		u := &unit.Unit{Context: &context}
		if kept.Of(u, routine).Func.String() != new(Bodies).Of(u, routine).Func.String() {
			t.Errorf("%v gets the body of another architecture", arch)
		}
	}
}

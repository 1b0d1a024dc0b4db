package routines

import (
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// TestKeptBodiesSuitEachSetting uses routines whose bodies differ with the architecture, the addressing and the float rules.
func TestKeptBodiesSuitEachSetting(t *testing.T) {
	var towardZero ir.FloatRules
	towardZero.Of(ir.F32).Rounding = ir.TowardZero
	settings := []Setting{{Arch: isa.GFX900, Paged: true}, {Arch: isa.GFX900, Floats: towardZero}}
	for _, arch := range isa.Archs() {
		settings = append(settings, Setting{Arch: arch})
	}
	var kept Cache
	for _, r := range []ir.Routine{
		ir.DecodeTexel.For(ir.Global.Sized(16)), ir.ReadBuffer.For(ir.Global.Sized(4)),
		ir.FloatRoutine{Kind: ir.HalfFMA, From: ir.F16, To: ir.F16}.Routine(),
	} {
		distinct := map[string]bool{}
		for _, s := range settings {
			body := kept.Body(r, s)
			if err := body.Func.Verify(ir.InRoutine); err != nil {
				t.Errorf("%v under %+v: %v", r, s, err)
			}
			if body.Func.String() != new(Cache).Body(r, s).Func.String() {
				t.Errorf("%v under %+v gets the body of another setting", r, s)
			}
			distinct[body.Func.String()] = true
		}
		if len(distinct) < 2 {
			t.Errorf("%v has one body under all settings, so it shows nothing", r)
		}
	}
}

func TestFloatBodiesAreSharedByArchitectures(t *testing.T) {
	var kept Cache
	add := ir.FloatRoutine{Kind: ir.SoftAdd, From: ir.F32, To: ir.F32}
	first := kept.Body(add.Routine(), Setting{Arch: isa.GFX700})
	add.Dividing = true
	if kept.Body(add.Routine(), Setting{Arch: isa.GFX1030, Paged: true}) != first {
		t.Error("the same body was built twice")
	}
}

package fixed_test

import (
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/fixed"
)

// The counts are those of the Vulkan specification's chapter on tessellation. Package suite/pipeline runs the modules.
func TestMostOfAPatch(t *testing.T) {
	for _, c := range []struct {
		domain             program.Domain
		spacing            program.Spacing
		topology           program.DomainTopology
		factor             float32
		points, primitives uint32
	}{
		{program.DomainQuads, program.SpacingInteger, program.DomainClockwise, 0, 65 * 65, 2 * 64 * 64},
		{program.DomainQuads, program.SpacingFractionalEven, program.DomainPoints, 5, 7 * 7, 7 * 7},
		{program.DomainQuads, program.SpacingPowerOfTwo, program.DomainClockwise, 5, 9 * 9, 2 * 8 * 8},
		{program.DomainTriangles, program.SpacingInteger, program.DomainClockwise, 4, 12 + 6 + 1, 24},
		{program.DomainTriangles, program.SpacingFractionalOdd, program.DomainCounterClockwise, 4, 15 + 9 + 3, 37},
		{program.DomainIsolines, program.SpacingInteger, program.DomainLines, 0, 64 * 65, 64 * 64},
	} {
		state := program.Tessellation{Domain: c.domain, Spacing: c.spacing, Topology: c.topology, MaxFactor: c.factor}
		// A bound may be generous, but the work memory grows with it.
		if points, primitives := (fixed.Tessellator{Tessellation: &state}).Most(); points < c.points || primitives < c.primitives || points > 2*c.points || primitives > 2*c.primitives {
			t.Errorf("%+v has at most %d points and %d primitives", c, points, primitives)
		}
	}
}

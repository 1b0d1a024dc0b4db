package fixed

import (
	"cmp"
	"math"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Tessellator is the state of the hardware's tessellator.
type Tessellator struct {
	*program.Tessellation
	// HullPatches is the number in a hull workgroup.
	HullPatches uint32
	// ControlWord says that one comes before the factors of each hull workgroup.
	ControlWord bool
	// StreamsOut says that its primitives go straight to stream out.
	StreamsOut bool
	// PushOffset is where a module's parameters start.
	PushOffset uint32
}

// factorCounts has the number of a domain's outer and inner factors.
var factorCounts = map[program.Domain]struct{ outer, inner uint32 }{
	program.DomainIsolines: {2, 0}, program.DomainTriangles: {3, 1}, program.DomainQuads: {4, 2},
}

// The hardware's largest factor.
const largestFactor = 64

// factorWords returns the words before a workgroup's first patch in the ring, and those of each patch.
func (t Tessellator) factorWords() (before, each uint32) {
	if t.ControlWord {
		before = 1
	}
	return before, factorCounts[t.Domain].outer + factorCounts[t.Domain].inner
}

// FactorBytes is the size of a hull workgroup's window in the ring of factors.
func (t Tessellator) FactorBytes() uint32 {
	before, each := t.factorWords()
	const alignment = 1 << ir.RingAlignment
	return (4*(before+each*t.HullPatches) + alignment - 1) &^ (alignment - 1)
}

// readFactors returns a patch's outer and inner factors within the context's limits, and whether it is culled.
// Factors are compared by their bits, which do not depend on what a device makes of NaNs and subnormals.
func (t Tessellator) readFactors(w *writer, patch word) (outer, inner []word, culled cond) {
	const infinity, smallestNormal = 0x7f800000, 0x00800000
	before, each := t.factorWords()
	patches := t.HullPatches
	first := w.ring(ir.Factors).at(patch.over(patches).times(t.FactorBytes() / 4).add(patch.modulo(patches).times(each)).plus(int32(before)))
	least, most := w.k(math.Float32bits(max(t.MinFactor, 1))), w.k(math.Float32bits(max(cmp.Or(t.MaxFactor, largestFactor), 1)))
	culled = w.truth(false)
	for i := range each {
		bits := first.load(int(i))
		positive := bits.plus(-smallestNormal).below(w.k(infinity - smallestNormal + 1))
		bits = positive.pick(bits, least).most(least).least(most)
		// The number of isolines is always whole, and no more than that.
		if t.Spacing == program.SpacingPowerOfTwo && (t.Domain != program.DomainIsolines || i == 0) {
			bits = bits.plus(smallestNormal - 1).over(smallestNormal).times(smallestNormal)
		}
		if i < factorCounts[t.Domain].outer {
			outer, culled = append(outer, bits), culled.or(positive.not())
		} else {
			inner = append(inner, bits)
		}
	}
	return outer, inner, culled
}

// EmptyVertex returns the vertex shader before [Tessellator.Control], which draws one vertex for each patch.
func EmptyVertex() (Module, error) {
	return start(spirv.ExecutionModelVertex, "patch", 0).finish()
}

// ControlPushBytes is the size of the parameters of [Tessellator.Control].
const ControlPushBytes = 8

// Control returns the control shader that gives the device's tessellator the factors in the ring.
func (t Tessellator) Control() (Module, error) {
	w := start(spirv.ExecutionModelTessellationControl, "factors", t.PushOffset, addressWords(ir.Factors)...)
	w.ExecutionMode(w.main, spirv.ExecutionModeOutputVertices(1))
	w.out.Features = append(w.out.Features, reflection.TessellationShader)
	outer, inner, culled := t.readFactors(w, w.input(spirv.BuiltInPrimitiveId))
	if t.Domain == program.DomainIsolines {
		outer[0], outer[1] = outer[1], outer[0]
	}
	for _, level := range [...]struct {
		which   spirv.BuiltIn
		length  uint32
		factors []word
	}{{spirv.BuiltInTessLevelOuter, 4, outer}, {spirv.BuiltInTessLevelInner, 2, inner}} {
		levels := w.builtIn(spirv.StorageClassOutput, w.TypeArray(w.f32, w.ConstU32(level.length)), level.which)
		w.Decorate(levels, spirv.DecorationPatch())
		for i, bits := range level.factors {
			w.Store(w.AccessChain(w.TypePointer(spirv.StorageClassOutput, w.f32), levels, w.ConstU32(uint32(i))), culled.pick(w.k(0), bits).asFloat().id)
		}
	}
	return w.finish()
}

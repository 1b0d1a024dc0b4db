package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Vulkan itself brings invocations together after a branch only where a whole workgroup, or a whole primitive, came to
// it together. A wave that is a subgroup or a quad goes its own way, so it counts on the execution modes declared here.
// RequireFullQuadsKHR is not among them: a quad operation or a derivative anywhere in a module launches the helpers.

const (
	untold          = "the device cannot be told to "
	subgroupsMayLag = untold + "reconverge a subgroup after a branch; the whole model does not count on that"
	quadsMayLag     = untold + "reconverge a quad after a branch"
	quadsMayNotPart = untold + "take derivatives in a branch that only some quads of a primitive take"
)

func (e *emitter) declareReconvergence() {
	switch {
	case e.layout.Subgroup != 0:
		// Every branch of the guest's is uniform in the subgroup, so either mode will do.
		if maximal, uniform := e.reconverge(); !maximal && !uniform {
			e.warn(report.NoSite, reflection.WarnReconvergence, subgroupsMayLag)
		}
	case e.layout.Quad:
		e.reconvergeQuads()
	}
}

func (e *emitter) reconvergeQuads() {
	exchange, derivative := e.quadWorkApart()
	if exchange == ir.None {
		return
	}
	if maximal, _ := e.reconverge(); !maximal {
		e.warn(e.f.At(exchange).Site, reflection.WarnReconvergence, quadsMayLag)
	}
	if derivative != ir.None && !e.declareIfOffered(reflection.ShaderQuadControl, spirv.ExecutionModeQuadDerivativesKHR()) {
		e.warn(e.f.At(derivative).Site, reflection.WarnReconvergence, quadsMayNotPart)
	}
}

// reconverge declares the modes of reconvergence that the stage has, and reports which those are.
func (e *emitter) reconverge() (maximal, uniform bool) {
	maximal = e.declareIfOffered(reflection.ShaderMaximalReconvergence, spirv.ExecutionModeMaximallyReconvergesKHR())
	uniform = !e.u.Device.LacksSubgroups &&
		e.declareIfOffered(reflection.ShaderSubgroupUniformControlFlow, spirv.ExecutionModeSubgroupUniformControlFlowKHR())
	return maximal, uniform
}

func (e *emitter) declareIfOffered(f reflection.Feature, mode spirv.ExecutionMode) bool {
	if !e.u.Device.Has(f) {
		return false
	}
	e.ExecutionMode(e.main, mode)
	e.need(f)
	return true
}

// quadWorkApart finds work across a quad in a block that only a part of a primitive may come to:
// the first of any kind, and the first that takes derivatives.
func (e *emitter) quadWorkApart() (exchange, derivative ir.Value) {
	// Blocks are in topological order, so the invocations may be apart until the furthest target of a branch that
	// parts them, and in all of a loop that holds one. From then on any phi may differ, and so any branch.
	until, parted := ir.BlockID(0), false
	parts := func(b *ir.Block) bool { return b.Kind == ir.Branch && (parted || e.f.At(b.Cond).Varying) }
	for b := range ir.BlockID(len(e.f.Blocks)) {
		block := &e.f.Blocks[b]
		if block.Kind == ir.Dead {
			continue
		}
		if e.f.IsHeader(b) && block.Outer == ir.NoBlock {
			for inner := b; inner <= block.End; inner++ {
				if parts(&e.f.Blocks[inner]) {
					until, parted = max(until, block.End+1), true
				}
			}
		}
		apart := b < until
		for i, values := 0, e.schedule.Values(b); apart && i < len(values); i++ {
			op := e.f.Op(values[i])
			if exchange == ir.None && (op.Is(ir.Quad) || op == ir.QuadSwap || op == ir.QuadBroadcast) {
				exchange = values[i]
			}
			if op.Is(ir.Quad) {
				return exchange, values[i]
			}
		}
		if apart || parts(block) {
			parted = true
			for _, to := range block.Targets() {
				until = max(until, to)
			}
		}
	}
	return exchange, ir.None
}

package fixed

import (
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// streamWords are the parameters that countedBefore reads.
var streamWords = append(addressWords(ir.StreamCounts), reflection.BatchFirstPrimitive, reflection.BatchFirstInstance)

// countedBefore returns the primitives that a stream has had in the draw's earlier batches.
func (w *writer) countedBefore(stream uint32) word {
	first := w.batch(reflection.BatchFirstPrimitive).is(0).and(w.batch(reflection.BatchFirstInstance).is(0))
	return first.pick(w.k(0), w.ring(ir.StreamCounts).load(int(stream)))
}

// NumberPrimitives returns a pass of one workgroup that ends each list of a geometry shader's lanes with the number of its first primitive.
func NumberPrimitives(g *unit.Graphics, state *program.Geometry, pushOffset uint32) (Module, error) {
	const invocations = 128
	counts := []uint32{reflection.BatchPrimitives, reflection.BatchInstances}
	if g.Tessellated {
		counts = addressWords(ir.Commands)
	}
	w := start(spirv.ExecutionModelGLCompute, "stream_numbers", pushOffset, slices.Concat(streamWords, addressWords(ir.Emitted), counts)...)
	w.workgroup(invocations)
	lanes, streams, words := g.Primitives*g.Invocations, g.ListedStreams(state), g.ListWords(state)
	own, all, sums := w.input(spirv.BuiltInLocalInvocationIndex), w.geometryGroups(g).times(lanes), w.shared(invocations)
	// Each invocation takes a run of lanes.
	share := all.overUp(invocations)
	first, end := own.mul(share), own.plus(1).mul(share).least(all)
	totals := slices.Repeat([]word{w.k(0)}, len(state.StreamOffsets))
	for i, stream := range streams {
		list := func(lane word) address {
			inWindow := lane.modulo(lanes).times(uint32(len(streams))).plus(int32(i)).times(words)
			return w.ring(ir.Emitted).at(lane.over(lanes).times(g.Windows[ir.Emitted] / 4).add(inWindow))
		}
		sum, number := w.variable(w.k(0)), w.variable(w.countedBefore(stream))
		w.loop(first, end, 1, func(lane word) { sum.add(list(lane).load(0)) })
		sums.set(own, sum.get())
		w.barrier()
		w.loop(w.k(0), own, 1, func(other word) { number.add(sums.get(other)) })
		w.loop(first, end, 1, func(lane word) {
			list(lane).at(w.k(words - 1)).store(number.get())
			number.add(list(lane).load(0))
		})
		totals[stream] = number.get()
		w.barrier()
	}
	own.is(invocations - 1).then(func() { w.ring(ir.StreamCounts).store(totals...) })
	return w.finish()
}

// geometryGroups returns the number of the geometry shader's workgroups in the batch.
func (w *writer) geometryGroups(g *unit.Graphics) word {
	if g.Tessellated {
		return w.ring(ir.Commands).load(0)
	}
	primitives, instances := w.batch(reflection.BatchPrimitives), w.batch(reflection.BatchInstances)
	if g.ByInstance {
		return primitives.overUp(g.Primitives).mul(instances)
	}
	return primitives.mul(instances).overUp(g.Primitives)
}

package fixed

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The sizes of the tessellator's records.
const (
	// StartBytes is that of a patch's first point, its first primitive, and the end of its hull workgroup's primitives.
	StartBytes = 16
	// PointBytes is that of a point's u and v, its patch, and that end again.
	PointBytes = 16
	// CommandBytes has room for any indirect command.
	CommandBytes = 32
)

// A Command is an indirect dispatch or draw, whose count is Each for every group of the tessellator's primitives.
type Command struct {
	Each uint32
	// Groups says that it is a dispatch or a draw of meshes, whose third word is a size and not an offset.
	Groups bool
}

// Count returns the first of the tessellator's two passes, which is one workgroup. It finds where each patch's
// output starts and writes the commands of later passes. Each hull workgroup's primitives start a group of the given size.
func (t Tessellator) Count(group uint32, commands []Command) (Module, error) {
	parameters := append(addressWords(ir.Factors, ir.PatchStarts, ir.Commands), reflection.BatchPrimitives, reflection.BatchInstances)
	if t.StreamsOut {
		parameters = append(parameters, streamWords...)
	}
	w := start(spirv.ExecutionModelGLCompute, "tessellator_count", t.PushOffset, parameters...)
	patches := t.HullPatches
	w.workgroup(patches)
	own, all := w.input(spirv.BuiltInLocalInvocationIndex), w.batch(reflection.BatchPrimitives).mul(w.batch(reflection.BatchInstances))
	sizes := [2]shared{w.shared(patches), w.shared(patches)}
	points, primitives := w.variable(w.k(0)), w.variable(w.k(0))
	w.loop(w.k(0), all, patches, func(first word) {
		number := first.add(own)
		// The window has room for every patch that the last hull workgroup lacks.
		p := t.readPatch(w, number)
		sizes[0].set(own, p.points)
		sizes[1].set(own, p.primitives)
		w.barrier()
		firstPoint, firstPrimitive := w.variable(w.k(0)), w.variable(w.k(0))
		w.loop(w.k(0), all.sub(first).least(w.k(patches)), 1, func(i word) {
			firstPoint.set(i.equals(own).pick(points.get(), firstPoint.get()))
			firstPrimitive.set(i.equals(own).pick(primitives.get(), firstPrimitive.get()))
			points.add(sizes[0].get(i))
			primitives.add(sizes[1].get(i))
		})
		number.below(all).then(func() {
			w.ring(ir.PatchStarts).at(number.times(StartBytes/4)).store(firstPoint.get(), firstPrimitive.get(), primitives.get())
		})
		primitives.set(primitives.get().overUp(group).times(group))
		w.barrier()
	})
	own.is(0).then(func() {
		if t.StreamsOut {
			before, none := w.countedBefore(0), w.k(0)
			w.ring(ir.StreamCounts).store(before.add(primitives.get()), none, none, none, before)
		}
		for i, c := range commands {
			w.ring(ir.Commands).at(w.k(uint32(i)*CommandBytes/4)).store(primitives.get().over(group).times(c.Each), w.k(1), w.truth(c.Groups).bit(), w.k(0), w.k(0))
		}
	})
	return w.finish()
}

package ir

import "slices"

// Redirect turns the edge from one block to old into an edge to another, whose phis take
// the operands, in order. Neither target may start a loop, and old must have a second predecessor.
func (f *Func) Redirect(from, old, to BlockID, operands []Value) {
	left, joined := &f.Blocks[old], &f.Blocks[to]
	edge := f.PredIndex(from, old)
	for phi := range f.Phis(old) {
		f.Insts[phi].Args[1] = Value(len(slices.Delete(f.Args(phi), edge, edge+1)))
	}
	left.Preds = slices.Delete(left.Preds, edge, edge+1)

	edge, _ = slices.BinarySearch(joined.Preds, from)
	for phi := range f.Phis(to) {
		args, at := f.Args(phi), len(f.lists)
		f.reserveList(len(args) + 1)
		f.lists = append(append(append(f.lists, args[:edge]...), operands[0]), args[edge:]...)
		f.Insts[phi].Args[0], f.Insts[phi].Args[1], operands = Value(at), Value(len(args)+1), operands[1:]
	}
	joined.Preds = slices.Insert(append(f.NewPreds(len(joined.Preds)+1), joined.Preds...), edge, from)

	succs := f.Blocks[from].Targets()
	succs[slices.Index(succs, old)] = to
}

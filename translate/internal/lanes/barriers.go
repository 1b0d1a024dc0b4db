package lanes

import "github.com/wavelift/wavelift/translate/internal/ir"

// WavesCanPart reports whether the waves of a workgroup may come to their
// barriers by different ways. The hardware counts arrivals at any barrier, as
// devices do for subgroups, but the invocations of one subgroup must stay together.
func WavesCanPart(f *ir.Func) bool {
	// barriers counts those before each block.
	barriers := make([]int32, len(f.Blocks)+1)
	own := make([]bool, len(f.Insts))
	for again := true; again; {
		again = false
		for v := range f.Next() {
			in := f.At(v)
			differs := in.Op == ir.WaveID || in.Op.Is(ir.CrossLane) || in.Varying
			for _, a := range f.Args(v) {
				differs = differs || own[a]
			}
			again = again || differs && !own[v] && in.Op == ir.Phi && f.IsHeader(in.Block)
			own[v] = differs
		}
	}
	for v := range f.Next() {
		if in := f.At(v); in.Op == ir.Barrier {
			barriers[in.Block+1]++
		}
	}
	for b := range f.Blocks {
		barriers[b+1] += barriers[b]
	}
	// From a branch of the wave's own, ways stay apart until no edge passes over a block.
	until := ir.NoBlock
	for b := range ir.BlockID(len(f.Blocks)) {
		block := &f.Blocks[b]
		if b < until && barriers[b+1] > barriers[b] {
			return true
		}
		if b >= until && (block.Kind != ir.Branch || !own[block.Cond]) {
			continue
		}
		for _, s := range block.Targets() {
			for loop := block.Loop; loop != ir.NoBlock && (s <= loop || !f.Encloses(loop, s)); loop = f.Blocks[loop].Outer {
				if barriers[f.Blocks[loop].End+1] > barriers[loop] {
					return true
				}
			}
			until = max(until, s)
		}
	}
	return false
}

package rings

import "github.com/wavelift/wavelift/translate/internal/ir"

const reasonAttributes = "it reaches the attribute ring, but is no indexed store of whole words to a param that is known at translation time"

// checkOwnVertex refuses a store to the attribute ring if there is any lane for which it may go to another's vertex.
func (r *Redirector) checkOwnVertex(strays ir.Value) {
	u := r.Unit
	if r.Again || strays == r.ownVertex {
		return
	}
	r.ownVertex = strays
	for thread := range u.Threads() {
		inLane := r.Substituted(strays, func(in *ir.Inst) ir.Value {
			switch in.Op {
			case ir.ThreadID:
				return r.U32(thread)
			case ir.WaveID:
				return r.U32(thread / u.Wave)
			case ir.LaneID:
				return r.U32(thread % u.Wave)
			}
			return ir.None
		})
		if inLane != ir.False {
			r.refuse("it stores a param in the attribute ring at an index that is not plainly its lane's number in the workgroup")
			return
		}
	}
}

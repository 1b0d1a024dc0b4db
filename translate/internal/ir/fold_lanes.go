package ir

// foldLanes holds the rules for work across lanes.
func (f *Func) foldLanes(in *Inst) Value {
	x := in.Args[0]
	switch uniform := !f.Insts[x].Varying; {
	case in.Op == LaneBit:
		return f.foldLaneBit(x)
	case in.Op == Ballot && uniform: // ballot(uniform) => uniform ? all ones : 0
		return f.Select(x, f.Const(in.Type, in.Type.Ones()), f.Const(in.Type, 0))
	case in.Op == Ballot && f.Op(x) == LaneBit: // ballot(lane_bit(m)) => m
		return f.Arg(x, 0)
	case in.Op == Any && f.Op(x) == LaneBit: // any(lane_bit(m)) => m != 0
		return f.NonZero(f.Arg(x, 0))
	case in.Op == Any && f.Op(x) == And && !uniform: // any(uniform & a) => uniform & any(a)
		for i := range 2 {
			if !f.Insts[f.Arg(x, i)].Varying {
				return f.And(f.Arg(x, i), f.Make(Any, Bool, 0, f.Arg(x, 1-i)))
			}
		}
	case in.Op == Any && (f.Op(x) == Present || f.Op(x) == Covered): // no wave is launched empty
		return True
	case in.Op == QuadAny && (f.Op(x) == Present || f.Op(x) == Covered): // nor is a quad
		return f.Make(Present, Bool, 0)
	case in.Op == QuadAny && f.Op(x) == QuadAny: // quad_any(quad_any(a)) => quad_any(a)
		return x
	case in.Op == Shuffle && f.Op(in.Args[1]) == LaneID: // shuffle(x, lane_id) => x
		return x
	case in.Op != Ballot && uniform: // a uniform value is the same in any other lane
		return x
	}
	return None
}

func (f *Func) foldLaneBit(mask Value) Value {
	switch in := &f.Insts[mask]; {
	case in.Op == Ballot: // lane_bit(ballot(c)) => c
		return in.Args[0]
	case in.Max == 0: // lane_bit(0) => false
		return False
	case in.Op == Const && in.Max == in.Type.Ones(): // lane_bit(all ones) => true
		return True
	}
	return None
}

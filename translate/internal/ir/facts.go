package ir

import "math/bits"

// smear returns the largest number with no more bits than x.
func smear(x uint64) uint64 { return 1<<bits.Len64(x) - 1 }

// derive sets what is known of a value from what is known of its operands.
func (f *Func) derive(in *Inst, args []Value, anyVaries bool) {
	in.Varying = in.Op.Is(PerLane) || in.Op == Phi && f.Divergent || anyVaries && !in.Op.Is(Uniform)
	in.Max, in.Align = in.Type.Ones(), 0
	switch {
	case in.Op.IsMemory():
		memoryFacts(in)
	case in.Op == Undef:
		in.Max, in.Align = 0, 64
	case in.Type == Bool || in.Type >= Vec2 || in.Op >= firstFloatOp:
	case in.Op == Phi:
		f.bound(in, args)
	case in.Op == Select || in.Op == Masked:
		f.bound(in, args[1:3])
	default:
		f.boundInteger(in)
	}
}

// bound sets the facts of a value that is one of the choices.
func (f *Func) bound(in *Inst, choices []Value) {
	in.Max, in.Align = 0, 64
	for _, a := range choices {
		in.Max, in.Align = max(in.Max, f.Insts[a].Max), min(in.Align, f.Insts[a].Align)
	}
}

func (f *Func) boundInteger(in *Inst) {
	x, y := &f.Insts[in.Args[0]], &f.Insts[in.Args[1]]
	ones, width := in.Max, uint64(in.Type.Width())
	switch in.Op {
	case Param:
		in.Align = Parameter(in.Imm).Alignment()
	case LaneID, ThreadID, WaveID, WaveCount, Builtin:
		in.Max = x.Max
	case And:
		in.Max, in.Align = min(x.Max, y.Max), max(x.Align, y.Align)
	case Or, Xor:
		in.Max, in.Align = smear(x.Max|y.Max), min(x.Align, y.Align)
		if sum := x.Max + y.Max; sum >= x.Max {
			in.Max = min(in.Max, sum)
		}
	case Add:
		if sum := x.Max + y.Max; sum >= x.Max && sum <= ones {
			in.Max = sum
		}
		in.Align = min(x.Align, y.Align)
	case Sub:
		if x.Op == Const && x.Max >= y.Max {
			in.Max = x.Max
		}
		in.Align = min(x.Align, y.Align)
	case Mul:
		if hi, lo := bits.Mul64(x.Max, y.Max); hi == 0 && lo <= ones {
			in.Max = lo
		}
		in.Align = min(x.Align+y.Align, 64)
	case MulHiU:
		in.Max = x.Max * y.Max >> 32
	case UDiv:
		if in.Max = x.Max; y.Op == Const && y.Max != 0 {
			in.Max /= y.Max
		}
	case URem:
		in.Max = min(x.Max, y.Max-1)
	case Shl:
		n := min(y.Max, width-1)
		if in.Align = x.Align; y.Op == Const {
			in.Align = min(x.Align+uint8(n), 64)
		}
		if x.Max <= ones>>n {
			in.Max = x.Max << n
		}
	case Shr:
		if in.Max = x.Max; y.Op == Const {
			in.Max >>= y.Max
			in.Align = x.Align - min(x.Align, uint8(y.Max))
		}
	case UMin:
		in.Max, in.Align = min(x.Max, y.Max), min(x.Align, y.Align)
	case UMax, SMin, SMax, WriteLane:
		f.bound(in, in.Args[:2])
	case FieldU:
		offset, n := in.Field()
		in.Max = min(x.Max>>offset, 1<<n-1)
	case BitCount:
		in.Max = uint64(bits.Len64(x.Max))
	case Pack:
		if in.Max, in.Align = y.Max<<32|x.Max, min(x.Align, 32); x.Max == 0 {
			in.Align = min(32+y.Align, 64)
		}
	case Lo:
		in.Max, in.Align = min(x.Max, ones), x.Align
	case Hi:
		in.Max = x.Max >> 32
	case ReadLane, ReadFirst, Shuffle, SubgroupShuffle:
		in.Max, in.Align = x.Max, x.Align
	}
	if in.Align < 64 {
		in.Max &^= 1<<in.Align - 1
	}
}

package ir

import (
	"slices"
	"testing"
)

// Whether the lanes of a wave agree on a result. The lists come from what each operation means, and not from its traits.
var (
	// Each lane has its own, whatever the operands.
	ownResult = []Op{
		Foreign, LaneID, ThreadID, Present, Covered, Builtin, LaneBit, WriteLane, SlotLoad, ScratchLane, Clock, Atomic, BufferAtomic,
		Input, Weight, Interp1, Interp2, Interpolation, Corner, Parameters, Varying, Output, Discard, InputWord, EmitVertex, EndStrip,
		// A sample rests on the quad's other lanes, and another lane may be writing a texel.
		ImageSample, ImageSampleQuad, ImageGather, ImageQueryLevel, ImageLoad, ImageStore, ImageAtomic,
	}
	// The wave has one, whatever the operands.
	wavesResult = []Op{Ballot, Any, ReadLane, ReadFirst, SubgroupBallot, SubgroupAny}
)

func varies(op Op, imm uint32, operandsVary bool) bool {
	var f Func
	f.Reset(0)
	in := Inst{Op: op, Type: I32, Imm: imm}
	f.derive(&in, []Value{Zero, Zero, Zero}, operandsVary)
	return in.Varying
}

func TestUniformityOfEachOperation(t *testing.T) {
	for number, info := range ops {
		op := Op(number)
		if info.name == "" {
			continue
		}
		if got, want := varies(op, 0, false), slices.Contains(ownResult, op); got != want {
			t.Errorf("%v of uniform operands: varying is %t, want %t", op, got, want)
		}
		if got, want := varies(op, 0, true), !slices.Contains(wavesResult, op); got != want {
			t.Errorf("%v of varying operands: varying is %t, want %t", op, got, want)
		}
	}
}

func TestUniformityOfLoads(t *testing.T) {
	for _, op := range []Op{Load, BufferLoad, CallLoad} {
		for access, want := range map[Access]bool{
			Global: false, LDS: false, Flat: false, Global | Scalar: false,
			Scratch: true, Flat | Private: true, // each lane has its own memory at the address
			Global | Coherent: true, // another workgroup may write between two lanes' reads
		} {
			in := Inst{Op: op, Imm: uint32(access)}
			if varies(op, in.Imm, false) != want || in.VariesAlone() != want {
				t.Errorf("%v[%v] at a uniform address: varying is not %t", op, access, want)
			}
		}
	}
}

package spirv_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/spirv"
)

func wantInterface(t *testing.T, entry spirv.Instruction, want ...spirv.Value) {
	t.Helper()
	var got []spirv.Value
	for _, o := range entry.Operands[3:] {
		got = append(got, spirv.Value(o.Words[0]))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%v: %s", entry, diff)
	}
}

func TestInterfaceFollowsVersion(t *testing.T) {
	for _, version := range []spirv.Version{spirv.Version13, spirv.Version14} {
		s := newShader(version, spirv.ExecutionModelVertex)
		in := s.variable(spirv.StorageClassInput, s.f32(), spirv.DecorationLocation(0))
		private := s.variable(spirv.StorageClassPrivate, s.f32())
		out := s.variable(spirv.StorageClassOutput, s.f32(), spirv.DecorationLocation(0))
		s.variable(spirv.StorageClassFunction, s.f32())
		s.Store(private, s.Load(s.f32(), in))
		want := []spirv.Value{in, private, out}
		if version < spirv.Version14 {
			want = []spirv.Value{in, out}
		}
		wantInterface(t, find(s.valid(t), spirv.OpEntryPoint)[0], want...)
	}
}

func TestEachEntryPointGetsWhatItUses(t *testing.T) {
	s := newShader(spirv.Version16, spirv.ExecutionModelVertex)
	index := s.variable(spirv.StorageClassInput, s.u32(), spirv.DecorationBuiltIn(spirv.BuiltInVertexIndex))
	s.Load(s.u32(), index)

	listed := s.variable(spirv.StorageClassInput, s.f32(), spirv.DecorationLocation(0))
	called := s.variable(spirv.StorageClassInput, s.u32(), spirv.DecorationLocation(1))
	helper := s.NewFunc()
	pixel := s.function()
	s.Label()
	s.Load(s.f32(), listed)
	s.FunctionCall(s.TypeVoid(), helper)
	s.end()
	s.Into(helper).Function(s.TypeVoid(), 0, s.TypeFunction(s.TypeVoid()))
	s.Label()
	s.Load(s.u32(), called)
	s.end()
	s.EntryPoint(spirv.ExecutionModelFragment, pixel, "pixel", listed, listed)
	s.ExecutionMode(pixel, spirv.ExecutionModeOriginUpperLeft())

	entries := find(s.valid(t), spirv.OpEntryPoint)
	wantInterface(t, entries[0], index)
	wantInterface(t, entries[1], listed, called)
}

func TestFragmentInputsAreFlat(t *testing.T) {
	s := newShader(spirv.Version16, spirv.ExecutionModelFragment)
	input := func(t spirv.Type, d ...spirv.Decoration) spirv.Value {
		return s.variable(spirv.StorageClassInput, t, d...)
	}
	at := spirv.DecorationLocation
	want := map[string]int{}
	for _, v := range []spirv.Value{
		input(s.u32(), at(0)),
		input(s.TypeVector(s.TypeFloat(64), 2), at(1)),
		input(s.TypeArray(s.TypeVector(s.u32(), 2), s.ConstU32(2)), at(2)),
		input(s.u32(), at(4), spirv.DecorationFlat()),
		input(s.u32(), spirv.DecorationBuiltIn(spirv.BuiltInSampleId)),
	} {
		want[fmt.Sprintf("OpDecorate %%%d Flat", v)] = 1
	}
	input(s.f32(), at(5))
	input(s.TypeBool(), spirv.DecorationBuiltIn(spirv.BuiltInFrontFacing))
	input(s.TypeArray(s.u32(), s.ConstU32(3)), at(6), spirv.DecorationPerVertexKHR())
	s.variable(spirv.StorageClassOutput, s.u32(), at(0))
	block := s.TypeStruct(s.f32(), s.u32(), s.u32())
	s.Decorate(block, spirv.DecorationBlock())
	s.MemberDecorate(block, 2, spirv.DecorationFlat())
	input(block, at(10))
	want[fmt.Sprintf("OpMemberDecorate %%%d 1 Flat", block)] = 1
	want[fmt.Sprintf("OpMemberDecorate %%%d 2 Flat", block)] = 1

	got := map[string]int{}
	for _, in := range s.valid(t).Instructions {
		if n := len(in.Operands); n > 0 && in.Operands[n-1].String() == "Flat" {
			got[in.String()]++
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

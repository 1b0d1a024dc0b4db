package arguments_test

import (
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/arguments"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// kernel has the packet in s[0:1] and the arguments in s[2:3], in workgroups of 8×4×2.
func kernel() *unit.Unit {
	return &unit.Unit{
		Group: [3]uint32{8, 4, 2}, PointerAlign: 4, Device: unit.Device{PushBytes: 128},
		Program: &program.Program{Kernel: &program.Kernel{
			UserSGPRs: program.DispatchPtr | program.KernargPtr, KernargBytes: 28,
			Args: []program.Arg{
				{Offset: 0, Size: 8, Kind: program.ArgGlobalBuffer},
				{Offset: 8, Size: 4, Kind: program.ArgByValue},
				{Offset: 12, Size: 2, Kind: program.ArgHiddenGroupSizeX},
				{Offset: 14, Size: 2, Kind: program.ArgHiddenGroupSizeY},
				{Offset: 16, Size: 2, Kind: program.ArgHiddenRemainderX},
				{Offset: 18, Size: 2, Kind: program.ArgHiddenRemainderY},
				{Offset: 24, Size: 4, Kind: program.ArgHiddenSharedBase},
			},
		}},
	}
}

type loader struct {
	arguments.Arguments
	f *ir.Func
}

func start(u *unit.Unit) *loader {
	l := &loader{f: passtest.NewFunc()}
	l.Start(u)
	return l
}

func (l *loader) address(pointer program.UserSGPRs, offset uint64) ir.Value {
	return l.f.Binary(ir.Add, l.Pointer(l.f, pointer), l.f.Const(ir.I64, offset))
}

// dword returns what takes the place of a load, or None if it must stay one.
func (l *loader) dword(pointer program.UserSGPRs, offset uint64) ir.Value {
	v, ok := l.Load(l.f, ir.Global.Sized(4), l.address(pointer, offset))
	if !ok {
		return ir.None
	}
	return v
}

func TestLoadsBecomeParametersOrConstants(t *testing.T) {
	l := start(kernel())
	f := l.f
	for _, c := range []struct {
		name    string
		pointer program.UserSGPRs
		offset  uint64
		want    ir.Value
	}{
		{"a value", program.KernargPtr, 8, f.Param(ir.KernelArgument + 2)},
		{"a pointer, with its alignment", program.KernargPtr, 0, f.Param(ir.KernelArgument.Aligned(4))},
		{"the hidden group size", program.KernargPtr, 12, f.U32(4<<16 | 8)},
		{"the remainders of whole groups", program.KernargPtr, 16, ir.Zero},
		// HSA's packet has three 16-bit workgroup sizes from byte 4, the grid from byte 12, and 64 bytes in all.
		{"the packet's group size", program.DispatchPtr, 4, f.U32(4<<16 | 8)},
		{"the packet's grid", program.DispatchPtr, 12, f.Param(ir.DispatchPacket + 3)},
		{"past the packet", program.DispatchPtr, 64, ir.None},
		{"past the arguments", program.KernargPtr, 28, ir.None},
		{"across two words", program.KernargPtr, 6, ir.None},
	} {
		if got := l.dword(c.pointer, c.offset); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, f.At(got), f.At(c.want))
		}
	}
}

func TestPartialGroupsHaveRemainders(t *testing.T) {
	u := kernel()
	u.Partial = true
	if l := start(u); l.dword(program.KernargPtr, 16) != l.f.Param(ir.KernelArgument+4) {
		t.Error("the remainders are no parameter")
	}
}

func TestALoadStaysOnceThePushConstantsAreFull(t *testing.T) {
	u := kernel()
	u.Device.PushBytes = 20 // two pointers, and one word to spare
	l := start(u)
	first := l.dword(program.KernargPtr, 8)
	if first == ir.None || l.dword(program.KernargPtr, 4) != ir.None {
		t.Error("want room for the first word, and none for the second")
	}
	if l.dword(program.KernargPtr, 8) != first || l.dword(program.KernargPtr, 12) == ir.None {
		t.Error("a word that is a parameter already, or a constant, needs no room")
	}
}

func TestOnlyReadingAnApertureTellsOfIt(t *testing.T) {
	l := start(kernel())
	if l.dword(program.KernargPtr, 8); l.ReadsApertures {
		t.Error("a plain argument tells of the apertures")
	}
	if v := l.dword(program.KernargPtr, 24); !l.f.IsConst(v, uint64(reflection.SharedAperture)) || !l.ReadsApertures {
		t.Errorf("the shared base is %+v, and ReadsApertures %t", l.f.At(v), l.ReadsApertures)
	}
}

func TestHoldTellsArgumentsFromWhatTheyPointTo(t *testing.T) {
	u := kernel()
	l := start(u)
	buffer := l.f.Pack(l.dword(program.KernargPtr, 0), l.dword(program.KernargPtr, 4))
	if !arguments.Hold(u, l.f, l.address(program.KernargPtr, 8)) || arguments.Hold(u, l.f, buffer) {
		t.Error("want the segment held, and a buffer argument not")
	}
}

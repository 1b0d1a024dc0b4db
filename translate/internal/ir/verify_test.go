package ir

import (
	"strings"
	"testing"
)

// A sample has a value of each type, in a function of one block.
type sample struct {
	*Func
	flag, word, wide, four Value
}

func newSample() sample {
	s := sample{Func: new(Func)}
	s.Reset(0)
	s.Blocks = append(s.Blocks, Block{Kind: Exit, Loop: NoBlock, Outer: NoBlock})
	s.Open(0)
	s.word, s.wide = s.Param(UserData), s.Param64(UserData+2)
	s.flag, s.four = s.NonZero(s.word), s.Vector(s.word, Zero, s.word, Zero)
	return s
}

// raw makes a live value without the folder, which takes its operands to be right.
func (s sample) raw(op Op, t Type, imm uint32, args ...Value) {
	in := Inst{Op: op, Type: t, Imm: imm}
	copy(in.Args[:], args)
	var v Value
	if op.Is(Listed) {
		v = s.MakeListed(op, t, imm, args)
	} else {
		v = s.add(&in)
	}
	s.Blocks[0].Cond = v // which keeps it live
	s.Close()
}

func TestVerifierHoldsValuesToTheOpTable(t *testing.T) {
	global, lds := uint32(Global.Sized(4)), uint32(LDS.Sized(4))
	flush := uint32(FloatRoutine{Kind: Flush, From: F32, To: F32}.Routine())
	for _, c := range []struct {
		name  string
		phase Phase
		make  func(s sample)
		want  string
	}{
		{"an add", Lifted, func(s sample) { s.raw(Add, I32, 0, s.word, s.word) }, ""},
		{"an add of one operand", Lifted, func(s sample) { s.raw(Add, I32, 0, s.word) }, "it has 1 operands, not 2"},
		{"an add of three", Lifted, func(s sample) { s.raw(Add, I32, 0, s.word, s.word, s.word) }, "it has 3 operands, not 2"},
		{"an add of two widths", Lifted, func(s sample) { s.raw(Add, I64, 0, s.wide, s.word) }, "operand 1 is i32, not as the result"},
		{"an add of booleans", Lifted, func(s sample) { s.raw(Add, Bool, 0, s.flag, s.flag) }, "its result is bool, not an integer"},
		{"an add with an immediate", Lifted, func(s sample) { s.raw(Add, I32, 1, s.word, s.word) }, "its immediate, 0x1, means nothing"},
		{"a store", Lifted, func(s sample) { s.raw(Store, Void, global, s.flag, s.wide, s.word) }, ""},
		{"a store to a boolean", Lifted, func(s sample) { s.raw(Store, Void, global, s.flag, s.flag, s.word) }, "operand 1 is bool, not an address"},
		{"a store of a boolean", Lifted, func(s sample) { s.raw(Store, Void, global, s.flag, s.wide, s.flag) }, "operand 2 is bool"},
		{"a store of too much", Lifted, func(s sample) { s.raw(Store, Void, global, s.flag, s.wide, s.four) }, "operand 2 is vec4"},
		{"a store under a word", Lifted, func(s sample) { s.raw(Store, Void, global, s.word, s.wide, s.word) }, "operand 0 is i32, not a boolean"},
		{"a wide address in LDS", Lifted, func(s sample) { s.raw(Load, I32, lds, s.flag, s.wide) }, "operand 1 is i64, not an address"},
		{"a lowered flat load", Lowered, func(s sample) { s.raw(Load, I32, uint32(Flat.Sized(4)), s.flag, s.wide) }, "no access is flat"},
		{"a ballot", Lowered, func(s sample) { s.raw(Ballot, I64, 0, s.flag) }, ""},
		{"a mapped ballot", Mapped, func(s sample) { s.raw(Ballot, I64, 0, s.flag) }, "cannot exist in the mapped phase"},
		{"a lifted subgroup vote", Lifted, func(s sample) { s.raw(SubgroupAny, Bool, 0, s.flag) }, "cannot exist in the lifted phase"},
		{"an argument of a program", Mapped, func(s sample) { s.raw(Argument, I32, 0) }, "cannot exist in the mapped phase"},
		{"a short vector", Lifted, func(s sample) { s.raw(Vector, Vec3, 0, s.word, s.word) }, "it has 2 operands, not 3"},
		{"a word past a vector", Lifted, func(s sample) { s.raw(Word, I32, 4, s.four) }, "means nothing"},
		{"a field past a word", Lifted, func(s sample) { s.raw(FieldU, I32, 30|4<<8, s.word) }, "means nothing"},
		{"a call", Lifted, func(s sample) { s.raw(Call, F32, flush, s.word) }, ""},
		{"a call with too much", Lifted, func(s sample) { s.raw(Call, F32, flush, s.word, s.word) }, "it has 2 operands, not 1"},
		{"a call of the wrong width", Lifted, func(s sample) { s.raw(Call, F32, flush, s.wide) }, "operand 0 is i64, not a word"},
		{"a call of nothing", Lifted, func(s sample) { s.raw(Call, F32, 0, s.word) }, "means nothing"},
	} {
		s := newSample()
		c.make(s)
		switch err := s.Verify(c.phase); {
		case c.want == "" && err != nil:
			t.Errorf("%s: %v", c.name, err)
		case c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)):
			t.Errorf("%s: got %v, want an error with %q", c.name, err, c.want)
		}
	}
}

func TestEveryOpHasARow(t *testing.T) {
	for _, family := range [][2]Op{{Const, SlotStore}, {FAdd, FIsNaN}, {Load, Outcome}, {Input, EndStrip}, {ImageDescriptor, BufferWords}} {
		for op := family[0]; op <= family[1]; op++ {
			if row := &ops[op]; row.name == "" || row.phases == 0 != (op == Foreign) || (row.signature.result == 0) != (row.immediate == aRoutine) {
				t.Errorf("op %d (%s) has the row %+v", op, op, *row)
			}
		}
	}
}

func TestPrintedValuesNameThings(t *testing.T) {
	s := newSample()
	s.Expand = func(*Func, FloatRoutine, [4]Value) Value { return None }
	half := s.Call(FloatRoutine{Kind: HalfTowardZero, From: F32, To: F16}, s.Varying(3, 1, AtCentroid))
	operands := make([]Value, ImageOperands)
	for i := range operands {
		operands[i] = Zero
	}
	operands[0], operands[ImageCoordinates], operands[ImageLevel] = True, half, s.FieldU(s.word, 8, 4)
	texel := s.MakeListed(ImageSample, Vec4, uint32(ImageHasLevel.Bound(1, 2)), operands)
	s.Make(Store, Void, uint32((LDS | Shared).Sized(16).Aligned(4)), True, Zero, texel)
	s.MakeListed(Output, Void, uint32(OutColor+1), []Value{True, Zero, half})
	s.Close()
	const want = `b0:
	s1 i32 = param[user_data 0] @0
	v2 f32 = varying[location3.y centroid] @0
	v3 f16 = call[half_toward_zero f32] v2 @0
	s4 i32 = field_u[11:8] s1 @0
	v5 vec4 = image_sample[level image_binding=1 sampler_binding=2] true x=v3 level=s4 @0
	store[lds bytes=16 align=16 shared] true 0 v5 @0
	output[mrt1] true v3 @0
	exit
`
	if got := s.String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

package ir

import (
	"math/rand/v2"
	"testing"
)

// A term is a value with what it must be for each of a few inputs, worked out without the folder.
type term struct {
	v    Value
	want [8]uint64
}

// interpret evaluates a value, with parameter n as inputs[n], and checks the facts of all that it rests on.
func interpret(t *testing.T, f *Func, v Value, inputs []uint64, known map[Value]uint64) uint64 {
	if got, ok := known[v]; ok || v == None {
		return got
	}
	in := f.At(v)
	x, y := interpret(t, f, in.Args[0], inputs, known), interpret(t, f, in.Args[1], inputs, known)
	got := meaning(in, f.Type(in.Args[0]), x, y)
	switch in.Op {
	case Const:
		got = in.Max
	case Param:
		got = inputs[in.Imm]
	case Select:
		got = [2]uint64{interpret(t, f, in.Args[2], inputs, known), y}[x]
	}
	if got &= in.Type.Ones(); got > in.Max || in.Align < 64 && got&(1<<in.Align-1) != 0 {
		t.Fatalf("%s is %#x, against its facts %+v", in.Op, got, in)
	}
	known[v] = got
	return got
}

// TestFoldingKeepsValues builds random expressions, and compares what the folder makes of each with its plain meaning.
func TestFoldingKeepsValues(t *testing.T) {
	constants := []uint64{0, 1, 2, 3, 4, 8, 16, 31, 32, 33, 63, 0xff, 0xffff, 0xff00, 0xffff0000, 1 << 31, 1<<32 - 1, 1<<32 - 4, 1 << 32, 1<<64 - 1}
	ops := []Op{And, And, Or, Xor, Not, Add, Add, Sub, Mul, MulHiU, MulHiS, Shl, Shl, Shr, Shr, Sar, UMin, UMax, SMin, SMax,
		FieldU, FieldS, BitCount, BitReverse, FindLSB, FindMSB, Eq, ULt, ULt, SLt, Pack, Lo, Hi, Select, Select}
	var f Func
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0))
		f.Reset(0)
		var inputs [8][]uint64
		pool := map[Type][]term{}
		for i := range 3 {
			param := term{v: f.Param(Parameter(i))}
			for row := range inputs {
				param.want[row] = [2]uint64{random.Uint64(), constants[random.IntN(len(constants))]}[row%2] & I32.Ones()
				inputs[row] = append(inputs[row], param.want[row])
			}
			pool[I32] = append(pool[I32], param)
		}
		pick := func(of Type) term {
			if n := len(pool[of]); n > 0 && random.IntN(4) != 0 {
				return pool[of][n-1-random.IntN(min(n, 4))]
			}
			k := constants[random.IntN(len(constants))] & of.Ones()
			return term{f.Const(of, k), [8]uint64{k, k, k, k, k, k, k, k}}
		}
		apply := func(in Inst, operand Type, args ...term) term {
			var made term
			for i, a := range args {
				in.Args[i] = a.v
			}
			for row := range made.want {
				if made.want[row] = meaning(&in, operand, args[0].want[row], args[min(1, len(args)-1)].want[row]); in.Op == Select {
					made.want[row] = args[2-args[0].want[row]].want[row]
				}
				made.want[row] &= in.Type.Ones()
			}
			made.v = f.make(&in)
			pool[in.Type] = append(pool[in.Type], made)
			return made
		}
		for range 40 {
			applyRandom(random, ops[random.IntN(len(ops))], pick, apply)
		}
		for row := range inputs {
			known := map[Value]uint64{}
			for _, terms := range pool {
				for _, made := range terms {
					if got := interpret(t, &f, made.v, inputs[row], known); got != made.want[row] {
						t.Fatalf("seed %d: value %d, %+v, is %#x, want %#x", seed, made.v, f.At(made.v), got, made.want[row])
					}
				}
			}
		}
	}
}

func applyRandom(random *rand.Rand, op Op, pick func(Type) term, apply func(Inst, Type, ...term) term) {
	width := [...]Type{I32, I32, I32, I64}[random.IntN(4)]
	if op <= Not && random.IntN(4) == 0 {
		width = Bool
	}
	switch op {
	case Select:
		apply(Inst{Op: op, Type: width}, width, pick(Bool), pick(width), pick(width))
	case Not:
		apply(Inst{Op: op, Type: width}, width, pick(width))
	case FieldU, FieldS, BitCount, BitReverse, FindLSB, FindMSB:
		offset := random.Uint32N(4) * 8
		apply(Inst{Op: op, Type: I32, Imm: offset | (1+random.Uint32N(32-offset))<<8}, I32, pick(I32))
	case Shl, Shr, Sar:
		apply(Inst{Op: op, Type: width}, width, pick(width), pick(I32))
	case Eq, ULt, SLt:
		apply(Inst{Op: op, Type: Bool}, width, pick(width), pick(width))
	case Lo, Hi:
		apply(Inst{Op: op, Type: I32}, I64, pick(I64))
	case MulHiU, MulHiS:
		apply(Inst{Op: op, Type: I32}, I32, pick(I32), pick(I32))
	case Pack:
		// A sum with its carry, as the guest writes it.
		x, y, add := pick(I32), pick(I32), Inst{Op: Add, Type: I32}
		sum := apply(add, I32, x, y)
		one := term{None, [8]uint64{1, 1, 1, 1, 1, 1, 1, 1}}
		for one.v == None {
			if k := pick(I32); k.want == one.want {
				one = k
			}
		}
		carry := apply(Inst{Op: Select, Type: I32}, I32, apply(Inst{Op: ULt, Type: Bool}, I32, sum, x), one, term{v: Zero})
		high := apply(add, I32, apply(add, I32, pick(I32), pick(I32)), carry)
		apply(Inst{Op: op, Type: I64}, I32, sum, high)
		apply(Inst{Op: op, Type: I64}, I32, pick(I32), pick(I32))
	default:
		apply(Inst{Op: op, Type: width}, width, pick(width), pick(width))
	}
}

func TestFieldsOfEachPlaceAndWidth(t *testing.T) {
	var f Func
	for op, build := range map[Op]func(Value, uint32, uint32) Value{FieldU: f.FieldU, FieldS: f.FieldS} {
		for offset := range uint32(32) {
			for width := range 33 - offset {
				f.Reset(0)
				for _, x := range []uint64{1<<32 - 1, 0x9e3779b9} {
					want := meaning(&Inst{Op: op, Type: I32, Imm: offset | width<<8}, I32, x, 0)
					for _, operand := range []Value{f.Const(I32, x), f.Param(0)} {
						if got := interpret(t, &f, build(operand, offset, width), []uint64{x}, map[Value]uint64{}); got != want {
							t.Errorf("%v of %#x, %d bits from %d, is %#x, want %#x", op, x, width, offset, got, want)
						}
					}
				}
			}
		}
	}
}

// The emitter takes a Component of nothing but an image access, which a false predicate removes.
func TestComponentOfAnAccessThatNeverHappens(t *testing.T) {
	var f Func
	f.Reset(0)
	texel := f.MakeListed(ImageLoad, Vec4, 0, []Value{False})
	if got := f.Make(Component, F32, 2, texel); got != Zero {
		t.Errorf("got %+v, want zero", f.At(got))
	}
}

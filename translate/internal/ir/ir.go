// Package ir is the translator's SSA form.
//
// A [Func] is two flat slices, of values and of blocks. Pure values float:
// they are folded and mostly numbered as they are made, belong to no block, and are
// placed by a [Schedule]. Phis, memory accesses and lane reads are pinned.
//
// Values are bits. Wherever 32 bits are expected, an I32, an F32 or an F16 (the
// low half, with zeros above) will do, and likewise I64 and F64; the operation
// says how they are read.
//
// The op table gives each operation its operands, their types, its kind of
// immediate and the phases in which it may exist. Every pass keeps to that and
// to these invariants, and [Func.Verify] checks them:
//
//   - A value follows its operands, but for a phi's operands on back edges.
//   - Blocks are in topological order, but for back edges, and each loop is a
//     range of blocks whose header has one entry edge, its first.
//   - A value that changes in a loop leaves it only through a phi.
//   - The last block is the only exit.
package ir

import "iter"

// Value is an index into [Func.Insts].
type Value int32

// The values that every function starts with.
const (
	None Value = iota
	False
	True
	Zero // the 32-bit constant
	firstValue
)

// Type is the type of a value.
type Type uint8

// The types. A vector holds 32-bit words.
const (
	Void Type = iota
	Bool
	I32
	I64
	F16
	F32
	F64
	Vec2
	Vec3
	Vec4
	NumTypes
)

// Bits is the integer type of the same storage: I32 or I64, or t itself if t is no number.
func (t Type) Bits() Type { return typeBits[t%16] }

var typeBits = [16]Type{Bool: Bool, I32: I32, I64: I64, F16: I32, F32: I32, F64: I64, Vec2: Vec2, Vec3: Vec3, Vec4: Vec4}

// IsFloat reports whether t is F16, F32 or F64.
func (t Type) IsFloat() bool { return t >= F16 && t <= F64 }

// Ones is the largest bit pattern of a type.
func (t Type) Ones() uint64 { return ^typeUnused[t%16] }

var typeUnused = [16]uint64{Bool: 1<<64 - 1<<1, F16: 1<<64 - 1<<16, I32: 1<<64 - 1<<32, F32: 1<<64 - 1<<32}

// Width is the number of bits that store a number of type t.
func (t Type) Width() uint32 {
	if t.Bits() == I64 {
		return 64
	}
	return 32
}

// Words is the type of n consecutive words, for n from 1 to 4.
func Words(n int) Type {
	if n == 1 {
		return I32
	}
	return Vec2 + Type(n-2)
}

// Len is the number of words in a vector type, and 1 for any other.
func (t Type) Len() int {
	if t >= Vec2 {
		return int(t-Vec2) + 2
	}
	return 1
}

// Inst defines a value.
type Inst struct {
	Op   Op
	Type Type
	// Varying is false if all lanes of a wave are known to agree.
	Varying bool
	// Align is a number of low bits that are known to be zero.
	Align uint8
	Imm   uint32
	// Args holds the operands, then None. Use [Func.Args], which also serves
	// the operations that keep theirs in a list.
	Args [4]Value
	// Block holds a pinned value. For a floating one it is the earliest block
	// that has all its operands.
	Block BlockID
	// Site is the offset of the guest instruction that the value came from.
	Site uint32
	// Max bounds the bits from above, as an unsigned number. It is the value of a constant.
	Max uint64

	// user starts the list of the values that are numbered with this one, and nextUser continues such a list.
	user, nextUser Value
}

// BlockID is an index into [Func.Blocks].
type BlockID int32

// NoBlock stands for no block, and for the absence of a loop.
const NoBlock BlockID = -1

// Kind is how a block ends.
type Kind uint8

// The kinds of block.
const (
	Dead   Kind = iota // unreachable; it keeps its number
	Jump               // to Succs[0]
	Branch             // to Succs[0] if Cond holds, else to Succs[1], which differs
	Exit
)

// Block is a basic block.
type Block struct {
	Kind Kind
	// Rolled marks a loop that the driver should not unroll.
	Rolled bool
	Cond   Value
	Succs  [2]BlockID
	Preds  []BlockID

	// The values from First up to Last were made while the block was open.
	// Its phis lie before Body.
	First, Body, Last Value

	// Loop is the header of the innermost loop around the block: the block
	// itself if it is a header. A header's Outer is that of the next loop out,
	// End is its loop's last block, and Exec is EXEC at the start of an iteration.
	Loop, Outer, End BlockID
	Exec             Value

	// Site is the offset of the guest instruction that ends the block.
	Site uint32
}

// Targets returns the successors.
func (b *Block) Targets() []BlockID {
	switch b.Kind {
	case Jump:
		return b.Succs[:1]
	case Branch:
		return b.Succs[:]
	}
	return nil
}

// Func is a program. Its storage is kept over [Func.Reset].
type Func struct {
	Insts  []Inst
	Blocks []Block
	// Pinned lists the values that were made pinned, other than phis, for the passes that look at nothing else.
	Pinned []Value
	// Site is given to the values that are made next.
	Site uint32
	// Floats says what float operations may be folded.
	Floats FloatRules
	// Expand builds the body of a float routine in place, which is how a call on constants is folded.
	Expand func(f *Func, r FloatRoutine, args [4]Value) Value
	// Divergent says that lanes can take different branches, so that any phi varies.
	Divergent bool

	lists []Value
	preds []BlockID
	open  BlockID
	numbering
	// sharpened lists the values of which more is known than when they were made, so that they and their users may fold now.
	sharpened []Value
}

// Reset empties f. The hint is roughly the number of values to come.
func (f *Func) Reset(hint int) {
	if cap(f.Insts) < hint {
		f.Insts = make([]Inst, 0, min(hint+hint/8, maxValues()))
	}
	f.Insts = append(f.Insts[:0], Inst{})
	f.Blocks, f.Pinned, f.lists, f.preds = f.Blocks[:0], f.Pinned[:0], f.lists[:0], f.preds[:0]
	f.Site, f.open, f.Divergent, f.sharpened = 0, NoBlock, false, f.sharpened[:0]
	f.reset(hint)
	f.Const(Bool, 0)
	f.Const(Bool, 1)
	f.Const(I32, 0)
}

// refill returns a copy of from, in the storage of old.
func refill[T any](old, from []T) []T { return append(old[:0], from...) }

// Fork makes into a function whose values can be edited without changing f. It shares all else with f, so no value may be made in it.
func (f *Func) Fork(into *Func) {
	insts := refill(into.Insts, f.Insts)
	*into = *f
	into.Insts = insts
}

// Duplicate makes into the same as f, in storage of its own.
func (f *Func) Duplicate(into *Func) {
	old := *into
	*into = *f
	into.Insts, into.Blocks, into.Pinned = refill(old.Insts, f.Insts), refill(old.Blocks, f.Blocks), refill(old.Pinned, f.Pinned)
	into.lists, into.sharpened, into.preds = refill(old.lists, f.lists), refill(old.sharpened, f.sharpened), old.preds[:0]
	into.table, into.hashed = refill(old.table, f.table), refill(old.hashed, f.hashed)
	for b := range into.Blocks {
		block := &into.Blocks[b]
		block.Preds = append(into.NewPreds(len(block.Preds)), block.Preds...)
	}
}

// Cleared returns n zero elements, in the storage of s if it has room.
func Cleared[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	s = s[:n]
	clear(s)
	return s
}

// At returns the definition of v. The pointer is good until the next value is made.
func (f *Func) At(v Value) *Inst { return &f.Insts[v] }

// Op returns the operation that defines v.
func (f *Func) Op(v Value) Op { return f.Insts[v].Op }

// Type returns the type of v.
func (f *Func) Type(v Value) Type { return f.Insts[v].Type }

// Arg returns operand i of v, whose operands must not be in a list.
func (f *Func) Arg(v Value, i int) Value { return f.Insts[v].Args[i] }

// Args returns the operands of v. Those of a phi follow its block's Preds.
func (f *Func) Args(v Value) []Value {
	in := &f.Insts[v]
	if in.Op.Is(Listed) {
		return f.lists[in.Args[0]:][:in.Args[1]]
	}
	n := 0
	for n < len(in.Args) && in.Args[n] != None {
		n++
	}
	return in.Args[:n]
}

// Constant returns the bits of v, and whether v is a constant.
func (f *Func) Constant(v Value) (uint64, bool) {
	in := &f.Insts[v]
	return in.Max, in.Op == Const
}

// IsConst reports whether v is the given constant.
func (f *Func) IsConst(v Value, bits uint64) bool {
	in := &f.Insts[v]
	return in.Op == Const && in.Max == bits
}

// Bytes is the memory that f keeps for values, whether or not they are in use.
func (f *Func) Bytes() int { return cap(f.Insts)*instBytes + 4*cap(f.lists) }

// Next is the value that will be made next.
func (f *Func) Next() Value { return Value(len(f.Insts)) }

// Current is the open block.
func (f *Func) Current() BlockID { return f.open }

// NewPreds returns storage for a list of up to n predecessors.
func (f *Func) NewPreds(n int) []BlockID {
	if cap(f.preds)-len(f.preds) < n {
		f.preds = make([]BlockID, 0, 2*cap(f.preds)+n+64)
	}
	at := len(f.preds)
	f.preds = f.preds[:at+n]
	return f.preds[at : at : at+n]
}

// Open closes the open block and starts b, to which pinned values then go.
func (f *Func) Open(b BlockID) {
	f.Close()
	f.open = b
	first := f.Next()
	if b == 0 {
		first = False
	}
	f.Blocks[b].First, f.Blocks[b].Body = first, first
}

// Close ends the open block's range of values.
func (f *Func) Close() {
	if f.open != NoBlock {
		f.Blocks[f.open].Last = f.Next()
	}
}

// Phis gives the phis of a block.
func (f *Func) Phis(b BlockID) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := f.Blocks[b].First; v < f.Blocks[b].Body; v++ {
			if f.Op(v) == Phi && !yield(v) {
				return
			}
		}
	}
}

// IsHeader reports whether b starts a loop.
func (f *Func) IsHeader(b BlockID) bool { return f.Blocks[b].Loop == b }

// Encloses reports whether b is in the loop of that header. Everything is in NoBlock.
func (f *Func) Encloses(header, b BlockID) bool {
	return header == NoBlock || header <= b && b <= f.Blocks[header].End
}

// Stable reports whether v can be used in b without leaving a loop in which it changes.
func (f *Func) Stable(v Value, b BlockID) bool {
	return f.Encloses(f.Blocks[f.Insts[v].Block].Loop, b)
}

// PredIndex returns the place of from among the predecessors of to.
func (f *Func) PredIndex(from, to BlockID) int {
	// Predecessors are sorted, and a join can have thousands.
	preds := f.Blocks[to].Preds
	lo, hi := 0, len(preds)-1
	for lo < hi {
		if mid := (lo + hi) / 2; preds[mid] < from {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

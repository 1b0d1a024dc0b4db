package memory

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// Routine names a function of the module: a kind, and the access that it is made for.
// It is the Imm of Apply, Fetch and Call.
type Routine uint32

// The kinds, with their arguments. With paged addressing, those that are
// reached through Fetch or Call take the page directory last.
const (
	walkPages     Routine = (1 + iota) << ir.AccessBits // (directory, address)
	storeBytes                                          // (address, four words, bytes)
	retriedAtomic                                       // see Emulation
	lockedAtomic
	updatedValue   // see Update
	readBuffer     // (descriptor, offset, index, scalar offset); the scalar unit has only the first two
	writeBuffer    // the same, and the data
	readPieces     // (descriptor, offset, index, scalar offset, bytes)
	writePieces    // the same, and four words
	checkRange     // (descriptor, offset, index, scalar offset), before generation 10
	findLayout     // (format word)
	decodeTexel    // (layout, format word, four words)
	encodeTexel    // the same
	decodedChannel // (bits, width, number format); see convertChannel
	encodedChannel // the same
)

func (r Routine) of(a ir.Access) Routine { return r | Routine(a) }
func (r Routine) kind() Routine          { return r >> ir.AccessBits << ir.AccessBits }
func (r Routine) access() ir.Access      { return ir.Access(r - r.kind()) }

// maxArguments bounds the operands of a call.
const maxArguments = 8

// call makes a Fetch or a Call. The first operand is the predicate.
func (b *builder) call(op ir.Op, r Routine, t ir.Type, operands ...ir.Value) ir.Value {
	var storage [maxArguments]ir.Value
	args := append(storage[:0], operands...)
	if b.directory != ir.None && r.access().Space() == ir.Global {
		args = append(args, b.directory)
	}
	return b.MakeListed(op, t, uint32(r), args)
}

// Body is the code of a routine: one block of host IR, which may be run again
// and again.
type Body struct {
	Func      ir.Func
	Schedule  ir.Schedule
	Arguments []ir.Value
	// Result is None if the routine gives nothing.
	Result ir.Value
	// Again says whether there is another turn. It is None if there never is.
	Again ir.Value
	// Carried pairs each Carried value with what it is in the next turn.
	Carried [][2]ir.Value

	builder builder
}

// Bodies keeps the routines that have been built, since most programs call the same few.
type Bodies struct{ built map[bodyKey]*Body }

// A bodyKey has all that a body depends on.
type bodyKey struct {
	routine Routine
	arch    isa.Arch
	paged   bool
}

// maxBodies bounds what is kept.
const maxBodies = 256

// Of returns the body of a routine, which must not be changed.
func (all *Bodies) Of(u *unit.Unit, r Routine) *Body {
	key := bodyKey{r, u.Context.Arch, u.Paged}
	if body := all.built[key]; body != nil {
		return body
	}
	if all.built == nil || len(all.built) == maxBodies {
		all.built = map[bodyKey]*Body{}
	}
	body := new(Body)
	body.build(u, r)
	all.built[key] = body
	return body
}

func (body *Body) build(u *unit.Unit, r Routine) {
	f := &body.Func
	f.Reset(128)
	f.Blocks = append(f.Blocks, ir.Block{Kind: ir.Exit, Loop: ir.NoBlock, Outer: ir.NoBlock})
	f.Open(0)
	body.builder = builder{Func: f, u: u, inRoutine: true}
	body.write(r.kind(), r.access())
	body.builder.u = nil
	if f.Type(body.Result) == ir.Void {
		body.Result = ir.None
	}

	var storage [maxArguments]ir.Value
	kept := append(storage[:0], body.Result, body.Again)
	for _, pair := range body.Carried {
		kept = append(kept, pair[1])
	}
	f.MakeListed(ir.Outcome, ir.Void, 0, kept)
	f.Close()
	body.Schedule.Build(f)
}

func (body *Body) argument(t ir.Type) ir.Value {
	v := body.Func.Make(ir.Argument, t, uint32(len(body.Arguments)))
	body.Arguments = append(body.Arguments, v)
	return v
}

// takeDirectory declares the last argument of a routine that reaches guest memory.
func (body *Body) takeDirectory(a ir.Access) {
	if body.builder.u.Paged && a.Space() == ir.Global {
		body.builder.directory = body.argument(ir.I64)
	}
}

// count makes the routine a loop, and returns a number that goes from zero up to, but not to, end.
func (body *Body) count(step int64, end ir.Value) ir.Value {
	f := &body.Func
	n := f.Make(ir.Carried, ir.I32, uint32(len(body.Carried)))
	next := f.AddK(n, step)
	body.Carried, body.Again = append(body.Carried, [2]ir.Value{n, next}), f.ULt(next, end)
	return n
}

func addressType(a ir.Access) ir.Type {
	if a.Space() == ir.Global {
		return ir.I64
	}
	return ir.I32
}

func (body *Body) write(kind Routine, a ir.Access) {
	b := &body.builder
	switch kind {
	case walkPages:
		body.Result = b.walk(body.argument(ir.I64), body.argument(ir.I64))
	case storeBytes:
		address, data, bytes := body.argument(addressType(a)), body.argument(ir.Vec4), body.argument(ir.I32)
		body.takeDirectory(a)
		n := body.count(1, bytes)
		b.store(a, ir.True, b.advance(address, n), b.Shr(b.pick(data, b.ShrK(n, 2)), b.ShlK(n, 3)))
	case updatedValue:
		t := ir.I32
		if a.Bytes() == 8 {
			t = ir.I64
		}
		body.Result = b.update(a, body.argument(t), body.argument(t), body.argument(t))
	case retriedAtomic, lockedAtomic:
		t := ir.I32
		if a.Bytes() == 8 {
			t = ir.I64
		}
		address, data, second := body.argument(addressType(a)), body.argument(t), body.argument(t)
		if kind == lockedAtomic {
			body.Result, body.Again = b.lock(a, address, data, second)
		} else {
			body.Result, body.Again = b.retry(a, address, data, second)
		}
	case checkRange, readBuffer, writeBuffer, readPieces, writePieces:
		body.writeBufferAccess(kind, a)
	case decodedChannel, encodedChannel:
		body.writeChannel(kind, a)
	case findLayout:
		body.Result = b.layoutOf(body.argument(ir.I32))
	case decodeTexel:
		body.Result = b.decode(a, body.argument(ir.I32), body.argument(ir.I32), body.argument(ir.Vec4))
	case encodeTexel:
		body.Result = b.encode(a, body.argument(ir.I32), body.argument(ir.I32), body.argument(ir.Vec4))
	}
}

package memory

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// maxArguments bounds the operands of a call.
const maxArguments = 8

// call makes a CallLoad or a CallStore. The first operand is the predicate.
func (b *builder) call(op ir.Op, r ir.Routine, t ir.Type, operands ...ir.Value) ir.Value {
	var storage [maxArguments]ir.Value
	args := append(storage[:0], operands...)
	if b.directory != ir.None && r.Access().Space() == ir.Global {
		args = append(args, b.directory)
	}
	return b.MakeListed(op, t, uint32(r), args)
}

// A routineBody is a body that is being written.
type routineBody struct {
	*ir.Body
	builder builder
	paged   bool
}

// Body returns the code of a memory routine.
func Body(r ir.Routine, arch isa.Arch, paged, alignsBuffers bool, marks reflection.Marks) *ir.Body {
	body := routineBody{Body: ir.NewBody(), paged: paged}
	body.builder = builder{Func: &body.Func, arch: arch, alignsBuffers: alignsBuffers, inRoutine: true, marks: marks}
	body.write(r.Kind(), r.Access())
	body.Finish(body.Func.Type(body.Result).Bits())
	return body.Body
}

// takeDirectory declares the last argument of a routine that reaches guest memory.
func (body *routineBody) takeDirectory(a ir.Access) {
	if body.paged && a.Space() == ir.Global && !a.Has(ir.Supplied) {
		body.builder.directory = body.Argument(ir.I64)
	}
}

func addressType(a ir.Access) ir.Type {
	if a.Space() == ir.Global {
		return ir.I64
	}
	return ir.I32
}

func (body *routineBody) write(kind ir.RoutineKind, a ir.Access) {
	b := &body.builder
	switch kind {
	case ir.WalkPages:
		body.Result = b.walk(body.Argument(ir.I64), body.Argument(ir.I64))
	case ir.StoreBytes:
		address, data, bytes := body.Argument(addressType(a)), body.Argument(ir.Vec4), body.Argument(ir.I32)
		body.takeDirectory(a)
		n := body.Count(1, bytes)
		b.store(a, ir.True, b.advance(address, n), b.Shr(b.pick(data, b.ShrK(n, 2)), b.ShlK(n, 3)))
	case ir.UpdatedValue:
		t := ir.I32
		if a.Bytes() == 8 {
			t = ir.I64
		}
		body.Result = b.update(a, body.Argument(t), body.Argument(t), body.Argument(t))
	case ir.RetriedAtomic, ir.LockedAtomic:
		t := ir.I32
		if a.Bytes() == 8 {
			t = ir.I64
		}
		address, data, second := body.Argument(addressType(a)), body.Argument(t), body.Argument(t)
		if kind == ir.LockedAtomic {
			body.Result, body.Again = b.lock(a, address, data, second)
		} else {
			body.Result, body.Again = b.retry(a, address, data, second)
		}
	case ir.CheckRange, ir.ReadBuffer, ir.WriteBuffer, ir.ReadPieces, ir.WritePieces:
		body.writeBufferAccess(kind, a)
	case ir.ReadPage, ir.ReadPages:
		body.writePageRead(kind, a)
	case ir.ReadTable, ir.ReadPastTable:
		body.writeTableRead(kind, a)
	case ir.OpenWindow:
		body.writeOpenWindow(a)
	case ir.ReadWindow, ir.ReadPastWindow:
		body.writeWindowRead(kind, a)
	case ir.DecodeChannel, ir.EncodeChannel:
		body.writeChannel(kind, a)
	case ir.FindLayout:
		body.Result = b.layoutOf(body.Argument(ir.I32))
	case ir.DecodeTexel:
		body.Result = b.decode(a, body.Argument(ir.I32), body.Argument(ir.I32), body.Argument(ir.Vec4))
	case ir.EncodeTexel:
		body.Result = b.encode(a, body.Argument(ir.I32), body.Argument(ir.I32), body.Argument(ir.Vec4))
	}
}

// Package rings sends a stage's accesses to the guest's rings where the plan keeps those.
//
// A program finds its ring through a descriptor like any other buffer. But the hardware gives each wave an
// offset in the ring, which no access to it can do without, and so the offset tells them apart. The hardware
// also fixes how each ring is swizzled. Which dword holds what stays the compiler's own affair.
//
// On the general path a ring is memory of the host's, with a window for each workgroup. Around the host's
// geometry shader, the ring before it becomes varyings and the ring after it an array.
package rings

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Redirector redirects accesses. It keeps its storage between uses.
type Redirector struct {
	*ir.Func
	Input
	chip     *guest.Chip
	rewriter ir.Rewriter
	origins
	windows [ir.NumRings]ir.Value
	// grafted has what each value of the copy shader has become, for the vertex at hand.
	grafted []ir.Value
	// ownVertex is the last claim about the attribute ring that was checked.
	ownVertex ir.Value
}

// Input is what the pass needs beside the function.
type Input struct {
	Unit   *unit.Unit
	Report *report.Report
	// Copy is the copy shader that the host's geometry shader takes in.
	Copy *Copy
	// Again says that the program has been through the pass before it was given a shared barrier.
	// The loop around that merges unrelated values, so what was found then is plainer.
	Again bool
}

// Needed reports whether a stage has anything for the pass to do.
func Needed(u *unit.Unit) bool {
	return u.HasRings() || u.StoresParams() || u.LDS != unit.OwnLDS || u.BorrowsLDS || u.Stage.Merged && !u.Stage.Workgroup
}

// Redirect copies from, which holds the guest's accesses.
func (r *Redirector) Redirect(in Input, from, to *ir.Func) {
	r.Func, r.Input, r.chip, r.windows = to, in, guest.Of(in.Unit.Context.Arch), [ir.NumRings]ir.Value{}
	defer func() { r.Input = Input{} }()
	w := &r.rewriter
	r.ownVertex = ir.False
	w.Start(from, to)
	w.MarkLive(nil)
	if r.from = from; !in.Again {
		r.trace(&w.Liveness, in.Report)
	}
	for v := range w.All() {
		w.Set(v, r.value(v))
	}
	r.checkClaims()
}

func (r *Redirector) refuse(reason string) { r.Report.Refuse(r.Site, reason) }

func (r *Redirector) value(v ir.Value) ir.Value {
	w, u := &r.rewriter, r.Unit
	switch in := w.From.At(v); {
	case in.Op == ir.RingOffset:
		return w.Get(in.Args[0])
	case in.Op == ir.InRing:
		return ir.Truth(r.isInRing(v))
	case in.Op == ir.RingWindow:
		r.windows[in.Imm] = w.Get(in.Args[1])
		return ir.None
	case in.Op == ir.Unproved && ir.Claim(in.Imm) == ir.StoresOwnVertex:
		r.checkOwnVertex(w.Get(in.Args[0]))
		return ir.None
	case in.Op == ir.EmitVertex:
		r.graft(in.Imm, w.Get(in.Args[0]))
	case !in.Op.IsAccess():
	case in.Op >= ir.BufferLoad:
		if ring, ok := r.ringAt(v); ok {
			return r.throughDescriptor(v, ring)
		}
	case in.Access().Space() != ir.LDS:
	case u.LDS == unit.LDSInWindow:
		if u.Tessellated {
			r.Report.Warn(report.NoSite, reflection.WarnUnconfirmed, "on chip, an evaluation shader is taken to read the LDS that its hull workgroup left")
		}
		return r.inWindow(ir.ControlPoints, r.accessOf(v), w.Get(in.Args[1]))
	case u.LDS == unit.LDSInVaryings:
		return r.ldsAsVaryings(v)
	case u.BorrowsLDS && int(in.Block) < len(w.From.Blocks)-1:
		// Only the exit block has accesses that are not the guest's.
		a, address := r.accessOf(v), w.Get(in.Args[1])
		return r.Make(in.Op, in.Type, in.Imm, r.And(a.when, r.fits(address, a.bytes, u.GuestLDSBytes)), address, a.data, a.second)
	}
	return w.Copy(v)
}

// An access is a load, a store or an atomic, without its address.
type access struct {
	op                 ir.Op
	kind               ir.Access
	result             ir.Type
	bytes              uint32
	when, data, second ir.Value
}

// accessOf describes an access by address.
func (r *Redirector) accessOf(v ir.Value) access {
	w := &r.rewriter
	in := w.From.At(v)
	return access{in.Op, in.Access(), in.Type, in.Access().Bytes(), w.Get(in.Args[0]), w.Get(in.Args[2]), w.Get(in.Args[3])}
}

// byWords makes an access one word at a time, and joins what that loads.
func (r *Redirector) byWords(a access, each func(word access, skip uint32) ir.Value) ir.Value {
	if a.bytes <= 4 {
		return each(a, 0)
	}
	if a.op == ir.Atomic {
		r.refuse("a 64-bit atomic would reach two places in this ring")
		return r.ZeroOf(a.result)
	}
	var words [4]ir.Value
	for i := range a.bytes / 4 {
		word := a
		if word.bytes = 4; a.op == ir.Load {
			word.result = ir.I32
		} else {
			word.data = r.Word(a.data, int(i))
		}
		words[i] = each(word, 4*i)
	}
	if a.op == ir.Store {
		return ir.None
	}
	return r.Vector(words[:a.bytes/4]...)
}

// throughDescriptor redirects a buffer access to a ring.
func (r *Redirector) throughDescriptor(v ir.Value, ring ir.Ring) ir.Value {
	w := &r.rewriter
	in := w.From.At(v)
	if ring == ir.Attributes {
		r.refuse(reasonAttributes)
		return r.ZeroOf(in.Type)
	}
	var args [ir.BufferSecondData + 1]ir.Value
	for i, arg := range w.From.Args(v) {
		args[i] = w.Get(arg)
	}
	a := access{in.Op - ir.BufferLoad + ir.Load, in.Access(), in.Type, in.Access().Bytes(), args[0], args[ir.BufferData], args[ir.BufferSecondData]}
	if !a.kind.Has(ir.Formatted) {
		return r.atOffset(ring, a, &args, w.From.Args(v)[ir.BufferDescriptor])
	}
	n, one := r.plainChannels(a.kind, args[ir.BufferFormat])
	if n == 0 {
		r.refuse("it converts a format on its way to or from a ring; only 32-bit channels that the instruction names are translated there")
		return r.ZeroOf(in.Type)
	}
	texel := [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, r.U32(one)}
	if a.bytes = 4 * uint32(n); a.op == ir.Store {
		for i := range n {
			texel[i] = r.Word(a.data, i)
		}
		a.data = r.Vector(texel[:n]...)
		return r.atOffset(ring, a, &args, w.From.Args(v)[ir.BufferDescriptor])
	}
	a.result = ir.Words(n)
	loaded := r.atOffset(ring, a, &args, w.From.Args(v)[ir.BufferDescriptor])
	for i := range n {
		texel[i] = r.Word(loaded, i)
	}
	return r.Vector(texel[:]...)
}

// plainChannels returns the number of channels of a format that moves whole words as they are, or zero, and its bits for 1.
func (r *Redirector) plainChannels(a ir.Access, formatWord ir.Value) (n int, one uint32) {
	bits, known := r.Constant(formatWord)
	fields, word := &r.chip.Buffer, uint32(bits)
	format := guest.Format{Data: guest.Data(fields.DataFormat.In(word)), Num: guest.Num(fields.NumFormat.In(word))}
	if r.chip.Formats != nil {
		format = r.chip.Formats.At(fields.Format.In(word))
	}
	ones := map[guest.Num]uint32{guest.NumUint: 1, guest.NumSint: 1, guest.NumFloat: 0x3f800000}
	for widths := format.Data.Widths(); known && !a.Has(ir.D16) && ones[format.Num] != 0 && n < len(widths) && widths[n] == 32; {
		n++
	}
	return n, ones[format.Num]
}

// atOffset makes an unformatted access to a ring, given its operands and its descriptor as that was.
func (r *Redirector) atOffset(ring ir.Ring, a access, args *[ir.BufferSecondData + 1]ir.Value, original ir.Value) ir.Value {
	u, words := r.Unit, args[ir.BufferDescriptor]
	stride := descriptor.Field(r.Func, r.Word(words, r.chip.Buffer.Stride.Word()), r.chip.Buffer.Stride)
	index, offset, start := ir.Zero, args[ir.BufferOffset], args[ir.BufferScalarOffset]
	if a.kind.Has(ir.Indexed) {
		index = args[ir.BufferIndex]
	}
	wraps := r.wraps(ring)
	if start = r.Add(start, r.movedBy(ring, original)); wraps {
		start = r.Add(start, r.AndK(r.Word(words, 0), ^uint64(3)))
	}
	place := func(a access, distance ir.Value) ir.Value {
		address := r.Add(start, distance)
		if a.kind.Has(ir.Scalar|ir.Formatted) || u.AlignsBuffers() {
			address = r.AndK(address, ^uint64(min(a.bytes, 4)-1))
		}
		if wraps {
			address = r.AndK(address, uint64(u.Windows[ring]-1))
		}
		if r.standsIn(ring) {
			return r.aroundGeometry(ring, a, address)
		}
		return r.inWindow(ring, a, address)
	}

	lanes := r.rowLanes(ring)
	if lanes == 0 {
		offset = r.Add(r.Mul(index, stride), offset)
		if !wraps && !r.standsIn(ring) {
			return place(a, offset)
		}
		return r.byWords(a, func(word access, skip uint32) ir.Value { return place(word, r.AddK(offset, int64(skip))) })
	}
	if !a.kind.Has(ir.Indexed) && u.Stage.Workgroup {
		index = r.Bounded(ir.LaneID, 0, u.Wave-1)
	}
	if ring == ir.GSVS && !wraps {
		stride = r.U32(4 * u.Geometry().OutputDwords)
	}
	row := r.Mul(r.Binary(ir.UDiv, index, r.U32(lanes)), stride)
	column := r.ShlK(r.Binary(ir.URem, index, r.U32(lanes)), 2)
	return r.byWords(a, func(word access, skip uint32) ir.Value {
		at := r.AddK(offset, int64(skip))
		return place(word, r.Add(r.Add(r.MulK(r.Add(row, r.AndK(at, ^uint64(3))), lanes), column), r.AndK(at, 3)))
	})
}

// wraps reports whether a ring's window is addressed by the low bits of guest addresses. Each stream has a descriptor of its
// own, whose base says where in a wave's part it lies. That part is no larger than the window, so those bits keep all its bytes apart.
func (r *Redirector) wraps(ring ir.Ring) bool {
	return ring == ir.GSVS && unit.HasSeveralStreams(r.Unit.Geometry())
}

// rowLanes returns how many lanes have their dwords side by side as this stage sees a ring, or zero if it sees plain bytes.
func (r *Redirector) rowLanes(ring ir.Ring) uint32 {
	switch s := r.Unit.Stage; {
	case ring == ir.ESGS && s.Entry == stage.RingVertex:
		return unit.RingLanes
	case ring == ir.GSVS && s.Exports == stage.Emits:
		return unit.RowLanes
	}
	return 0
}

func (r *Redirector) fits(offset ir.Value, bytes, size uint32) ir.Value {
	return r.ULt(offset, r.U32(max(size+1, bytes)-bytes))
}

// inWindow makes an access some bytes into the workgroup's window. Outside it, as outside any buffer, nothing happens.
func (r *Redirector) inWindow(ring ir.Ring, a access, offset ir.Value) ir.Value {
	if r.windows[ring] == ir.None {
		r.refuse("it reaches the " + ring.String() + " ring, in which the context gives this stage no room")
		return r.ZeroOf(a.result)
	}
	// The passes are apart, so nothing here has to be watched for.
	kind := ir.RingAccess(a.bytes).Doing(a.kind.Atomic()) | a.kind&(ir.FlushInputs|ir.FlushResult)
	when := r.And(a.when, r.fits(offset, a.bytes, r.Unit.Windows[ring]))
	return r.Make(a.op, a.result, uint32(kind), when, r.Add(r.windows[ring], r.ZExt(offset)), a.data, a.second)
}

package resources

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// plainBuffer returns the last word of a plain buffer of bytes, which is assumed where there is no snapshot.
func plainBuffer(chip *guest.Chip) uint32 {
	return chip.Buffer.EveryChannel() | chip.BufferWord(guest.Format{Data: guest.Data32, Num: guest.NumFloat}, guest.OOBSelectRaw)
}

func isBufferAccess(op ir.Op) bool { return op >= ir.BufferLoad && op <= ir.BufferAtomic }

// bindBuffer gives a slot to the descriptor of an access, if it is traced and can be bound.
// Buffers take the first slots. Lowering then decides which accesses go through them.
func (b *Binder) bindBuffer(v ir.Value) {
	in, s := b.f.At(v), slot{use: ir.UseBuffer}
	for i := range guest.BufferWords {
		if s.path[i] = b.element(b.f.Args(v)[ir.BufferDescriptor], i); s.path[i] == lost {
			return
		}
	}
	// One that the code builds needs no snapshot to be plain, and is seldom aligned.
	if b.steps[s.path[3]].Op == reflection.StepConstant {
		return
	}
	var expects reflection.Expectation
	if seen := b.u.Snapshot.At(in.Site).Buffer; len(seen) > 0 {
		expects = reflection.DescribeBuffer(b.u.Context.Arch, seen)
	} else {
		expects.Format = plainBuffer(guest.Of(b.u.Context.Arch))
		s.use |= ir.UseAssumed
	}
	i := slices.IndexFunc(b.slots, func(other slot) bool { return other.path == s.path })
	switch {
	case expects.Format == 0, i < 0 && len(b.slots) == ir.MaxBuffers:
		return
	case i < 0:
		i, b.slots, b.buffers = len(b.slots), append(b.slots, s), append(b.buffers, expects)
	}
	in.SetBuffer(i + 1)
	b.users = append(b.users, user{i, in.Site})
}

// fixFormats makes the last word of each bound descriptor a constant, which settles formats and ADD_TID.
func (b *Binder) fixFormats() {
	for v := range b.f.Next() {
		// A word that has not been traced can matter only if it is taken from a vector.
		in := b.f.At(v)
		if in.Type != ir.I32 || in.Op.Is(ir.Pinned) || in.Op != ir.Word && b.known[v][0] == 0 {
			continue
		}
		word := b.word(v)
		if i := slices.IndexFunc(b.slots, func(s slot) bool { return s.path[3] == word }); i >= 0 {
			b.fixed = append(b.fixed, fixedWord{v, b.buffers[i].Format})
		}
	}
}

// A fixedWord is a value that becomes a constant once all tracing is done.
type fixedWord struct {
	value ir.Value
	bits  uint32
}

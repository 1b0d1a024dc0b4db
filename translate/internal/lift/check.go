package lift

import (
	"errors"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// checkEncoding refuses an instruction that has no meaning, and reports whether it can be lifted.
func (l *lifter) checkEncoding() bool {
	switch err := isa.Check(l.u.Code[l.Site:], l.inst); {
	case err == nil:
	case errors.Is(err, isa.ErrUndefined):
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, err.Error())
	default:
		l.refuse(err.Error())
		return false
	}
	return true
}

// checkBuffer warns if the last word of a buffer descriptor, or an access's format word, is known to hold a reserved value.
func (l *lifter) checkBuffer(word3, format ir.Value) {
	known := func(v ir.Value) uint64 {
		if k, ok := l.Constant(v); ok {
			return k
		}
		return 0
	}
	word := known(word3)
	if seen := l.u.Snapshot.At(l.Site).Buffer; isDoubtful(l.chip, seen) {
		word = uint64(seen[guest.BufferWords-1])
	}
	if isUnusualBuffer(l.chip, uint32(word)) {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "a buffer descriptor sets TYPE, HEAP, USER_VM or reserved bits, and is used as that of a plain buffer")
	}
	if format != word3 {
		word = known(format)
	}
	if format != ir.Zero && hasReservedNumber(l.chip, uint32(word)) {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "number format 6 is reserved on this architecture, and is taken for the SNORM_OGL of earlier ones")
	}
}

func isUnusualBuffer(chip *guest.Chip, word3 uint32) bool {
	f := &chip.Buffer
	return word3&(f.Type.Mask()|f.Heap.Mask()|f.UserVMEnable.Mask()|f.UserVMMode.Mask()|f.Reserved[guest.BufferWords-1]) != 0
}

func hasReservedNumber(chip *guest.Chip, format uint32) bool {
	return !chip.SnormOGL && guest.Num(chip.Buffer.NumFormat.In(format)) == guest.NumSnormOGL
}

// isDoubtful reports whether a buffer descriptor from the snapshot, if there is one, draws a warning.
func isDoubtful(chip *guest.Chip, words []uint32) bool {
	return len(words) != 0 && (isUnusualBuffer(chip, words[guest.BufferWords-1]) || hasReservedNumber(chip, words[guest.BufferWords-1]))
}

// Seen returns a copy of all in a unit's snapshot that matters to the lifter, which leaves out the ordinary buffers.
func Seen(u *unit.Unit) (seen reflection.Snapshot) {
	for _, s := range u.Snapshot {
		if len(s.Image)+len(s.Sampler) > 0 || isDoubtful(guest.Of(u.Context.Arch), s.Buffer) {
			seen = append(seen, reflection.Sighting{Offset: s.Offset, Image: slices.Clone(s.Image), Sampler: slices.Clone(s.Sampler), Buffer: slices.Clone(s.Buffer)})
		}
	}
	return seen
}

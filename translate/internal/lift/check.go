package lift

import (
	"errors"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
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
	if seen := l.u.Snapshot.At(l.Site).Buffer; len(seen) != 0 {
		word = uint64(seen[guest.BufferWords-1])
	}
	if f := &l.chip.Buffer; uint32(word)&(f.Type.Mask()|f.Heap.Mask()|f.UserVMEnable.Mask()|f.UserVMMode.Mask()|f.Reserved[guest.BufferWords-1]) != 0 {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "a buffer descriptor sets TYPE, HEAP, USER_VM or reserved bits, and is used as that of a plain buffer")
	}
	if format != word3 {
		word = known(format)
	}
	if format != ir.Zero && !l.chip.SnormOGL && guest.Num(l.chip.Buffer.NumFormat.In(uint32(word))) == guest.NumSnormOGL {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "number format 6 is reserved on this architecture, and is taken for the SNORM_OGL of earlier ones")
	}
}

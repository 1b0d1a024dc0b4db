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

// checkNumberFormat warns if a buffer access is known to have the reserved number format.
func (l *lifter) checkNumberFormat(format ir.Value) {
	word, _ := l.Constant(format)
	if seen := l.u.Snapshot.At(l.Site).Buffer; len(seen) != 0 && l.inst.Encoding != isa.MTBUF {
		word = uint64(seen[guest.BufferWords-1])
	}
	if !l.chip.SnormOGL && guest.Num(l.chip.Buffer.NumFormat.In(uint32(word))) == guest.NumSnormOGL {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "number format 6 is reserved on this architecture, and is taken for the SNORM_OGL of earlier ones")
	}
}

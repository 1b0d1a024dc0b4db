package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// RefusedError says that a program cannot be translated exactly.
type RefusedError struct {
	// Blockers lists every cause, by offset.
	Blockers []Blocker
}

// Blocker is one cause of a refusal.
type Blocker struct {
	// Offset is that of the instruction, in bytes from the start of the program's image.
	Offset uint32
	// Text is the instruction as assembly. It is empty if the cause lies in no instruction.
	Text string
	// Reason holds no offset, so that equal causes can be counted.
	Reason string
}

func (b Blocker) String() string {
	if b.Text == "" {
		return b.Reason
	}
	return fmt.Sprintf("offset %#x: %s: %s", b.Offset, b.Text, b.Reason)
}

// Error gives one line for each blocker.
func (e *RefusedError) Error() string {
	lines := make([]string, len(e.Blockers))
	for i, b := range e.Blockers {
		lines[i] = "refused: " + b.String()
	}
	return strings.Join(lines, "\n")
}

func refusal(u *unit.Unit, blockers []report.Blocker) error {
	slices.SortFunc(blockers, func(x, y report.Blocker) int {
		return cmp.Or(cmp.Compare(x.Site, y.Site), strings.Compare(x.Reason, y.Reason))
	})
	e := &RefusedError{}
	for _, b := range slices.Compact(blockers) {
		if b.Site == report.NoSite {
			e.Blockers = append(e.Blockers, Blocker{Offset: u.Program.Entry, Reason: b.Reason})
		} else {
			e.Blockers = append(e.Blockers, Blocker{b.Site, u.Text(b.Site), b.Reason})
		}
	}
	return e
}

// OptionError says that the options or the program's context make no sense.
type OptionError struct {
	// Option names the field at fault.
	Option string
	Reason string
}

func (e *OptionError) Error() string { return e.Option + ": " + e.Reason }

// MalformedError says that the translator went wrong: its module, or its work
// on the way there, failed its own checks. It is always a bug.
type MalformedError struct{ Err error }

func (e *MalformedError) Error() string {
	return "malformed module (a bug in wavelift; please report it with the program): " + e.Err.Error()
}

func (e *MalformedError) Unwrap() error { return e.Err }

package sequence

import (
	"errors"
	"slices"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/executor"
)

// Shrink takes pieces and then instructions out of a sequence for which try
// gave err, as long as its outcome stays unique and it fails in the same way.
// It returns what is left, with its error.
func (s *Sequence) Shrink(err error, try func(*Sequence) error) (*Sequence, error) {
	keep := func(lines []line) bool {
		if len(lines) == len(s.lines) {
			return false
		}
		smaller := &Sequence{Shape: s.Shape, Seed: s.Seed, lines: lines, input: s.input}
		if _, open := smaller.interpret(); open != nil {
			return false
		}
		failure := try(smaller)
		if failure == nil || !isAlike(failure, err) {
			return false
		}
		s, err = smaller, failure
		return true
	}
	// Each try costs a module, so many pieces go at once while that works.
	for n := len(s.pieces()); n > 1; {
		n = (n + 1) / 2
		for some := range slices.Chunk(s.pieces(), n) {
			keep(without(s.lines, some...))
		}
	}
	for size := 0; size != len(s.lines); {
		size = len(s.lines)
		for _, id := range s.pieces() {
			keep(without(s.lines, id))
		}
		for i := len(s.lines) - 1; i >= 0; i-- {
			if s.lines[i].label == 0 {
				keep(slices.Delete(slices.Clone(s.lines), i, i+1))
			}
		}
	}
	return s, err
}

// isAlike keeps one kind of failure from shrinking into another, such as a wrong value into a refusal.
func isAlike(a, b error) bool {
	var refusal *translate.RefusedError
	both := func(kind error) bool { return errors.Is(a, kind) == errors.Is(b, kind) }
	return both(ErrMismatch) && both(executor.ErrUndefined) && errors.As(a, &refusal) == errors.As(b, &refusal)
}

// pieces lists those that still have instructions, the last first.
func (s *Sequence) pieces() (ids []pieceID) {
	for _, l := range slices.Backward(s.lines) {
		if l.label == 0 && !slices.Contains(ids, l.piece) {
			ids = append(ids, l.piece)
		}
	}
	return ids
}

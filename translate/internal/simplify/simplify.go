// Package simplify holds the passes that need no reasoning about conditions:
// they remove needless phis, and take masks and spill slots apart.
package simplify

import "github.com/wavelift/wavelift/translate/internal/ir"

// Simplifier runs the passes. It keeps its storage between uses.
type Simplifier struct {
	ir.Rewriter
	pruner ir.Forwarder
	// same has, for a phi that always gives one value, that value.
	same []ir.Value
	phis []ir.Value
	// derived marks the values that come from ballots.
	derived  []bool
	maskType ir.Type
	projector
	spillIndex
}

// phiRounds bounds the search for needless loop phis, which then all stay.
const phiRounds = 24

// Prune removes the dead values and the needless phis of f where they stand.
// The result tells which operations are left, until the next Prune.
func (s *Simplifier) Prune(f *ir.Func) *ir.Liveness {
	s.findSame(f)
	s.pruner.Start(f)
	s.pruner.Mark(f, s.same)
	s.pruner.Forward(s.same)
	return &s.pruner.Liveness
}

func (s *Simplifier) start(from, to *ir.Func) {
	s.findSame(from)
	s.Start(from, to)
	s.CopyArithmetic()
	s.MarkLive(s.same)
}

func (s *Simplifier) copy(v ir.Value) ir.Value {
	if s.same[v] != ir.None {
		return s.Get(s.same[v])
	}
	return s.Copy(v)
}

func (s *Simplifier) resolve(v ir.Value) ir.Value {
	if s.same[v] != ir.None {
		return s.same[v]
	}
	return v
}

// findSame supposes that each loop phi is its entry value, until a back edge shows otherwise.
func (s *Simplifier) findSame(f *ir.Func) {
	s.same, s.phis = ir.Cleared(s.same, len(f.Insts)), s.phis[:0]
	for b := range ir.BlockID(len(f.Blocks)) {
		for v := range f.Phis(b) {
			s.phis, s.same[v] = append(s.phis, v), v
		}
	}
	for round, changed := 0, true; changed; round++ {
		for _, phi := range s.phis {
			block, args := f.At(phi).Block, f.Args(phi)
			if f.IsHeader(block) {
				if args = args[:1]; s.same[phi] == ir.None || round == phiRounds {
					s.same[phi] = ir.None
					continue
				}
			}
			if s.same[phi] = s.resolve(args[0]); !s.allAre(args[1:], s.same[phi]) || !f.Stable(s.same[phi], block) {
				s.same[phi] = ir.None
			}
		}
		changed = false
		for _, phi := range s.phis {
			if s.same[phi] != ir.None && f.IsHeader(f.At(phi).Block) && !s.allAre(f.Args(phi)[1:], s.same[phi]) {
				s.same[phi], changed = ir.None, true
			}
		}
	}
}

func (s *Simplifier) allAre(values []ir.Value, want ir.Value) bool {
	for _, v := range values {
		if s.resolve(v) != want {
			return false
		}
	}
	return true
}

package ir

import (
	"fmt"
	"slices"
)

// Verify checks the invariants of the package comment, and the operand types
// of the integer operations. It returns the first fault.
func (f *Func) Verify() error {
	for b := range BlockID(len(f.Blocks)) {
		if err := f.verifyBlock(b); err != nil {
			return fmt.Errorf("b%d: %w", b, err)
		}
	}
	var s Schedule
	s.Build(f)
	for v := firstValue; v < f.Next(); v++ {
		if s.Home[v] == NoBlock {
			continue
		}
		if err := f.verifyValue(v, &s); err != nil {
			return fmt.Errorf("value %d (%s at %#x): %w", v, f.Op(v), f.At(v).Site, err)
		}
	}
	for b := range BlockID(len(f.Blocks)) {
		if block := &f.Blocks[b]; block.Kind == Branch {
			if err := f.verifyUse(block.Cond, b, &s); err != nil {
				return fmt.Errorf("the condition of b%d: %w", b, err)
			}
		}
	}
	return nil
}

func (f *Func) verifyBlock(b BlockID) error {
	block := &f.Blocks[b]
	switch {
	case block.Kind == Dead:
		return nil
	case block.Kind == Exit && int(b) != len(f.Blocks)-1:
		return fmt.Errorf("it exits, but is not last")
	case block.Kind == Branch && (block.Succs[0] == block.Succs[1] || f.Type(block.Cond) != Bool):
		return fmt.Errorf("its branch is malformed")
	case !slices.IsSorted(block.Preds):
		return fmt.Errorf("its predecessors are out of order")
	case !f.Encloses(block.Loop, b) || block.Loop != NoBlock && !f.IsHeader(block.Loop):
		return fmt.Errorf("b%d is no loop around it", block.Loop)
	case f.IsHeader(b) && (len(block.Preds) < 2 || block.Preds[0] >= b || block.Preds[1] < b):
		return fmt.Errorf("it heads a loop, but has not one entry and a back edge")
	}
	for _, p := range block.Preds {
		if !f.leadsTo(p, b) {
			return fmt.Errorf("b%d does not lead to it", p)
		}
		if p >= b && (!f.IsHeader(b) || !f.Encloses(b, p)) {
			return fmt.Errorf("the edge from b%d goes backward outside a loop", p)
		}
	}
	for _, s := range block.Targets() {
		if preds := f.Blocks[s].Preds; len(preds) == 0 || preds[f.PredIndex(b, s)] != b {
			return fmt.Errorf("b%d does not list it", s)
		}
	}
	return nil
}

func (f *Func) verifyUse(v Value, at BlockID, s *Schedule) error {
	def := f.At(v).Block
	switch {
	case f.Blocks[def].Kind == Dead || !s.Dominates(def, at):
		return fmt.Errorf("value %d of b%d does not dominate its use in b%d", v, def, at)
	case !f.Stable(v, at):
		return fmt.Errorf("value %d of b%d leaves its loop for b%d without a phi", v, def, at)
	}
	return nil
}

func (f *Func) verifyValue(v Value, s *Schedule) error {
	in, args := f.At(v), f.Args(v)
	if in.Op == Phi && len(args) != len(f.Blocks[in.Block].Preds) {
		return fmt.Errorf("it has %d operands for %d edges", len(args), len(f.Blocks[in.Block].Preds))
	}
	for i, a := range args {
		at := s.Home[v]
		if in.Op == Phi {
			at = f.Blocks[at].Preds[i]
		}
		if a >= v && (in.Op != Phi || at < in.Block) {
			return fmt.Errorf("operand %d comes after it", i)
		}
		if err := f.verifyUse(a, at, s); err != nil {
			return err
		}
		if want := f.operandType(in, i); want != Void && f.Type(a).Bits() != want.Bits() {
			return fmt.Errorf("operand %d is %s, not %s", i, f.Type(a), want)
		}
		if in.Op == Phi && f.At(a).Varying && !in.Varying {
			return fmt.Errorf("it is uniform, but operand %d varies", i)
		}
	}
	return nil
}

// operandType returns the type of operand i, or Void if any will do.
func (f *Func) operandType(in *Inst, i int) Type {
	switch op := in.Op; {
	case op.IsFloat():
		return in.FloatOperand(i)
	case i == 0 && (op.Is(Predicated) || op == Select || op == Masked || op == Ballot || op == Any):
		return Bool
	case i == 1 && (op == Shl || op == Shr || op == Sar || op == ReadLane || op == Shuffle), op == Pack, op == Vector:
		return I32
	case op == Phi || op == Select || op == Masked || op >= And && op <= FindMSB:
		return in.Type
	case op == Eq || op == ULt || op == SLt:
		return f.Type(in.Args[0])
	case op == Lo || op == Hi:
		return I64
	}
	return Void
}

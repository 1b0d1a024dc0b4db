package ir

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Verify checks the invariants of the package comment, and holds each live value
// to its operation's row in the op table. It returns the first fault.
func (f *Func) Verify(phase Phase) error {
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
		err := f.verifyForm(v, phase)
		if err == nil {
			err = f.verifyOperands(v, &s)
		}
		if err != nil {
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
	case block.Kind == Branch && !f.Divergent && f.At(block.Cond).Varying:
		return fmt.Errorf("the whole wave takes its branch, but the condition varies")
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

// verifyOperands checks that the operands of v are there when it needs them.
func (f *Func) verifyOperands(v Value, s *Schedule) error {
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
		if in.Op == Phi && f.At(a).Varying && !in.Varying {
			return fmt.Errorf("it is uniform, but operand %d varies", i)
		}
	}
	return nil
}

// verifyForm checks a value against its operation's row.
func (f *Func) verifyForm(v Value, phase Phase) error {
	in, args := f.At(v), f.Args(v)
	switch row := &ops[in.Op]; {
	case row.phases&phase == 0:
		return fmt.Errorf("it cannot exist in the %s phase", phase)
	case strings.Contains(f.describeImmediate(in), unknown):
		return fmt.Errorf("its immediate, %#x, means nothing", in.Imm)
	case in.Op.IsAccess() && in.Access().Space() == Flat && phase&untilLowered == 0:
		return fmt.Errorf("no access is flat in the %s phase", phase)
	}
	s := in.signature()
	least, most := len(s.operands)-s.optional, len(s.operands)
	switch {
	case in.Op == Vector:
		least, most = in.Type.Len(), in.Type.Len()
	case s.more != 0:
		most = math.MaxInt
	}
	if len(args) < least || len(args) > most {
		return fmt.Errorf("it has %d operands, not %d", len(args), min(max(len(args), least), most))
	}
	if !f.admits(s.result, v, v) {
		return fmt.Errorf("its result is %s, not %s", in.Type, typeRuleNames[s.result])
	}
	for i, a := range args {
		rule := s.more
		if i < len(s.operands) {
			rule = s.operands[i]
		}
		if !f.admits(rule, a, v) {
			return fmt.Errorf("operand %d is %s, not %s", i, f.Type(a), typeRuleNames[rule])
		}
	}
	return nil
}

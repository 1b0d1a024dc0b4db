package structure_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/structure"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

// TestGolden plans lifted programs: the plan rests on the blocks alone, and theirs are the guest's.
func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(t *testing.T, c *passtest.Case) {
		c.ThroughLift()
		for b := range c.Func.Blocks {
			c.Printf("graph", "b%d -> %v", b, c.Func.Blocks[b].Targets())
		}
		var plan structure.Plan
		if at, ok := plan.Build(c.Func, c.Schedule()); !ok {
			t.Fatalf("it nests too deep at b%d", at)
		}
		depth := 0
		for _, s := range plan.Steps {
			switch s.Kind {
			case structure.Enter:
				depth++
			case structure.Leave:
				depth--
			case structure.Take, structure.TakeCase:
			case structure.Switch:
				var labels []string
				for _, each := range plan.Tables[s.Table].Cases {
					labels = append(labels, fmt.Sprint("L", each.Label))
				}
				c.Printf("plan", "%sswitch to %s, default L%d, merge L%d", strings.Repeat("\t", depth), strings.Join(labels, " "), plan.Tables[s.Table].Default, s.Label)
			default:
				c.Printf("plan", "%s%s", strings.Repeat("\t", depth), describe(s))
			}
		}
		if depth != 0 {
			t.Errorf("the plan ends at depth %d", depth)
		}
	})
}

func describe(s structure.Step) string {
	switch s.Kind {
	case structure.Start:
		return fmt.Sprintf("L%d:", s.Label)
	case structure.Values:
		return fmt.Sprintf("values of b%d", s.Block)
	case structure.Jump:
		return fmt.Sprintf("jump L%d", s.Label)
	case structure.Branch:
		return fmt.Sprintf("branch by b%d to %s", s.Block, ways(s))
	case structure.Select:
		return fmt.Sprintf("select b%d to %s", s.Block, ways(s))
	case structure.Loop:
		return fmt.Sprintf("loop of b%d, body L%d, continue L%d, merge L%d", s.Block, s.Sides[0].Label, s.Sides[1].Label, s.Label)
	case structure.Continue:
		return fmt.Sprintf("L%d: continue to L%d", s.Label, s.Sides[0].Label)
	case structure.Once:
		return fmt.Sprintf("once L%d, merge L%d", s.Sides[0].Label, s.Label)
	case structure.Return:
		return "return"
	case structure.Drop:
		return "drop"
	case structure.Unreachable:
		return "unreachable"
	}
	return fmt.Sprintf("%+v", s)
}

func ways(s structure.Step) string {
	var sides []string
	for _, side := range s.Sides {
		text := fmt.Sprint("L", side.Label)
		if side.Target != ir.NoBlock {
			text += fmt.Sprintf(" (b%d)", side.Target)
		}
		sides = append(sides, text)
	}
	text := strings.Join(sides, " or ")
	if s.Label != 0 {
		text += fmt.Sprint(", merge L", s.Label)
	}
	return text
}

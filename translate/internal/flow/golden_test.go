package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

func TestGoldenGraphs(t *testing.T) {
	passtest.Run(t, "graph-*", func(_ *testing.T, c *passtest.Case) { printGraph(c, flow.SharedBarrier{}) })
}

func TestGoldenSharedBarriers(t *testing.T) {
	passtest.Run(t, "shared-*", func(_ *testing.T, c *passtest.Case) { printGraph(c, flow.SharedBarrier{Wanted: true}) })
}

var kinds = map[flow.Kind]string{
	flow.Jump: "jump", flow.Branch: "branch", flow.TestTarget: "test-target", flow.TestTargetBelow: "test-target-below", flow.Exit: "exit",
	flow.SetSelector: "set-selector", flow.TestSelector: "test-selector", flow.Launch: "launch", flow.Meet: "meet", flow.Hold: "hold",
}

func printGraph(c *passtest.Case, shared flow.SharedBarrier) {
	var g flow.Graph
	if !g.Build(c.Unit, shared, c.Report) {
		return
	}
	offsets := g.Offsets(c.Unit)
	for i, b := range g.Blocks {
		end := []string{kinds[b.Kind]}
		if b.Kind == flow.SetSelector || b.Kind == flow.TestSelector || b.Kind == flow.TestTarget || b.Kind == flow.TestTargetBelow {
			end = append(end, fmt.Sprint(b.Key))
		}
		for _, to := range b.Targets() {
			end = append(end, fmt.Sprint("b", to))
		}
		if int(b.Loop) == i {
			end = append(end, fmt.Sprintf("(heads a loop to b%d)", b.Last))
		}
		c.Printf("graph", "b%d: %s", i, strings.Join(end, " "))
		for _, at := range offsets {
			if b.Start <= at && at < b.End {
				c.Printf("graph", "\t%s", c.Line(at))
			}
		}
	}
}

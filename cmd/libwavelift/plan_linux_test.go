package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/plan"
)

// plan holds what a C host records for a draw to the same work in Go.
func (l library) plan(t *testing.T, host string) {
	d, folder := translate.Draw{Avoid: []plan.Path{plan.TessellatorPath, plan.GeometryPath}, BudgetBytes: 256 << 20}, t.TempDir()
	args := []string{host, folder}
	for _, stage := range []string{"local", "hull", "vertex", "pixel"} {
		stem := testenv.Testdata("pipelines", "store", "gfx700", "terrain."+stage+".gfx700")
		e, err := load.One(load.File(stem+".bin", load.Options{}), "", "")
		if err != nil {
			t.Fatal(err)
		}
		args, d.Programs = append(args, stem), append(d.Programs, e.Program)
	}
	p, err := translate.PlanDraw(d, translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, draw := range [][2]uint32{{13, 1000}, {9000, 2}} {
		for b := range p.Batches(draw[0], draw[1]) {
			line := fmt.Sprint(p.Bytes(b), p.Offset(plan.Commands, b), " ", strings.Trim(fmt.Sprint(p.Words(b, 0xfffff000)), "[]"))
			for i := range p.Passes {
				count, instances := p.Passes[i].Size(b)
				line += fmt.Sprintf(" %dx%d", count, instances)
			}
			want = append(want, line)
		}
	}
	got := strings.Split(l.succeed(t, args...), "\n")
	if diff := cmp.Diff(want, got[:len(got)-1]); diff != "" || len(want) < 4 {
		t.Errorf("the %d batches differ:\n%s", len(want), diff)
	}
	s, err := store.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	if keys, err := s.Draw(store.Key(got[len(got)-1])); err != nil || len(keys) != len(d.Programs) {
		t.Errorf("the store has %v: %v", keys, err)
	}
}

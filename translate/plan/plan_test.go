package plan_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/plan"
)

func Example() {
	draw := translate.Draw{Avoid: []plan.Path{plan.GeometryPath}, BudgetBytes: 1 << 20}
	for _, stage := range []string{"export", "geometry", "copy", "pixel"} {
		e, err := load.One(load.File(testenv.Testdata("pipelines", "store", "gfx700", "wireframe."+stage+".gfx700.bin"), load.Options{}), "", "")
		if err != nil {
			panic(err)
		}
		draw.Programs = append(draw.Programs, e.Program)
	}
	p, err := translate.PlanDraw(draw, translate.Options{})
	if err != nil {
		panic(err)
	}
	for batch := range p.Batches(300, 1) {
		// Find p.Bytes(batch) of work memory, and give each module p.Words(batch, address).
		for _, pass := range p.Passes {
			count, instances := pass.Size(batch)
			fmt.Println(pass.Command, count, instances)
		}
	}
	// Output:
	// dispatch 2 1
	// dispatch 2 1
	// draw 384 1
}

func TestBatchesCoverADrawInOrder(t *testing.T) {
	for _, most := range []uint32{0, 8, 24, 1000} {
		p := plan.Plan{Corners: 3, Step: 1, Granule: 8, BatchPrimitives: most, Buffers: []plan.Buffer{
			{Content: plan.ESGS, Word: 4, Bytes: plan.Amount{Fixed: 1, Each: 100, Primitives: 8, ByInstance: true}},
			{Content: plan.GSVS, Word: 6, Bytes: plan.Amount{Each: 16, Primitives: 1}},
		}}
		for vertices := range uint32(40) {
			const instances = 7
			var got, want [][2]uint32
			for n := range instances * (max(vertices, 2) - 2) {
				want = append(want, [2]uint32{n / (vertices - 2), n % (vertices - 2)})
			}
			batches := slices.Collect(p.Batches(vertices, instances))
			for _, b := range batches {
				for n := range b.Instances * b.Primitives {
					got = append(got, [2]uint32{b.FirstInstance + n/b.Primitives, b.FirstPrimitive + n%b.Primitives})
				}
				if most != 0 && (b.Primitives+7)/8*8*b.Instances > most || p.Bytes(b) > p.Bytes(batches[0]) {
					t.Errorf("%+v is too large for batches of %d, or larger than the first", b, most)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("batches of %d cut %d vertices into %+v", most, vertices, batches)
			}
		}
		words := p.Words(plan.Batch{FirstPrimitive: 1, Primitives: 9, FirstInstance: 2, Instances: 3}, 1<<32-16)
		if want := []uint32{1, 9, 2, 3, 1<<32 - 16, 0, 608 - 16, 1}; !slices.Equal(words[:len(want)], want) {
			t.Errorf("the words are %v, want %v", words, want)
		}
	}
}

package spirv_test

import (
	"slices"
	"testing"

	"github.com/wavelift/wavelift/spirv"
)

// workload emits about 20 instructions a round, of every style of operand.
func workload(s shader, rounds uint32) {
	u32, f32, boolean := s.u32(), s.f32(), s.TypeBool()
	pointer, block := s.buffer(u32, 0), s.entry
	for i := range rounds {
		x := s.Load(u32, pointer, spirv.MemoryAccess{}.Aligned(4))
		x = s.BitwiseXor(u32, s.IAdd(u32, x, s.ConstU32(i%300)), s.IMul(u32, x, x))
		f := s.Bitcast(f32, x)
		f = s.FMul(f32, s.GLSL().Fma(f32, f, f, s.ConstF32Bits(0)), f)
		s.Decorate(f, spirv.DecorationNoContraction())
		f = s.CompositeExtract(f32, s.CompositeConstruct(s.TypeVector(f32, 2), f, f), 1)
		then, merge, y := s.NewLabel(), s.NewLabel(), s.NewValue()
		less := s.ULessThan(boolean, x, x)
		s.SelectionMerge(merge, 0)
		s.BranchConditional(less, then, merge)
		s.Into(then).Label()
		s.Into(y).Bitcast(u32, f)
		s.Branch(merge)
		s.Into(merge).Label()
		s.Store(pointer, s.Phi(u32, spirv.Incoming{Value: x, Parent: block}, spirv.Incoming{Value: y, Parent: then}))
		block = merge
	}
	s.Name(s.variable(spirv.StorageClassFunction, u32), "local")
}

func (s *shader) rebuild(rounds uint32) {
	s.Reset(spirv.Version16)
	s.start(spirv.ExecutionModelGLCompute)
	workload(*s, rounds)
}

func TestOnlyTheResultIsAllocated(t *testing.T) {
	s := compute()
	workload(s, 500)
	want := slices.Clone(s.valid(t).Instructions)
	var checker spirv.Checker
	var words []uint32
	allocs := testing.AllocsPerRun(5, func() {
		s.rebuild(500)
		words = s.finish(t)
		if err := checker.Check(words); err != nil || len(s.Capabilities()) == 0 {
			t.Fatal(err)
		}
	})
	if allocs != 1 || cap(words) != len(words) {
		t.Errorf("%v allocations, and %d words in a slice for %d", allocs, len(words), cap(words))
	}
	if got := parse(t, words).Instructions; !slices.EqualFunc(got, want, func(a, b spirv.Instruction) bool { return a.String() == b.String() }) {
		t.Error("a reused builder makes another module")
	}
}

func BenchmarkModule(b *testing.B) {
	const rounds = 100
	s := compute()
	workload(s, rounds)
	words := s.finish(b)
	var checker spirv.Checker
	for _, stage := range []struct {
		name string
		run  func() error
	}{
		{"Emit", func() error { s.rebuild(rounds); s.end(); return nil }},
		{"Finish", func() error { _, err := s.Finish(); return err }},
		{"Check", func() error { return checker.Check(words) }},
	} {
		b.Run(stage.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := stage.run(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(words)), "ns/word")
		})
	}
}

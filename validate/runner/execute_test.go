package runner_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wavelift/wavelift/internal/corpus"
	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate"
	"github.com/wavelift/wavelift/validate/runner"
)

var le = binary.LittleEndian

func kernels(t *testing.T) []corpus.Kernel {
	list, err := corpus.Kernels(testenv.Testdata("kernels"))
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestNativeShadersGiveTheExpectedResults(t *testing.T) {
	r, ran := testdevice.Runner(t), 0
	for _, k := range kernels(t) {
		source := filepath.Join(k.Dir, "native.comp")
		if _, err := os.Stat(source); err != nil {
			continue
		}
		job, err := k.Job()
		if err != nil {
			t.Fatal(err)
		}
		job.Repeat = 1
		result, err := r.RunPlain(t.Context(), testdevice.Compile(t, source), job)
		if err != nil {
			t.Fatalf("%s: %v", k.Name, err)
		}
		if err := k.Check(job, isa.Wave32, result.Buffers); err != nil {
			t.Errorf("%s: %v", k.Name, err)
		}
		if len(result.Times) != 2 || result.CompileTime == 0 || slices.Min(result.Times) == 0 {
			t.Errorf("%s: compile time %v, times %v", k.Name, result.CompileTime, result.Times)
		}
		ran++
	}
	if ran != 8 {
		t.Errorf("ran %d shaders, want 8", ran)
	}
}

func TestRepeatsGoOnForTheTimeAsked(t *testing.T) {
	k := kernels(t)[slices.IndexFunc(kernels(t), func(k corpus.Kernel) bool { return k.Name == "saxpy" })]
	job, err := k.Job()
	if err != nil {
		t.Fatal(err)
	}
	job.RepeatFor = time.Second / 2
	result, err := testdevice.Runner(t).RunPlain(t.Context(), testdevice.Compile(t, filepath.Join(k.Dir, "native.comp")), job)
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Times) < 2 {
		t.Errorf("there were %d dispatches", len(result.Times))
	}
}

// gather is testdata/gather.comp as if translated from a raw program whose user data is from, to and count.
type gather struct {
	program *program.Program
	words   []uint32
	reflection.Reflection
}

func newGather(t *testing.T, addressing reflection.Addressing, uniform bool) *gather {
	g := &gather{program: &program.Program{
		Name: "gather", Image: make([]byte, 16), Context: program.DefaultContext(isa.GFX1030, program.StageCompute),
	}}
	g.EntryPoint, g.Addressing = "main", addressing
	g.GuestGroupSize, g.GroupSize = [3]uint32{64, 1, 1}, [3]uint32{64, 1, 1}
	g.Features = []reflection.Feature{reflection.BufferDeviceAddress, reflection.ShaderInt64, reflection.SubgroupBasic}
	g.Wave.SubgroupSize = testdevice.Runner(t).Info().Device.SubgroupSize
	g.Parameters = reflection.Parameters{PushOffset: 16, Uniform: uniform, Set: 2, Binding: 3}
	for _, index := range []uint32{0, 1, 2, 3, 0, 1, 4} {
		g.Parameters.Words = append(g.Parameters.Words, reflection.Parameter{Source: reflection.UserData, Index: index})
	}
	var defines []string
	if addressing == reflection.Paged {
		defines = append(defines, "-DPAGED")
		g.Parameters.Words[4].Source, g.Parameters.Words[5].Source = reflection.PageDirectory, reflection.PageDirectory
	}
	if uniform {
		defines = append(defines, "-DUNIFORM")
	}
	g.words = testdevice.Compile(t, "testdata/gather.comp", defines...)
	return g
}

func gatherJob(from runner.Buffer, count uint32) *runner.Job {
	from.Name = "from"
	return &runner.Job{
		Grid: [3]uint32{count + 1}, Group: [3]uint32{64},
		Buffers: []runner.Buffer{from, {Name: "to", Size: 4*uint64(count) + 4}},
		Args:    []runner.Arg{{Buffer: "from"}, {Buffer: "to"}, runner.Scalar(count)},
	}
}

func (g *gather) execute(t *testing.T, job *runner.Job) (*runner.Result, error) {
	return testdevice.Runner(t).Execute(t.Context(), g.program, job, g.words, &g.Reflection)
}

// copied runs the job and gives the words that the shader read.
func (g *gather) copied(t *testing.T, job *runner.Job) []byte {
	t.Helper()
	result, err := g.execute(t, job)
	if err != nil {
		t.Fatal(err)
	}
	to := result.Buffers["to"]
	if size := le.Uint32(to[len(to)-4:]); size != g.Wave.SubgroupSize {
		t.Errorf("the shader saw subgroups of %d, want %d", size, g.Wave.SubgroupSize)
	}
	return to[:len(to)-4]
}

func eachAddressing(t *testing.T, test func(*testing.T, reflection.Addressing)) {
	for _, addressing := range []reflection.Addressing{reflection.Direct, reflection.Paged} {
		t.Run(string(addressing), func(t *testing.T) { test(t, addressing) })
	}
}

func TestBuffersReachTheShader(t *testing.T) {
	// More than one staging buffer's worth, in tiles that divide neither a page nor the size.
	const size = 9<<20 + 4
	tile := make([]byte, 1001)
	_, _ = rand.NewChaCha8([32]byte{}).Read(tile)
	want := bytes.Repeat(tile, size/len(tile)+1)[:size]
	eachAddressing(t, func(t *testing.T, addressing reflection.Addressing) {
		if !bytes.Equal(newGather(t, addressing, false).copied(t, gatherJob(runner.Buffer{Data: want}, size/4)), want) {
			t.Error("a large buffer differs")
		}
		g := newGather(t, addressing, true)
		if !bytes.Equal(g.copied(t, gatherJob(runner.Buffer{Data: tile, Tile: true, Size: size}, size/4)), want) {
			t.Error("a tiled buffer differs")
		}
		if got := g.copied(t, gatherJob(runner.Buffer{Data: []byte{1, 2, 3}, Size: 7}, 2)); string(got) != "\x01\x02\x03\x00\x00\x00\x00\x00" {
			t.Errorf("a short buffer reads as %x", got)
		}
	})
}

func TestOnlyARegionsPagesAreMapped(t *testing.T) {
	g := newGather(t, reflection.Paged, false)
	job := gatherJob(runner.Buffer{Data: []byte("last"), Address: 0xffff_8000_0000_3ffc}, 2)
	if got := g.copied(t, job); string(got) != "last\xad\xde\x00\x00" {
		t.Errorf("the end of a page reads as %q", got)
	}
	job.Args[0] = runner.Scalar(uint64(0x8000_0000_3ffc))
	if got := g.copied(t, job); string(got[:4]) != "last" {
		t.Errorf("the fixed address reads as %q", got)
	}
}

func TestImageIsMappedAndRelocated(t *testing.T) {
	eachAddressing(t, func(t *testing.T, addressing reflection.Addressing) {
		g := newGather(t, addressing, false)
		g.program.Image = []byte("constant________________")
		g.program.Relocations = []program.Relocation{{Offset: 8, Target: 0}, {Offset: 16, Target: -24}}
		g.Parameters.Words[0].Source, g.Parameters.Words[1].Source = reflection.ProgramAddress, reflection.ProgramAddress
		got := g.copied(t, gatherJob(runner.Buffer{}, 6))
		if base := le.Uint64(got[8:]); string(got[:8]) != "constant" || base == 0 || base%256 != 0 || le.Uint64(got[16:]) != base-24 {
			t.Errorf("the image reads as %q", got)
		}
		if string(g.program.Image) != "constant________________" {
			t.Error("the program's own image was written")
		}
	})
}

func TestKernelSeesItsArgumentSegment(t *testing.T) {
	eachAddressing(t, func(t *testing.T, addressing reflection.Addressing) {
		g := newGather(t, addressing, false)
		g.program.Kernel = &program.Kernel{UserSGPRs: program.PrivateSegmentBuffer | program.KernargPtr}
		for i, index := range map[int]uint32{2: 2, 3: 3, 6: 4} {
			g.Parameters.Words[i] = reflection.Parameter{Source: reflection.KernelArgument, Index: index}
		}
		g.Parameters.Words[0].Index, g.Parameters.Words[1].Index = 4, 5
		job := gatherJob(runner.Buffer{}, 8)
		job.Args = append(job.Args, runner.Scalar(uint8(7)), runner.Scalar(int64(-2)))
		got := g.copied(t, job)
		if le.Uint64(got)%256 != 0 || string(got[16:]) != "\x08\x00\x00\x00\x07\x00\x00\x00\xfe\xff\xff\xff\xff\xff\xff\xff" {
			t.Errorf("the segment reads as %x", got)
		}
	})
}

func TestWhatCannotRunIsRefusedFirst(t *testing.T) {
	for want, test := range map[string]struct {
		kind  error
		spoil func(*gather, *runner.Job)
	}{
		"which the device lacks": {runner.ErrUnavailable, func(g *gather, _ *runner.Job) { g.Features = []reflection.Feature{"sparseBinding"} }},
		"workgroup memory":       {runner.ErrUnavailable, func(g *gather, _ *runner.Job) { g.WorkgroupBytes = 1 << 30 }},
		"needs subgroups of 256": {runner.ErrUnavailable, func(g *gather, _ *runner.Job) { g.Wave.SubgroupSize = 256 }},
		"cannot have full":       {runner.ErrUnavailable, func(g *gather, _ *runner.Job) { g.GroupSize = [3]uint32{2, 32, 1} }},
		"workgroups, over":       {runner.ErrUnavailable, func(_ *gather, j *runner.Job) { j.Grid = [3]uint32{64, 1<<32 - 1} }},
		"push constants end":     {runner.ErrUnavailable, func(g *gather, _ *runner.Job) { g.Parameters.PushOffset = 1 << 20 }},
		"translated for":         {runner.ErrJob, func(_ *gather, j *runner.Job) { j.Group[0] = 32 }},
		"relies on a multiple":   {runner.ErrJob, func(g *gather, _ *runner.Job) { g.Parameters.Words[6].Align = 2 }},
		"word 16 of user_data":   {runner.ErrJob, func(g *gather, _ *runner.Job) { g.Parameters.Words[6].Index = 16 }},
		"share a page":           {runner.ErrJob, func(_ *gather, j *runner.Job) { j.Buffers[0].Address, j.Buffers[1].Address = 0x4000, 0x4100 }},
		"past the 48-bit":        {runner.ErrJob, func(_ *gather, j *runner.Job) { j.Buffers[1].Address = 1<<48 - 4 }},
		"needs paged addressing": {runner.ErrJob, func(g *gather, j *runner.Job) { g.Addressing, j.Buffers[0].Address = reflection.Direct, 4096 }},
	} {
		g, job := newGather(t, reflection.Paged, false), gatherJob(runner.Buffer{Size: 4}, 1)
		test.spoil(g, job)
		if _, err := g.execute(t, job); !errors.Is(err, test.kind) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %v with %q", err, test.kind, want)
		}
	}
}

func TestInvalidModuleIsNotRun(t *testing.T) {
	if _, err := validate.Find().Path(); err != nil {
		testenv.Skip(t, "%v", err)
	}
	g := newGather(t, reflection.Direct, false)
	g.words[3] = 2 // The bound on IDs.
	if _, err := g.execute(t, gatherJob(runner.Buffer{Size: 4}, 1)); !errors.Is(err, runner.ErrInvalid) {
		t.Errorf("got %v, want an invalid module", err)
	}
}

func TestUnknownDeviceListsTheOthers(t *testing.T) {
	name := testdevice.Runner(t).Info().Name
	_, err := runner.Open(runner.Config{Device: "no such device"})
	if !errors.Is(err, runner.ErrUnavailable) || !strings.Contains(err.Error(), name) {
		t.Errorf("got %v, want a list with %q", err, name)
	}
}

// The dispatch goes on until its process ends, so it gets a process of its own.
func TestTimeLimit(t *testing.T) {
	r := testdevice.Runner(t)
	words := testdevice.Compile(t, "testdata/forever.comp")
	if !r.Info().Software {
		t.Skip("an endless dispatch would hang a real GPU")
	}
	if os.Getenv("WAVELIFT_TEST_CHILD") == "" {
		child := exec.Command(os.Args[0], "-test.run=^TestTimeLimit$", "-test.timeout=2m", "-test.v")
		child.Env = append(os.Environ(), "WAVELIFT_TEST_CHILD=1")
		if log, err := child.CombinedOutput(); err != nil || !bytes.Contains(log, []byte("--- PASS")) {
			t.Fatalf("%v\n%s", err, log)
		}
		return
	}
	job := &runner.Job{
		Grid: [3]uint32{65535, 1024}, Group: [3]uint32{1}, Timeout: 100 * time.Millisecond,
		Buffers: []runner.Buffer{{Name: "flag", Size: 8}}, Args: []runner.Arg{{Buffer: "flag"}},
	}
	if _, err := r.RunPlain(t.Context(), words, job); !errors.Is(err, runner.ErrTimeout) {
		t.Errorf("got %v, want a time-out", err)
	}
	if _, err := r.RunPlain(t.Context(), words, job); !errors.Is(err, runner.ErrUnavailable) || errors.Is(err, runner.ErrTimeout) {
		t.Errorf("the next job got %v, want an unavailable device", err)
	}
	r.Close()
}

func BenchmarkSmallJob(b *testing.B) {
	testdevice.Runner(b)
	r, err := runner.Open(runner.Config{SkipValidation: true})
	if err != nil {
		b.Fatal(err)
	}
	defer r.Close()
	words := testdevice.Compile(b, testenv.Testdata("kernels", "saxpy", "native.comp"))
	job, err := runner.ReadJob(testenv.Testdata("kernels", "saxpy", "job.json"))
	for err == nil && b.Loop() {
		_, err = r.RunPlain(b.Context(), words, job)
	}
	if err != nil {
		b.Fatal(err)
	}
}

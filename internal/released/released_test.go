package released

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	_ "github.com/wavelift/wavelift/internal/testenv" // turns the IR verifier on
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("%s (-released +now):\n%s", what, diff)
	}
}

// read returns a file of testdata, or nil if there is none.
func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
	}
	return data
}

// holdsAll checks that a context has every field of a text, with its value. It may have more.
func holdsAll(t *testing.T, c *program.Context, text []byte) {
	t.Helper()
	again, err := json.Marshal(c)
	must(t, err)
	var got, want map[string]any
	must(t, errors.Join(json.Unmarshal(again, &got), json.Unmarshal(text, &want)))
	added := cmp.FilterPath(func(p cmp.Path) bool {
		released, _ := p.Last().Values()
		_, isField := p.Last().(cmp.MapIndex)
		return isField && !released.IsValid()
	}, cmp.Ignore())
	same(t, "the context", got, want, added)
}

// contents counts what a store has.
type contents struct {
	Stages                                    map[program.Stage]int
	Kernels, FetchShaders, Snapshots, Origins int
}

func TestStore(t *testing.T) {
	s, err := store.Open(filepath.Join("testdata", "store"))
	must(t, err)
	keys, err := s.Keys()
	must(t, err)
	found := contents{Stages: map[program.Stage]int{}}
	for _, key := range keys {
		t.Run(string(key), func(t *testing.T) {
			stem := "store/" + string(key)
			code, _, _ := strings.Cut(stem, ".")
			record, err := s.Get(key)
			must(t, err)
			same(t, "the code", record.Code, read(t, code+".bin"))
			same(t, "the fetch shader", record.FetchShader, read(t, stem+".fetch"))
			same(t, "the snapshot", record.Descriptors, read(t, stem+".descriptors"))

			entry, err := load.One(load.File(filepath.Join("testdata", code+".bin"), load.Options{}), "", "")
			must(t, err)
			p := entry.Program
			same(t, "the loaded fetch shader", p.Fetch, record.FetchShader)
			same(t, "the loaded snapshot", entry.Descriptors, record.Descriptors)
			if text := read(t, stem+".json"); text != nil {
				holdsAll(t, record.Context, text)
				holdsAll(t, &p.Context, text)
			}
			snapshot, err := reflection.ParseSnapshot(entry.Descriptors)
			must(t, err)
			_, err = translate.Translate(p, translate.Options{Snapshot: snapshot})
			must(t, err)

			found.Stages[p.Context.Stage]++
			found.Snapshots += len(snapshot)
			found.FetchShaders += min(len(p.Fetch), 1)
			found.Origins += min(len(p.Context.Origin), 1)
			if p.Kernel != nil {
				found.Kernels++
			}
		})
	}
	same(t, "the store", found, contents{
		Stages:  map[program.Stage]int{program.StageCompute: 2, program.StagePixel: 2, program.StageVertex: 1, program.StagePrimitive: 1},
		Kernels: 1, FetchShaders: 1, Snapshots: 1, Origins: 4,
	})
}

// The file leaves out fields that have defaults, and spells numbers in each way.
func TestContext(t *testing.T) {
	c, err := program.ParseContext(read(t, "context.json"))
	must(t, err)
	same(t, "the context", c, program.Context{
		Arch: isa.GFX1013, Stage: program.StageCompute, Wave: isa.Wave64, UserSGPRs: 12, VGPRs: 256,
		FloatMode: 192, IEEE: true, DX10Clamp: true, LDSBytes: 1024, ScratchBytes: 32,
		Compute: &program.Compute{Threads: [3]uint32{8, 4, 2}, GroupIDs: [3]bool{true, false, true}, GroupInfo: true, ThreadIDComponents: 3},
		Origin:  program.Origin(`{"title":"demo","code_bytes":4}`),
	})
}

func TestSnapshot(t *testing.T) {
	s, err := reflection.ParseSnapshot(read(t, "snapshot.json"))
	must(t, err)
	same(t, "the snapshot", s, reflection.Snapshot{
		{Offset: 8, Buffer: []uint32{13, 14, 15, 16}},
		{Offset: 48, Image: []uint32{1, 2, 3, 4, 5, 6, 7, 8}, Sampler: []uint32{9, 10, 11, 12}},
	})
}

func TestJobs(t *testing.T) {
	data := filepath.Join("testdata", "data.txt")
	for name, want := range map[string]*runner.Job{
		"dispatch.json": {
			Kernel: "saxpy", Grid: [3]uint32{100, 2, 1}, Group: [3]uint32{64, 1, 1}, Dimensions: 3,
			Buffers: []runner.Buffer{
				{Name: "a", Data: []byte("data"), Size: 8, Path: data},
				{Name: "b", Data: []byte("data"), Tile: true, Size: 16, Path: data},
				{Name: "c", Data: []byte{1, 0, 0, 0, 2, 0, 0, 0}, Address: 0x10000},
			},
			Args: []runner.Arg{
				{Buffer: "a", Offset: 4}, {Local: 256}, {Value: []byte{1, 2}},
				runner.Scalar[int8](-1), runner.Scalar[uint8](2), runner.Scalar[int16](-3), runner.Scalar[uint16](4),
				runner.Scalar[int32](-5), runner.Scalar[uint32](6), runner.Scalar[int64](-7), runner.Scalar[uint64](8),
				runner.Scalar[float32](1.5), runner.Scalar(-2.5),
			},
		},
		"draw.json": {
			Buffers: []runner.Buffer{{Name: "a", Data: []byte{3, 2, 1, 0}}, {Name: "z", Size: 256}},
			Args:    []runner.Arg{runner.Scalar[uint32](1)},
			Draw: &runner.Draw{
				Topology: program.Lines, Count: 4, Instances: 2, Indices: "a", IndexBytes: 1, IndexOffset: 3,
				PixelArgs: []runner.Arg{{Buffer: "z"}}, UserDataAddress: "a", Width: 8, Height: 4, Layers: 2,
				Cull: "back", Clockwise: true, Viewports: []runner.Viewport{{X: 1, Y: 4, Width: 7, Height: -4}},
				Targets: []runner.Target{{}, {Format: "R8G8B8A8_UNORM", Clear: [4]float64{1, 0.5, 0, 1}, Mask: 7, Blend: runner.BlendAlpha}},
				Depth:   runner.Target{Format: "D32_SFLOAT", Buffer: "z"}, DepthTest: "greater",
			},
		},
	} {
		job, err := runner.ReadJob(filepath.Join("testdata", name))
		must(t, err)
		same(t, name, job, want)
	}
}

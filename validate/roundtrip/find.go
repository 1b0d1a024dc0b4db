package roundtrip

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/atomicfile"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate/roundtrip/internal/source"
)

// Case is a compute shader, or the stages of a draw.
type Case struct {
	Name string
	// Shaders counts the stages that are under test, and not just there as partners.
	Shaders int
	// stem is the NAME of its captures.
	stem, sources string
	// captures holds the paths of the code, in the order of the pipeline.
	captures []string
	missing  error
	modules  map[string][]uint32
}

// capture is a file named NAME.STAGE.TARGET.bin.
type capture struct {
	name, path, target string
	stage              program.Stage
}

func listCaptures(dir string) ([]capture, error) {
	entries, err := os.ReadDir(dir)
	var list []capture
	for _, e := range entries {
		parts := strings.Split(e.Name(), ".")
		if n := len(parts); n >= 4 && parts[0] != "" && parts[n-1] == "bin" {
			list = append(list, capture{strings.Join(parts[:n-3], "."), filepath.Join(dir, e.Name()), parts[n-2], program.Stage(parts[n-3])})
		}
	}
	return list, err
}

// completes says whether two captures are the two stages of one draw.
func (c capture) completes(other capture) bool {
	return c.name == other.name && c.stage != program.StageCompute && other.stage != program.StageCompute &&
		(c.stage == program.StagePixel) != (other.stage == program.StagePixel)
}

// Find lists the cases in a folder of captures, each named NAME.STAGE.TARGET.bin
// with its context beside it. The other stage of a lone vertex or pixel shader
// is looked for in the subfolder "partners", and then in each of partners and
// its own such subfolder. Sources is the folder of the GLSL, in which FILE.spv
// can stand in for FILE, and a hyphen in NAME for a subfolder.
func Find(sources, captures string, partners ...string) ([]*Case, error) {
	if _, err := os.ReadDir(sources); err != nil {
		return nil, err
	}
	var own, others []capture
	for i, dir := range append([]string{captures}, partners...) {
		list, err := listCaptures(dir)
		if err != nil {
			return nil, err
		}
		generated, err := listCaptures(filepath.Join(dir, "partners"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if i == 0 {
			own = list
		}
		others = slices.Concat(others, list, generated)
	}
	var cases []*Case
	for _, c := range own {
		paired, pipeline := slices.ContainsFunc(own, c.completes), pipelineOf(c, own)
		if paired && c.stage == program.StagePixel || pipeline != nil && c != pipeline[0] {
			continue
		}
		found := &Case{Name: c.name, Shaders: 1, stem: c.name, sources: sources, captures: []string{c.path}, modules: map[string][]uint32{}}
		if slices.ContainsFunc(cases, func(other *Case) bool { return other.Name == c.name }) {
			found.Name = strings.TrimSuffix(filepath.Base(c.path), ".bin")
		}
		if paired {
			found.Shaders++
		}
		switch i := slices.IndexFunc(others, c.completes); {
		case c.stage == program.StageCompute:
		case pipeline != nil:
			for _, later := range pipeline[1:] {
				found.captures = append(found.captures, later.path)
			}
			found.Shaders = len(pipeline)
		case i < 0:
			found.missing = errors.New("there is no capture of the stage that it was linked with")
		case c.stage == program.StagePixel:
			found.captures = []string{others[i].path, c.path}
		default:
			found.captures = append(found.captures, others[i].path)
		}
		cases = append(cases, found)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s has no capture named NAME.STAGE.TARGET.bin", captures)
	}
	return cases, nil
}

// stage is a capture with its source.
type stage struct {
	program *program.Program
	origin  origin
	shader  *source.Shader
	// name is the source's, and copy the capture of a geometry shader's copy shader.
	name string
	copy *stage
}

// Modules gives the SPIR-V of the case's sources, by the names under which [Find] would take them.
func (c *Case) Modules(ctx context.Context) (map[string][]uint32, error) {
	_, err := c.load(ctx)
	return c.modules, err
}

func (c *Case) load(ctx context.Context) ([]*stage, error) {
	if c.missing != nil {
		return nil, c.missing
	}
	var stages []*stage
	var programs []*program.Program
	for _, path := range c.captures {
		s, err := readCapture(path)
		if err == nil {
			programs = append(programs, s.program)
			stages, err = c.addSources(ctx, stages, s, path)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Base(path), err)
		}
	}
	return stages, checkPipeline(programs)
}

// addSources appends a stage for each source of a capture.
func (c *Case) addSources(ctx context.Context, stages []*stage, s *stage, path string) ([]*stage, error) {
	if s.program.Context.Copy != nil && len(stages) > 0 {
		stages[len(stages)-1].copy = s
		return stages, nil
	}
	for _, name := range [...]string{s.origin.MergedWith, s.origin.Source} {
		if name == "" {
			continue
		}
		half := *s
		half.name = name
		if err := c.readSource(ctx, &half, path); err != nil {
			return nil, err
		}
		stages = append(stages, &half)
	}
	return stages, nil
}

func readCapture(path string) (*stage, error) {
	e, err := load.One(load.File(path, load.Options{}), "", "")
	if err != nil {
		return nil, err
	}
	s := &stage{program: e.Program}
	if err := json.Unmarshal(e.Program.Context.Origin, &s.origin); err != nil || s.origin.Source == "" {
		return nil, errors.Join(errors.New("its context has no origin that names a source"), err)
	}
	if err := s.origin.check(); err != nil {
		return nil, fmt.Errorf("its origin: %w", err)
	}
	return s, nil
}

func (c *Case) readSource(ctx context.Context, s *stage, path string) (err error) {
	name := strings.TrimSuffix(filepath.Base(s.name), ".spv")
	paths := []string{filepath.Join(c.sources, name), filepath.Join(filepath.Dir(path), name)}
	// A capture of a source in a subfolder is named after its path, with hyphens.
	if long := c.stem + filepath.Ext(name); strings.HasSuffix(long, "-"+name) {
		name, paths = long, slices.Concat([]string{filepath.Join(c.sources, long)}, nested(c.sources, long), paths)
	}
	if c.modules[name+".spv"] == nil {
		words, err := findModule(ctx, name, paths)
		if err != nil {
			return err
		}
		c.modules[name+".spv"] = words
	}
	if s.shader, err = source.Read(c.modules[name+".spv"]); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// nested lists the paths under dir that a name can stand for, if some of its hyphens separate folders.
func nested(dir, name string) (paths []string) {
	for i, r := range name {
		if sub := filepath.Join(dir, name[:i]); r == '-' && i > 0 {
			if info, err := os.Stat(sub); err == nil && info.IsDir() {
				paths = slices.Concat(paths, []string{filepath.Join(sub, name[i+1:])}, nested(sub, name[i+1:]))
			}
		}
	}
	return paths
}

func findModule(ctx context.Context, name string, paths []string) ([]uint32, error) {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return compile(ctx, path)
		}
		if data, err := os.ReadFile(path + ".spv"); err == nil {
			return spirv.Words(data)
		}
	}
	return nil, fmt.Errorf("neither %s nor %[1]s.spv is among the sources or beside the capture", name)
}

func compile(ctx context.Context, path string) ([]uint32, error) {
	tool, err := exec.LookPath("glslang")
	if err != nil {
		if tool, err = exec.LookPath("glslangValidator"); err != nil {
			return nil, errors.New("glslang is not on PATH; install it, or give the sources as SPIR-V")
		}
	}
	dir, remove, err := atomicfile.TempDir()
	if err != nil {
		return nil, err
	}
	defer remove()
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	// The captures are compiled for this version, in which discard still ends an invocation.
	out := filepath.Join(dir, "out.spv")
	if log, err := exec.CommandContext(ctx, tool, "--target-env", "vulkan1.2", "-o", out, path).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("glslang: %w: %s", err, strings.Join(strings.Fields(string(log)), " "))
	}
	data, err := os.ReadFile(out)
	if err != nil {
		return nil, err
	}
	return spirv.Words(data)
}

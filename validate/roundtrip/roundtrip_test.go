package roundtrip

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

var sources = testenv.Testdata("shaders", "src")

func store(target string) string { return testenv.Testdata("shaders", "store", target) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, c Config) *Tester {
	testdevice.Runner(t)
	testenv.Tool(t, "glslang", "glslangValidator")
	tester := must(Open(c))
	t.Cleanup(tester.Close)
	return tester
}

func named(cases []*Case, name string) *Case {
	return cases[slices.IndexFunc(cases, func(c *Case) bool { return c.Name == name })]
}

type expectation struct {
	verdict Verdict
	reason  string
}

func (e expectation) check(t *testing.T, tester *Tester, c *Case) {
	t.Helper()
	if got := must(tester.Run(t.Context(), c)); got.Verdict != e.verdict || !strings.Contains(got.Reason, e.reason) {
		t.Errorf("%s: %s: %s\nwant %s: %s", c.Name, got.Verdict, got.Reason, e.verdict, e.reason)
	}
}

// mismatches lists the shaders that cannot match with subgroups of that size.
func mismatches(subgroup uint32) map[string]expectation {
	list := map[string]expectation{
		// The capture is miscompiled; see TestMiscompiledCaptures.
		"pointers": {Differs, "Node"},
		// Alpha is the share of a wave's lanes that are covered, which depends on how pixels are packed.
		"wave_lights": {Unfit, "the GLSL depends on its subgroups"},
	}
	if subgroup < 16 {
		// It shuffles across 16 lanes.
		list["mips"] = expectation{Unfit, "the GLSL depends on its subgroups"}
	}
	if subgroup != 64 {
		// It sums over a subgroup, and has room for 8 of them.
		list["reduce"] = expectation{Unfit, "counts its subgroups"}
	}
	return list
}

func TestCorpus(t *testing.T) {
	targets := []string{"gfx1030", "gfx700"}
	for _, target := range targets {
		t.Run(target, func(t *testing.T) {
			tester := open(t, Config{})
			if !tester.Info().Software {
				t.Skip("the list of mismatches is lavapipe's")
			}
			left := mismatches(tester.Info().Device.SubgroupSize)
			for _, c := range must(Find(sources, store(target))) {
				want, listed := left[c.Name]
				if delete(left, c.Name); !listed {
					want.verdict = Match
				}
				if slices.Contains(testenv.SampleFor(c.Name, 2, targets), target) {
					t.Run(c.Name, func(t *testing.T) { want.check(t, tester, c) })
				}
			}
			if len(left) > 0 {
				t.Errorf("there are no such shaders: %v", slices.Collect(maps.Keys(left)))
			}
		})
	}
}

func TestShapes(t *testing.T) {
	tester := open(t, Config{Options: translate.Options{Buffers: reflection.Uniform}})
	for _, c := range must(Find(testenv.Testdata("shapes", "src"), testenv.Testdata("shapes", "store", "gfx700"))) {
		t.Run(c.Name, func(t *testing.T) { expectation{verdict: Match}.check(t, tester, c) })
	}
}

// The other targets borrow their partners. These shaders reach what differs: descriptors, texel order and culling.
func TestOtherTargets(t *testing.T) {
	tester := open(t, Config{})
	for target, names := range map[string][]string{
		"gfx803": {"layers"}, "gfx900": {"layers", "array_copy"}, "gfx1030w32": {"sprite"}, "gfx1030vs": {"cascades"}, "gfx1030cull": {"instanced"},
		"gfx1100": {"text", "sprite"},
	} {
		cases := must(Find(sources, store(target), store("gfx1030")))
		for _, name := range names {
			t.Run(target+"/"+name, func(t *testing.T) { expectation{verdict: Match}.check(t, tester, named(cases, name)) })
		}
	}
}

// edited gives a case of the corpus whose source is not quite the one that was captured. Each text in edits is followed by its replacement.
func edited(t *testing.T, file string, edits ...string) *Case {
	return editedIn(t, sources, store("gfx1030"), file, edits...)
}

func editedIn(t *testing.T, sources, captures, file string, edits ...string) *Case {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(sources)); err != nil {
		t.Fatal(err)
	}
	text := string(must(os.ReadFile(filepath.Join(dir, file))))
	for edit := range slices.Chunk(edits, 2) {
		if !strings.Contains(text, edit[0]) {
			t.Fatalf("%s has no %q", file, edit[0])
		}
		text = strings.ReplaceAll(text, edit[0], edit[1])
	}
	if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return named(must(Find(dir, captures)), strings.TrimSuffix(file, filepath.Ext(file)))
}

func TestSmallFaultsShow(t *testing.T) {
	tester := open(t, Config{})
	for _, c := range []struct {
		file, old, replacement string
		want                   expectation
	}{
		{"sprite.frag", "* tint", "* tint * 1.03", expectation{Differs, "target0"}},
		{"sprite.frag", "texture(atlas, uv)", "texture(atlas, uv, 0.5)", expectation{Differs, "target0"}},
		{"depth_only.vert", "vec4(position, 1);", "vec4(position, 1); gl_Position.z += 0.001;", expectation{Differs, "depth"}},
		{"cascades.vert", "cascade >> 1", "cascade & 1", expectation{Differs, "depth"}},
		{"foliage_depth.frag", "0.5", "0.53", expectation{Differs, "depth"}},
		{"gbuffer.frag", "0.18", "0.01", expectation{Differs, "target2"}},
		{"text.frag", "1.0 - vec4(a, a.g)", "1.0 - vec4(a.bgr, a.g)", expectation{Differs, "target0"}},
		{"coverage.frag", "2 * int", "3 * int", expectation{Differs, "target0"}},
		{"msaa_resolve.frag", "texelFetch(scene, p, i)", "texelFetch(scene, p, i & 2)", expectation{Differs, "target0"}},
		{"array_copy.comp", "from + p, level", "from + p, level ^ 1", expectation{Differs, "target"}},
		{"particles.comp", "1)] = id;\n    else", "1)] = id + 1;\n    else", expectation{Differs, "Dead"}},
		{"sprite.frag", "texture(atlas, uv) * tint", "vec4(1)", expectation{Blank, "constant"}},
		{"sprite.vert", "0, 1);", "2, 1);", expectation{Blank, "next to nothing"}},
		{"sprite.frag", "binding = 0", "binding = 3", expectation{Unfit, "made from another source"}},
		{"sprite.frag", "void main", "main", expectation{Unfit, "glslang"}},
	} {
		t.Run(c.file, func(t *testing.T) { c.want.check(t, tester, edited(t, c.file, c.old, c.replacement)) })
	}
}

// Where the captures' compiler is wrong, the translation matches GLSL that says what the machine code does.
func TestMiscompiledCaptures(t *testing.T) {
	expectation{verdict: Match}.check(t, open(t, Config{}), edited(t, "pointers.comp", "node.sphere.w", "node.sphere.x"))

	// This one's scratch instructions also say in an odd way that they have no scalar address.
	expectation{verdict: Match}.check(t, open(t, Config{}), editedIn(t, sources, store("gfx1100"), "pointers.comp", "node.sphere.w", "node.sphere.x"))

	// A cube gradient's part along the major axis loses its sign.
	tester := open(t, Config{Seed: cubeSeed})
	expectation{Differs, "target0"}.check(t, tester, named(must(Find(sources, store("gfx1030"))), "shadow_gather"))
	const unsigned = `#define MAJOR equal(abs(lamp.xyz), vec3(max(abs(lamp.x), max(abs(lamp.y), abs(lamp.z)))))
		#define UNSIGNED(d) mix(d, abs(d) * sign(lamp.xyz), MAJOR)
		color = textureGrad(sky, lamp.xyz, UNSIGNED(dFdx(lamp.xyz)) * 2.0, UNSIGNED(dFdy(lamp.xyz)) * 2.0)`
	expectation{verdict: Match}.check(t, tester,
		edited(t, "shadow_gather.frag", "color = textureGrad(sky, lamp.xyz, dFdx(lamp.xyz) * 2.0, dFdy(lamp.xyz) * 2.0)", unsigned))
}

// cubeSeed gives gradients that are steep enough to pick other levels.
const cubeSeed = 3

func TestSourcesAsSPIRV(t *testing.T) {
	tester, dir := open(t, Config{}), t.TempDir()
	for name, words := range must(named(must(Find(sources, store("gfx700"))), "solid").Modules(t.Context())) {
		if err := os.WriteFile(filepath.Join(dir, name), spirv.Bytes(words), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", "")
	cases := must(Find(dir, store("gfx700")))
	expectation{verdict: Match}.check(t, tester, named(cases, "solid"))
	expectation{Unfit, "neither blur.comp nor blur.comp.spv"}.check(t, tester, named(cases, "blur"))
	expectation{Unfit, "glslang is not on PATH"}.check(t, tester, named(must(Find(sources, store("gfx700"))), "blur"))
	expectation{Unfit, "no capture of the stage"}.check(t, tester, named(must(Find(dir, store("gfx900"))), "solid"))
}

func TestSourcesInSubfolders(t *testing.T) {
	testenv.Tool(t, "glslang", "glslangValidator")
	dir := t.TempDir()
	for to, from := range map[string]string{
		"post-effects/soft/blur.comp":                filepath.Join(sources, "blur.comp"),
		"post-effects-soft-blur.compute.gfx700.bin":  filepath.Join(store("gfx700"), "blur.compute.gfx700.bin"),
		"post-effects-soft-blur.compute.gfx700.json": filepath.Join(store("gfx700"), "blur.compute.gfx700.json"),
	} {
		to = filepath.Join(dir, to)
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.WriteFile(to, must(os.ReadFile(from)), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	if modules, err := must(Find(dir, dir))[0].Modules(t.Context()); err != nil || modules["post-effects-soft-blur.comp.spv"] == nil {
		t.Errorf("got %v and %v", slices.Collect(maps.Keys(modules)), err)
	}
}

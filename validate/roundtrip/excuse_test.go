package roundtrip

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/validate"
	"github.com/wavelift/wavelift/validate/runner"
)

const ownSources, ownCaptures = "testdata/src", "testdata/gfx1030"

func openLavapipe(t *testing.T) *Tester {
	tester := open(t, Config{})
	if !tester.Info().Software {
		t.Skip("another device may settle what is undefined as the capture does")
	}
	return tester
}

func TestInputsSuitTheShader(t *testing.T) {
	tester, cases := open(t, Config{}), must(Find(ownSources, ownCaptures))
	for _, name := range []string{"shadow_separate", "ids_separate", "reflection", "pulled"} {
		t.Run(name, func(t *testing.T) { expectation{verdict: Match}.check(t, tester, named(cases, name)) })
	}
}

// Each shader has a part with no one result, and a defined part that is scaled by 0.75. A fault in that must still show.
func TestOnlyWhatIsOpenIsExcused(t *testing.T) {
	tester := openLavapipe(t)
	for _, c := range []struct {
		file, cause string
		// spoil makes a value differ where it is undefined, if the two sides would agree by luck.
		spoil []string
	}{
		{"subgroup.comp", "and 64 lanes in the capture", nil},
		{"race.comp", "depends on the order in which invocations run", nil},
		{"operands.comp", "has an operation whose operands leave it undefined", nil},
		{"diverged.frag", "takes derivatives where a quad has diverged", nil},
		{"noise.frag", "magnifies rounding errors that Vulkan allows", nil},
		{"halves.comp", "magnifies rounding errors that Vulkan allows", nil},
		{"bounds.comp", "indexes past the end of an array", []string{"table[i % 5]", "table[i % 5] + float(i % 5 >= 3)"}},
		// What the memory holds may also change from run to run.
		{"unset.comp", "", []string{"tile[own + 16]", "tile[own + 16] + float(own >= 48)"}},
	} {
		t.Run(c.file, func(t *testing.T) {
			expectation{Unfit, c.cause + "; all else agrees"}.check(t, tester, editedIn(t, ownSources, ownCaptures, c.file, c.spoil...))
			expectation{verdict: Differs}.check(t, tester, editedIn(t, ownSources, ownCaptures, c.file, append(c.spoil, "0.75", "0.78")...))
		})
	}
}

// An undefined value excuses neither its neighbours nor, when it comes of rounding, a large error in itself.
func TestFaultsBesideOpenValuesShow(t *testing.T) {
	tester := openLavapipe(t)
	for _, edit := range [][]string{
		{"bounds.comp", "table[i % 5]", "table[i % 5] + float(i % 5 == 1)"},
		{"operands.comp", "i / (i % 5)", "(i + 1) / (i % 5)"},
		{"halves.comp", "1.5hf", "1.6hf"},
	} {
		t.Run(edit[0], func(t *testing.T) {
			expectation{Differs, "Results"}.check(t, tester, editedIn(t, ownSources, ownCaptures, edit[0], edit[1:]...))
		})
	}
	// The rest of a shader that depends on its subgroups is compared, though it has subgroup operations too.
	expectation{Differs, "target0"}.check(t, tester, edited(t, "wave_lights.frag", "0.2 * sun", "0.25 * sun"))
	expectation{Differs, "levels.1"}.check(t, tester, edited(t, "mips.comp", "subgroupQuadSwapDiagonal(c)", "subgroupQuadSwapVertical(c)"))
}

// Where a verdict is unfit, the translation matches GLSL that spells out what the capture's wave does.
func TestWavesSpeltOut(t *testing.T) {
	tester := open(t, Config{})
	const wave = `shared vec4 lanes[256];
		vec4 from(vec4 own, uint lane) { barrier(); lanes[gl_LocalInvocationIndex] = own; barrier(); return lanes[gl_LocalInvocationIndex & ~63u | lane]; }
		void main() { uint lane = gl_LocalInvocationIndex & 63, wave = gl_LocalInvocationIndex / 64;`
	for _, c := range []*Case{
		edited(t, "mips.comp", "void main() {", wave, "subgroupShuffleXor(c, ", "from(c, lane ^ "),
		edited(t, "reduce.comp", "void main() {", wave+`
			float sum = 0, most = -1e30, least = 1e30;
			uint scan = 0;
			from(vec4(values[gl_GlobalInvocationID.x], counts[gl_GlobalInvocationID.x], 0, 0), 0);
			for (uint i = 0; i < 64; i++) {
				vec4 other = lanes[64 * wave + i];
				sum += other.x;
				if (i <= lane) most = max(most, other.x);
				if (i / 8 == lane / 8) least = min(least, other.x);
				if (i < lane) scan += uint(other.y);
			}`,
			"subgroupExclusiveAdd(n)", "scan", "subgroupAdd(v)", "sum", "subgroupInclusiveMax(v)", "most", "subgroupClusteredMin(v, 8)", "least",
			"subgroupShuffle(v, n % gl_SubgroupSize)", "lanes[64 * wave + n % 64].x",
			"gl_SubgroupInvocationID", "lane", "gl_SubgroupID", "wave", "gl_SubgroupSize", "64", "gl_NumSubgroups", "4"),
		// A pixel wave is one quad.
		edited(t, "wave_lights.frag", "float(subgroupBallotBitCount(subgroupBallot(!gl_HelperInvocation))) / float(gl_SubgroupSize)", "covered / 64",
			"void main() {", `void main() { float covered = float(!gl_HelperInvocation);
				covered += subgroupQuadSwapHorizontal(covered);
				covered += subgroupQuadSwapVertical(covered);`),
	} {
		t.Run(c.Name, func(t *testing.T) { expectation{verdict: Match}.check(t, tester, c) })
	}
}

func TestDegenerateTrianglesAreDropped(t *testing.T) {
	tester := open(t, Config{})
	s := must(newScene(must(named(must(Find(ownSources, ownCaptures)), "pulled").load(t.Context())), 0, 0))
	s.timeout = runner.DefaultTimeout
	// Its own indices reach four places, of which there are four triangles.
	if dropped := must(tester.native.dropDegenerate(t.Context(), s)); !dropped || s.draw.count == 0 || s.draw.count > 4*3 {
		t.Errorf("%d indices are left", s.draw.count)
	}
}

func TestVariationsAreValid(t *testing.T) {
	tester := open(t, Config{})
	if _, err := tester.native.validator.Path(); err != nil {
		testenv.Skip(t, "%v", err)
	}
	for _, c := range testenv.Sample(t, 3, must(Find(sources, store("gfx1030")))) {
		seen := map[string]bool{}
		for _, v := range tester.native.variations(must(newScene(must(c.load(t.Context())), 0, 0))) {
			if seen[v.cause] {
				continue
			}
			seen[v.cause] = true
			if answer := tester.native.validator.Validate(t.Context(), v.words); answer.Verdict != validate.Valid {
				t.Errorf("%s, to see if it %s: %s", c.Name, v.cause, answer.Message)
			}
		}
	}
}

func TestCheckpointsNameTheSide(t *testing.T) {
	var got []string
	tester := open(t, Config{Checkpoint: func(r Report) {
		got = append(got, string(r.Verdict)+" "+r.Reason[strings.LastIndex(r.Reason, "while it "):])
	}})
	must(tester.Run(t.Context(), edited(t, "sprite.frag", "* tint", "* tint * 2")))
	want := []string{
		"failed while it read the sources and the captures", "unfit while it ran the GLSL", "failed while it ran the translation", "differs while it ran the GLSL again",
	}
	if got = slices.Compact(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

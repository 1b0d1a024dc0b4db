// Package randomc writes random kernels for tests. Each is both OpenCL C for an
// AMD target and C for the host, ends on any input, and has no undefined behaviour.
package randomc

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

//go:embed prelude.txt
var prelude string

// The shape of a kernel's job. Its arguments are the input, the output, the
// totals and the two words of [Kernel.Args].
const (
	Groups = 2
	// LaneWords is the output of one lane.
	LaneWords = 8
	// TotalWords is the number of words that all lanes add to.
	TotalWords = 4

	inputWords = 1024
	maxLanes   = 160
	// meetings is the most times that a group's lanes meet to pass values.
	meetings = 8
)

// A Kernel is a random kernel with its input.
type Kernel struct {
	Seed uint64
	Name string
	// Lanes is the size of its groups.
	Lanes uint32
	Args  [2]uint32
	Input []uint32

	text string
}

// New returns the kernel of a seed.
func New(seed uint64) *Kernel {
	r := rand.New(rand.NewPCG(seed, 0))
	k := &Kernel{
		Seed: seed, Name: fmt.Sprint("k", seed), Lanes: pick[uint32](r, 24, 32, 48, 64, 64, 64, 96, 128, maxLanes),
		Args: [2]uint32{r.Uint32(), r.Uint32()}, Input: make([]uint32, inputWords),
	}
	for i := range k.Input {
		k.Input[i] = pick(r, r.Uint32(), r.Uint32(), r.Uint32N(16), -r.Uint32N(4), 1<<r.IntN(32))
	}
	var text strings.Builder
	var helpers []string
	for i := range pick(r, 0, 0, 1, 2) {
		name := fmt.Sprintf("%s_helper%d", k.Name, i)
		newFunction(r, &text, helpers).helper(name)
		helpers = append(helpers, name)
	}
	newFunction(r, &text, helpers).kernel(k)
	k.text = text.String()
	return k
}

// Source returns one file with all the kernels. Built for the host, it is a
// program that reads each kernel's Args and Input in turn from standard input,
// and writes its output and its totals.
func Source(kernels ...*Kernel) string {
	var text strings.Builder
	fmt.Fprintf(&text, "enum { GROUPS = %d, LANE_WORDS = %d, TOTAL_WORDS = %d, INPUT_WORDS = %d, MAX_LANES = %d, MEETINGS = %d };\n%s",
		Groups, LaneWords, TotalWords, inputWords, maxLanes, meetings, prelude)
	var runs []string
	for _, k := range kernels {
		text.WriteString(k.text)
		runs = append(runs, fmt.Sprintf("run(%s, %d)", k.Name, k.Lanes))
	}
	fmt.Fprintf(&text, "\n#ifndef __AMDGCN__\nint main(void) { return %s; }\n#endif\n", strings.Join(runs, " || "))
	return text.String()
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

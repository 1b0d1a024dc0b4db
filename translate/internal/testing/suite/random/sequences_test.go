package random

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/sequence"
	"github.com/wavelift/wavelift/translate/reflection"
)

var (
	sequencesFirst  = flag.Uint64("sequences.first", 0, "the first seed of the random instruction sequences")
	sequencesCount  = flag.Uint64("sequences.count", 0, "the number of random instruction sequences; by default a block for each target, or on a device for a sample of them")
	sequencesValid  = flag.Uint64("sequences.validate", 8, "show the modules of one block in this many to spirv-val, of those that the executor runs")
	sequencesModels = flag.String("sequences.models", "", "the wave models that each sequence runs under, such as auto,split,whole; by default all on the executor, and one on a device")
)

// sequenceBlocks returns the first and the last seed of each block that the flags select. A block has one target.
func sequenceBlocks() (blocks [][2]uint64) {
	count := cmp.Or(*sequencesCount, uint64(len(kit.ComputeTargets()))*sequence.Block)
	for next, end := *sequencesFirst, *sequencesFirst+count; next < end; {
		first := next
		next = min(end, first-first%sequence.Block+sequence.Block)
		blocks = append(blocks, [2]uint64{first, next - 1})
	}
	return blocks
}

// TestRandomSequences compares what random instructions leave in a device's memory with what an interpreter leaves.
func TestRandomSequences(t *testing.T) {
	t.Parallel()
	blocks := sequenceBlocks()
	if *sequencesCount == 0 {
		blocks = testenv.Sample(t, 3, blocks)
	}
	checkSequences(t, blocks, *sequencesModels, func(uint64) kit.Host { return kit.Vulkan{} })
}

// TestExecutedSequences does the same on the executor, which has every subgroup size and stands for each profile.
func TestExecutedSequences(t *testing.T) {
	t.Parallel()
	checkSequences(t, sequenceBlocks(), cmp.Or(*sequencesModels, "auto,split,whole"), func(seed uint64) kit.Host {
		host := sequence.ExecutorOf(seed)
		host.Validates = *sequencesValid != 0 && seed/sequence.Block%*sequencesValid == 0
		return host
	})
}

// TestKeptSequences runs those in testdata, each of which once went wrong.
func TestKeptSequences(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/*.s")
	if err != nil || len(files) == 0 {
		t.Fatalf("no sequences in testdata: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			s := sequence.Parse(t, text)
			host := sequence.ExecutorOf(s.Seed)
			host.Validates = true
			sequence.Check(t, host, []*sequence.Sequence{s}, kit.Models())
		})
	}
}

func checkSequences(t *testing.T, blocks [][2]uint64, modelNames string, hostOf func(seed uint64) kit.Host) {
	models := slices.DeleteFunc(kit.Models(), func(m reflection.WaveModel) bool { return !strings.Contains(modelNames, string(m)) })
	if len(models) == 0 && modelNames != "" {
		t.Fatalf("-sequences.models names none of %v", kit.Models())
	}
	var (
		mu    sync.Mutex
		total sequence.Tally
	)
	t.Cleanup(func() {
		t.Logf("ran %v in %d modules, over which the driver took %v", total.Sequences, total.Modules, total.Driver)
	})
	for _, seeds := range blocks {
		first, last := seeds[0], seeds[1]
		t.Run(fmt.Sprintf("%d-%d", first, last), func(t *testing.T) {
			t.Parallel()
			var block []*sequence.Sequence
			for seed := first; seed <= last; seed++ {
				s, err := sequence.New(seed)
				if err != nil {
					t.Fatal(err)
				}
				block = append(block, s)
			}
			var tally sequence.Tally
			if len(models) == 0 {
				tally = sequence.CheckOnce(t, hostOf(first), block)
			} else {
				tally = sequence.Check(t, hostOf(first), block, models)
			}
			mu.Lock()
			defer mu.Unlock()
			total.Add(tally)
		})
	}
}

package random

import (
	"cmp"
	"flag"
	"fmt"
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
	sequencesCount  = flag.Uint64("sequences.count", 0, "the number of random instruction sequences; by default a block for each of a sample of the targets")
	sequencesModels = flag.String("sequences.models", "", "the wave models that each sequence runs under, such as auto,split,whole; by default each gets one")
)

// sequenceBlocks returns the first and the last seed of each block that the flags select. A block has one target.
func sequenceBlocks(t *testing.T) (blocks [][2]uint64) {
	count := cmp.Or(*sequencesCount, uint64(len(kit.ComputeTargets()))*sequence.Block)
	for next, end := *sequencesFirst, *sequencesFirst+count; next < end; {
		first := next
		next = min(end, first-first%sequence.Block+sequence.Block)
		blocks = append(blocks, [2]uint64{first, next - 1})
	}
	if *sequencesCount == 0 {
		return testenv.Sample(t, 3, blocks)
	}
	return blocks
}

// TestRandomSequences compares what random instructions leave in memory with what an interpreter leaves.
func TestRandomSequences(t *testing.T) {
	t.Parallel()
	models := slices.DeleteFunc(kit.Models(), func(m reflection.WaveModel) bool { return !strings.Contains(*sequencesModels, string(m)) })
	if len(models) == 0 && *sequencesModels != "" {
		t.Fatalf("-sequences.models names none of %v", kit.Models())
	}
	var (
		mu    sync.Mutex
		total sequence.Tally
	)
	t.Cleanup(func() {
		t.Logf("ran %v in %d modules, over which the driver took %v", total.Sequences, total.Modules, total.Driver)
	})
	for _, seeds := range sequenceBlocks(t) {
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
				tally = sequence.CheckOnce(t, block)
			} else {
				tally = sequence.Check(t, block, models)
			}
			mu.Lock()
			defer mu.Unlock()
			total.Add(tally)
		})
	}
}

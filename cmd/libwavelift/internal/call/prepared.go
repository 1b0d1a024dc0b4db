package call

import (
	"reflect"
	"slices"
	"sync"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
)

// A program that is specialized once is likely to be again, for the next vertex layout.
const maxPrepared, maxPreparedBytes = 64, 16 << 10

type preparedProgram struct {
	program program.Program
	// options has no snapshot.
	options translate.Options
	*translate.Prepared
}

// recent has the programs that were specialized last, the latest first.
var recent struct {
	sync.Mutex
	programs []*preparedProgram
}

// specialize is translate.Translate with the analysis of a recent call, if the program and the options were the same.
func specialize(p *program.Program, o translate.Options) (*translate.Result, error) {
	if len(p.Image)+len(p.Fetch)+len(p.SecondPart) > maxPreparedBytes {
		return translate.Translate(p, o)
	}
	snapshot := o.Snapshot
	o.Snapshot = nil
	return prepared(p, &o).Translate(snapshot)
}

func prepared(p *program.Program, o *translate.Options) *preparedProgram {
	recent.Lock()
	defer recent.Unlock()
	i := slices.IndexFunc(recent.programs, func(old *preparedProgram) bool {
		return slices.Equal(old.program.Image, p.Image) && reflect.DeepEqual(&old.program, p) && reflect.DeepEqual(&old.options, o)
	})
	var found *preparedProgram
	if i >= 0 {
		found, recent.programs = recent.programs[i], slices.Delete(recent.programs, i, i+1)
	} else {
		found = &preparedProgram{program: *p, options: *o}
		found.Prepared = translate.Prepare(&found.program, *o)
	}
	recent.programs = slices.Insert(recent.programs[:min(len(recent.programs), maxPrepared-1)], 0, found)
	return found
}

// Package census translates every program under some paths, and reports which
// are refused and which give invalid modules.
package census

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/validate"
)

// Config says what a census does with each program.
type Config struct {
	// Load picks programs and describes raw code. In a folder, a file with no
	// context counts as raw code only if Load gives a stage as well as an architecture.
	Load load.Options
	// Kernel, if not empty, picks programs by name.
	Kernel string
	// Translate is for every program, but its GroupSize only for those that leave the size open.
	Translate translate.Options
	// Validator, if not nil, judges every module.
	Validator *validate.Validator
	// Keep, if not nil, receives every program that was read.
	Keep *store.Store
	// Workers is how many programs are in hand at once; zero means one for each CPU.
	Workers int
	// Row, if not nil, is called for each row in order, with the share of the
	// files that is done. Calls do not overlap.
	Row func(row *Row, done float64)

	// translator stands in for translate.Translate in tests.
	translator func(*program.Program, translate.Options) (*translate.Result, error)
}

// Run takes the census of stores, folders and files. Rows come in the order of
// the paths, then of file names, then of the programs in a file. What goes
// wrong with one file or program is a row; the only error is that of ctx.
func Run(ctx context.Context, paths []string, c Config) (*Summary, error) {
	if c.Workers <= 0 {
		c.Workers = runtime.GOMAXPROCS(0)
	}
	if c.translator == nil {
		c.translator = translate.Translate
	}
	files := walk(paths)
	t := taker{Config: c}
	t.translators.SetLimit(c.Workers)
	// A slow program holds up the order of rows but not the work, for as long as the queues last.
	queue := make(chan chan pendingRow, 1024)
	go t.readAll(ctx, files, queue)

	tally := newTally()
	done := 0
	for rows := range queue {
		for pending := range rows {
			row := <-pending
			tally.add(row)
			if c.Row != nil && row != nil {
				c.Row(row, float64(done)/float64(len(files)))
			}
		}
		done++
	}
	return tally.summary(), ctx.Err()
}

// pendingRow delivers one row, or nil for a file that is no program.
type pendingRow chan *Row

type taker struct {
	Config
	translators errgroup.Group
}

func (t *taker) readAll(ctx context.Context, files []file, queue chan<- chan pendingRow) {
	defer close(queue)
	var readers errgroup.Group
	readers.SetLimit(t.Workers)
	for _, f := range files {
		if ctx.Err() != nil {
			return
		}
		rows := make(chan pendingRow, 64)
		queue <- rows
		readers.Go(func() error {
			t.read(ctx, f, rows)
			return nil
		})
	}
}

func (t *taker) read(ctx context.Context, f file, rows chan<- pendingRow) {
	next := func() pendingRow {
		pending := make(pendingRow, 1)
		rows <- pending
		return pending
	}
	defer close(rows)
	defer onPanic(func(message string) { next() <- &Row{Program: f.path, Error: message} })

	keeper := keeper{to: t.Keep}
	for e := range f.entries(t.Load) {
		switch {
		case ctx.Err() != nil:
			return
		case errors.Is(e.Err, load.ErrNotPicked), t.Kernel != "" && e.Name != "" && e.Name != t.Kernel:
			continue
		case errors.Is(e.Err, load.ErrNotProgram) && !f.wanted:
			next() <- nil
			continue
		}
		if e.Assumed && e.Program != nil && e.Program.Context.Compute != nil {
			e.Program.Context.Compute.Threads = t.Translate.GroupSize // It is part of the context to keep.
		}
		record, err := f.record(e)
		if err != nil {
			e.Program, e.Err = nil, err
		}
		row := newRow(f.path, e)
		if err := keeper.keep(record); err != nil {
			row.Error = fmt.Sprintf("not kept: %v", err)
		}
		pending := next()
		t.translators.Go(func() error {
			defer func() { pending <- row }()
			defer onPanic(func(message string) { row.Error = message })
			if e.Program != nil {
				t.judge(ctx, e.Program, e.Descriptors, row)
			}
			return nil
		})
	}
}

// onPanic must be deferred itself.
func onPanic(report func(message string)) {
	if value := recover(); value != nil {
		report(fmt.Sprintf("internal error: %v", value))
	}
}

// keeper puts one file's records in a store.
type keeper struct {
	to *store.Store
	// object is the last code object kept, which all its kernels share.
	object *byte
}

func (k *keeper) keep(r store.Record) error {
	if k.to == nil || len(r.Code) == 0 || r.Context == nil && k.object == &r.Code[0] {
		return nil
	}
	_, err := k.to.Put(r)
	if err == nil {
		k.object = &r.Code[0]
	}
	return err
}

// Package executor runs compute modules without a driver, at any subgroup size.
//
// It is written from the SPIR-V and Vulkan specifications, and shares only the reader of package spirv with the
// translator. It has what the modules of random sequences use, and fails by name on anything else. A subgroup's
// invocations run together and reconverge maximally, and subgroups take turns from barrier to barrier.
//
// A result that Vulkan leaves undefined is marked, and so is whatever is computed from it. That is an error once it
// decides a branch or an address, or is stored in a buffer. Races go unseen.
package executor

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/wavelift/wavelift/spirv"
)

var (
	// ErrUndefined is wrapped when a module does what Vulkan leaves undefined.
	ErrUndefined = errors.New("undefined behaviour")
	// ErrUnsupported is wrapped when a module needs what the executor lacks.
	ErrUnsupported = errors.New("the executor lacks")
	// ErrEndless is wrapped when a subgroup runs more blocks than any test should.
	ErrEndless = errors.New("the module does not end")
)

// A Device has the choices that Vulkan leaves to an implementation.
type Device struct {
	SubgroupSize uint32
	// Flushes says what becomes of subnormals for which a module declares no mode.
	Flushes bool
}

// A stop carries an error out of the executor, as a panic.
type stop struct{ error }

func fail(kind error, format string, args ...any) {
	panic(stop{fmt.Errorf("%w %s", kind, fmt.Sprintf(format, args...))})
}

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case stop:
		*err = cmp.Or(*err, r.error)
	default:
		panic(r)
	}
}

// A cell is a scalar. If it is undefined, origin is the instruction that made it so.
type cell struct {
	bits   uint64
	origin position
}

// A position is an index in a module's instructions. The first makes no value, so zero stands for none.
type position uint32

// A lane is an invocation's index in its subgroup.
type lane = uint8

// A subgroup is the state of its invocations. Each slot, and each scalar of private memory, has a cell for each of them.
type subgroup struct {
	*dispatch
	id, width      int
	cells, private []cell
	active         []lane
	blocksRun      int
	// wait returns when the workgroup's other subgroups have come to a barrier too.
	wait func(barrier position) bool
}

func (s *subgroup) at(at slot, l lane) *cell { return &s.cells[int(at)*s.width+int(l)] }

// need returns the bits of a cell on which an instruction's behaviour depends.
func (s *subgroup) need(c *cell, user position) uint64 {
	if c.origin != 0 {
		s.blame(c.origin, user)
	}
	return c.bits
}

func (m *module) blame(origin, user position) {
	fail(ErrUndefined, "at %v, which depends on the undefined %v", m.Instructions[user], m.Instructions[origin])
}

// A dispatch is a module at work.
type dispatch struct {
	*module
	memory        memory
	group, groups uint32
	workgroup     []cell
	// failure is what ended a subgroup.
	failure error
}

// storage is reused as it is: a valid module writes a slot before it reads it.
var storage = sync.Pool{New: func() any { return new([]cell) }}

// run runs a row of workgroups, one after another.
func run(words []uint32, device Device, groups uint32, mem memory) (err error) {
	parsed, err := spirv.Parse(words)
	if err != nil {
		return err
	}
	defer catch(&err)
	d := dispatch{module: load(parsed, device), memory: mem, groups: groups}
	d.workgroup = make([]cell, d.workgroupCells)
	cells := storage.Get().(*[]cell)
	defer storage.Put(cells)
	*cells = slices.Grow((*cells)[:0], d.invocations()*(int(d.slots)+d.privateCells))
	for ; d.group < groups && d.failure == nil; d.group++ {
		d.runGroup((*cells)[:cap(*cells)])
	}
	return d.failure
}

func (d *dispatch) runGroup(free []cell) {
	var turns []func() (position, bool)
	for first, size := 0, int(d.SubgroupSize); first < d.invocations(); first += size {
		s := &subgroup{dispatch: d, id: first / size, width: min(size, d.invocations()-first)}
		s.cells, free = free, free[s.width*int(d.slots):]
		s.private, free = free, free[s.width*d.privateCells:]
		for l := range s.width {
			s.active = append(s.active, lane(l))
		}
		for _, declare := range d.declarations {
			declare(s)
		}
		turn, end := iter.Pull(func(wait func(position) bool) {
			defer catch(&d.failure)
			s.wait = wait
			s.call(d.entry)
		})
		defer end()
		turns = append(turns, turn)
	}
	for waiting := true; waiting && d.failure == nil; {
		var barrier position
		barrier, waiting = turns[0]()
		for _, turn := range turns[1:] {
			if other, _ := turn(); other != barrier && d.failure == nil {
				fail(ErrUndefined, "at %v, which only some subgroups reach", d.Instructions[max(barrier, other)])
			}
		}
	}
}

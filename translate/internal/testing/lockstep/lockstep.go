// Package lockstep interprets a compute program a wave at a time, as the hardware runs it.
//
// It adds control flow and memory to the ALU of package oracle. Like that
// package, it is written from AMD's manuals and shares no code with the
// translator. Where they are silent it follows docs/memory.md.
//
// It also tells whether a run has only one right outcome. A run is open if it
// has a race, reads memory that nothing wrote, makes a NaN or an approximation,
// or meets a case on which the sources disagree.
package lockstep

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/oracle"
)

// The reasons for a [StopError].
var (
	// ErrAstray is for code that never ends, leaves the program or reaches no region.
	ErrAstray = errors.New("the machine code goes astray")
	// ErrOpen is for an instruction whose outcome is not unique.
	ErrOpen = errors.New("the outcome is open")
	// ErrUnknown is for an operation that the interpreter lacks.
	ErrUnknown = errors.New("the operation is unknown to the interpreter")
)

// A StopError says at which instruction a run stopped.
type StopError struct {
	Offset uint64
	Inst   isa.Inst
	Err    error
}

func (f *StopError) Error() string { return fmt.Sprintf("%#x: %v: %v", f.Offset, f.Inst, f.Err) }
func (f *StopError) Unwrap() error { return f.Err }

// A Region is a range of global memory. A run changes its Data.
type Region struct {
	Address uint64
	Data    []byte
}

// imageAddress is where the program lies in memory.
const imageAddress = 1 << 32

// ldsBlock is the unit in which LDS is allocated. What a group gets beyond its own size is in range.
const ldsBlock = 512

// A Group is one workgroup of a dispatch along x.
type Group struct {
	Program   *program.Program
	ID, Lanes uint32
	UserData  []uint32
	Memory    []Region
	// MaxSteps limits the instructions that the waves run between them.
	MaxSteps uint32
	// Unique makes an open outcome an error. Otherwise the run takes one of the outcomes.
	Unique bool
	// OpenSubnormals makes any arithmetic that meets a subnormal number open.
	OpenSubnormals bool
}

// A run is what the waves of a group share.
type run struct {
	*Group
	global []*space
	lds    *space
	// step counts instructions, and epoch the barriers that the group has passed, both from 1.
	step  uint32
	epoch uint16
}

// Run runs the group to its end. The error is a [*StopError].
func (g *Group) Run() error {
	c := &g.Program.Context
	r := &run{Group: g, epoch: 1, lds: g.blankSpace((c.LDSBytes + ldsBlock - 1) &^ (ldsBlock - 1))}
	for _, region := range g.Memory {
		s := g.newSpace(region)
		s.lanesRace = g.Lanes > uint32(c.Wave)
		r.global = append(r.global, s)
	}
	var waves []*wave
	for first := uint32(0); first < g.Lanes; first += uint32(c.Wave) {
		waves = append(waves, r.launch(first))
	}
	// A barrier does not wait for the waves that have ended.
	for ; len(waves) > 0; r.epoch++ {
		for _, w := range waves {
			if err := w.toBarrier(); err != nil {
				return err
			}
		}
		waves = slices.DeleteFunc(waves, func(w *wave) bool { return w.ended })
	}
	return nil
}

type wave struct {
	oracle.Machine
	*run
	// index is the wave's number in its group.
	index   int
	scratch [64]*space

	pc uint64
	// mode is the MODE register, some of whose fields the ALU has a copy of.
	mode           uint32
	ended, waiting bool
	err            error
}

// launch starts the wave whose lane 0 is the given thread.
func (r *run) launch(first uint32) *wave {
	c := &r.Program.Context
	w := &wave{run: r, index: int(first / uint32(c.Wave)), pc: imageAddress + uint64(r.Program.Entry)}
	w.setMode(uint32(c.FloatMode) | bit(c.DX10Clamp)<<modeDX10Clamp | bit(c.IEEE)<<modeIEEE)
	copy(w.Scalars[:c.UserSGPRs], r.UserData)
	if w.generation() >= 12 {
		w.Scalars[isa.TTMP0+8], w.Scalars[isa.TTMP0+9] = uint32(w.index)<<25, r.ID
	} else {
		w.Scalars[c.UserSGPRs] = r.ID
	}
	w.setPair(isa.ExecLo, 1<<min(r.Lanes-first, uint32(c.Wave))-1)
	for lane := range uint32(c.Wave) {
		w.Vectors[0][lane] = first + lane
	}
	return w
}

// toBarrier runs the wave to its next barrier, or to its end.
func (w *wave) toBarrier() error {
	c, image := &w.Program.Context, w.Program.Image
	var inst isa.Inst
	for w.waiting = false; !w.ended && !w.waiting; {
		offset := w.pc - imageAddress
		w.step++
		if w.step > w.MaxSteps || offset >= uint64(len(image)) || isa.Decode(c.Arch, c.Wave, image[offset:], &inst) != nil {
			return &StopError{offset, inst, fmt.Errorf("%w after %d instructions", ErrAstray, w.step)}
		}
		w.pc += uint64(inst.Size)
		if w.execute(&inst); w.err != nil {
			return &StopError{offset, inst, w.err}
		}
	}
	return nil
}

// An operation runs one instruction on a wave whose PC is already past it.
type operation func(*wave, *isa.Inst)

var operations = func() (all [isa.NumOps]operation) {
	for op := isa.Op(1); op < isa.NumOps; op++ {
		if oracle.Has(op) {
			all[op] = (*wave).compute
		} else if all[op] = controlOperation(op); all[op] == nil {
			all[op] = memoryOperation(op)
		}
	}
	return all
}()

// Knows reports whether an operation is interpreted.
func Knows(op isa.Op) bool { return operations[op] != nil }

func (w *wave) execute(inst *isa.Inst) {
	switch {
	case !Knows(inst.Op):
		w.err = ErrUnknown
	case w.mode>>modeVSkip&1 == 0 || isScalar(inst.Op):
		operations[inst.Op](w, inst)
	}
}

func isScalar(op isa.Op) bool {
	family := op.Family()
	return family == isa.FamilyScalarALU || family == isa.FamilyControl || family == isa.FamilyScalarMemory
}

// openIf notes that the instruction has more than one right outcome, and why.
func (w *wave) openIf(open bool, reason string) {
	if open && w.Unique && w.err == nil {
		w.err = fmt.Errorf("%w: %s", ErrOpen, reason)
	}
}

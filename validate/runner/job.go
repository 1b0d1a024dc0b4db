package runner

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wavelift/wavelift/translate/reflection"
)

// DefaultTimeout is the time limit of a job that gives none.
const DefaultTimeout = 60 * time.Second

// Job is a draw, a dispatch or several dispatches, with their memory.
type Job struct {
	// Kernel is the kernel's name in a job file. Running ignores it.
	Kernel string
	// Grid is the dispatch's size in lanes, and need not be a multiple of
	// Group. Either may end in zeros, which count as ones. If Group is all
	// zero, the program gives it.
	Grid, Group [3]uint32
	// Dimensions is what a kernel reads as its number of dimensions; zero means 3.
	Dimensions uint32
	// Offset is a kernel's global offset.
	Offset [3]uint64
	// Dispatches, if there are any, take the place of Grid, Dimensions, Offset and Args. They need [Runner.RunKernels].
	Dispatches []Dispatch
	Buffers    []Buffer
	// Args are a kernel's arguments, without the hidden ones. For a raw
	// program they fill the user data registers in order, and the rest are zero.
	Args []Arg
	// GDS names the buffer, of at most 64 KiB, that fills the global data share from its start, and
	// that gets those bytes back. All else in the global data share starts as zeros.
	GDS string
	// Draw, if not nil, takes the place of Grid and Group. Args are then for the vertex or primitive shader.
	Draw *Draw
	// BorderColors is the table that a sampler's BORDER_COLOR_PTR indexes: the bits of four floats or integers each.
	BorderColors [][4]uint32
	// Timeout limits each dispatch; zero means [DefaultTimeout].
	Timeout time.Duration
	// Repeat is how many more times to dispatch, for their times alone, after
	// the buffers have been read. The buffers are not restored in between.
	Repeat int
	// RepeatFor makes the repeats go on for at least this long. A GPU that was idle needs that to reach its full clock.
	RepeatFor time.Duration
}

// Dispatch is one of a job's several. Its fields are as in a [Job], and an empty Kernel or Group stands for the job's.
type Dispatch struct {
	Kernel      string
	Grid, Group [3]uint32
	Dimensions  uint32
	Offset      [3]uint64
	Args        []Arg
}

// Steps gives a job of one dispatch for each of j's. They share its buffers.
func (j *Job) Steps() []*Job {
	if len(j.Dispatches) == 0 {
		return []*Job{j}
	}
	var steps []*Job
	for _, d := range j.Dispatches {
		s := *j
		s.Kernel, s.Grid, s.Group, s.Dimensions = cmp.Or(d.Kernel, j.Kernel), d.Grid, cmp.Or(d.Group, j.Group), d.Dimensions
		s.Offset, s.Args, s.Dispatches = d.Offset, d.Args, nil
		steps = append(steps, &s)
	}
	return steps
}

// Buffer is a piece of guest memory. Running a job does not change its Data.
type Buffer struct {
	Name string
	// Data is the start of the buffer. Zeros follow it, or with Tile it repeats.
	Data []byte
	Tile bool
	// Size is in bytes; zero means the length of Data.
	Size uint64
	// Address, if not zero, fixes the guest address. It needs paged addressing,
	// and pages that no other buffer has.
	Address uint64
	// Path is the file that [ReadJob] took Data from, if any.
	Path string
	// Variable, if set, makes the buffer a variable of the code object, whose size is the default. What
	// Data does not cover keeps the code's own value. It needs [Runner.RunKernels].
	Variable string
	// NumPy is a header that makes a .npy file of the buffer's content, if the job file gave it a type. Running ignores it.
	NumPy []byte
}

func (b *Buffer) size() uint64 { return cmp.Or(b.Size, uint64(len(b.Data))) }

// read fills data from an offset in the buffer as the job gives it.
func (b *Buffer) read(offset uint64, data []byte) {
	for b.Tile && len(data) > 0 {
		n := copy(data, b.Data[offset%uint64(len(b.Data)):])
		offset, data = offset+uint64(n), data[n:]
	}
	clear(data[copy(data, b.Data[min(offset, uint64(len(b.Data))):]):])
}

func (j *Job) buffer(name string) *Buffer {
	if i := slices.IndexFunc(j.Buffers, func(b Buffer) bool { return b.Name == name }); i >= 0 {
		return &j.Buffers[i]
	}
	return nil
}

func (j *Job) borderColor(index uint32) ([4]uint32, error) {
	if int(index) >= len(j.BorderColors) {
		return [4]uint32{}, badJob("its border colour is entry %d of the table, but the job's border_colors has %d entries", index, len(j.BorderColors))
	}
	return j.BorderColors[index], nil
}

func (j *Job) kind() string {
	if j.Draw != nil {
		return "draw"
	}
	return "dispatch"
}

// Arg is a pointer, a value, or an allocation of LDS.
type Arg struct {
	// Buffer names a buffer. The argument is its 64-bit guest address plus
	// Offset, which may also carry the upper fields of a buffer descriptor.
	Buffer string
	Offset uint64
	// Value is an argument's bytes.
	Value []byte
	// Local is a size in bytes. The argument is the offset of that much LDS.
	Local uint32
}

type number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

// Scalar makes an argument of an integer or a float of a fixed size.
func Scalar[T number](value T) Arg {
	data, _ := binary.Append(nil, binary.LittleEndian, value) // Every T has a fixed size.
	return Arg{Value: data}
}

func (a *Arg) size() uint32 {
	switch {
	case a.Buffer != "":
		return 8
	case a.Local != 0:
		return 4
	}
	return uint32(len(a.Value))
}

func badJob(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrJob, fmt.Errorf(format, args...))
}

// check finds what is wrong with a job whatever its program.
func (j *Job) check() error {
	names := map[string]bool{}
	for _, b := range j.Buffers {
		switch {
		case b.Name == "" || names[b.Name]:
			return badJob("each buffer needs a name of its own, and %q is not one", b.Name)
		case b.Size != 0 && b.Size < uint64(len(b.Data)) && !b.Tile:
			return badJob("buffer %q has %d bytes of data but a size of %d", b.Name, len(b.Data), b.Size)
		case b.Variable != "" && b.Address != 0:
			return badJob("buffer %q is a variable, and cannot have an address of its own", b.Name)
		case b.Tile && len(b.Data) == 0:
			return badJob("buffer %q repeats no data", b.Name)
		case b.size() > maxBufferBytes:
			return badJob("buffer %q has %d bytes, over the limit of %d", b.Name, b.size(), uint64(maxBufferBytes))
		}
		names[b.Name] = true
	}
	if b := j.buffer(j.GDS); j.GDS != "" && (b == nil || b.size() > reflection.GDSBytes) {
		return badJob("gds names %q, which is not one of its buffers of at most %d bytes", j.GDS, reflection.GDSBytes)
	}
	if len(j.Dispatches) > 0 && (j.Draw != nil || j.Grid != [3]uint32{} || j.Offset != [3]uint64{} || len(j.Args) > 0) {
		return badJob("it has dispatches, so it cannot have a draw, a grid, an offset or arguments of its own")
	}
	for i, d := range j.Dispatches {
		if err := checkArgs(d.Args, names); err != nil {
			return fmt.Errorf("%w, in dispatches[%d]", err, i)
		}
	}
	if j.Dimensions > 3 {
		return badJob("it has %d dimensions", j.Dimensions)
	}
	if err := checkArgs(j.Args, names); err != nil || j.Draw == nil {
		return err
	}
	if err := checkArgs(j.Draw.PixelArgs, names); err != nil {
		return fmt.Errorf("%w, among the pixel shader's", err)
	}
	for _, name := range slices.Sorted(maps.Keys(j.Draw.Stages)) {
		s := j.Draw.Stages[name]
		if s.UserDataAddress != "" && !names[s.UserDataAddress] {
			return badJob("the %s stage's user data address is that of the buffer %q, which the job does not have", name, s.UserDataAddress)
		}
		if err := checkArgs(s.Args, names); err != nil {
			return fmt.Errorf("%w, among the %s stage's", err, name)
		}
	}
	return j.Draw.check(j)
}

func checkArgs(args []Arg, names map[string]bool) error {
	for i, a := range args {
		kinds := 0
		for _, is := range []bool{a.Buffer != "", len(a.Value) > 0, a.Local != 0} {
			if is {
				kinds++
			}
		}
		if kinds != 1 {
			return badJob("argument %d must be exactly one of a buffer, a value and a local size above zero", i)
		}
		if a.Buffer != "" && !names[a.Buffer] {
			return badJob("argument %d names the buffer %q, which the job does not have", i, a.Buffer)
		}
	}
	return nil
}

// shape is a dispatch's sizes in lanes, none of them zero.
type shape struct{ grid, group [3]uint32 }

func (j *Job) shape(programGroup [3]uint32) (shape, error) {
	s := shape{completed(j.Grid), completed(j.Group)}
	if j.Group == [3]uint32{} {
		s.group = programGroup
	}
	for axis := range 3 {
		if s.grid[axis] == 0 {
			return s, badJob("the grid %v is empty", j.Grid)
		}
		if s.group[axis] == 0 {
			return s, badJob("the group %v is empty, and the program gives no size", j.Group)
		}
	}
	if programGroup != [3]uint32{} && s.group != programGroup {
		return s, badJob("the group is %v, but the program needs %v", s.group, programGroup)
	}
	return s, nil
}

func completed(size [3]uint32) [3]uint32 {
	for axis := 2; axis > 0 && size[axis] == 0; axis-- {
		size[axis] = 1
	}
	return size
}

// groups counts the workgroups along each axis, partial ones included.
func (s shape) groups() (n [3]uint32) {
	for axis := range n {
		n[axis] = (s.grid[axis]-1)/s.group[axis] + 1
	}
	return n
}

func (s shape) ragged() bool {
	return s.grid[0]%s.group[0] != 0 || s.grid[1]%s.group[1] != 0 || s.grid[2]%s.group[2] != 0
}

// volume is the product of three sizes, or some number over 2^20 if it is that large.
func volume(size [3]uint32) uint64 {
	const most = 1<<20 + 1
	return uint64(min(size[0], most)) * uint64(min(size[1], most)) * uint64(min(size[2], most))
}

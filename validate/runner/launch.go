package runner

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/wavelift/wavelift/internal/plural"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/reflection"
)

var le = binary.LittleEndian

// launch is a job fitted to a program: all that is known before memory has addresses.
type launch struct {
	*program.Program
	job *Job
	shape
	// slots places each of the job's arguments in the argument segment, or in a raw program's user data.
	slots []slot
	// argumentBytes is the size of that segment or of the user data.
	argumentBytes uint32
	dynamicLDS    uint32
}

type slot struct {
	offset uint32
	// lds is the value of a local argument.
	lds uint32
	// pointer says that the kernel takes it for one.
	pointer bool
}

func newLaunch(p *program.Program, job *Job) (*launch, error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	if len(job.Dispatches) > 0 {
		return nil, badJob("a job with several dispatches is for RunKernels")
	}
	if job.Draw != nil {
		return nil, badJob("the job is a draw, but %s is run as a dispatch", p.Name)
	}
	if p.Context.Compute == nil {
		return nil, badJob("the job is a dispatch, but %s is a %s shader", p.Name, p.Context.Stage)
	}
	l := &launch{Program: p, job: job}
	var err error
	if l.shape, err = job.shape(p.Context.Compute.Threads); err != nil {
		return nil, err
	}
	if err := checkGroup(p, l.group); err != nil {
		return nil, err
	}
	if job.Offset != [3]uint64{} && p.Kernel == nil {
		return nil, badJob("the job has a global offset, but %s is no kernel, and has no argument to take it", p.Name)
	}
	declared, err := l.declaredArgs()
	if err != nil {
		return nil, err
	}
	return l, l.placeArgs(declared)
}

func checkGroup(p *program.Program, group [3]uint32) error {
	most := uint32(program.MaxGroupSize)
	if p.Kernel != nil {
		most = min(most, cmp.Or(p.Kernel.MaxGroupSize, most))
	}
	if volume(group) > uint64(most) {
		return badJob("the group %v has more than the %d lanes that %s allows", group, most, p.Name)
	}
	return nil
}

// newStageLaunch fits one stage of a draw to its user data.
func newStageLaunch(p *program.Program, job *Job, args []Arg) (*launch, error) {
	own := *job
	own.Args = args
	l := &launch{Program: p, job: &own}
	declared, err := l.declaredArgs()
	if err != nil {
		return nil, err
	}
	return l, l.placeArgs(declared)
}

// declaredArgs gives the program's view of each of the job's arguments.
// Without metadata, it follows from the job.
func (l *launch) declaredArgs() ([]program.Arg, error) {
	if l.Kernel != nil && len(l.Kernel.Args) > 0 {
		l.argumentBytes = l.Kernel.KernargBytes
		return l.matchArgs()
	}
	var args []program.Arg
	for i, a := range l.job.Args {
		align := uint32(4)
		if l.Kernel != nil {
			align = min(a.size()&-a.size(), 8)
		} else if a.size()%4 != 0 {
			return nil, badJob("argument %d has %s, but user data comes in words of 4", i, plural.Of(a.size(), "byte"))
		}
		args = append(args, program.Arg{Offset: alignUp(l.argumentBytes, align), Size: a.size()})
		l.argumentBytes = args[i].Offset + a.size()
	}
	if l.Kernel != nil {
		l.argumentBytes = max(l.argumentBytes, l.Kernel.KernargBytes)
	} else if l.argumentBytes > 4*l.Context.UserSGPRs {
		return nil, badJob("the arguments take %s, but %s has %s", plural.Of(l.argumentBytes/4, "word"), l.Name, plural.Of(l.Context.UserSGPRs, "user SGPR"))
	}
	return args, nil
}

func (l *launch) matchArgs() ([]program.Arg, error) {
	args := slices.DeleteFunc(slices.Clone(l.Kernel.Args), func(a program.Arg) bool { return a.Kind.Hidden() })
	if len(args) != len(l.job.Args) {
		return nil, badJob("%s takes %s, but the job has %d", l.Name, plural.Of(len(args), "argument"), len(l.job.Args))
	}
	for i, want := range args {
		have := &l.job.Args[i]
		switch {
		case want.Kind != program.ArgByValue && want.Kind != program.ArgGlobalBuffer && want.Kind != program.ArgDynamicShared:
			return nil, badJob("argument %d of %s is of the kind %s, which a job cannot give", i, l.Name, want.Kind)
		case (want.Kind == program.ArgDynamicShared) != (have.Local != 0):
			return nil, badJob("argument %d of %s is a %s; a local size goes with a %s and nothing else", i, l.Name, want.Kind, program.ArgDynamicShared)
		case want.Size != have.size():
			return nil, badJob("argument %d of %s is a %s of %s, but the job's has %d", i, l.Name, want.Kind, plural.Of(want.Size, "byte"), have.size())
		}
	}
	return args, nil
}

// placeArgs fills the slots. Local arguments follow the program's own LDS.
func (l *launch) placeArgs(declared []program.Arg) error {
	const defaultAlign = 16
	end := uint64(l.Context.LDSBytes)
	for i, a := range l.job.Args {
		s := slot{offset: declared[i].Offset, pointer: declared[i].Kind == program.ArgGlobalBuffer}
		if a.Local != 0 {
			end = alignUp(end, uint64(max(cmp.Or(declared[i].PointeeAlign, defaultAlign), 4)))
			s.lds, end = uint32(end), end+uint64(a.Local)
		}
		l.slots = append(l.slots, s)
	}
	if end > program.MaxLDSBytes {
		return badJob("the program and the local arguments take %d bytes of LDS, but there are %d", end, program.MaxLDSBytes)
	}
	l.dynamicLDS = uint32(end) - l.Context.LDSBytes
	return nil
}

// pointerAlignment gives the largest power of two, up to 256, that divides every pointer argument.
func (l *launch) pointerAlignment() uint32 {
	bits := uint64(bufferAlignment)
	for _, b := range l.job.Buffers {
		bits |= b.Address
	}
	for i, a := range l.job.Args {
		bits |= a.Offset
		if l.slots[i].pointer && len(a.Value) > 0 {
			bits |= uint64(a.Value[0])
		}
	}
	return uint32(bits & -bits)
}

// The runtime's own block of guest memory holds these three in turn.
const (
	packetOffset  = 0
	queueOffset   = 256
	kernargOffset = 512
	packetBytes   = 64
)

// state is what the hardware and the runtime give a dispatch.
type state struct {
	userData []byte
	// runtime is the runtime's block. It is empty for a raw program.
	runtime []byte
}

func (l *launch) runtimeBytes() uint64 {
	if l.Kernel == nil {
		return 0
	}
	// Compilers widen the loads of the last arguments.
	return kernargOffset + alignUp(uint64(l.argumentBytes), 64) + 64
}

// addresses says where things lie in guest memory.
type addresses struct {
	buffers        map[string]uint64
	image, runtime uint64
	// These are the host's services. Each is zero unless the job runs on a [Device].
	hostcall, printf, heap uint64
}

func (l *launch) newState() state {
	return state{userData: make([]byte, 4*l.Context.UserSGPRs), runtime: make([]byte, l.runtimeBytes())}
}

func (l *launch) state(at addresses) state {
	s := l.newState()
	if l.Kernel == nil {
		l.writeArgs(s.userData, at)
	} else {
		l.writeArgs(s.runtime[kernargOffset:], at)
	}
	l.writeRuntime(s, at)
	return s
}

// writeRuntime writes all of a kernel's state but the caller's arguments.
func (l *launch) writeRuntime(s state, at addresses) {
	if l.Kernel == nil {
		return
	}
	var value [8]byte
	for _, a := range l.Kernel.Args {
		if a.Kind.Hidden() {
			copy(s.runtime[kernargOffset+a.Offset:][:a.Size], le.AppendUint64(value[:0], l.hiddenArg(a.Kind, at)))
		}
	}
	l.writePacket(s.runtime[packetOffset:], at)
	writeQueue(s.runtime[queueOffset:])
	set := func(which program.UserSGPRs, content []byte) {
		if sgpr, ok := l.Kernel.UserSGPRs.First(which); ok && sgpr < l.Context.UserSGPRs {
			copy(s.userData[4*sgpr:], content)
		}
	}
	set(program.DispatchPtr, le.AppendUint64(value[:0], at.runtime+packetOffset))
	set(program.QueuePtr, le.AppendUint64(value[:0], at.runtime+queueOffset))
	set(program.KernargPtr, le.AppendUint64(value[:0], at.runtime+kernargOffset))
	set(program.PrivateSegmentSize, le.AppendUint32(value[:0], alignUp(l.Context.ScratchBytes, 4)))
}

// writeQueue writes the apertures, which before gfx9 a kernel reads from amd_queue_t.
func writeQueue(queue []byte) {
	le.PutUint32(queue[0x40:], reflection.SharedAperture)
	le.PutUint32(queue[0x44:], reflection.PrivateAperture)
}

func (l *launch) writeArgs(segment []byte, at addresses) {
	for i, a := range l.job.Args {
		switch to := segment[l.slots[i].offset:]; {
		case a.Buffer != "":
			le.PutUint64(to, at.buffers[a.Buffer]+a.Offset)
		case a.Local != 0:
			le.PutUint32(to, l.slots[i].lds)
		default:
			copy(to, a.Value)
		}
	}
}

// hiddenArg gives a null pointer for a service that there is none of.
func (l *launch) hiddenArg(kind program.ArgKind, at addresses) uint64 {
	axis := kind[len(kind)-1] - 'x'
	switch kind {
	case program.ArgHiddenBlockCountX, program.ArgHiddenBlockCountY, program.ArgHiddenBlockCountZ:
		return uint64(l.grid[axis] / l.group[axis]) // A partial group does not count.
	case program.ArgHiddenGroupSizeX, program.ArgHiddenGroupSizeY, program.ArgHiddenGroupSizeZ:
		return uint64(l.group[axis])
	case program.ArgHiddenRemainderX, program.ArgHiddenRemainderY, program.ArgHiddenRemainderZ:
		return uint64(l.grid[axis] % l.group[axis])
	case program.ArgHiddenGridDims:
		return uint64(cmp.Or(l.job.Dimensions, 3))
	case program.ArgHiddenDynamicLDSSize:
		return uint64(l.dynamicLDS)
	case program.ArgHiddenSharedBase:
		return uint64(reflection.SharedAperture)
	case program.ArgHiddenPrivateBase:
		return uint64(reflection.PrivateAperture)
	case program.ArgHiddenQueuePtr:
		return at.runtime + queueOffset
	case program.ArgHiddenGlobalOffsetX, program.ArgHiddenGlobalOffsetY, program.ArgHiddenGlobalOffsetZ:
		return l.job.Offset[axis]
	case argHostcall:
		return at.hostcall
	case argPrintf:
		return at.printf
	case argHeap:
		return at.heap
	}
	return 0
}

// writePacket writes an hsa_kernel_dispatch_packet_t.
func (l *launch) writePacket(packet []byte, at addresses) {
	const kernelDispatch, systemAcquire, systemRelease = 2, 2 << 9, 2 << 11
	le.PutUint16(packet, kernelDispatch|systemAcquire|systemRelease)
	le.PutUint16(packet[2:], uint16(cmp.Or(l.job.Dimensions, 3)))
	for axis := range 3 {
		le.PutUint16(packet[4+2*axis:], uint16(l.group[axis]))
		le.PutUint32(packet[12+4*axis:], l.grid[axis])
	}
	le.PutUint32(packet[24:], l.Context.ScratchBytes)
	le.PutUint32(packet[28:], l.Context.LDSBytes+l.dynamicLDS)
	le.PutUint64(packet[40:], at.runtime+kernargOffset)
}

// relocated gives an image as it is at a guest address.
func relocated(image []byte, relocations []program.Relocation, address uint64) []byte {
	if len(relocations) > 0 {
		image = slices.Clone(image)
	}
	for _, r := range relocations {
		le.PutUint64(image[r.Offset:], address+uint64(r.Target))
	}
	return image
}

func alignUp[T uint32 | uint64](n, align T) T { return (n + align - 1) / align * align }

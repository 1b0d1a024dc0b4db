// Package arguments turns loads from a kernel's argument segment and dispatch
// packet into parameters of the module, and knows what a kernel can learn from them.
package arguments

import (
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Arguments makes the parameters of one function. It keeps its storage between uses.
type Arguments struct {
	u *unit.Unit
	// taken lists the words that are parameters, and room is the most that it may hold.
	taken []ir.Parameter
	room  int
	// ReadsApertures says that a word was asked for which tells where LDS or scratch memory lies among flat addresses.
	ReadsApertures bool
}

const (
	packetBytes = 64
	// segmentAlign is HSA's least alignment of an argument segment, in bits. A packet and a queue have more.
	segmentAlign = 4
)

// Start forgets the last program.
func (g *Arguments) Start(u *unit.Unit) {
	// The rest is kept for the pointers to the segment and the program, and for what later stages add.
	kept := 4
	if u.Paged {
		kept += 2
	}
	if u.Partial {
		kept += 3
	}
	if u.InParts {
		kept += 3
	}
	g.u, g.taken, g.room = u, g.taken[:0], (int(u.Device.PushBytes)-int(u.PushOffset))/4-kept
	g.ReadsApertures = false
}

// Count takes note of the words that are parameters already.
func (g *Arguments) Count(f *ir.Func, live *ir.Liveness) {
	if g.u.Program.Kernel == nil {
		return
	}
	for v := range f.Insts {
		in := &f.Insts[v]
		p := ir.Parameter(in.Imm)
		if in.Op == ir.Param && live.Live(ir.Value(v)) && (p.Source() == ir.KernelArgument || p.Source() == ir.DispatchPacket) {
			g.taken = append(g.taken, p)
		}
	}
}

// pointerWord returns the low word of a pointer in a kernel's user SGPRs.
func pointerWord(k *program.Kernel, which program.UserSGPRs) (ir.Parameter, bool) {
	sgpr, ok := k.UserSGPRs.First(which)
	return (ir.UserData + ir.Parameter(sgpr)).Aligned(segmentAlign), ok
}

// Pointer returns a kernel's pointer to its arguments, its packet or its queue.
func (g *Arguments) Pointer(f *ir.Func, which program.UserSGPRs) ir.Value {
	low, _ := pointerWord(g.u.Program.Kernel, which)
	return f.Pack(f.Param(low), f.Param(ir.UserData+ir.Parameter(low.Index()+1)))
}

// locate returns the source and the byte offset that an address plainly lies at.
func (g *Arguments) locate(f *ir.Func, address ir.Value, bytes uint32) (source ir.Parameter, offset uint32, ok bool) {
	k := g.u.Program.Kernel
	root, at := f.SplitOffset(address)
	if k == nil || f.Op(root) != ir.Pack || f.Op(f.Arg(root, 0)) != ir.Param {
		return 0, 0, false
	}
	is := func(which program.UserSGPRs) bool { return k.UserSGPRs&which != 0 && root == g.Pointer(f, which) }
	switch {
	case at < uint64(k.KernargBytes) && is(program.KernargPtr):
		return ir.KernelArgument, uint32(at), true
	case at <= packetBytes-uint64(bytes) && is(program.DispatchPtr):
		return ir.DispatchPacket, uint32(at), true
	}
	return 0, 0, false
}

// Hold reports whether an address is in the arguments or the packet, which no program writes.
func Hold(u *unit.Unit, f *ir.Func, address ir.Value) bool {
	root, _ := f.SplitOffset(address)
	if u.Program.Kernel == nil || f.Op(root) != ir.Pack || f.Op(f.Arg(root, 0)) != ir.Param {
		return false
	}
	return slices.ContainsFunc([]program.UserSGPRs{program.KernargPtr, program.DispatchPtr}, func(which program.UserSGPRs) bool {
		low, has := pointerWord(u.Program.Kernel, which)
		return has && ir.Parameter(f.At(f.Arg(root, 0)).Imm) == low
	})
}

// Load returns what a load gives, if that is made of parameters and constants.
func (g *Arguments) Load(f *ir.Func, a ir.Access, address ir.Value) (ir.Value, bool) {
	bytes := a.Bytes()
	if a.Space() == ir.LDS || a.Space() == ir.Scratch {
		return ir.None, false
	}
	source, offset, ok := g.locate(f, address, bytes)
	if !ok || offset%min(bytes, 4) != 0 {
		return ir.None, false
	}
	var words [4]ir.Value
	before := len(g.taken)
	for i := range a.Type().Len() {
		words[i] = g.word(f, source, offset/4+uint32(i))
	}
	if len(g.taken) > max(before, g.room) {
		g.taken = g.taken[:before]
		return ir.None, false
	}
	if bytes < 4 {
		return f.FieldU(words[0], offset%4*8, 8*bytes), true
	}
	return f.Vector(words[:a.Type().Len()]...), true
}

// Refine returns what a load from memory gave, with the alignment of any pointer argument in it made plain.
func (g *Arguments) Refine(f *ir.Func, a ir.Access, address, loaded ir.Value) ir.Value {
	source, offset, ok := g.locate(f, address, a.Bytes())
	if !ok || source != ir.KernelArgument || offset%4 != 0 || a.Bytes() < 4 {
		return loaded
	}
	var words [4]ir.Value
	for i := range a.Type().Len() {
		words[i] = f.AndK(f.Word(loaded, i), ^uint64(0)<<g.describe(offset+4*uint32(i)).align)
	}
	return f.Vector(words[:a.Type().Len()]...)
}

// knowledge is what is known of a word at translation time.
type knowledge struct {
	mask, value uint32
	align       uint8
}

func (g *Arguments) word(f *ir.Func, source ir.Parameter, index uint32) ir.Value {
	var known knowledge
	switch group := g.u.Group; {
	case source == ir.KernelArgument:
		known = g.describe(4 * index)
	case index == 1:
		known = knowledge{mask: ^uint32(0), value: group[0] | group[1]<<16}
	case index == 2:
		known = knowledge{mask: ^uint32(0), value: group[2]}
	}
	if known.mask == ^uint32(0) {
		return f.U32(known.value)
	}
	p := (source + ir.Parameter(index)).Aligned(known.align)
	if !slices.Contains(g.taken, p) {
		g.taken = append(g.taken, p)
	}
	return f.OrK(f.AndK(f.Param(p), uint64(^known.mask)), uint64(known.value))
}

// describe returns what is known of the word at an offset in the argument segment.
func (g *Arguments) describe(offset uint32) (known knowledge) {
	u := g.u
	args := u.Program.Kernel.Args
	first, _ := slices.BinarySearchFunc(args, offset, func(a program.Arg, offset uint32) int { return int(a.Offset) - int(offset) })
	for i := first; i < len(args) && args[i].Offset-offset < 4; i++ {
		arg := &args[i]
		shift := 8 * (arg.Offset - offset)
		fix := func(value uint32) {
			known.mask |= uint32(uint64(1)<<(8*min(arg.Size, 4))-1) << shift
			known.value |= value << shift
		}
		switch arg.Kind {
		case program.ArgGlobalBuffer:
			if shift == 0 {
				known.align = u.PointerAlign
			}
		case program.ArgDynamicShared:
			if shift == 0 && arg.PointeeAlign != 0 {
				known.align = uint8(bits.TrailingZeros32(arg.PointeeAlign))
			}
		case program.ArgHiddenGroupSizeX:
			fix(u.Group[0])
		case program.ArgHiddenGroupSizeY:
			fix(u.Group[1])
		case program.ArgHiddenGroupSizeZ:
			fix(u.Group[2])
		case program.ArgHiddenRemainderX, program.ArgHiddenRemainderY, program.ArgHiddenRemainderZ:
			if !u.Partial {
				fix(0)
			}
		case program.ArgHiddenSharedBase:
			g.ReadsApertures = true
			fix(reflection.SharedAperture)
		case program.ArgHiddenPrivateBase:
			g.ReadsApertures = true
			fix(reflection.PrivateAperture)
		case program.ArgHiddenQueuePtr:
			g.ReadsApertures = true
		}
	}
	return known
}

// KnowsApertures reports whether a program may have a flat address of LDS or
// scratch memory. A kernel gets one only by reading where the apertures are: from
// a register, a hidden argument or its queue. If the lifter saw it do so, read is set.
func KnowsApertures(u *unit.Unit, f *ir.Func, live *ir.Liveness, read bool) bool {
	k := u.Program.Kernel
	if k == nil || read {
		return true
	}
	queue, hasQueue := pointerWord(k, program.QueuePtr)
	segment, hasSegment := pointerWord(k, program.KernargPtr)
	hasSegment = hasSegment && (len(k.Args) == 0 || slices.ContainsFunc(k.Args, func(a program.Arg) bool {
		return a.Kind == program.ArgHiddenSharedBase || a.Kind == program.ArgHiddenPrivateBase || a.Kind == program.ArgHiddenQueuePtr
	}))
	for v := range f.Insts {
		in := &f.Insts[v]
		if p := ir.Parameter(in.Imm); in.Op == ir.Param && (hasQueue && p == queue || hasSegment && p == segment) && live.Live(ir.Value(v)) {
			return true
		}
	}
	return false
}

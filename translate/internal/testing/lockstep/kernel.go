package lockstep

import (
	"encoding/binary"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
)

// A kernel's buffers follow these, each with a high word of its own.
const (
	packetAddress  = 2 << 32
	kernargAddress = 3 << 32
)

// kernelSteps is far more than a group of a random kernel runs.
const kernelSteps = 8_000_000

// RunKernel dispatches groups of the given number of lanes, and changes the
// buffers. The kernel's arguments are their addresses, and then the scalars.
func RunKernel(p *program.Program, groups, lanes uint32, buffers [][]byte, scalars []uint32) error {
	image := slices.Clone(p.Image)
	for _, r := range p.Relocations {
		binary.LittleEndian.PutUint64(image[r.Offset:], imageAddress+uint64(r.Target))
	}
	g := Group{Program: p, Lanes: lanes, MaxSteps: kernelSteps, UserData: make([]uint32, p.Context.UserSGPRs)}
	var kernarg []byte
	for i, data := range buffers {
		address := kernargAddress + uint64(i+1)<<32
		kernarg, g.Memory = binary.LittleEndian.AppendUint64(kernarg, address), append(g.Memory, Region{address, data})
	}
	for _, s := range scalars {
		kernarg = binary.LittleEndian.AppendUint32(kernarg, s)
	}
	// Of the dispatch packet, only the size of a group is filled in.
	packet := append([]byte{4: byte(lanes), byte(lanes >> 8), 1, 0, 1}, make([]byte, 55)...)
	g.Memory = append(g.Memory, Region{imageAddress, image}, Region{packetAddress, packet},
		Region{kernargAddress, append(kernarg, make([]byte, p.Kernel.KernargBytes)...)})

	scratch := ScratchDescriptor(p.Context.Arch, p.Context.Wave).Words(p.Context.Arch)
	for value, words := range map[program.UserSGPRs][]uint32{
		program.PrivateSegmentBuffer: scratch[:],
		program.DispatchPtr:          {0, packetAddress >> 32},
		program.KernargPtr:           {0, kernargAddress >> 32},
	} {
		if first, ok := p.Kernel.UserSGPRs.First(value); ok {
			copy(g.UserData[first:], words)
		}
	}
	for g.ID = 0; g.ID < groups; g.ID++ {
		if err := g.Run(); err != nil {
			return err
		}
	}
	return nil
}

package load

import (
	"fmt"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

const (
	descriptorBytes = 64
	maxKernargBytes = 1 << 20
)

// register is a word of a kernel descriptor.
type register uint32

func (r register) field(low, width uint) uint32 { return uint32(r) >> low & (1<<width - 1) }
func (r register) bit(n uint) bool              { return r.field(n, 1) != 0 }

// kernel reads the kernel whose descriptor a symbol names.
func (o *object) kernel(s symbol) (*program.Program, error) {
	d := o.bytes[s.value:]
	if len(d) < descriptorBytes {
		return nil, fmt.Errorf("descriptor %q runs past the end of the image", s.name)
	}
	entry := s.value + le.Uint64(d[16:])
	if entry >= uint64(len(o.bytes)) || entry%4 != 0 {
		return nil, fmt.Errorf("descriptor %q gives the entry point %#x, where no instruction can start", s.name, entry)
	}
	rsrc2, properties := register(le.Uint32(d[52:])), register(le.Uint16(d[56:]))

	k := o.metadata[s.name]
	k.CodeObjectVersion = o.version()
	k.KernargBytes = max(k.KernargBytes, le.Uint32(d[8:]))
	k.UserSGPRs = program.UserSGPRs(properties.field(0, 7))
	k.ScratchWaveOffset = rsrc2.bit(0)
	k.DynamicStack = k.DynamicStack || properties.bit(11)

	p := &program.Program{
		Name: strings.TrimSuffix(s.name, descriptorSuffix), Image: o.bytes, Entry: uint32(entry), CodeBytes: o.codeBytes(entry),
		Relocations: o.relocations, Context: descriptorContext(d, o.arch), Kernel: &k,
	}
	p.Context.Compute.Threads = k.RequiredGroupSize
	if err := checkKernel(p); err != nil {
		return nil, fmt.Errorf("kernel %q: %w", p.Name, err)
	}
	return p, nil
}

func descriptorContext(d []byte, arch isa.Arch) program.Context {
	rsrc3, rsrc1, rsrc2 := register(le.Uint32(d[44:])), register(le.Uint32(d[48:])), register(le.Uint32(d[52:]))
	c := program.Context{
		Arch: arch, Stage: program.StageCompute, Wave: isa.Wave64,
		UserSGPRs: rsrc2.field(1, 5),
		VGPRs:     4 * (rsrc1.field(0, 6) + 1),
		FloatMode: program.FloatMode(rsrc1.field(12, 8)),
		DX10Clamp: rsrc1.bit(21), IEEE: rsrc1.bit(23),
		LDSBytes: le.Uint32(d), ScratchBytes: le.Uint32(d[4:]),
		Compute: &program.Compute{
			GroupIDs:           [3]bool{rsrc2.bit(7), rsrc2.bit(8), rsrc2.bit(9)},
			GroupInfo:          rsrc2.bit(10),
			ThreadIDComponents: rsrc2.field(11, 2) + 1,
		},
	}
	switch wave32 := register(le.Uint16(d[56:])).bit(10); {
	case arch.Generation() < 10:
	case wave32:
		c.Wave, c.VGPRs = isa.Wave32, min(2*c.VGPRs, 256)
	default:
		c.SharedVGPRs = 8 * rsrc3.field(0, 4)
	}
	return c
}

func checkKernel(p *program.Program) error {
	k := p.Kernel
	if k.KernargBytes > maxKernargBytes {
		return fmt.Errorf("its arguments take %d bytes, over the limit of %d", k.KernargBytes, maxKernargBytes)
	}
	for i, a := range k.Args {
		if uint64(a.Offset)+uint64(a.Size) > uint64(k.KernargBytes) {
			return fmt.Errorf("argument %d ends past the %d bytes of the argument segment", i, k.KernargBytes)
		}
	}
	if need := k.UserSGPRs.Count(); need > p.Context.UserSGPRs {
		return fmt.Errorf("its descriptor enables %d user SGPRs but counts %d", need, p.Context.UserSGPRs)
	}
	return p.Context.Validate()
}

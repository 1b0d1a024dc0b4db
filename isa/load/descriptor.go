package load

import (
	"fmt"
	"strings"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

const (
	descriptorBytes = 4 * guest.KernelWords
	maxKernargBytes = 1 << 20
	// preloadPrologue is the code for firmware that cannot preload arguments. Any other starts a kernel after it.
	preloadPrologue = 256
)

// kernel reads the kernel whose descriptor a symbol names.
func (o *object) kernel(s symbol) (*program.Program, error) {
	d := o.bytes[s.value:]
	if len(d) < descriptorBytes {
		return nil, fmt.Errorf("descriptor %q runs past the end of the image", s.name)
	}
	fields, words := &guest.Of(o.arch).Kernel, descriptorWords(d)
	entry := s.value + fields.EntryOffset.Get64(words)
	if entry >= uint64(len(o.bytes)) || entry%4 != 0 {
		return nil, fmt.Errorf("descriptor %q gives the entry point %#x, where no instruction can start", s.name, entry)
	}

	k := o.metadata[s.name]
	k.CodeObjectVersion, k.Descriptor = o.version(), [guest.KernelWords]uint32(words)
	k.KernargBytes = max(k.KernargBytes, fields.KernargBytes.Get(words))
	k.UserSGPRs = program.UserSGPRs(fields.PrivateSegmentBuffer.Through(fields.PrivateSegmentSize).Get(words))
	k.ScratchWaveOffset = fields.PrivateSegment.IsSet(words) && !guest.Of(o.arch).ArchitectedScratch
	k.DynamicStack = k.DynamicStack || fields.DynamicStack.IsSet(words)

	p := &program.Program{
		Name: strings.TrimSuffix(s.name, descriptorSuffix), Image: o.bytes, Entry: uint32(entry), CodeBytes: o.codeBytes(entry),
		Relocations: o.relocations, Context: descriptorContext(d, o.arch), Kernel: &k,
	}
	if fields.PreloadWords.IsSet(words) {
		if entry+preloadPrologue >= uint64(len(o.bytes)) {
			return nil, fmt.Errorf("descriptor %q preloads arguments, but no code follows the %d bytes that it then skips", s.name, preloadPrologue)
		}
		p.Entry, p.CodeBytes = p.Entry+preloadPrologue, p.CodeBytes-min(p.CodeBytes, preloadPrologue)
	}
	p.Context.Compute.Threads = k.RequiredGroupSize
	if err := checkKernel(p); err != nil {
		return nil, fmt.Errorf("kernel %q: %w", p.Name, err)
	}
	return p, nil
}

func descriptorWords(descriptor []byte) []uint32 {
	words := make([]uint32, guest.KernelWords)
	for i := range words {
		words[i] = le.Uint32(descriptor[4*i:])
	}
	return words
}

func descriptorContext(descriptor []byte, arch isa.Arch) program.Context {
	f, d := &guest.Of(arch).Kernel, descriptorWords(descriptor)
	c := program.Context{
		Arch: arch, Stage: program.StageCompute, Wave: isa.Wave64,
		UserSGPRs: f.UserSGPRCount.Get(d),
		VGPRs:     4 * (f.VGPRBlocks.Get(d) + 1),
		FloatMode: program.FloatMode(f.FloatMode.Get(d)),
		DX10Clamp: f.DX10Clamp.IsSet(d) || !f.DX10Clamp.Exists(), IEEE: f.IEEE.IsSet(d), FP16Overflow: f.FP16Overflow.IsSet(d),
		LDSBytes: f.GroupSegmentBytes.Get(d), ScratchBytes: f.PrivateSegmentBytes.Get(d),
		Compute: &program.Compute{
			GroupIDs:           [3]bool{f.GroupIDX.IsSet(d), f.GroupIDY.IsSet(d), f.GroupIDZ.IsSet(d)},
			GroupInfo:          f.GroupInfo.IsSet(d),
			ThreadIDComponents: f.ThreadIDs.Get(d) + 1,
		},
	}
	if f.AccumOffset.Exists() {
		c.VGPRs = 4 * (f.AccumOffset.Get(d) + 1)
	}
	if f.Wave32.IsSet(d) {
		c.Wave, c.VGPRs = isa.Wave32, min(2*c.VGPRs, 256)
	} else {
		c.SharedVGPRs = 8 * f.SharedVGPRBlocks.Get(d)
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

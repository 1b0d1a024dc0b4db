package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// preloadArguments fills the user SGPRs that follow a kernel's pointers with the words of its arguments that the descriptor names.
func (l *lifter) preloadArguments() {
	kernel, fields := l.u.Program.Kernel, &l.chip.Kernel
	words, offset := fields.PreloadWords.Get(kernel.Descriptor[:]), fields.PreloadOffset.Get(kernel.Descriptor[:])
	if words == 0 {
		return
	}
	first := kernel.UserSGPRs.Count()
	pointer, ok := kernel.UserSGPRs.First(program.KernargPtr)
	if !ok || first+words > l.u.Context.UserSGPRs {
		l.refuse("the kernel descriptor preloads arguments, which needs the pointer to them, and room among the user SGPRs")
		return
	}
	form, _ := isa.SLoadDword.Form(l.u.Context.Arch, l.u.Context.Wave, isa.SMEM)
	load := l.inst
	*load = form.Template
	load.Args[isa.Base].Reg, load.Args[isa.SOffset] = isa.Reg(pointer), isa.Operand{}
	for i := range words {
		load.Args[isa.Dst].Reg, load.Offset = isa.Reg(first+i), int32(4*(offset+i))
		l.ops.meanings[load.Op](l)
	}
	*load = isa.Inst{}
}

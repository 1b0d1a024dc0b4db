package translate

import (
	"fmt"
	"math/bits"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/reflection"
)

// checkDescriptor warns of the bits of a kernel descriptor that ask for what a module cannot do.
func checkDescriptor(p *program.Program, findings *report.Report) {
	if p.Kernel == nil {
		return
	}
	f, words := &guest.Of(p.Context.Arch).Kernel, p.Kernel.Descriptor[:]
	for _, trap := range [...]struct {
		field guest.Field
		name  string
	}{
		{f.Priv, "PRIV"}, {f.DebugMode, "DEBUG_MODE"}, {f.CDbgUser, "CDBG_USER"}, {f.TrapHandler, "ENABLE_TRAP_HANDLER"},
		{f.AddressWatchException, "ENABLE_EXCEPTION_ADDRESS_WATCH"}, {f.MemoryException, "ENABLE_EXCEPTION_MEMORY"},
		{f.TrapOnStart, "TRAP_ON_START"}, {f.TrapOnEnd, "TRAP_ON_END"},
		{f.Exceptions, "a trap on an arithmetic exception"},
	} {
		if trap.field.IsSet(words) {
			findings.Warn(report.NoSite, reflection.WarnMachineState,
				"the kernel descriptor sets "+trap.name+", which is ignored: there is no trap handler or debugger")
		}
	}
	for i, word := range words {
		if reserved := word & f.Reserved[i]; reserved != 0 {
			findings.Warn(report.NoSite, reflection.WarnUnconfirmed, fmt.Sprintf(
				"the kernel descriptor sets bit %d, which is reserved on %v and is ignored", 32*i+bits.TrailingZeros32(reserved), p.Context.Arch))
		}
	}
}

package unit

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa/program"
)

// AlignsAll reports whether the alignment mode rounds down the address of every unformatted access.
func (u *Unit) AlignsAll() bool {
	return u.Context.Alignment != "" && u.Context.Alignment != program.Unaligned
}

// AlignsBuffers reports whether the address of an unformatted buffer access is rounded down.
func (u *Unit) AlignsBuffers() bool {
	if u.Context.Alignment == "" && u.Program.Kernel == nil {
		return guest.Of(u.Context.Arch).AlignsBuffers
	}
	return u.AlignsAll()
}

// Package program holds a guest program together with the hardware state that it runs under.
package program

// Program is one entry point, ready to be translated.
type Program struct {
	// Name is a kernel's name, or the stem of a raw program's file.
	Name string
	// Image is the program as it lies in guest memory: code, constant data and
	// zeroed data. Kernels of one code object share it; it is never written.
	Image []byte
	// Entry is the offset in Image of the first instruction.
	Entry uint32
	// CodeBytes is the length of the code from Entry, or zero if it is not known.
	CodeBytes uint32
	// Relocations lists the places in Image that hold addresses, by offset.
	Relocations []Relocation
	// Functions lists the offsets of the functions, other than kernels, that
	// a code object names.
	Functions []uint32
	// Independent lists parts of Image that are never the reason to keep a wave's lanes in step:
	// code that does not count on lockstep to pass data through memory, and data that is only read.
	Independent []Span
	// Fetch is the code of a vertex shader's fetch shader, if it has one: what
	// runs when it calls an address that it was given, with s_swappc_b64.
	Fetch []byte
	// SecondPart is the rest of a program in two parts, with its constants: what
	// runs when it jumps to an address that it was given, with s_setpc_b64.
	SecondPart []byte
	Context    Context
	// Kernel is nil unless the program comes from a code object.
	Kernel *Kernel
	// Caveats lists what its loader had to infer or supply. Each becomes a warning of the translation.
	Caveats []string
}

// Span is the bytes of an image from Start up to End.
type Span struct{ Start, End uint32 }

// Relocation says that the 64 bits at Offset hold the image's address plus Target.
type Relocation struct {
	Offset uint32
	Target int64
	// Variable says that the program may store another address there.
	Variable bool
}

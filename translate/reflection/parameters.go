package reflection

// Parameters is the block of 32-bit words that the host fills for each
// dispatch or draw. It holds only the words that the module reads.
type Parameters struct {
	// Uniform is false if the block is push constants, which start at
	// PushOffset. Otherwise it is a uniform buffer at Set and Binding.
	Uniform    bool   `json:"uniform"`
	PushOffset uint32 `json:"push_offset"`
	Set        uint32 `json:"set"`
	Binding    uint32 `json:"binding"`
	// Words lists the block's contents: word n lies 4n bytes into it.
	Words []Parameter `json:"words"`
}

// Parameter says where one word of the block comes from.
type Parameter struct {
	Source Source `json:"source"`
	// Index picks a word of the source; see each [Source].
	Index uint32 `json:"index"`
	// Align, if not zero, is a power of two that must divide the word. The
	// module relies on it.
	Align uint32 `json:"align,omitempty"`
}

// Source is a kind of parameter.
type Source string

// The sources. Where a source is an address, index 0 is its low word and 1 its high word.
const (
	// UserData is user data register Index, counted from the first user SGPR.
	UserData Source = "user_data"
	// KernelArgument is word Index of a kernel's argument segment, hidden arguments included.
	KernelArgument Source = "kernel_argument"
	// DispatchPacket is word Index of a kernel's HSA dispatch packet.
	DispatchPacket Source = "dispatch_packet"
	// GridSize is the dispatch's size in lanes along axis Index.
	GridSize Source = "grid_size"
	// FirstGroup is the id along axis Index of the dispatch's first workgroup, in a grid that is run in parts.
	FirstGroup Source = "first_group"
	// ProgramAddress is the guest address at which the program's image lies.
	ProgramAddress Source = "program_address"
	// PageDirectory is the device address of the page directory; see [Paged].
	PageDirectory Source = "page_directory"
)

// The high words of the flat addresses that stand for LDS and for scratch
// memory. A host writes them wherever a kernel expects its apertures.
const (
	SharedAperture  uint32 = 0x00010000
	PrivateAperture uint32 = 0x00020000
)

// The shape of the page table; see [Paged].
const (
	PageBits       = 14
	PageTableBits  = 16
	DirectoryBits  = 18
	DirectoryShift = PageBits + PageTableBits
)

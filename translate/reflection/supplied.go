package reflection

// The sources that stand for code or memory which the host supplies beside the guest's.
// Each is an address. The device addresses never pass through the page table.
const (
	// SecondPartAddress is the guest address of the program's second part.
	SecondPartAddress Source = "second_part_address"
	// TrapReport is the device address of a word that is zero before the dispatch, or
	// is itself zero if no report is wanted. See [Reflection.Trap].
	TrapReport Source = "trap_report"
	// GlobalDataShare is the device address of [GDSBytes] bytes that all dispatches and draws share.
	GlobalDataShare Source = "global_data_share"
	// LaunchOrder is the device address of [LaunchOrderBytes] bytes that are zero before
	// each dispatch or draw, and that no other uses while it runs.
	LaunchOrder Source = "launch_order"
	// GroupMemory is the device address of [Reflection.GroupMemoryBytes] bytes for each workgroup of
	// the dispatch or draw, which no other uses while it runs. Their content does not matter.
	GroupMemory Source = "group_memory"
)

// The sizes of the memory that the host supplies.
const (
	GDSBytes         = 64 << 10
	LaunchOrderBytes = 20
)

// The warnings about flow.
const (
	// WarnCodeAddress: a jump's target could not be listed in full, and a wave that goes anywhere else ends.
	WarnCodeAddress WarningKind = "code_address"
	// WarnLaunchOrder: the program needs waves served in the order of their launch, which Vulkan does not promise.
	WarnLaunchOrder WarningKind = "launch_order"
)

// Trap returns the instruction that ended a wave, given the word at [TrapReport] after
// the dispatch, or nil if none did. That word is one more than the highest such offset.
func (r *Reflection) Trap(report uint32) *Site {
	for i := range r.Traps {
		if r.Traps[i].Offset+1 == report {
			return &r.Traps[i]
		}
	}
	return nil
}

// Package reflection describes what a translated module needs from its host.
//
// A [Reflection] is all that a host has to read to create a pipeline for the
// module, bind it and dispatch it.
package reflection

// Reflection is the host's half of a translated module's interface.
type Reflection struct {
	// EntryPoint is the name of the module's only entry point.
	EntryPoint string `json:"entry_point"`
	// Arch and Stage repeat the program's context.
	Arch  string `json:"arch"`
	Stage string `json:"stage"`
	// Instructions counts the guest instructions that were translated.
	Instructions int `json:"instructions"`

	Wave Wave `json:"wave"`

	// GuestGroupSize is the guest's workgroup in lanes. The module is exact for
	// this size only. One guest workgroup is one host workgroup.
	GuestGroupSize [3]uint32 `json:"guest_group_size"`
	// PartialGroups says that the grid need not be a multiple of that size.
	PartialGroups bool `json:"partial_groups"`
	// GroupSize is the host's workgroup in invocations.
	GroupSize [3]uint32 `json:"group_size"`
	// WorkgroupBytes is the workgroup memory that the module declares.
	WorkgroupBytes uint32 `json:"workgroup_bytes"`
	// GroupMemoryBytes is what each workgroup needs at [GroupMemory], for LDS that the device has no room for.
	GroupMemoryBytes uint32 `json:"group_memory_bytes,omitempty"`
	// PrivateBytes is the size of the arrays that each invocation has to itself, for scratch memory and for its lanes.
	PrivateBytes uint32 `json:"private_bytes"`

	// Pixel is set for a pixel shader, Vertex for a vertex shader, and Vertex
	// and Mesh for a primitive shader.
	Pixel  *Pixel  `json:"pixel,omitempty"`
	Vertex *Vertex `json:"vertex,omitempty"`
	Mesh   *Mesh   `json:"mesh,omitempty"`

	Addressing Addressing `json:"addressing"`
	Buffers    BufferMode `json:"buffers,omitempty"`
	Parameters Parameters `json:"parameters"`
	// Bindings lists the images, samplers and bound buffers, and Trace the way to their guest descriptors.
	Bindings []Binding `json:"bindings,omitempty"`
	Trace    []Step    `json:"trace,omitempty"`

	// HasRanges says that Ranges, Unlisted and Key were asked for.
	HasRanges bool `json:"has_ranges,omitempty"`
	// Ranges lists the guest memory that the module reaches. An untraced access in Unlisted can reach any other.
	Ranges   []Range  `json:"ranges,omitempty"`
	Unlisted []Access `json:"unlisted,omitempty"`
	// Key is all that the module takes the traced descriptors to say.
	Key []KeyWord `json:"key,omitempty"`
	// Unbound lists the buffer instructions that go by address although bindings were asked for.
	Unbound []Access `json:"unbound,omitempty"`

	// Traps lists the instructions at which a kernel's wave ends with a report; see [Reflection.Trap].
	Traps []Site `json:"traps,omitempty"`

	// Relaxed lists what relaxed precision has changed.
	Relaxed []Relaxation `json:"relaxed,omitempty"`

	// Features lists what the device must have, and have enabled.
	Features []Feature `json:"features"`
	// Warnings lists where the module can differ from the hardware.
	Warnings []Warning `json:"warnings"`
}

// Wave says how guest lanes are laid on host invocations, and why.
type Wave struct {
	Model WaveModel `json:"model"`
	// Lanes is the width of a guest wave, 32 or 64.
	Lanes uint32 `json:"lanes"`
	// LanesPerInvocation is 1 in the lane model and Lanes in the whole model.
	LanesPerInvocation uint32 `json:"lanes_per_invocation"`
	// SubgroupSize is the size that the pipeline must require, with full
	// subgroups in a compute stage. It is zero if any size will do.
	SubgroupSize uint32 `json:"subgroup_size"`
	// Reason says in words why this model was taken.
	Reason string `json:"reason"`
	// ForcedBy is the instruction that makes one lane depend on another, if any.
	ForcedBy *Site `json:"forced_by,omitempty"`
}

// Site names a guest instruction.
type Site struct {
	// Offset is in bytes from the start of the program's image.
	Offset uint32 `json:"offset"`
	// Text is the instruction as assembly.
	Text string `json:"text"`
}

// Warning is a way in which the module can differ from the hardware.
type Warning struct {
	Kind    WarningKind `json:"kind"`
	Message string      `json:"message"`
	// At is the first instruction concerned, if there is one.
	At *Site `json:"at,omitempty"`
}

// WarningKind sorts warnings for programs that act on them.
type WarningKind string

// The kinds of warning.
const (
	// WarnDenormals: the device cannot be told to treat subnormals as the guest does.
	WarnDenormals WarningKind = "denormals"
	// WarnRounding: the device cannot be told to round as the guest does.
	WarnRounding WarningKind = "rounding"
	// WarnSpecialValues: the device cannot be told to keep NaNs, infinities and signed zeros.
	WarnSpecialValues WarningKind = "special_values"
	// WarnReconvergence: the device cannot be told to bring a subgroup or a quad together again after a branch.
	WarnReconvergence WarningKind = "reconvergence"
	// WarnCullDistance: the device has no cull distances, and clip distances stand in.
	WarnCullDistance WarningKind = "cull_distance"
	// WarnGroupSize: neither the program nor the options gave a workgroup size, so one was assumed.
	WarnGroupSize WarningKind = "group_size"
	// WarnMemorySize: the dispatch decides how much LDS or stack a kernel has, and the options did not say.
	WarnMemorySize WarningKind = "memory_size"
	// WarnMachineState: the program reads state, such as a clock, that has no exact counterpart.
	WarnMachineState WarningKind = "machine_state"
	// WarnUnconfirmed: the result rests on an inference or on another project's reading of the hardware, not on a manual.
	WarnUnconfirmed WarningKind = "unconfirmed"
	// WarnUnloaded: the program uses a register that nothing has loaded or written, which often means that its context is wrong.
	WarnUnloaded WarningKind = "unloaded_register"
)

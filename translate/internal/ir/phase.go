package ir

// Phase is how far a function has come through the pipeline. As a bit mask it
// is the set of phases in which an operation may exist.
type Phase uint8

// The phases of a program, in order, each named after the pass that starts it.
const (
	// Lifted is the exact machine: masks are integers, and the wave takes every branch.
	Lifted Phase = 1 << iota
	// Modelled has lost the masks that its wave model does not need.
	Modelled
	// Interpolated reads the host's varyings.
	Interpolated
	// Bound reaches images and samplers through bindings.
	Bound
	// Lowered makes only the memory accesses that a host can.
	Lowered
	// Mapped speaks of invocations, not lanes, and is what the emitter takes.
	Mapped
	// InRoutine is the phase of a routine's [Body].
	InRoutine
)

const (
	untilInterpolated = Interpolated - 1
	untilBound        = Bound - 1
	untilLowered      = Lowered - 1
	untilMapped       = Mapped - 1
	inProgram         = InRoutine - 1
	anywhere          = inProgram | InRoutine

	fromInterpolated = inProgram &^ untilInterpolated
	fromBound        = inProgram &^ untilBound
	fromLowered      = inProgram &^ untilLowered
)

func (p Phase) String() string {
	return flagNames(p, "lifted", "modelled", "interpolated", "bound", "lowered", "mapped", "routine")
}

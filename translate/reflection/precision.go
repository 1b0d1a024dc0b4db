package reflection

// Precision says how closely a module's floats must follow the hardware's.
type Precision string

// The precisions.
const (
	// Exact gives the hardware's bits, or a warning.
	Exact Precision = "exact"
	// Relaxed takes the host's faster ways, except in whatever a position or a depth is computed from.
	Relaxed Precision = "relaxed"
)

// Relaxation is a way in which a module of relaxed precision departs from the hardware.
type Relaxation string

// The relaxations.
const (
	// RelaxedColors: a colour that is exported in 16-bit floats is rounded by the host's target, not toward zero.
	RelaxedColors Relaxation = "colors"
	// RelaxedMad: v_mad_f32 and v_mac_f32 may round once, not twice.
	RelaxedMad Relaxation = "mad"
	// RelaxedSines: sine and cosine are the host's, without an exact reduction of the angle.
	RelaxedSines Relaxation = "sines"
	// RelaxedSubnormals: the module does not flush subnormals itself.
	RelaxedSubnormals Relaxation = "subnormals"
)

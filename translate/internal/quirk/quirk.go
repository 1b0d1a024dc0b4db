// Package quirk lists the faults of drivers that modules work around, a row for each.
// Passes ask for a quirk by name, and never for a driver or for a limit that would betray one.
package quirk

import "slices"

// Quirk is one fault.
type Quirk uint8

// The quirks. The table says what each is.
const (
	JoinedWords Quirk = iota
	WideRounding
	SubgroupBarrier
	UniformMeshIndex
	MagnitudeTest
	LowWordNaN
	UnsignedToFloat
	UnrolledLoops
	PrivateMemory
	WrappedCounter
	UnguardedLoad
	UnclippedMeshLines
	HelperLoops
	RoughRounding
	NarrowClock
	NegativeZero
	Count
)

// Driver is a VkDriverId.
type Driver uint32

// The drivers that have rows.
const (
	// Unnamed stands for any of them.
	Unnamed  Driver = 0
	NVIDIA   Driver = 4
	Lavapipe Driver = 13
)

// Row describes a quirk.
type Row struct {
	Name   string
	Driver Driver
	// Version is the driver's in which the fault was seen. No later one is known to be free of it.
	Version string
	// Subgroups is the least and the greatest subgroup size with which it shows.
	Subgroups [2]uint32
	// Fault says what the driver does, and Workaround what a module does about it.
	Fault, Workaround string
}

var anySubgroup = [2]uint32{1, 128}

// Table has the row of each quirk.
var Table = [Count]Row{
	JoinedWords: {
		"joined-words", Lavapipe, "26.2", [2]uint32{16, 16},
		"overruns its stack when it casts two words to 64 bits, which it also makes of 64-bit logic with a constant word, and of a sum with a carry",
		"computes on pairs of words, finds carries by signed comparison, and joins them with a shift and an addition",
	},
	WideRounding: {
		"wide-rounding", Lavapipe, "26.2", [2]uint32{1, 16},
		"miscomputes Trunc and RoundEven of 64-bit floats where a subgroup of them is wider than the processor's vectors",
		"builds both from Floor",
	},
	RoughRounding: {
		"rough-rounding", Lavapipe, "26.2", [2]uint32{16, 16},
		"rounds halves away from zero in a 32-bit RoundEven, and loses the sign of a zero in Floor and Ceil, where a subgroup is wider than the processor's vectors",
		"builds RoundEven from Floor, and gives the others their operand's sign",
	},
	SubgroupBarrier: {
		"subgroup-barrier", Lavapipe, "26.2", [2]uint32{1, 16},
		"takes a subgroup's control barrier for the workgroup's, so a wave that alone meets one falls behind the others",
		"has only the memory barrier, which is enough since this driver's subgroups run in step",
	},
	UniformMeshIndex: {
		"uniform-mesh-index", Lavapipe, "26.2", anySubgroup,
		"crashes on a mesh output whose index it finds to be uniform, as a lone invocation's is",
		"passes the index through an array, whose elements the driver takes to vary",
	},
	MagnitudeTest: {
		"magnitude-test", NVIDIA, "580", anySubgroup,
		"takes a comparison of a magnitude that only a NaN fails, such as |x| >= 0, to be true",
		"tests for a NaN instead",
	},
	LowWordNaN: {
		"low-word-nan", NVIDIA, "580", anySubgroup,
		"takes a 64-bit NaN for infinity in InverseSqrt if only its low word says otherwise",
		"makes the NaN quiet first",
	},
	UnsignedToFloat: {
		"unsigned-to-float", NVIDIA, "580", anySubgroup,
		"converts a sign-extended byte or half to a float as signed, when asked to convert it as unsigned",
		"converts as signed, and adds the difference",
	},
	UnrolledLoops: {
		"unrolled-loops", NVIDIA, "580", anySubgroup,
		"unrolls a loop of known length even if it is asked not to, and takes 40 times as long to compile",
		"hides the length of a loop over more than 16 lanes",
	},
	PrivateMemory: {
		"private-memory", NVIDIA, "580", anySubgroup,
		"makes no pipeline whose invocations have more than about 16 KiB of their own",
		"keeps arrays past 12 KiB in workgroup memory, as far as that has room",
	},
	WrappedCounter: {
		"wrapped-counter", Lavapipe, "26.2", anySubgroup,
		"unrolls a loop to the wrong length if its counter wraps before it meets its limit",
		"asks for no unrolling of a loop whose counter may wrap",
	},
	UnguardedLoad: {
		"unguarded-load", Lavapipe, "26.2", [2]uint32{1, 16},
		"loads from an address that is the same in a whole subgroup even if no invocation takes the branch to the load",
		"adds a zero that seems to vary to the direct address of each load that a branch can lead around",
	},
	HelperLoops: {
		"helper-loops", Lavapipe, "26.2", [2]uint32{1, 16},
		"ends a loop once only helper invocations are left in it",
		"lets a quad leave a loop together if its helpers are needed afterwards",
	},
	NarrowClock: {
		"narrow-clock", Lavapipe, "26.2", [2]uint32{1, 16},
		"gives only the low word of its clock, which wraps every four seconds, so that a wait for time to pass may never end",
		"counts the wraps between an invocation's readings",
	},
	NegativeZero: {
		"negative-zero", Lavapipe, "26.2", [2]uint32{1, 16},
		"takes a constant -0 in a minimum or a maximum for +0, and lets -0 through a clamp of a minimum with a constant",
		"sets or clears the sign of those results by integer operations",
	},
	UnclippedMeshLines: {
		"unclipped-mesh-lines", Lavapipe, "26.2", [2]uint32{1, 16},
		"neither clips nor projects a vertex of a mesh shader's line that lies beside the viewport, and so draws from near (0, 0)",
		"repeats the four sides of the view as clip distances, if the guest has at most four distances of its own",
	},
}

// inMesa has the quirks that lie in the compiler that Mesa's drivers share.
const inMesa Set = 1 << WrappedCounter

// mesa lists those beside lavapipe: RADV, ANV, Turnip, V3DV, PanVK, NVK, Honeykrisp and KosmicKrisp.
var mesa = []Driver{3, 6, 18, 19, 20, 24, 26, 28}

// Set is a set of quirks.
type Set uint32

// Has reports whether q is in the set.
func (s Set) Has(q Quirk) bool { return s>>q&1 != 0 }

// Of returns the quirks of a driver whose pipeline will run with the given subgroup size.
func Of(driver Driver, subgroup uint32) (s Set) {
	if slices.Contains(mesa, driver) {
		return inMesa
	}
	for q := range Table {
		row := &Table[q]
		if (driver == Unnamed || driver == row.Driver) && subgroup >= row.Subgroups[0] && subgroup <= row.Subgroups[1] {
			s |= 1 << q
		}
	}
	return s
}

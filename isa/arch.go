package isa

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Arch is an instruction set. Processors that run the same instructions share
// one, named after the first of them that is widely used.
type Arch uint8

// The instruction sets. The zero Arch is none of them.
const (
	GFX700  Arch = iota + 1 // Sea Islands and the PS4
	GFX803                  // GCN3 and Polaris, where D16 data takes a register for each component
	GFX810                  // GCN3 with packed D16 data
	GFX900                  // Vega, with v_mad_mix
	GFX904                  // Vega, with v_fma_mix
	GFX906                  // Vega 7 nm, with v_fma_mix and dot products
	GFX1010                 // RDNA
	GFX1011                 // RDNA with dot products
	GFX1013                 // RDNA with ray tracing, the closest to the PS5
	GFX1030                 // RDNA2
	PS4Pro                  // gfx7 with 16-bit and packed operations, SDWA and DPP. It is in no manual
	GFX1100                 // RDNA3
	GFX1150                 // RDNA3.5, with scalar floats
	GFX1200                 // RDNA4
	GFX908                  // CDNA
	GFX90A                  // CDNA2
	GFX942                  // CDNA3

	numArchs = iota + 1
)

// processors lists the names that each Arch goes by, its own first.
var processors = [numArchs]struct {
	generation uint8
	names      []string
}{
	GFX700:  {7, []string{"gfx700", "gfx701", "gfx702", "gfx703", "gfx704", "gfx705", "ps4"}},
	GFX803:  {8, []string{"gfx803", "gfx801", "gfx802", "gfx805"}},
	GFX810:  {8, []string{"gfx810"}},
	GFX900:  {9, []string{"gfx900", "gfx902", "gfx909", "gfx90c", "gfx9-generic"}},
	GFX904:  {9, []string{"gfx904"}},
	GFX906:  {9, []string{"gfx906"}},
	GFX1010: {10, []string{"gfx1010", "gfx10-1-generic"}},
	GFX1011: {10, []string{"gfx1011", "gfx1012"}},
	GFX1013: {10, []string{"gfx1013", "ps5"}},
	GFX1030: {10, []string{"gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx10-3-generic"}},
	PS4Pro:  {7, []string{"ps4pro"}},
	GFX1100: {11, []string{"gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx11-generic"}},
	GFX1150: {11, []string{"gfx1150", "gfx1151", "gfx1152", "gfx1153"}},
	GFX1200: {12, []string{"gfx1200", "gfx1201", "gfx12-generic"}},
	GFX908:  {9, []string{"gfx908"}},
	GFX90A:  {9, []string{"gfx90a"}},
	GFX942:  {9, []string{"gfx942", "gfx940", "gfx941", "gfx9-4-generic"}},
}

// bases has, for an instruction set that no manual describes, the one that it adds to.
var bases = [numArchs]Arch{PS4Pro: GFX700}

// otherProcessors are real, but have instruction sets that this package lacks.
var otherProcessors = []string{"gfx600", "gfx601", "gfx602", "gfx950", "gfx1250", "gfx1251"}

// Archs returns every instruction set, in the order of their values.
func Archs() []Arch {
	archs := make([]Arch, 0, numArchs-1)
	for a := GFX700; a.valid(); a++ {
		archs = append(archs, a)
	}
	return archs
}

// ParseArch returns the instruction set of a processor, given by LLVM's name
// for it or as "ps4", "ps4pro" or "ps5". Letter case and feature suffixes such as
// ":xnack-" are ignored. The error is an [*ArchError].
func ParseArch(name string) (Arch, error) {
	processor, _, _ := strings.Cut(strings.ToLower(name), ":")
	for a := GFX700; a.valid(); a++ {
		if slices.Contains(processors[a].names, processor) {
			return a, nil
		}
	}
	if slices.Contains(otherProcessors, processor) {
		return 0, &ArchError{Name: processor, Unsupported: true}
	}
	return 0, &ArchError{Name: name}
}

func (a Arch) valid() bool { return a > 0 && a < numArchs }

// String returns LLVM's name for the processor, such as "gfx1030", or else "ps4pro".
func (a Arch) String() string {
	if !a.valid() {
		return "Arch(" + strconv.Itoa(int(a)) + ")"
	}
	return processors[a].names[0]
}

// Generation returns the major version, 7 to 12, or 0 if a is no instruction set.
func (a Arch) Generation() int {
	if !a.valid() {
		return 0
	}
	return int(processors[a].generation)
}

// MarshalText implements [encoding.TextMarshaler].
func (a Arch) MarshalText() ([]byte, error) {
	if !a.valid() {
		return nil, &ArchError{Name: a.String()}
	}
	return []byte(a.String()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler] with [ParseArch].
func (a *Arch) UnmarshalText(text []byte) error {
	parsed, err := ParseArch(string(text))
	if err != nil {
		return err
	}
	*a = parsed
	return nil
}

// An ArchError reports a name that stands for no [Arch].
type ArchError struct {
	Name        string
	Unsupported bool // the name is that of a real processor, not a misspelling
}

func (e *ArchError) Error() string {
	const known = "gfx700-gfx705, gfx801-gfx810, gfx900-gfx90c, gfx940-gfx942, gfx1010-gfx1013, gfx1030-gfx1036, " +
		"gfx1100-gfx1103, gfx1150-gfx1153, gfx1200, gfx1201, ps4, ps4pro and ps5"
	if e.Unsupported {
		return fmt.Sprintf("architecture %s is not supported; the supported ones are %s", e.Name, known)
	}
	return fmt.Sprintf("unknown architecture %q; the supported ones are %s", e.Name, known)
}

// Wave is the number of lanes in a wave. It decides the width of lane masks.
type Wave uint8

// The wave sizes. Wave32 exists from generation 10.
const (
	Wave32 Wave = 32
	Wave64 Wave = 64
)

package ir

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// An immediate is the kind of thing that an operation keeps in Imm.
type immediate uint8

const (
	noImmediate immediate = iota
	aNumber
	anAxis
	anElement // of the vector operand
	aSpan     // of lanes
	aField
	aFloatType
	aParameter
	aRegister
	aHostInput
	aRoutine
	anAccess
	accessFlags
	aUse
	aBinding
	anImageAccess
	aStageInput
	aWeight
	anAttribute
	anInterpolation
	aReading
	unpackFlags
	anOutlet
	aRing
	aClaim
	anInputWord
)

// unknown marks, in what describeImmediate returns, a number that stands for nothing.
const unknown = "?"

// describeImmediate says in words what a value has in Imm.
func (f *Func) describeImmediate(in *Inst) string {
	n := in.Imm
	switch ops[in.Op].immediate {
	case aNumber:
		return strconv.Itoa(int(n))
	case anAxis:
		return nameOf(n, "x", "y", "z")
	case anElement:
		return nameOf(n, []string{"0", "1", "2", "3"}[:f.Type(in.Args[0]).Len()]...)
	case aSpan:
		return fmt.Sprintf("within %d", n)
	case aField:
		offset, width := in.Field()
		if width == 0 || offset+width > 32 {
			return unknown
		}
		return fmt.Sprintf("%d:%d", offset+width-1, offset)
	case aFloatType:
		return nameOf(n-uint32(F16), typeNames[F16:F64+1]...)
	case aParameter:
		return Parameter(n).String()
	case aRegister:
		return Register(n).String()
	case aHostInput:
		return nameOf(n, "local_x", "local_y", "local_z", "local_index", "subgroup_id", "subgroup_invocation", "helper", "no_groups")
	case aRoutine:
		return in.Routine().String()
	case anAccess:
		return words(in.Access().String(), labelled("buffer", in.Buffer()))
	case accessFlags:
		return in.Access().flags()
	case aUse:
		return Use(n).String()
	case aBinding:
		return fmt.Sprintf("binding=%d", n)
	case anImageAccess:
		return in.ImageAccess().String()
	case aStageInput:
		return nameOf(n, "frag_x", "frag_y", "frag_z", "frag_inverse_w", "sample_x", "sample_y", "front_facing", "sample_id",
			"coverage", "layer", "vertex_index", "instance_index", "ancillary", "stipple",
			"domain_u", "domain_v", "primitive_id", "invocation_id", "unknown_primitive")
	case aWeight:
		return Barycentric(n).String()
	case anAttribute:
		return Attribute(n).String()
	case anInterpolation:
		return words(Attribute(n%(1<<weightsShift)).String(), Attribute(n).Weights().String())
	case aReading:
		return Reading(n).String()
	case unpackFlags:
		return flagNames(n, "high", "signed")
	case anOutlet:
		return Outlet(n).String()
	case aRing:
		return Ring(n).String()
	case aClaim:
		return Claim(n).String()
	case anInputWord:
		vertex, dword := in.InputWord()
		return fmt.Sprintf("vertex%d dword%d", vertex, dword)
	}
	if n != 0 {
		return unknown
	}
	return ""
}

type number32 interface{ ~uint8 | ~uint32 }

// nameOf returns the name at a place in a list.
func nameOf[N number32](n N, names ...string) string {
	if int(n) >= len(names) {
		return unknown
	}
	return names[n]
}

// flagNames lists the names of the bits that are set, from bit 0 on. It passes over those whose name is empty.
func flagNames[N number32](bits N, names ...string) (text string) {
	for i, name := range names {
		if bits>>i&1 != 0 {
			text = words(text, name)
		}
	}
	return text
}

// words joins those that are not empty.
func words(all ...string) string { return strings.Join(strings.Fields(strings.Join(all, " ")), " ") }

// labelled returns "label=n", or nothing for zero.
func labelled(label string, n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%s=%d", label, n)
}

func (p Parameter) String() string {
	source := nameOf(p>>24, "user_data", "kernel_argument", "dispatch_packet", "grid_size", "program_address",
		"page_directory", "draw", "user_data_address", "batch", "second_part_address", "trap_report", "global_data_share", "launch_order",
		"group_memory", "trace_value", "buffer_offset", "first_group")
	return words(source, strconv.Itoa(int(p.Index())), labelled("align", 1<<p.Alignment()&^1))
}

func (r Register) String() string {
	if r >= VGPR {
		return isa.Operand{Kind: isa.Vector, Reg: isa.Reg(r - VGPR), Width: 1, Acc: r >= AGPR}.String()
	}
	return isa.Operand{Kind: isa.Scalar, Reg: isa.Reg(r), Width: 1}.String()
}

func (a Access) String() string {
	return words(nameOf(a.Space(), "global", "lds", "scratch", "flat"), a.Atomic().String(),
		labelled("bytes", int(a.Bytes())), labelled("align", 1<<a.Align()&^1), a.flags())
}

func (a Access) flags() string {
	return flagNames(a/Coherent, "coherent", "scalar", "private", "indexed", "formatted", "d16", "flush_inputs", "flush_result",
		"acquires", "shared", "watched", "supplied")
}

func (op AtomicOp) String() string {
	return nameOf(op, "", "swap", "add", "sub", "smin", "umin", "smax", "umax", "and", "or", "xor", "compare_swap",
		"reverse_sub", "clamped_sub", "inc", "dec", "mask_or", "wrap", "fadd", "fmin", "fmax", "fcompare_swap",
		"fmin_number", "fmax_number", "fadd_halves", "fadd_brains")
}

func (a ImageAccess) String() string {
	image, sampler := a.Bindings()
	return words(a.Atomic().String(), flagNames(a, "coherent", "compares", "level", "least_level", "offsets", "gradients", "flushes"),
		labelled("image_binding", image), labelled("sampler_binding", sampler))
}

func (s Shape) String() string {
	return nameOf(s, "1d", "2d", "3d", "cube", "1d_array", "2d_array", "2d_msaa", "2d_msaa_array")
}

func (u Use) String() string {
	flags := flagNames(u/UseUint, "uint", "sint", "sampler", "compare", "unnormalized", "storage", "raw", "atomic32", "atomic64",
		"per_level", "coherent", "load", "typed", "shaped", "assumed", "srgb", "linear", "half_border", "partial_cube",
		"converted", "converted_storage")
	if u.Has(UseSampler) {
		return flags
	}
	view, _ := u.Shapes()
	return words(view.String(), flags)
}

func (p Place) String() string {
	return nameOf(p, "center", "centroid", "sample", "vertex0", "vertex1", "vertex2")
}

func (b Barycentric) String() string {
	return words(nameOf(b/SecondWeight, "i", "j"), flagNames(b/Linear, "linear"), b.Place().String())
}

func componentName(n uint32) string { return "." + nameOf(n, "x", "y", "z", "w") }

// inputName names a param or a location, or one of the inputs that are numbered as if they were.
func inputName(kind string, n uint32) string {
	if n < Locations {
		return kind + strconv.Itoa(int(n))
	}
	return nameOf(n-Locations, "point_coord", "perspective_weights", "linear_weights")
}

func (a Attribute) String() string {
	return words(inputName("param", a.Param())+componentName(a.Component()), flagNames(a/LowHalf, "low_half", "high_half", "p10", "p20", "per_vertex"))
}

func (r Reading) String() string {
	location, component, at := r.Parts()
	return words(inputName("location", location)+componentName(component), at.String())
}

func (o Outlet) String() string {
	name := nameOf(o>>8, "position", "point_size", "clip_distance", "cull_distance", "layer", "viewport", "location", "indices",
		"mrt", "depth", "stencil", "sample_mask", "ring")
	switch o.Kind() {
	case OutClipDistance, OutCullDistance, OutVarying, OutColor, OutRing:
		name += strconv.Itoa(int(o.Number()))
	}
	return name
}

// Package lanes maps a wave's lanes onto host invocations.
//
// There is one mechanism, with one parameter: the lanes that an invocation
// holds. Lane n lies in invocation n mod S of its wave, as element n / S, where
// S is the number of invocations that share the wave. With one or two lanes,
// each per-lane value is simply made once for each. With more, each run of
// per-lane work becomes a loop over them, and values that outlive their run
// wait in arrays.
package lanes

import "github.com/wavelift/wavelift/translate/internal/unit"

// Layout says where the lanes are.
type Layout struct {
	// Lanes is the number that an invocation holds.
	Lanes uint32
	// Sharers is the number of invocations that share a wave, or 0 if each lane is on its own.
	Sharers uint32
	// Subgroup is the size of the subgroup that the sharers are, or 0 if none is used.
	// If it exceeds Sharers, the other invocations idle.
	Subgroup uint32
	// Quad says that the invocations are a fragment shader's, and reach each other by quad operations.
	Quad bool
	// AllWaves says that the function itself sees to the waves that a partial workgroup lacks.
	AllWaves bool
	// Group is the host's workgroup. It is zero in a stage that has none.
	Group [3]uint32
}

// maxGroupZ is the depth of workgroup that every Vulkan device allows.
const maxGroupZ = 64

// Independent gives each lane an invocation that takes no notice of the others.
func Independent(u *unit.Unit) Layout {
	if !u.Stage.Workgroup {
		return Layout{Lanes: 1, Quad: u.Stage.Quads}
	}
	if u.Partial || u.Group[2] > maxGroupZ {
		return Layout{Lanes: 1, Group: [3]uint32{u.Threads(), 1, 1}}
	}
	return Layout{Lanes: 1, Group: u.Group}
}

// Split gives each wave a subgroup.
func Split(u *unit.Unit) Layout {
	size := u.Device.Subgroup
	sharers := min(size, u.Wave)
	return Layout{Lanes: u.Wave / sharers, Sharers: sharers, Subgroup: size, Group: [3]uint32{u.Waves() * size, 1, 1}}
}

// Whole gives each wave an invocation.
func Whole(u *unit.Unit) Layout {
	return Layout{Lanes: u.Wave, Sharers: 1, Group: [3]uint32{u.Waves(), 1, 1}}
}

// PartlyFilled serves the stages without a workgroup, in which the hardware may
// fill a wave with as little as one quad or one vertex. An invocation holds that
// one lane, or with absent set, its share of the empty ones too.
func PartlyFilled(u *unit.Unit, absent bool) Layout {
	layout := Independent(u)
	if layout.Sharers = 1; layout.Quad {
		layout.Sharers = 4
	}
	if absent {
		layout.Lanes = u.Wave / layout.Sharers
	}
	return layout
}

// Invocations is the size of the host's workgroup.
func (l Layout) Invocations() uint32 { return l.Group[0] * l.Group[1] * l.Group[2] }

// maxUnrolled is the most lanes whose work is written out for each.
const maxUnrolled = 2

func (l Layout) looped() bool { return l.Lanes > maxUnrolled }

package translate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The guest's texel offsets have six bits.
const minGuestOffset, maxGuestOffset = -32, 31

var subgroupClasses = []reflection.Feature{
	reflection.SubgroupVote, reflection.SubgroupArithmetic, reflection.SubgroupBallot, reflection.SubgroupShuffle, reflection.SubgroupQuad,
}

// settleDevice fills in the defaults of what holds for every stage.
func settleDevice(d *Device) unit.Device {
	settled := unit.Device{
		Subgroup: cmp.Or(d.SubgroupSize, 32), PushBytes: cmp.Or(d.PushConstantBytes, 128),
		WorkgroupBytes: d.WorkgroupBytes, Invocations: cmp.Or(d.WorkgroupInvocations, 1024), Subgroups: d.WorkgroupSubgroups,
		Features: d.Features, UnsampledFormats: d.UnsampledFormats, UnstorableFormats: d.UnstorableFormats,
		IndependentDenormals: unit.Independence(d.IndependentDenormals), IndependentRounding: unit.Independence(d.IndependentRounding),
	}
	// Each class of subgroup operations implies the basic one, which a host need not list.
	if !settled.Has(reflection.SubgroupBasic) && slices.ContainsFunc(subgroupClasses, settled.Has) {
		settled.Features = append(slices.Clip(d.Features), reflection.SubgroupBasic)
	}
	if len(d.UnsampledFormats) > 0 {
		// A load is lifted before it is known to read a storage image, so what it converts for one kind it converts for both.
		settled.UnstorableFormats = slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.UnsampledFormats, d.UnstorableFormats))))
	}
	settled.Quirks = quirk.Of(quirk.Driver(d.Driver), settled.Subgroup)
	if d.Driver == 0 && !settled.Allows(reflection.ShaderInt64) {
		// The workaround needs 64-bit integers, and the driver with the fault has them.
		settled.Quirks &^= 1 << quirk.JoinedWords
	}
	settled.GathersAtAnyOffset = settled.Allows(reflection.ShaderImageGatherExtended) &&
		d.GatherOffsets[0] <= minGuestOffset && d.GatherOffsets[1] >= maxGuestOffset
	return settled
}

// settleStageLimits picks the limits of the program's own stage.
func settleStageLimits(u *unit.Unit, d *Device) {
	limits := [stage.NumHosts]struct {
		bit                        Stages
		components, workgroupBytes uint32
	}{
		stage.HostCompute:    {StageCompute, 0, d.WorkgroupBytes},
		stage.HostFragment:   {StageFragment, d.FragmentInputComponents, 0},
		stage.HostVertex:     {StageVertex, d.VertexOutputComponents, 0},
		stage.HostMesh:       {StageMesh, d.MeshOutputComponents, cmp.Or(d.MeshWorkgroupBytes, d.WorkgroupBytes)},
		stage.HostEvaluation: {stageEvaluation, leastComponents, 0},
		stage.HostGeometry:   {stageGeometry, leastComponents, 0},
	}[u.Stage.Host]
	u.Device.LacksSubgroups = d.WithoutSubgroups&limits.bit != 0
	u.Device.Components, u.Device.WorkgroupBytes = limits.components, limits.workgroupBytes
}

// checkDevice refuses a module that the device could not run.
func checkDevice(u *unit.Unit, needs *reflection.Reflection, findings *report.Report) {
	device := &u.Device
	if limit := device.WorkgroupBytes; limit != 0 && needs.WorkgroupBytes > limit {
		findings.Refuse(report.NoSite, fmt.Sprintf("it needs %d bytes of workgroup memory, and the device has %d", needs.WorkgroupBytes, limit))
	}
	if n, way := components(needs); device.Components != 0 && n > device.Components {
		findings.Refuse(report.NoSite, fmt.Sprintf("it needs %d %s components, and the device has %d in this stage", n, way, device.Components))
	}
	if device.LacksSubgroups && (needs.Wave.SubgroupSize != 0 || slices.Contains(needs.Features, reflection.SubgroupBasic)) {
		findings.Refuse(report.NoSite, "it needs subgroup operations, which the device lacks in this stage")
	}
	for _, f := range needs.Features {
		if !device.Allows(f) {
			findings.Refuse(report.NoSite, fmt.Sprintf("it needs %s, which the device lacks", f))
		}
	}
}

// components counts a module's inputs or outputs as Vulkan's limits do: the varyings
// and a vertex's built-in block must fit together, and so must the highest location.
func components(r *reflection.Reflection) (n uint32, way string) {
	const perLocation = 4
	var varyings []reflection.Varying
	switch v := r.Vertex; {
	case r.Pixel != nil:
		varyings, way = r.Pixel.Inputs, "input"
	case v != nil:
		varyings, way, n = v.Outputs, "output", perLocation+v.ClipDistances+v.CullDistances
		if v.PointSize {
			n++
		}
	}
	n += perLocation * uint32(len(varyings))
	for _, v := range varyings {
		n = max(n, perLocation*(v.Location+1))
	}
	return n, way
}

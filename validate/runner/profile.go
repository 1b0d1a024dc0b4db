package runner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// ofModules has the prefixes of the features that modules use. Those that a profile lacks
// stay off in the device, so that the validation layer objects if a module uses one all the same.
var ofModules = []string{
	"shader", "storageBuffer", "meshShader", "geometryShader", "tessellationShader", "taskShader", "fragment", "vertexPipeline", "nullDescriptor",
	"imageCubeArray", "dualSrcBlend", "sampleRateShading", "runtimeDescriptorArray", "robustImageAccess2", "robustBufferAccess2",
}

// withheld returns those of a device's features that are to stay off under a profile.
func withheld(own, profile *translate.Device) (names []string) {
	for _, f := range own.Features {
		// The runner's own shaders fill multisample images as storage.
		if f != reflection.ShaderStorageImageMultisample && !keeps(own, profile, f) && slices.ContainsFunc(ofModules, func(prefix string) bool { return strings.HasPrefix(string(f), prefix) }) {
			names = append(names, string(f))
		}
	}
	return names
}

func keeps(own, profile *translate.Device, f reflection.Feature) bool {
	// With subgroups of 16, lavapipe crashes on any other way of making a pointer.
	indispensable := f == reflection.ShaderInt64 && own.Driver == translate.DriverLavapipe && own.SubgroupSize == 16
	return profile.Features == nil || slices.Contains(profile.Features, f) || indispensable || f == reflection.PortabilitySubset
}

// narrowed returns what a device and a profile both offer. The subgroup size and the driver's faults stay the device's.
func narrowed(own translate.Device, profile *translate.Device) translate.Device {
	d := own
	d.Features = slices.DeleteFunc(slices.Clone(own.Features), func(f reflection.Feature) bool { return !keeps(&own, profile, f) })
	lower := func(limit *uint32, other uint32) { *limit = min(cmp.Or(*limit, other), cmp.Or(other, *limit)) }
	lower(&d.PushConstantBytes, cmp.Or(profile.PushConstantBytes, 128))
	lower(&d.WorkgroupBytes, profile.WorkgroupBytes)
	lower(&d.WorkgroupInvocations, profile.WorkgroupInvocations)
	lower(&d.WorkgroupSubgroups, profile.WorkgroupSubgroups)
	lower(&d.MeshWorkgroupBytes, cmp.Or(profile.MeshWorkgroupBytes, profile.WorkgroupBytes))
	lower(&d.VertexOutputComponents, profile.VertexOutputComponents)
	lower(&d.MeshOutputComponents, profile.MeshOutputComponents)
	lower(&d.FragmentInputComponents, profile.FragmentInputComponents)
	offsets := cmp.Or(profile.GatherOffsets, [2]int32{-8, 7})
	d.GatherOffsets = [2]int32{max(d.GatherOffsets[0], offsets[0]), min(d.GatherOffsets[1], offsets[1])}
	d.UnsampledFormats = union(d.UnsampledFormats, profile.UnsampledFormats)
	d.UnstorableFormats = union(d.UnstorableFormats, profile.UnstorableFormats)
	d.WithoutSubgroups |= profile.WithoutSubgroups
	d.IndependentDenormals = min(d.IndependentDenormals, profile.IndependentDenormals)
	d.IndependentRounding = min(d.IndependentRounding, profile.IndependentRounding)
	return d
}

func union(x, y []reflection.Format) []reflection.Format {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(x, y))))
}

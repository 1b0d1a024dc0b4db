package vulkan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// unwanted lists prefixes of features that stay off, for their costs or prerequisites.
var unwanted = []string{
	"sparse", "protectedMemory", "bufferDeviceAddressCaptureReplay", "bufferDeviceAddressMultiDevice",
	"multiviewMeshShader", "primitiveFragmentShadingRateMeshShader", "meshShaderQueries",
}

// queryFeatures leaves in a.features a chain of the wanted features that the device has.
func (a *Adapter) queryFeatures(offered []vk.ExtensionProperties) {
	sets := []vk.Features{new(vk.PhysicalDeviceVulkan11Features), new(vk.PhysicalDeviceVulkan12Features), new(vk.PhysicalDeviceVulkan13Features)}
	for _, e := range vk.DeviceExtensions() {
		if !hasExtension(offered, e.Name) {
			continue
		}
		a.extensions, a.Features = append(a.extensions, vk.CString(e.Name)), append(a.Features, e.Name)
		if e.Features != nil {
			sets = append(sets, e.Features)
		}
	}
	features := a.features.Features.Booleans()
	for _, set := range sets {
		a.features.Extend(set)
		features = append(features, set.Booleans()...)
	}
	a.instance.vk.GetPhysicalDeviceFeatures2(a.handle, &a.features)
	for _, f := range features {
		has := func(prefix string) bool { return strings.HasPrefix(f.Name, prefix) }
		if slices.ContainsFunc(unwanted, has) || has("robust") && !a.robust || slices.Contains(a.withheld, f.Name) {
			*f.Value = 0
		}
		if *f.Value != 0 {
			a.Features = append(a.Features, f.Name)
		}
	}
}

// Robust gives the same adapter with robust access to buffers and images.
// That is otherwise off, since it slows shaders and hides missing range checks.
func (a *Adapter) Robust() (*Adapter, error) {
	robust := &Adapter{instance: a.instance, handle: a.handle, robust: true}
	return robust, robust.query()
}

// Without gives the same adapter with some features turned off.
func (a *Adapter) Without(features []string) (*Adapter, error) {
	lesser := &Adapter{instance: a.instance, handle: a.handle, robust: a.robust, withheld: features}
	return lesser, lesser.query()
}

// Has says whether a name is among the Features.
func (a *Adapter) Has(feature string) bool { return slices.Contains(a.Features, feature) }

// SubsetLacks says whether the device has only the portability subset, and not
// this feature of it. Any other device has them all, though Features lists none.
func (a *Adapter) SubsetLacks(feature string) bool {
	return a.Has(vk.KHRPortabilitySubset) && !a.Has(feature)
}

// A need is an optional feature that an object uses if the condition holds.
type need struct {
	feature   string
	condition bool
	// subset marks a feature of the portability subset.
	subset bool
}

// require names the first feature that an object needs and the device lacks.
func (a *Adapter) require(object string, needs ...need) error {
	for _, n := range needs {
		if n.condition && (a.SubsetLacks(n.feature) || !n.subset && !a.Has(n.feature)) {
			return fmt.Errorf("%s needs %s, which the device lacks", object, n.feature)
		}
	}
	return nil
}

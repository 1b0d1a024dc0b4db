// Package vulkan is the part of Vulkan 1.3 that the runner needs, over the binding in package vk.
//
// Each file covers one kind of object. A [Scope] owns the objects of one job.
// Vulkan leaves undefined what happens past a limit or without a feature, so both are checked first.
package vulkan

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Version13 is the API version that is asked of the loader and of devices.
const Version13 = 1<<22 | 3<<12

// Instance is a VkInstance.
type Instance struct {
	vk     vk.InstanceCommands
	handle vk.Instance
	// layer is nil without the validation layer.
	layer *layer
}

func hasExtension(list []vk.ExtensionProperties, name string) bool {
	return slices.ContainsFunc(list, func(e vk.ExtensionProperties) bool { return vk.GoString(e.ExtensionName[:]) == name })
}

// NewInstance opens the loader and creates an instance, under the validation layer if [LayerVariable] is set.
func NewInstance() (*Instance, error) {
	// Lavapipe 26.2 caches shaders without regard to its vector width, and crashes on those of another or runs them wrongly.
	if os.Getenv("LP_NATIVE_VECTOR_WIDTH") != "" {
		if err := os.Setenv("MESA_SHADER_CACHE_DISABLE", "true"); err != nil {
			return nil, err
		}
	}
	var global vk.GlobalCommands
	if err := global.Load(); err != nil {
		return nil, err
	}
	offered, err := vk.Enumerate(func(count *uint32, list *vk.ExtensionProperties) error {
		return global.EnumerateInstanceExtensionProperties(nil, count, list)
	})
	if err != nil {
		return nil, err
	}
	info := &vk.InstanceCreateInfo{PApplicationInfo: &vk.ApplicationInfo{PApplicationName: vk.CString("wavelift"), ApiVersion: Version13}}
	var extensions []*byte
	// The loader hides MoltenVK unless it is asked for.
	if hasExtension(offered, vk.KHRPortabilityEnumeration) {
		info.Flags, extensions = vk.InstanceCreateEnumeratePortabilityBitKHR, append(extensions, vk.CString(vk.KHRPortabilityEnumeration))
	}
	in := new(Instance)
	if os.Getenv(LayerVariable) != "" {
		in.layer = new(layer)
		extensions = append(extensions, in.layer.request(info))
	}
	info.EnabledExtensionCount, info.PpEnabledExtensionNames = vk.Count(extensions), vk.First(extensions)
	if err := global.CreateInstance(info, &in.handle); errors.Is(err, vk.ErrorLayerNotPresent) {
		return nil, fmt.Errorf("%s is set, but the loader cannot load %s", LayerVariable, layerName)
	} else if err != nil {
		return nil, err
	}
	if err := in.vk.Load(in.handle); err != nil {
		return nil, err
	}
	if in.layer != nil {
		if err := in.listen(); err != nil {
			in.Close()
			return nil, err
		}
	}
	return in, nil
}

// Close destroys the instance, whose devices must be closed.
func (in *Instance) Close() {
	if in.layer != nil {
		in.vk.DestroyDebugUtilsMessengerEXT(in.handle, in.layer.messenger)
		defer listening.Delete(in.layer)
	}
	in.vk.DestroyInstance(in.handle)
}

// Adapters lists the physical devices.
func (in *Instance) Adapters() ([]*Adapter, error) {
	handles, err := vk.Enumerate(func(count *uint32, list *vk.PhysicalDevice) error {
		return in.vk.EnumeratePhysicalDevices(in.handle, count, list)
	})
	if err != nil {
		return nil, err
	}
	adapters := make([]*Adapter, len(handles))
	for i, h := range handles {
		adapters[i] = &Adapter{instance: in, handle: h}
		if err := adapters[i].query(); err != nil {
			return nil, err
		}
	}
	return adapters, nil
}

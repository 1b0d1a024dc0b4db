package vulkan

import (
	"slices"
	"unsafe"
)

// Version13 is the API version that is asked of the loader and of devices.
const Version13 = 1<<22 | 3<<12

// Instance is a VkInstance.
type Instance struct{ commands }

type applicationInfo struct {
	header
	name          *byte
	version       uint32
	engine        *byte
	engineVersion uint32
	apiVersion    uint32
}

type instanceCreateInfo struct {
	header
	flags       uint32
	application *applicationInfo
	layers      cArray[*byte]
	extensions  cArray[*byte]
}

type extensionProperties struct {
	name    [256]byte
	version uint32
}

func hasExtension(list []extensionProperties, name string) bool {
	return slices.ContainsFunc(list, func(e extensionProperties) bool { return goString(e.name[:]) == name })
}

// NewInstance opens the loader and creates an instance.
func NewInstance() (*Instance, error) {
	getProcAddr, err := loader()
	if err != nil {
		return nil, err
	}
	global := newCommands(0, getProcAddr)
	extensions, err := enumerate(func(count *uint32, list *extensionProperties) error {
		return global.check("vkEnumerateInstanceExtensionProperties", 0, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(list)))
	})
	if err != nil {
		return nil, err
	}
	info := instanceCreateInfo{header: header{kind: 1}, application: &applicationInfo{name: cString("wavelift"), apiVersion: Version13}}
	// The loader hides MoltenVK unless it is asked for.
	if portability := "VK_KHR_portability_enumeration"; hasExtension(extensions, portability) {
		info.flags, info.extensions = 1, arrayOf([]*byte{cString(portability)})
	}
	var h handle
	if err := global.check("vkCreateInstance", uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&h))); err != nil {
		return nil, err
	}
	return &Instance{newCommands(h, getProcAddr)}, nil
}

// Close destroys the instance, whose devices must be closed.
func (in *Instance) Close() { in.call("vkDestroyInstance", in.handle, 0) }

// Adapters lists the physical devices.
func (in *Instance) Adapters() ([]*Adapter, error) {
	handles, err := enumerate(func(count *uint32, list *handle) error {
		return in.check("vkEnumeratePhysicalDevices", in.handle, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(list)))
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

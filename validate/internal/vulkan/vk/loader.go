package vk

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

var openLoader = sync.OnceValues(func() (getInstanceProcAddr uintptr, err error) {
	// Commands pass each argument in one register.
	if unsafe.Sizeof(uintptr(0)) != unsafe.Sizeof(DeviceSize(0)) {
		return 0, errors.New("running programs needs a 64-bit system")
	}
	for _, library := range libraryNames() {
		if getInstanceProcAddr, err = findSymbol(library, "vkGetInstanceProcAddr"); err == nil {
			return getInstanceProcAddr, nil
		}
	}
	return 0, fmt.Errorf("cannot open the Vulkan loader: %w", err)
})

// finder finds the commands of an instance or a device, and keeps the first error.
type finder struct {
	// getProcAddr is vkGetInstanceProcAddr or vkGetDeviceProcAddr.
	getProcAddr, handle uintptr
	err                 error
}

// extension finds a command that may be called only if its extension is enabled.
func (f *finder) extension(name string) uintptr {
	if f.err != nil {
		return 0
	}
	address, _, _ := purego.SyscallN(f.getProcAddr, f.handle, uintptr(unsafe.Pointer(CString(name))))
	return address
}

func (f *finder) core(name string) uintptr {
	address := f.extension(name)
	if address == 0 && f.err == nil {
		f.err = fmt.Errorf("the driver lacks %s", name)
	}
	return address
}

func instanceFinder(instance Instance) *finder {
	getProcAddr, err := openLoader()
	return &finder{getProcAddr, uintptr(instance), err}
}

// Load opens the loader and finds the commands.
func (c *GlobalCommands) Load() error {
	f := instanceFinder(0)
	c.load(f)
	return f.err
}

// Load finds the commands of an instance.
func (c *InstanceCommands) Load(instance Instance) error {
	f := instanceFinder(instance)
	c.load(f)
	return f.err
}

// Load finds the commands of a device.
func (c *DeviceCommands) Load(instance Instance, device Device) error {
	f := instanceFinder(instance)
	f.getProcAddr, f.handle = f.core("vkGetDeviceProcAddr"), uintptr(device)
	c.load(f)
	return f.err
}

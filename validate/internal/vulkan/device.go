package vulkan

import (
	"errors"
	"slices"
	"unsafe"
)

// Device is a VkDevice with one queue. It is not safe for concurrent use.
type Device struct {
	commands
	adapter       *Adapter
	memory        memoryProperties
	queue         handle
	timestampBits uint32
	graphics      bool
	// own holds what lasts as long as the device.
	own                  *Scope
	commandBuffer, fence handle
	queries              handle
	staging              *Buffer
	stagingBytes         []byte
	// abandoned says why nothing more may be submitted or destroyed.
	abandoned error
}

type queueFamily struct {
	flags, count, timestampBits uint32
	_                           [3]uint32
}

type queueCreateInfo struct {
	header
	flags, family uint32
	priorities    cArray[float32]
}

type deviceCreateInfo struct {
	header
	flags, queueCount uint32
	queues            *queueCreateInfo
	layers            cArray[*byte]
	extensions        cArray[*byte]
	_                 uintptr
}

// Open creates a device with all of the adapter's Features.
func (a *Adapter) Open() (*Device, error) {
	in := a.instance
	families, _ := enumerate(func(count *uint32, list *queueFamily) error {
		in.call("vkGetPhysicalDeviceQueueFamilyProperties", a.handle, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(list)))
		return nil
	})
	const graphics, compute = 1, 2
	family := slices.IndexFunc(families, func(f queueFamily) bool { return f.flags&(graphics|compute) == graphics|compute })
	if family < 0 {
		family = slices.IndexFunc(families, func(f queueFamily) bool { return f.flags&compute != 0 })
	}
	if family < 0 {
		return nil, errors.New("it has no compute queue")
	}
	info := deviceCreateInfo{
		header: header{3, unsafe.Pointer(a.features)}, queueCount: 1, extensions: arrayOf(a.extensions),
		queues: &queueCreateInfo{header: header{kind: 2}, family: uint32(family), priorities: arrayOf([]float32{1})},
	}
	var h handle
	if err := in.check("vkCreateDevice", a.handle, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&h))); err != nil {
		return nil, err
	}
	d := &Device{commands: newCommands(h, in.find("vkGetDeviceProcAddr")), adapter: a, timestampBits: families[family].timestampBits}
	d.own, d.graphics = d.NewScope(), families[family].flags&graphics != 0
	in.call("vkGetPhysicalDeviceMemoryProperties", a.handle, uintptr(unsafe.Pointer(&d.memory)))
	d.call("vkGetDeviceQueue", h, uintptr(family), 0, uintptr(unsafe.Pointer(&d.queue)))
	if err := errors.Join(d.prepareQueue(uint32(family)), d.prepareStaging()); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Abandoned gives the error after which the device cannot be used, or nil.
// Vulkan cannot stop work in flight, so such a device lives until the process ends.
func (d *Device) Abandoned() error { return d.abandoned }

// Close destroys the device, unless it was abandoned.
func (d *Device) Close() {
	if d.abandoned == nil {
		d.own.Release()
		d.call("vkDestroyDevice", d.handle, 0)
	}
}

// Scope owns objects that are destroyed together.
type Scope struct {
	d       *Device
	objects []object
}

type object struct {
	destroy string
	handle  handle
}

// NewScope starts an empty scope.
func (d *Device) NewScope() *Scope { return &Scope{d: d} }

// Release destroys the scope's objects, unless abandoned work may still use them.
func (s *Scope) Release() {
	if s.d.abandoned == nil {
		for _, o := range slices.Backward(s.objects) {
			s.d.call(o.destroy, s.d.handle, o.handle, 0)
		}
	}
	s.objects = nil
}

// create makes an object of a kind that has a vkCreate and a vkDestroy command of the usual form.
func (s *Scope) create(kind string, info *header) (handle, error) {
	return s.own("vkCreate"+kind, "vkDestroy"+kind, info)
}

func (s *Scope) own(create, destroy string, info *header) (handle, error) {
	var h handle
	if err := s.d.check(create, s.d.handle, uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(&h))); err != nil {
		return 0, err
	}
	s.objects = append(s.objects, object{destroy, h})
	return h, nil
}

package vulkan

import (
	"errors"
	"slices"
	"sync"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Device is a VkDevice with one queue. It is not safe for concurrent use.
type Device struct {
	vk            vk.DeviceCommands
	handle        vk.Device
	adapter       *Adapter
	memory        vk.PhysicalDeviceMemoryProperties
	queue         vk.Queue
	family        uint32
	timestampBits uint32
	graphics      bool
	// own holds what lasts as long as the device.
	own           *Scope
	commandBuffer vk.CommandBuffer
	fence         vk.Fence
	queries       vk.QueryPool
	staging       *Buffer
	stagingBytes  []byte
	// abandoned says why nothing more may be submitted or destroyed.
	abandoned error
	// queueMu lets timelines share the queue with jobs.
	queueMu sync.Mutex
}

// Open creates a device with all of the adapter's Features.
func (a *Adapter) Open() (*Device, error) {
	in := a.instance
	families, _ := vk.Enumerate(func(count *uint32, list *vk.QueueFamilyProperties) error {
		in.vk.GetPhysicalDeviceQueueFamilyProperties(a.handle, count, list)
		return nil
	})
	familyWith := func(flags vk.QueueFlags) int {
		return slices.IndexFunc(families, func(f vk.QueueFamilyProperties) bool { return f.QueueFlags&flags == flags })
	}
	family := familyWith(vk.QueueGraphicsBit | vk.QueueComputeBit)
	if family < 0 {
		family = familyWith(vk.QueueComputeBit)
	}
	if family < 0 {
		return nil, errors.New("it has no compute queue")
	}
	info := &vk.DeviceCreateInfo{
		QueueCreateInfoCount:  1,
		PQueueCreateInfos:     &vk.DeviceQueueCreateInfo{QueueFamilyIndex: uint32(family), QueueCount: 1, PQueuePriorities: new(float32(1))},
		EnabledExtensionCount: vk.Count(a.extensions), PpEnabledExtensionNames: vk.First(a.extensions),
	}
	info.Extend(&a.features)
	d := &Device{adapter: a, family: uint32(family), timestampBits: families[family].TimestampValidBits, graphics: families[family].QueueFlags&vk.QueueGraphicsBit != 0}
	d.own = d.NewScope()
	if err := in.vk.CreateDevice(a.handle, info, &d.handle); err != nil {
		return nil, err
	}
	if err := d.vk.Load(in.handle, d.handle); err != nil {
		return nil, err
	}
	in.vk.GetPhysicalDeviceMemoryProperties(a.handle, &d.memory)
	d.vk.GetDeviceQueue(d.handle, uint32(family), 0, &d.queue)
	if err := errors.Join(d.prepareQueue(uint32(family)), d.prepareStaging(), in.Misuse()); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Abandoned gives the error after which the device cannot be used, or nil.
// Vulkan cannot stop work in flight, so such a device lives until the process ends.
func (d *Device) Abandoned() error { return d.abandoned }

// Abandon leaves the device to work that has not ended.
func (d *Device) Abandon(reason error) { d.abandoned = reason }

// Close destroys the device, unless it was abandoned.
func (d *Device) Close() {
	if d.abandoned == nil {
		d.own.Release()
		d.vk.DestroyDevice(d.handle)
	}
}

// Scope owns objects that are destroyed together.
type Scope struct {
	d           *Device
	destructors []func()
}

// NewScope starts an empty scope.
func (d *Device) NewScope() *Scope { return &Scope{d: d} }

// Release destroys the scope's objects, unless abandoned work may still use them.
func (s *Scope) Release() {
	if s.d.abandoned == nil {
		for _, destroy := range slices.Backward(s.destructors) {
			destroy()
		}
	}
	s.destructors = nil
}

// create makes an object that the scope owns.
func create[Info, Handle any](s *Scope, construct func(vk.Device, *Info, *Handle) error, destroy func(vk.Device, Handle), info *Info) (h Handle, err error) {
	if err = construct(s.d.handle, info, &h); err == nil {
		s.destructors = append(s.destructors, func() { destroy(s.d.handle, h) })
	}
	return h, err
}

// createPipeline is like create for the commands that make several pipelines at once.
func createPipeline[Info any](s *Scope, construct func(vk.Device, vk.PipelineCache, uint32, *Info, *vk.Pipeline) error, info *Info) (vk.Pipeline, error) {
	one := func(d vk.Device, info *Info, p *vk.Pipeline) error { return construct(d, 0, 1, info, p) }
	return create(s, one, s.d.vk.DestroyPipeline, info)
}

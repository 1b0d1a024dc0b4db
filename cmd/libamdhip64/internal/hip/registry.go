package hip

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/wavelift/wavelift/validate/runner"
)

// Module is a hipModule_t, or the handle of a fat binary.
type Module uint64

// Function is a hipFunction_t, or the address of a kernel's stub in the host's code.
type Function uint64

// registry knows the program's code. A library registers thousands of kernels as it is loaded, and
// launches a few, so registering reads nothing: not the fat binary, and not even a name.
type registry struct {
	// target is the processor that is presented. It is chosen when it is first needed, from the fat binaries registered by then.
	target func() string

	registering sync.RWMutex
	modules     map[Module]*module
	functions   map[Function]*function
	// variables is by the address of the host's shadow of each.
	variables map[Pointer]*variable
}

type function struct {
	module *module
	name   Pointer
	// named takes the place of name for a function of the module API.
	named string
	// kernel is nil until it is needed. The module's lock guards it.
	kernel *runner.Kernel
}

type variable struct {
	module *module
	name   Pointer
}

func (r *Runtime) startRegistry() {
	r.target = sync.OnceValue(r.chooseTarget)
	r.modules, r.functions, r.variables = map[Module]*module{}, map[Function]*function{}, map[Pointer]*variable{}
}

// text reads a C string.
func (p Pointer) text() string {
	n := uint64(0)
	for (p + Pointer(n)).bytes(1)[0] != 0 {
		n++
	}
	return string(p.bytes(n))
}

func (r *Runtime) handle() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.newHandle()
}

func (r *Runtime) addModule(m *module) Module {
	handle := Module(r.handle())
	r.registering.Lock()
	defer r.registering.Unlock()
	m.managed, r.modules[handle] = map[string]*runner.Memory{}, m
	return handle
}

func (r *Runtime) module(handle Module) (*module, error) {
	r.registering.RLock()
	defer r.registering.RUnlock()
	m := r.modules[handle]
	return m, check(m != nil, ErrInvalidHandle)
}

func (r *Runtime) allModules() []*module {
	r.registering.RLock()
	defer r.registering.RUnlock()
	return slices.Collect(maps.Values(r.modules))
}

func (r *Runtime) fatBinaries() []*module {
	return slices.DeleteFunc(r.allModules(), func(m *module) bool { return m.image == nil })
}

// RegisterFatBinary takes note of an offload bundle, which stays in place until it is unloaded.
func (r *Runtime) RegisterFatBinary(image Pointer) Module {
	return r.addModule(&module{image: hostImage(image)})
}

// RegisterFunction ties a kernel's stub to its name in a fat binary. Of several for one stub, the first counts.
func (r *Runtime) RegisterFunction(handle Module, stub Function, name Pointer) {
	r.registering.Lock()
	defer r.registering.Unlock()
	if m := r.modules[handle]; m != nil && r.functions[stub] == nil {
		r.functions[stub], m.functions = &function{module: m, name: name}, append(m.functions, stub)
	}
}

// RegisterVariable does the same for a variable's shadow.
func (r *Runtime) RegisterVariable(handle Module, shadow, name Pointer) {
	r.registering.Lock()
	defer r.registering.Unlock()
	if m := r.modules[handle]; m != nil && r.variables[shadow] == nil {
		r.variables[shadow], m.shadows = &variable{m, name}, append(m.shadows, shadow)
	}
}

// RegisterManaged allocates a managed variable with its first value, and gives its address. The host
// uses that without a call, so this opens the device. Without one, the variable stays where its first value is.
func (r *Runtime) RegisterManaged(handle Module, pointer, first, name Pointer, size uint64) (Pointer, error) {
	m, err := r.module(handle)
	if err != nil {
		return first, err
	}
	if err := r.open(); err != nil {
		return first, err
	}
	memory, err := r.allocateVariable(size)
	if err != nil {
		return first, err
	}
	copy(memory.Host, first.bytes(size))
	m.mu.Lock()
	m.managed[name.text()] = memory
	m.mu.Unlock()
	r.RegisterVariable(handle, pointer, name)
	r.RegisterVariable(handle, Pointer(memory.Address), name)
	return Pointer(memory.Address), nil
}

func (r *Runtime) allocateVariable(size uint64) (*runner.Memory, error) {
	memory, err := r.device.Allocate(size, runner.SharedMemory)
	if err == nil {
		r.keep(memory, &allocation{kind: ManagedMemory, flags: attachGlobal, variable: true})
	}
	return memory, err
}

// Unload forgets a module or a fat binary, once the device has done with it.
func (r *Runtime) Unload(handle Module) error {
	// A child's exit handlers must leave its parent's objects alone.
	if r.host.Inherited() {
		return nil
	}
	m, err := r.module(handle)
	if err != nil {
		return err
	}
	r.registering.Lock()
	delete(r.modules, handle)
	for _, f := range m.functions {
		delete(r.functions, f)
	}
	for _, shadow := range m.shadows {
		delete(r.variables, shadow)
	}
	r.registering.Unlock()
	if r.exiting.Load() {
		return nil
	}
	m.mu.Lock()
	loaded := m.code != nil
	m.mu.Unlock()
	if loaded {
		r.release(nil)
	}
	r.unload(m)
	for _, memory := range m.managed {
		r.mu.Lock()
		delete(r.allocations, memory)
		r.mu.Unlock()
		memory.Free()
	}
	return nil
}

func (r *Runtime) unloadAll() {
	for _, m := range r.allModules() {
		r.unload(m)
	}
}

// ModuleFunction finds a kernel by name.
func (r *Runtime) ModuleFunction(handle Module, name Pointer) (Function, error) {
	m, err := r.module(handle)
	if err = cmp.Or(err, check(name != 0, ErrInvalidValue)); err != nil {
		return 0, err
	}
	named := name.text()
	if _, ok := m.kernels[named]; !ok {
		return 0, ErrNotFound
	}
	fresh := Function(r.handle())
	r.registering.Lock()
	defer r.registering.Unlock()
	if m.handles[named] == 0 {
		m.handles[named], m.functions, r.functions[fresh] = fresh, append(m.functions, fresh), &function{module: m, named: named}
	}
	return m.handles[named], nil
}

func (r *Runtime) function(handle Function) (*function, error) {
	r.registering.RLock()
	defer r.registering.RUnlock()
	f := r.functions[handle]
	return f, check(f != nil, ErrInvalidDeviceFunction)
}

func (f *function) text() string {
	if f.name != 0 {
		return f.name.text()
	}
	return f.named
}

// FunctionName gives a kernel's mangled name.
func (r *Runtime) FunctionName(handle Function) (string, error) {
	f, err := r.function(handle)
	if err != nil {
		return "", err
	}
	return f.text(), nil
}

// Symbol says where the variable with some shadow lies on the device, and how large it is.
func (r *Runtime) Symbol(shadow Pointer) (Pointer, uint64, error) {
	r.registering.RLock()
	v := r.variables[shadow]
	r.registering.RUnlock()
	if v == nil {
		return 0, 0, ErrInvalidSymbol
	}
	return r.variable(v.module, v.name.text(), ErrInvalidSymbol)
}

// ModuleVariable does the same by name.
func (r *Runtime) ModuleVariable(handle Module, name Pointer) (Pointer, uint64, error) {
	m, err := r.module(handle)
	if err = cmp.Or(err, check(name != 0, ErrInvalidValue)); err != nil {
		return 0, 0, err
	}
	return r.variable(m, name.text(), ErrNotFound)
}

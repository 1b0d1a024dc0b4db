package hip

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"github.com/wavelift/wavelift/cmd/internal/unpack"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/validate/runner"
)

// module is a fat binary, or a module that the program loaded.
type module struct {
	// image is a fat binary's bundle.
	image io.ReaderAt
	// functions, shadows and handles list what the registry has of it, under the registry's lock.
	functions []Function
	shadows   []Pointer
	handles   map[string]Function

	mu sync.Mutex
	// object and kernels are nil until the code object has been read, and code until it is on the device.
	object  *load.Module
	kernels map[string]load.Entry
	code    *runner.Code
	// bound lists the functions that have a kernel of that code.
	bound   []*function
	managed map[string]*runner.Memory
}

// hostImage is memory of the host's whose length is not known.
type hostImage Pointer

var errUnreadable = errors.New("it is cut off by memory that cannot be read")

// ReadAt fails where the memory ends. It goes a page at a time, since a decompressor reads ahead.
func (h hostImage) ReadAt(into []byte, offset int64) (n int, err error) {
	const page = 4096
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errUnreadable
		}
	}()
	for n < len(into) {
		at := Pointer(h) + Pointer(offset) + Pointer(n)
		n += copy(into[n:], at.bytes(uint64(page-at%page)))
	}
	return n, nil
}

var loadOptions = load.Options{Zstd: unpack.Zstd}

func (m *module) targets() ([]string, error) { return load.Targets(m.image, loadOptions) }

// read picks a code object from an image, and reads it.
func (r *Runtime) read(m *module, image io.ReaderAt) error {
	targets, err := load.Targets(image, loadOptions)
	if err != nil {
		return explain(ErrInvalidImage, "the program's GPU code cannot be read: %v", err)
	}
	target, err := r.pick(targets)
	if err != nil {
		return err
	}
	if m.object, err = load.OpenModule(image, target, loadOptions); err != nil {
		return explain(ErrInvalidImage, "the program's code for %s cannot be read: %v", target, err)
	}
	m.kernels = make(map[string]load.Entry, len(m.object.Kernels))
	for _, e := range m.object.Kernels {
		m.kernels[e.Name] = e
	}
	return nil
}

// ready puts a module on the device, unless it is there. It needs the module's lock.
func (r *Runtime) ready(m *module) error {
	if m.code != nil {
		return nil
	}
	if m.object == nil {
		if err := r.read(m, m.image); err != nil {
			return err
		}
	}
	code, err := r.device.Load(forever, m.object)
	if err != nil {
		return err
	}
	for _, name := range code.Managed() {
		if err := r.share(m, code, name); err != nil {
			code.Unload()
			return err
		}
	}
	m.code = code
	return nil
}

// share moves a managed variable to where the host can reach it, unless the program has registered a place for it.
func (r *Runtime) share(m *module, code *runner.Code, name string) error {
	if m.managed[name] == nil {
		first, size, _ := code.Variable(name)
		memory, err := r.allocateVariable(size)
		if err != nil {
			return err
		}
		m.managed[name] = memory
		if err := r.device.Copy(forever, runner.Place{Host: memory.Host}, runner.Place{Address: first}, runner.Row(size)); err != nil {
			return err
		}
	}
	return code.Redirect(forever, name, m.managed[name].Address)
}

func (r *Runtime) unload(m *module) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.code != nil {
		m.code.Unload()
	}
	for _, f := range m.bound {
		f.kernel = nil
	}
	m.code, m.bound = nil, nil
}

// LoadData loads a code object or an offload bundle from memory, and keeps nothing of that.
func (r *Runtime) LoadData(image Pointer) (Module, error) {
	if image == 0 {
		return 0, ErrInvalidValue
	}
	return r.load(hostImage(image))
}

// LoadFile loads the same from a file.
func (r *Runtime) LoadFile(path Pointer) (Module, error) {
	if path == 0 || path.text() == "" {
		return 0, ErrInvalidValue
	}
	info, err := os.Stat(path.text())
	if err != nil || !info.Mode().IsRegular() {
		return 0, ErrFileNotFound
	}
	data, err := os.ReadFile(path.text())
	if err != nil {
		return 0, explain(ErrFileNotFound, "%v", err)
	}
	return r.load(bytes.NewReader(data))
}

func (r *Runtime) load(image io.ReaderAt) (Module, error) {
	m := &module{handles: map[string]Function{}}
	if err := r.read(m, image); err != nil {
		return 0, err
	}
	return r.addModule(m), nil
}

func (r *Runtime) kernel(handle Function) (*runner.Kernel, error) {
	f, err := r.function(handle)
	if err != nil {
		return nil, err
	}
	m := f.module
	m.mu.Lock()
	defer m.mu.Unlock()
	if f.kernel != nil {
		return f.kernel, nil
	}
	if err := r.ready(m); err != nil {
		return nil, err
	}
	switch e, ok := m.kernels[f.text()]; {
	case !ok:
		return nil, explain(ErrInvalidDeviceFunction, "kernel %s is not in the program's GPU code", demangle.Filter(f.text()))
	case e.Err != nil:
		return nil, explain(ErrInvalidImage, "kernel %s cannot be read: %v", demangle.Filter(e.Name), e.Err)
	default:
		f.kernel, m.bound = m.code.Kernel(e.Program), append(m.bound, f)
		return f.kernel, nil
	}
}

func (r *Runtime) variable(m *module, name string, ifNone Error) (Pointer, uint64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := r.ready(m); err != nil {
		return 0, 0, err
	}
	if memory := m.managed[name]; memory != nil {
		return Pointer(memory.Address), memory.Size, nil
	}
	address, size, ok := m.code.Variable(name)
	return Pointer(address), size, check(ok, ifNone)
}

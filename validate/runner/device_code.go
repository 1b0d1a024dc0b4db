package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/validate/internal/standin"
)

// Code is a code object in a device's memory. Its variables keep their values from launch to launch.
type Code struct {
	d       *Device
	module  *load.Module
	image   *Memory
	hash    func() [sha256.Size]byte
	mu      sync.Mutex
	kernels map[*program.Program]*Kernel
	// heap is what the device library's malloc keeps its books in, if the code asks its host for that.
	heap *Memory
	// patch gives the code with stand-ins, and table is what those have been told.
	patch func() (*standin.Patch, isa.Wave)
	table standin.Table
}

// managedSuffix marks the content of a managed variable. The symbol without it is a pointer to that.
const managedSuffix = ".managed"

// Load puts a code object into the device's memory. Nothing is translated until it is launched.
func (d *Device) Load(ctx context.Context, m *load.Module) (*Code, error) {
	// Code that reaches its own constants may count on the alignment of their sections.
	const sectionAlign = 4096
	image, err := d.obtain(request{size: uint64(len(m.Image)), align: sectionAlign})
	if err != nil {
		return nil, fmt.Errorf("the program: %w", err)
	}
	c := &Code{d: d, module: m, image: image, kernels: map[*program.Program]*Kernel{}}
	c.hash = sync.OnceValue(func() [sha256.Size]byte { return sha256.Sum256(m.Image) })
	c.patch = sync.OnceValues(c.makePatch)
	err = d.Copy(ctx, Place{Address: image.Address}, Place{Host: relocated(m.Image, m.Relocations, image.Address)}, Row(image.Size))
	for name, content := range m.Symbols {
		if name, managed := strings.CutSuffix(name, managedSuffix); managed && err == nil {
			err = c.Redirect(ctx, name, image.Address+uint64(content.Offset))
		}
	}
	if err != nil {
		image.Free()
		return nil, err
	}
	return c, nil
}

// Variable says where a variable lies. For a managed one, that is the content with which it was loaded.
func (c *Code) Variable(name string) (address, size uint64, ok bool) {
	s, ok := c.module.Symbols[name+managedSuffix]
	if !ok {
		s, ok = c.module.Symbols[name]
	}
	return c.image.Address + uint64(s.Offset), uint64(s.Size), ok && !s.Function
}

// Managed lists the variables that kernels reach through a pointer, which [Code.Redirect] can change.
func (c *Code) Managed() (names []string) {
	for name := range c.module.Symbols {
		if name, managed := strings.CutSuffix(name, managedSuffix); managed {
			names = append(names, name)
		}
	}
	return names
}

// Redirect makes kernels find a managed variable at an address.
func (c *Code) Redirect(ctx context.Context, name string, address uint64) error {
	pointer := c.module.Symbols[name]
	if _, managed := c.module.Symbols[name+managedSuffix]; !managed || pointer.Size != 8 {
		return badJob("the code has no managed variable %q", name)
	}
	return c.d.Copy(ctx, Place{Address: c.image.Address + uint64(pointer.Offset)}, Place{Host: le.AppendUint64(nil, address)}, Row(8))
}

// Kernel gives one of the code's programs, ready to be launched.
func (c *Code) Kernel(p *program.Program) *Kernel {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kernels[p] == nil {
		c.kernels[p] = newKernel(c, p)
	}
	return c.kernels[p]
}

// Unload frees the code and its pipelines. What is in the queue can still use them.
func (c *Code) Unload() {
	d := c.d
	_ = d.record(func() error { // A device that has failed has nothing to give back.
		for v := range d.variants {
			if v.kernel.code == c {
				delete(d.variants, v)
				d.later(v.scope.Release)
				d.free(v.reports)
			}
		}
		delete(d.images, c.image)
		d.free(c.heap)
		d.free(c.image)
		return nil
	})
}

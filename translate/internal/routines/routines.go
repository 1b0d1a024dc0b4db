// Package routines keeps the bodies of the routines that modules call, since most programs call the same few.
package routines

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/memory"
	"github.com/wavelift/wavelift/translate/internal/softfloat"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Setting is what a body may depend on beside its routine.
type Setting struct {
	Arch                 isa.Arch
	Paged, AlignsBuffers bool
	Marks                reflection.Marks
	Floats               ir.FloatRules
}

// A key is all that the builder of a body is given, so a body that is kept cannot be the wrong one.
type key struct {
	routine ir.Routine
	Setting
}

func keyOf(r ir.Routine, s Setting) key {
	if !r.IsFloat() {
		return key{r, Setting{Arch: s.Arch, Paged: s.Paged, AlignsBuffers: s.AlignsBuffers, Marks: s.Marks}}
	}
	return key{r.Canonical(), Setting{Floats: s.Floats.Arithmetic()}}
}

func (k key) build() *ir.Body {
	if k.routine.IsFloat() {
		return softfloat.Body(k.routine.Float(), k.Floats)
	}
	return memory.Body(k.routine, k.Arch, k.Paged, k.AlignsBuffers, k.Marks)
}

// maxKept bounds the bodies in a Cache.
const maxKept = 256

// Cache holds the bodies that have been built. Its zero value is empty.
type Cache struct{ kept map[key]*ir.Body }

// Body returns the code of a routine, which must not be changed.
func (c *Cache) Body(r ir.Routine, s Setting) *ir.Body {
	k := keyOf(r, s)
	body := c.kept[k]
	if body == nil {
		if c.kept == nil || len(c.kept) == maxKept {
			c.kept = map[key]*ir.Body{}
		}
		body = k.build()
		c.kept[k] = body
	}
	return body
}

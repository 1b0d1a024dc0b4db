package call

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/internal/cabi"
	"github.com/wavelift/wavelift/internal/textfile"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Reflect is wavelift_reflect.
func Reflect(text string) (Result, error) {
	var r reflection.Reflection
	err := textfile.DecodeJSON([]byte(text), &r)
	if err == nil {
		err = check(&r)
	}
	if err != nil {
		return Result{}, as(BadCall, fmt.Errorf("reflection: %w", err))
	}
	return Result{Reflection: text, TypedReflection: &r}, nil
}

// observe adds to a snapshot what the request's draw has that its module does not fit.
func (r *Request) observe(s *reflection.Snapshot, arch isa.Arch) error {
	if r.Unfit == nil {
		return nil
	}
	if err := check(r.Unfit); err != nil {
		return as(BadCall, fmt.Errorf("reflection: %w", err))
	}
	if r.Unfit.Arch != arch.String() {
		return as(BadCall, fmt.Errorf("the reflection is for %s, but the program for %v", r.Unfit.Arch, arch))
	}
	s.Observe(arch, r.Unfit, r.Values)
	return nil
}

// check holds a reflection from outside to what the C of each draw takes on trust: that each name is known, and each index is in its list.
func check(r *reflection.Reflection) error {
	if r.Arch == "" {
		return errors.New("it has no arch")
	}
	if err := cabi.CheckNames(r); err != nil {
		return err
	}
	var err error
	within := func(what string, length int, indices ...uint32) {
		if err == nil && len(indices) > 0 && uint64(slices.Max(indices)) >= uint64(length) {
			err = fmt.Errorf("%s names entry %d of %d", what, slices.Max(indices), length)
		}
	}
	const longestDescriptor = 8
	for i, s := range r.Trace {
		if s.Op == reflection.StepConstant || s.Op == reflection.StepParameter {
			i++ // It has zeros for operands.
		}
		within("a step of the trace", i, s.A, s.B, s.C)
	}
	for _, p := range r.Parameters.Words {
		if p.Source == reflection.TraceValue {
			within("a parameter", len(r.Trace), p.Index)
		}
	}
	for _, b := range r.Bindings {
		within("a binding", len(r.Trace), b.Words...)
		if len(b.Words) > longestDescriptor {
			return fmt.Errorf("a binding has %d words", len(b.Words))
		}
		if b.Kind == reflection.OffsetBuffer || b.Kind == reflection.UniformBuffer {
			within("a binding", len(r.Ranges), b.Range)
		}
	}
	for _, span := range r.Ranges {
		within("a range", len(r.Trace), span.Low, span.High, span.Bytes)
		within("a range", len(r.Trace), span.Words...)
	}
	for _, k := range r.Key {
		if within("a word of the key", len(r.Trace), k.Step); k.Kind != reflection.KeyBits {
			within("a word of the key", len(r.Bindings), k.Binding, max(k.Sampler, 1)-1)
		}
	}
	return err
}

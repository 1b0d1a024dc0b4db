package call

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// spellContext turns a typed context into JSON, so that both forms have one set of defaults and errors.
func (r *Request) spellContext() error {
	if r.TypedContext == nil {
		return nil
	}
	if r.Context != "" {
		return errors.New("it is given both as JSON and as a structure")
	}
	c := *r.TypedContext
	if c.Arch == 0 {
		return errors.New("arch is not set")
	}
	usual := program.DefaultContext(c.Arch, "")
	c.Wave, c.VGPRs = cmp.Or(c.Wave, usual.Wave), cmp.Or(c.VGPRs, usual.VGPRs)
	text, err := json.Marshal(&c)
	r.Context, r.TypedContext = string(text), nil
	return err
}

// FromRegisters is wavelift_from_registers.
func FromRegisters(arch isa.Arch, stage program.Stage, values program.Registers) (Result, error) {
	c, err := program.FromRegisters(arch, stage, values)
	if err != nil {
		return Result{}, as(BadContext, fmt.Errorf("registers: %w", err))
	}
	return Result{TypedContext: &c}, nil
}

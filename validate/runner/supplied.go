package runner

import (
	"fmt"

	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// hostMemory is what modules ask of their host beside guest memory. Each is nil until one does.
type hostMemory struct {
	gds, trapReport *vulkan.Buffer
	launchOrders    []*vulkan.Buffer
}

// supply makes the memory, and loads the code, that a stage's module asks for by address.
func (a *attempt) supply(b *binding) error {
	b.supplied = map[reflection.Source]uint64{}
	if code := b.SecondPart; len(code) > 0 {
		r, err := a.memory.allocate(a.ctx, "the second part", uint64(len(code)), 0)
		if err != nil {
			return err
		}
		if err := r.fill(a.ctx, &Buffer{Data: code}); err != nil {
			return err
		}
		b.supplied[reflection.SecondPartAddress] = r.guest
	}
	for _, p := range b.Reflection.Parameters.Words {
		if _, made := b.supplied[p.Source]; made {
			continue
		}
		buffer, err := a.hostBuffer(b, p.Source)
		if err != nil {
			return fmt.Errorf("the memory for %s: %w", p.Source, err)
		}
		if buffer != nil {
			b.supplied[p.Source] = buffer.Address
		}
	}
	return nil
}

// hostBuffer returns nil for a source that stands for no such memory.
func (a *attempt) hostBuffer(b *binding, source reflection.Source) (buffer *vulkan.Buffer, err error) {
	switch source {
	case reflection.TrapReport:
		a.trapReport, err = a.scope.NewBuffer(a.ctx, 4)
		return a.trapReport, err
	case reflection.GlobalDataShare:
		if a.gds == nil {
			content := make([]byte, reflection.GDSBytes)
			if given := a.job.buffer(a.job.GDS); given != nil {
				given.read(0, content[:given.size()])
			}
			a.gds, err = a.scope.NewFilledBuffer(a.ctx, content)
		}
		return a.gds, err
	case reflection.LaunchOrder:
		buffer, err = a.scope.NewBuffer(a.ctx, reflection.LaunchOrderBytes)
		a.launchOrders = append(a.launchOrders, buffer)
	case reflection.GroupMemory:
		bytes := uint64(b.Reflection.GroupMemoryBytes)
		for _, n := range b.workgroups() {
			bytes = min(bytes*uint64(n), maxBufferBytes+1)
		}
		if bytes > maxBufferBytes {
			return nil, badJob("the LDS of all its workgroups is over the limit of %d bytes", uint64(maxBufferBytes))
		}
		buffer, err = a.scope.NewBuffer(a.ctx, bytes)
	}
	return buffer, err
}

func (a *attempt) resetLaunchOrder() error {
	for _, buffer := range a.launchOrders {
		if err := buffer.Write(a.ctx, 0, make([]byte, reflection.LaunchOrderBytes)); err != nil {
			return err
		}
	}
	return nil
}

// collectSupplied reads what the modules left in the host's memory.
func (a *attempt) collectSupplied() error {
	if a.trapReport != nil {
		var word [4]byte
		if err := a.trapReport.Read(a.ctx, 0, word[:]); err != nil {
			return err
		}
		a.Trap = a.Reflection.Trap(le.Uint32(word[:]))
	}
	if a.gds == nil || a.job.GDS == "" {
		return nil
	}
	return a.gds.Read(a.ctx, 0, a.Buffers[a.job.GDS])
}

// workgroups counts those of a dispatch along each axis, or the most that a pass of a draw has.
func (s *stage) workgroups() [3]uint32 {
	if s.plan == nil {
		return s.groups()
	}
	x, y := s.plan.Passes[s.pass].Size(firstBatch(s.plan, s.job.Draw))
	return [3]uint32{x, y, 1}
}

package runner

import (
	"context"
	"iter"
	"math/bits"

	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// Extent is a box of Depth slices, each of Height rows of Width bytes.
type Extent struct{ Width, Height, Depth uint64 }

// Row is the extent of some bytes in a row.
func Row(bytes uint64) Extent { return Extent{bytes, 1, 1} }

func (e Extent) empty() bool { return min(e.Width, e.Height, e.Depth) == 0 }

// Place is the first byte of a box, and the distances between its rows and between its slices.
type Place struct {
	// Address lies in an allocation, unless Host is set. That is memory of which the device knows nothing.
	Address           uint64
	Host              []byte
	Pitch, SlicePitch uint64
}

// Reach gives the bytes from a box's first to its last. It reports false if its rows overlap, or it is larger than any memory.
func (p Place) Reach(e Extent) (uint64, bool) {
	if e.empty() {
		return 0, true
	}
	reach := e.Width
	for _, axis := range [...]struct{ n, step uint64 }{{e.Height, p.Pitch}, {e.Depth, p.SlicePitch}} {
		high, before := bits.Mul64(axis.n-1, axis.step)
		if axis.n > 1 && axis.step < reach || high != 0 || max(before, reach) >= 1<<addressBits {
			return 0, false
		}
		reach += before
	}
	return reach, true
}

// run is some bytes in a row, by their offsets from two places.
type run struct{ to, from, size uint64 }

// runs lists the rows of a copy, joining those that lie back to back in both places.
func runs(to, from Place, e Extent) iter.Seq[run] {
	return func(yield func(run) bool) {
		var open run
		for z := range e.Depth {
			for y := range e.Height {
				next := run{z*to.SlicePitch + y*to.Pitch, z*from.SlicePitch + y*from.Pitch, e.Width}
				switch {
				case next.to == open.to+open.size && next.from == open.from+open.size:
					open.size += next.size
				case !yield(open):
					return
				default:
					open = next
				}
			}
		}
		yield(open)
	}
}

// located is a place in a buffer.
type located struct {
	Place
	memory        *Memory
	buffer        *vulkan.Buffer
	offset, reach uint64
}

func (m *Memory) place(pitch, slicePitch uint64) located {
	return located{Place: Place{Address: m.Address, Pitch: pitch, SlicePitch: slicePitch}, memory: m, buffer: m.block.buffer, offset: m.offset}
}

func (d *Device) locate(p Place, e Extent) (located, error) {
	reach, ok := p.Reach(e)
	switch m, offset := d.find(p.Address); {
	case !ok:
		return located{}, badJob("a box of %v cannot have rows %d bytes apart and slices %d", e, p.Pitch, p.SlicePitch)
	case p.Host != nil && reach <= uint64(len(p.Host)):
		return located{Place: p}, nil
	case p.Host != nil:
		return located{}, badJob("a copy takes %d bytes of the host's, and there are %d", reach, len(p.Host))
	case m == nil || reach > m.Size-offset:
		return located{}, badJob("no allocation holds the %d bytes at %#x", reach, p.Address)
	default:
		return located{p, m, m.block.buffer, m.offset + offset, reach}, nil
	}
}

func (d *Device) update(m *Memory, data []byte) { d.timeline.Update(m.block.buffer, m.offset, data) }

// Copy copies a box. One of the places may be the host's: a source is read before Copy
// returns, and for a destination it waits. The two may overlap.
func (d *Device) Copy(ctx context.Context, to, from Place, e Extent) error {
	if e.empty() {
		return nil
	}
	if to.Host != nil && from.Host != nil {
		return badJob("neither end of the copy is on the device")
	}
	staged := false
	err := d.record(func() error {
		target, err := d.locate(to, e)
		if err != nil {
			return err
		}
		switch source, err := d.locate(from, e); {
		case err != nil:
			return err
		case to.Host == nil && from.Host == nil:
			return d.copyWithin(target, source, e)
		case from.Host != nil && e == Row(e.Width) && e.Width <= vulkan.MaxUpdate && (target.offset|e.Width)%4 == 0:
			d.timeline.Update(target.buffer, target.offset, from.Host[:e.Width])
		default:
			staged = true
		}
		return nil
	})
	if err != nil || !staged {
		return err
	}
	return d.copyStaged(ctx, to, from, e)
}

func (d *Device) copyWithin(to, from located, e Extent) error {
	if to.memory != from.memory || to.offset >= from.offset+from.reach || from.offset >= to.offset+to.reach {
		d.copyRuns(to, from, e)
		return nil
	}
	between, err := d.allocate(request{size: e.Width * e.Height * e.Depth})
	if err != nil {
		return err
	}
	packed := between.place(e.Width, e.Width*e.Height)
	d.copyRuns(packed, from, e)
	d.copyRuns(to, packed, e)
	d.free(between)
	return nil
}

// maxRegions is how many regions one command is given.
const maxRegions = 1024

func (d *Device) copyRuns(to, from located, e Extent) {
	var regions []vulkan.Region
	for r := range runs(to.Place, from.Place, e) {
		if regions = append(regions, vulkan.NewRegion(to.offset+r.to, from.offset+r.from, r.size)); len(regions) == maxRegions {
			d.timeline.Copy(to.buffer, from.buffer, regions)
			regions = regions[:0]
		}
	}
	d.timeline.Copy(to.buffer, from.buffer, regions)
}

// stagingBytes is the size of each of the two buffers that a copy passes through, so that the host fills or empties one while the device is at the other.
const stagingBytes = 4 << 20

// loads cuts runs into lists that each fit in a staging buffer.
func loads(all iter.Seq[run]) iter.Seq[[]run] {
	return func(yield func([]run) bool) {
		var list []run
		room := uint64(stagingBytes)
		for r := range all {
			for r.size > 0 {
				n := min(r.size, room)
				list, r, room = append(list, run{r.to, r.from, n}), run{r.to + n, r.from + n, r.size - n}, room-n
				if room > 0 && len(list) < maxRegions {
					continue
				}
				if !yield(list) {
					return
				}
				list, room = nil, stagingBytes
			}
		}
		if list != nil {
			yield(list)
		}
	}
}

// shuttle is a staging buffer, with the runs that are on their way through it.
type shuttle struct {
	*Memory
	load []run
	done Mark
}

func (d *Device) copyStaged(ctx context.Context, to, from Place, e Extent) (err error) {
	var shuttles [2]shuttle
	unload := func(s *shuttle) error {
		if err := d.Wait(ctx, s.done); err != nil || to.Host == nil || s.Memory == nil {
			return err
		}
		rest := s.Host
		for _, r := range s.load {
			rest = rest[copy(to.Host[r.to:][:r.size], rest):]
		}
		return nil
	}
	for load := range loads(runs(to, from, e)) {
		shuttles[0], shuttles[1] = shuttles[1], shuttles[0]
		s := &shuttles[1]
		if err := unload(s); err != nil {
			return err
		}
		if s.load = load; s.Memory == nil {
			if s.Memory, err = d.obtain(request{kind: stagingMemory, size: min(e.Width*e.Height*e.Depth, stagingBytes)}); err != nil {
				return err
			}
			defer s.Free()
		}
		if err := d.send(s, to, from, e); err != nil {
			return err
		}
	}
	for i := 0; i < len(shuttles) && to.Host != nil && err == nil; i++ {
		err = unload(&shuttles[i])
	}
	return err
}

// send has the device carry a shuttle's load into or out of it.
func (d *Device) send(s *shuttle, to, from Place, e Extent) error {
	upload, far := from.Host != nil, from
	if upload {
		far = to
		rest := s.Host
		for _, r := range s.load {
			rest = rest[copy(rest, from.Host[r.from:][:r.size]):]
		}
	}
	return d.record(func() error {
		there, err := d.locate(far, e)
		if err != nil {
			return err
		}
		regions, at := make([]vulkan.Region, len(s.load)), s.offset
		for i, r := range s.load {
			if regions[i] = vulkan.NewRegion(at, there.offset+r.from, r.size); upload {
				regions[i] = vulkan.NewRegion(there.offset+r.to, at, r.size)
			}
			at += r.size
		}
		if upload {
			d.timeline.Copy(there.buffer, s.block.buffer, regions)
		} else {
			d.timeline.Copy(s.block.buffer, there.buffer, regions)
		}
		s.done = Mark{tick: d.timeline.End()}
		return nil
	})
}

// Fill makes each row of a box repeat the four bytes of a pattern, lowest first.
func (d *Device) Fill(to Place, e Extent, pattern uint32) error {
	if e.empty() {
		return nil
	}
	return d.record(func() error {
		target, err := d.locate(Place{Address: to.Address, Pitch: to.Pitch, SlicePitch: to.SlicePitch}, e)
		if err != nil {
			return err
		}
		if target.reach == e.Width*e.Height*e.Depth && bits.RotateLeft32(pattern, 8*int(e.Width%4)) == pattern {
			e = Row(target.reach)
		}
		if e != Row(e.Width) {
			return d.fillByCopy(target, e, pattern)
		}
		// Vulkan fills only whole words.
		head := min(-target.offset%4, e.Width)
		middle := (e.Width - head) &^ 3
		shifted := bits.RotateLeft32(pattern, -8*int(head))
		d.timeline.Fill(target.buffer, target.offset+head, middle, shifted)
		if err := d.fillByCopy(target, Row(head), pattern); err != nil {
			return err
		}
		target.offset += head + middle
		return d.fillByCopy(target, Row(e.Width-head-middle), shifted)
	})
}

// fillByCopy copies one filled row to every row of a box.
func (d *Device) fillByCopy(to located, e Extent, pattern uint32) error {
	if e.empty() {
		return nil
	}
	row, err := d.allocate(request{size: alignUp(e.Width, 4)})
	if err != nil {
		return err
	}
	d.timeline.Fill(row.block.buffer, row.offset, row.Size, pattern)
	d.copyRuns(to, row.place(0, 0), e)
	d.free(row)
	return nil
}

package runner

import (
	"fmt"

	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/spans"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// pageTable is a device's page table, which it changes through the queue. Where allocations are isolated, it
// maps each of them. Otherwise it is made when the first stray block is, and maps whole blocks for good.
type pageTable struct {
	directory *vulkan.Buffer
	tables    map[uint64]*vulkan.Buffer
	// windows has the addresses that isolated allocations can be given.
	windows spans.Free
	// resting has the windows that were freed last. They wait before reuse, so that a stale pointer stays wild.
	resting []spans.Span
}

const (
	// firstWindow lies above the host's addresses, and far from any that a job chooses by default.
	firstWindow = 0xa5a5_0000_0000
	windowBytes = 1 << 40
	maxResting  = 256

	tableEntries = 1 << reflection.PageTableBits
)

func (d *Device) startSpace() error {
	d.blocks, d.tables = map[*block]bool{}, map[uint64]*vulkan.Buffer{}
	if !d.isolated {
		return nil
	}
	d.windows = spans.Free{{Start: firstWindow, End: firstWindow + windowBytes}}
	return d.startPaging()
}

func (d *Device) newTable(entries uint64) (*vulkan.Buffer, error) {
	table, err := d.scope.NewRawBuffer(8 * entries)
	if err != nil {
		return nil, fmt.Errorf("%w: the page table: %w", ErrNoMemory, err)
	}
	d.timeline.Fill(table, 0, 8*entries, 0)
	return table, nil
}

func (d *Device) startPaging() (err error) {
	d.directory, err = d.newTable(1 << reflection.DirectoryBits)
	for b := range d.blocks {
		if err == nil {
			err = d.mapBlock(b)
		}
	}
	return err
}

func (d *Device) addBlock(b *block) error {
	switch d.blocks[b] = true; {
	case d.isolated:
	case d.directory != nil:
		return d.mapBlock(b)
	case b.stray():
		return d.startPaging()
	}
	return nil
}

func (d *Device) mapBlock(b *block) error {
	return d.setPages(b.whole, b.buffer.Address+b.whole.Start-b.origin)
}

// setPages maps the pages of some guest addresses so that the first lies at a device address. Zero unmaps them.
func (d *Device) setPages(guest spans.Span, device uint64) error {
	first, end := region{guest: guest.Start, size: guest.Size()}.pages()
	if device != 0 {
		device -= guest.Start % pageBytes
	}
	for first < end {
		index, n := first/tableEntries, min(end-first, tableEntries-first%tableEntries)
		if d.tables[index] == nil {
			table, err := d.newTable(tableEntries)
			if err != nil {
				return err
			}
			d.tables[index] = table
			d.timeline.Update(d.directory, 8*index, le.AppendUint64(nil, table.Address))
		}
		entries := make([]byte, 8*n)
		for i := uint64(0); i < n && device != 0; i, device = i+1, device+pageBytes {
			le.PutUint64(entries[8*i:], device)
		}
		d.timeline.Update(d.tables[index], 8*(first%tableEntries), entries)
		first += n
	}
	return nil
}

func (m *Memory) span() spans.Span { return spans.Span{Start: m.Address, End: m.Address + m.Size} }

// isolate maps an allocation: at the address asked for, at the host's for shared memory, or else in a window of its own.
func (d *Device) isolate(m *Memory, align, at uint64) error {
	switch lead := m.Address % pageBytes; {
	case at != 0:
		if m.Address = at; at%(1<<addressBits)+m.Size > 1<<addressBits {
			return badJob("it ends past the %d-bit address space", addressBits)
		}
		if d.overlaps(spans.Span{Start: at - lead, End: alignUp(at+max(m.Size, 1), pageBytes)}) != nil {
			return badJob("it and other memory share a page of %d bytes", pageBytes)
		}
	case m.Kind != SharedMemory:
		for {
			var ok bool
			if m.window, ok = d.windows.Take(alignUp(lead+m.Size, pageBytes)+guestGap, align); !ok {
				return fmt.Errorf("%w: no addresses are left", ErrNoMemory)
			}
			if d.overlaps(m.window) == nil {
				break
			}
		}
		m.Address = m.window.Start + lead
	}
	return d.setPages(m.span(), m.deviceAddress())
}

func (d *Device) unmap(m *Memory) {
	_ = d.setPages(m.span(), 0) // Only a table that is new can fail.
	if m.window.Size() == 0 {
		return
	}
	if d.resting = append(d.resting, m.window); len(d.resting) > maxResting {
		d.windows.Give(d.resting[0])
		d.resting = d.resting[1:]
	}
}

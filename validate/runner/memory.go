package runner

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

const (
	bufferAlignment = 256
	pageBytes       = 1 << reflection.PageBits
	addressBits     = reflection.DirectoryShift + reflection.DirectoryBits
	// firstGuestAddress is just below a multiple of 4 GiB, so that a lost carry shows in ordinary jobs.
	firstGuestAddress = 0x5a5b_0000_0000 - bufferAlignment
	// guestGap is the least unmapped space between the regions that the runner places.
	guestGap = 1 << 20
)

// region is a run of guest memory in a device buffer of its own.
type region struct {
	name   string
	buffer *vulkan.Buffer
	// offset is where in the buffer the region starts.
	offset      uint64
	guest, size uint64
	// content is what fill put there.
	content *Buffer
}

// guestMemory lays regions out, with or without a page table.
type guestMemory struct {
	scope   *vulkan.Scope
	paged   bool
	regions []region
	next    uint64
}

// allocate makes a zeroed region, at a given guest address unless that is zero.
func (m *guestMemory) allocate(ctx context.Context, name string, size, address uint64) (region, error) {
	switch {
	case address != 0 && !m.paged:
		return region{}, badJob("%s has a fixed address, which needs paged addressing", name)
	case address == 0 && m.paged:
		address = cmp.Or(m.next, firstGuestAddress)
		m.next = alignUp(address+size, guestGap) + guestGap
	}
	r := region{name: name, guest: address, size: size, content: new(Buffer)}
	lead := address % pageBytes
	// One more page leaves room to start on a page whatever the buffer's address.
	buffer, err := m.scope.NewBuffer(ctx, alignUp(lead+size, pageBytes)+pageBytes)
	if err != nil {
		return region{}, fmt.Errorf("%s: %w", name, err)
	}
	r.buffer, r.offset = buffer, -buffer.Address%pageBytes+lead
	if !m.paged {
		r.guest = buffer.Address + r.offset
	}
	m.regions = append(m.regions, r)
	return r, nil
}

// fill writes a job's buffer into a zeroed region.
func (r region) fill(ctx context.Context, b *Buffer) error {
	if *r.content = *b; !b.Tile {
		return r.buffer.Write(ctx, r.offset, b.Data)
	}
	const batch = 4 << 20
	tiles := bytes.Repeat(b.Data, int(min(batch, r.size))/len(b.Data)+1)
	for at := uint64(0); at < r.size; at += uint64(len(tiles)) {
		if err := r.buffer.Write(ctx, r.offset+at, tiles[:min(uint64(len(tiles)), r.size-at)]); err != nil {
			return err
		}
	}
	return nil
}

// find gives the region that holds some bytes, and their offset in it.
func (m *guestMemory) find(address, size uint64) (*region, uint64) {
	for i, r := range m.regions {
		if offset := (address - r.guest) % (1 << addressBits); offset+size <= r.size {
			return &m.regions[i], offset
		}
	}
	return nil, 0
}

// read fills data from guest memory as the job gives it, if it is mapped.
func (m *guestMemory) read(address uint64, data []byte) {
	if r, offset := m.find(address, uint64(len(data))); r != nil {
		r.content.read(offset, data)
	}
}

// pages gives the numbers of the region's first page and of the one after its last.
func (r region) pages() (first, end uint64) {
	start := r.guest % (1 << addressBits)
	return start / pageBytes, alignUp(start+r.size, pageBytes) / pageBytes
}

// checkPages sees to it that a page table can map each region by itself.
func checkPages(regions []region) error {
	var previous region
	for _, r := range slices.SortedFunc(slices.Values(regions), func(a, b region) int {
		return cmp.Compare(a.guest%(1<<addressBits), b.guest%(1<<addressBits))
	}) {
		first, end := r.pages()
		if _, taken := previous.pages(); first < taken {
			return badJob("%s and %s share a page of %d bytes", previous.name, r.name, pageBytes)
		}
		if end > 1<<addressBits/pageBytes {
			return badJob("%s ends past the %d-bit address space", r.name, addressBits)
		}
		previous = r
	}
	return nil
}

// pageTables gives the tables that are not empty, by their index in the directory.
func (m *guestMemory) pageTables() (map[uint64][]byte, error) {
	const entries = 1 << reflection.PageTableBits
	if err := checkPages(m.regions); err != nil {
		return nil, err
	}
	tables := map[uint64][]byte{}
	for _, r := range m.regions {
		first, end := r.pages()
		device := r.buffer.Address + r.offset - r.guest%pageBytes
		for page := first; page < end; page, device = page+1, device+pageBytes {
			if tables[page/entries] == nil {
				tables[page/entries] = make([]byte, 8*entries)
			}
			le.PutUint64(tables[page/entries][8*(page%entries):], device)
		}
	}
	return tables, nil
}

// writePageTable maps the regions and gives the directory's device address, or zero without paging.
func (m *guestMemory) writePageTable(ctx context.Context) (uint64, error) {
	const directoryBytes, tableBytes = 8 << reflection.DirectoryBits, 8 << reflection.PageTableBits
	if !m.paged {
		return 0, nil
	}
	tables, err := m.pageTables()
	if err != nil {
		return 0, err
	}
	buffer, err := m.scope.NewBuffer(ctx, directoryBytes+tableBytes*uint64(len(tables)))
	if err != nil {
		return 0, fmt.Errorf("the page table: %w", err)
	}
	offset := uint64(directoryBytes)
	for index, table := range tables {
		if err := buffer.Write(ctx, offset, table); err != nil {
			return 0, err
		}
		if err := buffer.Write(ctx, 8*index, le.AppendUint64(nil, buffer.Address+offset)); err != nil {
			return 0, err
		}
		offset += tableBytes
	}
	return buffer.Address, nil
}

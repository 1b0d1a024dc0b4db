package executor

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A Job is a row of groups of a raw program.
type Job struct {
	Groups   uint32
	UserData []uint32
	Buffers  []Buffer
}

// A Buffer is guest memory at a multiple of 256, with pages of its own. A run changes its Data.
type Buffer struct {
	Address uint64
	Data    []byte
}

// These lie far from each other, and from any buffer of a test.
const (
	pushAddress      = 1 << 50
	directoryAddress = 2 << 50
	tablesAddress    = 3 << 50
	pagesAddress     = 4 << 50
	imageAddress     = 0x1234 << 32
)

const pageBytes = 1 << reflection.PageBits

var (
	le = binary.LittleEndian
	// unmapped is what lies around the entries of the directory and of each table.
	unmapped = make([]byte, 8<<reflection.DirectoryBits)
)

// Run binds a module from its reflection, and runs it.
func (d Device) Run(p *program.Program, module *translate.Result, job Job) error {
	r := &module.Reflection
	switch size := r.Wave.SubgroupSize; {
	case len(r.Bindings) > 0 || r.Parameters.Uniform:
		return fmt.Errorf("%w descriptor sets", ErrUnsupported)
	case size != 0 && (size != d.SubgroupSize || r.GroupSize[0]%size != 0):
		return fmt.Errorf("%w the full subgroups of %d that a workgroup of %v asks for", ErrUnsupported, size, r.GroupSize)
	}
	var mem memory
	place := mem.place
	if r.Addressing == reflection.Paged {
		place = mem.page
	}
	place(imageAddress, p.Image)
	for _, b := range job.Buffers {
		defer copy(b.Data, place(b.Address, b.Data))
	}
	sources := map[reflection.Source][]uint32{
		reflection.UserData:       slices.Concat(job.UserData, make([]uint32, p.Context.UserSGPRs)),
		reflection.ProgramAddress: {0, imageAddress >> 32},
		reflection.PageDirectory:  {0, directoryAddress >> 32},
	}
	push := make([]byte, r.Parameters.PushOffset)
	for _, word := range r.Parameters.Words {
		source, ok := sources[word.Source]
		if !ok {
			return fmt.Errorf("%w the parameter %s", ErrUnsupported, word.Source)
		}
		push = le.AppendUint32(push, source[word.Index])
	}
	mem.place(pushAddress, push)
	return run(module.Words, d, job.Groups, mem)
}

// place puts a copy of data at a device address, and returns the copy.
func (m *memory) place(address uint64, data []byte) []byte {
	data = slices.Clone(data)
	*m = append(*m, region{address, data})
	return data
}

// page is like place for a guest address. The tables follow each other, so that the entries of a run of pages do too.
func (m *memory) page(address uint64, data []byte) []byte {
	const tableBytes = 8 << reflection.PageTableBits
	lead, last := address%pageBytes, address+uint64(len(data))-1
	pages := m.place(pagesAddress+address-lead, slices.Concat(unmapped[:lead], data, unmapped[:^last%pageBytes]))
	entries := func(at uint64, shift int, target, stride uint64) {
		var list []byte
		for i := address >> shift; i <= last>>shift; i++ {
			list = le.AppendUint64(list, target+i*stride)
		}
		// Entries go before the unmapped ones around them.
		*m = slices.Insert(*m, 0, region{at + 8*(address>>shift), list})
	}
	entries(tablesAddress, reflection.PageBits, pagesAddress, pageBytes)
	entries(directoryAddress, reflection.DirectoryShift, tablesAddress, tableBytes)
	for i := address >> reflection.DirectoryShift; i <= last>>reflection.DirectoryShift; i++ {
		*m = append(*m, region{tablesAddress + i*tableBytes, unmapped[:tableBytes]})
	}
	*m = append(*m, region{directoryAddress, unmapped})
	return pages[lead:][:len(data)]
}

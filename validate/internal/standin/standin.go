// Package standin replaces routines of ROCm's device libraries with short ones that never wait.
//
// The library's routines wait for the host and for other waves, which Vulkan does not promise to
// allow, and they need whole waves in step. A kernel that can print or assert then takes a driver
// minutes to compile, and runs slowly whether or not it gets there. In the stand-ins, each lane
// acts alone: it appends its request to a log, which the host reads after the dispatch.
package standin

import (
	"encoding/binary"
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
)

// The routines that have stand-ins.
const (
	hostcallRoutine = "__ockl_hostcall_internal"
	assertRoutine   = "__assert_fail"
	mallocRoutine   = "__ockl_dm_alloc"
	freeRoutine     = "__ockl_dm_dealloc"
)

// Table is what the stand-ins need to know of the device's memory. Each has a copy after its code.
type Table struct {
	// State is the address of StateBytes zeros, and Log that of a log for package hostcall.
	State, Log uint64
	// Heap is the address of [HeapBytes], of which the first [BookBytes] start as zeros.
	Heap, HeapSize uint64
	// Image is the address of the code object.
	Image uint64
}

// The words of the state, by offset. The count of the log is at 0.
const (
	// failures counts the calls of malloc that returned null.
	failures = 4
	// CountBytes is the size of those two, which the host reads.
	CountBytes = 8
	// taken is the units that have been cut from the heap, in 64 bits.
	taken = 8
	// tops has, for each class, the number of blocks on its free list.
	tops = 16
	// StateBytes is the size of the state.
	StateBytes = tops + 4*classes
)

// The heap is cut into blocks of 2^class units. Before the blocks lie a free list for each class, and a word for each unit with the class of the block that starts there.
const (
	unitBits = 4
	classes  = 29
	listBits = 18
	// BookBytes is the size of the free lists.
	BookBytes = classes * 4 << listBits
	// MaxHeapSize keeps an offset in the heap within 32 bits.
	MaxHeapSize = 1<<32 - 1<<20
)

func classBytes(size uint64) uint64 { return (size>>unitBits + 4) &^ 3 * 4 }

// HeapBytes is the memory that a heap of some size takes.
func HeapBytes(size uint64) uint64 { return BookBytes + classBytes(size) + size + 1<<unitBits }

// The entries of a table in the image, each of 64 bits.
const (
	stateEntry = iota
	logEntry
	listsEntry
	classesEntry
	// blocksEntry is the address of unit 0, which stands for no block.
	blocksEntry
	unitsEntry
	imageEntry
	tableBytes = 8 * iota
)

// Bytes gives the table as it lies in the image.
func (t Table) Bytes() (data []byte) {
	for _, entry := range [...]uint64{
		stateEntry: t.State, logEntry: t.Log, listsEntry: t.Heap, classesEntry: t.Heap + BookBytes,
		blocksEntry: t.Heap + BookBytes + classBytes(t.HeapSize), unitsEntry: t.HeapSize >> unitBits, imageEntry: t.Image,
	} {
		data = binary.LittleEndian.AppendUint64(data, entry)
	}
	return data
}

// Patch is a code object with stand-ins.
type Patch struct {
	// Image is for the translator. The device's copy needs only the tables, at these offsets.
	Image  []byte
	Tables []uint32
	// Assertion is what the code says of an assertion that fails without giving its text. It may be empty.
	Assertion string
	// Independent lists the constants, and the code in which each lane acts alone.
	Independent []program.Span
	// Hostcall and Malloc say which of the library's routines are replaced.
	Hostcall, Malloc bool
}

// Temporaries is the number of VGPRs that the stand-ins use.
const Temporaries = 20

// choose gives the stand-in for each routine that can have one. The compiler drops an argument
// that is the same in every call, so it looks at which ones a routine still takes.
func choose(m *load.Module, arch isa.Arch, wave isa.Wave) (chosen map[string]func(*assembler), assertion builtIn) {
	// Without the code for slabs, the allocator is a fraction of this size.
	const leastSlabCode = 4 << 10
	body := func(name string) routine {
		if s := m.Symbols[name]; s.Function {
			return routine{arch, wave, m.Image[s.Offset:][:s.Size]}
		}
		return routine{}
	}
	takes := func(name string, last isa.Reg) bool { return body(name).readsFirst(last) }
	chosen = map[string]func(*assembler){}
	words := body(hostcallRoutine).arguments(callWords)
	if assertion = readAssertion(m, body(assertRoutine), words); words != nil {
		chosen[hostcallRoutine] = func(a *assembler) { logCall(a, words) }
	}
	if m.Symbols[assertRoutine].Function {
		passed := assertionWords
		for passed > 0 && !takes(assertRoutine, isa.Reg(passed-1)) {
			passed--
		}
		if passed == assertionWords {
			assertion = builtIn{}
		}
		if chosen[assertRoutine] = assertion.standIn(passed); chosen[assertRoutine] == nil {
			chosen[assertRoutine] = logFailure
		}
	}
	switch {
	case takes(mallocRoutine, 0):
		chosen[mallocRoutine] = malloc
	case m.Symbols[mallocRoutine].Size >= leastSlabCode:
		chosen[mallocRoutine] = mallocSmall
	case m.Symbols[mallocRoutine].Function:
		// It asks the host for one large size, and needs the answer.
		return nil, assertion
	}
	if takes(freeRoutine, 0) {
		chosen[freeRoutine] = free
	}
	return chosen, assertion
}

// New replaces the routines that a code object names, and gives nil if there are none. One that the compiler has
// inlined stays as it is. The stand-ins' VGPRs start at firstFree, since a caller may know which ones a routine leaves alone.
func New(m *load.Module, arch isa.Arch, wave isa.Wave, firstFree isa.Reg) *Patch {
	type replacement struct {
		load.Symbol
		code []byte
	}
	fitted := map[string]replacement{}
	chosen, assertion := choose(m, arch, wave)
	for name, write := range chosen {
		s := m.Symbols[name]
		if code, err := assemble(write, arch, wave, firstFree, s.Offset); err == nil && uint64(len(code)) <= uint64(s.Size) {
			fitted[name] = replacement{s, code}
		}
	}
	// Malloc and free go together. Only in a library that keeps the hostcall out of line is one that is missing sure to be unused.
	_, outOfLine := fitted[hostcallRoutine]
	for _, name := range []string{mallocRoutine, freeRoutine} {
		if _, ok := fitted[name]; !ok && (m.Symbols[name].Function || !outOfLine) {
			delete(fitted, mallocRoutine)
			delete(fitted, freeRoutine)
		}
	}
	if len(fitted) == 0 {
		return nil
	}
	p := &Patch{Image: slices.Clone(m.Image), Hostcall: outOfLine, Assertion: assertion.String()}
	for name, r := range fitted {
		copy(p.Image[r.Offset:], r.code)
		p.Independent = append(p.Independent, program.Span{Start: r.Offset, End: r.Offset + r.Size})
		p.Tables, p.Malloc = append(p.Tables, r.Offset+uint32(len(r.code))-tableBytes), p.Malloc || name == mallocRoutine || name == freeRoutine
	}
	p.Independent = append(p.Independent, constants(m))
	return p
}

// constants gives what lies before the code. A linker puts the data that is only read there, and the rest after it.
func constants(m *load.Module) program.Span {
	end := uint32(len(m.Image))
	for _, s := range m.Symbols {
		if s.Function {
			end = min(end, s.Offset)
		}
	}
	return program.Span{End: end}
}

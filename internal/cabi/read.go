package cabi

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// Error says what is wrong with a host's structure. The readers panic with one.
type Error string

func (e Error) Error() string { return string(e) }

func fail(format string, args ...any) { panic(Error(fmt.Sprintf(format, args...))) }

// Beyond these, a size, a count or an address is surely junk.
const (
	maxStructureBytes = 4096
	maxCount          = 1 << 24
	firstAddress      = 4096
)

func view[T any](at Address, count uintptr, name string) []T {
	var one T
	if count > maxCount {
		fail("%s has a count of %d", name, count)
	}
	if count > 0 && (at < firstAddress || uintptr(at)%unsafe.Alignof(one) != 0) {
		fail("%s is at %#x, which cannot be read", name, at)
	}
	return unsafe.Slice((*T)(at.Pointer()), count)
}

// readStructure takes a structure of any version. The members that it lacks are zero.
func readStructure[C any](at Address, name string) (c C) {
	if at == 0 {
		return c
	}
	size := view[uintptr](at, 1, "a "+name)[0]
	if size == 0 || size%unsafe.Sizeof(size) != 0 || size > maxStructureBytes {
		fail("struct_size is %d, not sizeof(%s)", size, name)
	}
	given := view[byte](at, size, name)
	checkUnused(given[copy(unsafe.Slice((*byte)(unsafe.Pointer(&c)), unsafe.Sizeof(c)), given):], name)
	return c
}

func checkUnused(bytes []byte, name string) {
	if slices.ContainsFunc(bytes, func(b byte) bool { return b != 0 }) {
		fail("a %s sets a member that this library is too old to know, or did not start as zeros", name)
	}
}

// ReadPointer reads a structure, or gives nil for NULL.
func ReadPointer[G any](at Address, read func(Address) G) *G {
	if at == 0 {
		return nil
	}
	return new(read(at))
}

func readList[C, G any](at Address, count uintptr, name string, convert func(C) G) []G {
	if at == 0 && count == 0 {
		return nil
	}
	items := view[C](at, count, name)
	list := make([]G, count)
	for i, item := range items {
		if any(item) == Address(0) {
			fail("%s has NULL at %d", name, i)
		}
		list[i] = convert(item)
	}
	return list
}

func valueOf[T any](values []T, number uint32, name string) T {
	if number >= uint32(len(values)) {
		fail("%s is %d, which this library has no name for", name, number)
	}
	return values[number]
}

// Text reads a string, which is empty for NULL. The name is for an error.
func (at Address) Text(name string) string {
	if at == 0 {
		return ""
	}
	var length uintptr
	for view[byte](at+Address(length), 1, name)[0] != 0 {
		length++
	}
	return string(unsafe.Slice((*byte)(at.Pointer()), length))
}

// Words reads a run of words. The name is for an error.
func (at Address) Words(count uintptr, name string) []uint32 {
	return slices.Clone(view[uint32](at, count, name))
}

// Arch reads a wavelift_arch.
func Arch(number uint32) isa.Arch { return valueOf(valuesIsaArch, number, "the wavelift_arch") }

// Stage reads a wavelift_stage.
func Stage(number uint32) program.Stage {
	return valueOf(valuesProgramStage, number, "the wavelift_stage")
}

// cRegisters is a wavelift_registers.
type cRegisters struct {
	First  uint32
	Values Address
	Count  uintptr
}

// knownRegisters is what matters of a host's whole register file.
var knownRegisters = sync.OnceValue(program.KnownRegisters)

// Registers reads an array of wavelift_registers.
func (at Address) Registers(count uintptr) program.Registers {
	all := program.Registers{}
	for _, run := range view[cRegisters](at, count, "the list of wavelift_registers") {
		values := view[uint32](run.Values, run.Count, "wavelift_registers.values")
		for _, register := range knownRegisters() {
			if uint32(register) >= run.First && uintptr(uint32(register)-run.First) < run.Count {
				all[register] = values[uint32(register)-run.First]
			}
		}
	}
	return all
}

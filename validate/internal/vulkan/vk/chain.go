package vk

import "unsafe"

// tagAll fills in sType for the structures of an array, which may be absent.
func tagAll[T any, P interface {
	*T
	tag()
}](first P, count uint32) {
	if first == nil {
		return
	}
	list := unsafe.Slice((*T)(first), count)
	for i := range list {
		P(&list[i]).tag()
	}
}

// linker is a structure that can join a pNext chain.
type linker interface{ link(next *unsafe.Pointer) }

// header is how each structure in a chain starts.
type header struct {
	sType StructureType
	pNext unsafe.Pointer
}

// splice puts a chain where next points, ahead of what was there.
func splice(next *unsafe.Pointer, chain unsafe.Pointer) {
	last := (*header)(chain)
	for last.pNext != nil {
		last = (*header)(last.pNext)
	}
	last.pNext, *next = *next, chain
}

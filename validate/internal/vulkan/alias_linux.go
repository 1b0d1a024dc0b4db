package vulkan

import (
	"cmp"
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// newAliasedBuffer gives the driver the pages of a file in memory, and maps them a second time at the address that it chose.
func (s *Scope) newAliasedBuffer(size uint64) (*Buffer, []byte, error) {
	file, err := unix.MemfdCreate("wavelift", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, nil, err
	}
	defer unix.Close(file) //nolint:errcheck // The mappings keep the pages.
	if err := cmp.Or(s.checkSize(size), unix.Ftruncate(file, int64(size))); err != nil {
		return nil, nil, err
	}
	host, err := s.mapAt(0, size, file, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, nil, err
	}
	b, offset, err := s.ImportBuffer(host)
	switch {
	case err != nil:
		return nil, nil, err
	case offset != 0:
		return nil, nil, errors.New("the driver's pages are larger than the system's")
	case b.Address != HostAddress(host):
		host, err = s.mapAt(b.Address, size, file, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_FIXED_NOREPLACE)
	}
	return b, host, err
}

// Reserve keeps the host from using a buffer's device addresses for memory of its own, so that a
// pointer says where it points. It reports false if the host is there already.
func (s *Scope) Reserve(b *Buffer) bool {
	_, err := s.mapAt(b.Address, b.size, -1, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE|unix.MAP_FIXED_NOREPLACE)
	return !errors.Is(err, unix.EEXIST)
}

// mapAt makes a mapping that the scope owns, at an address unless that is zero.
func (s *Scope) mapAt(address, size uint64, file, protection, flags int) ([]byte, error) {
	mapped, err := unix.MmapPtr(file, 0, unsafe.Add(nil, address), uintptr(size), protection, flags)
	if err != nil {
		return nil, err
	}
	s.destructors = append(s.destructors, func() { _ = unix.MunmapPtr(mapped, uintptr(size)) })
	// A kernel that does not know MAP_FIXED_NOREPLACE takes the address as a hint.
	if address != 0 && uint64(uintptr(mapped)) != address {
		return nil, unix.EEXIST
	}
	return unsafe.Slice((*byte)(mapped), size), nil
}

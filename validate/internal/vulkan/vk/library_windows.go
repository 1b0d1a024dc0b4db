package vk

import "syscall"

func libraryNames() []string { return []string{"vulkan-1.dll"} }

func findSymbol(library, name string) (uintptr, error) {
	handle, err := syscall.LoadLibrary(library)
	if err != nil {
		return 0, err
	}
	return syscall.GetProcAddress(handle, name)
}

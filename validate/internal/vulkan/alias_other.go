//go:build !linux

package vulkan

import "errors"

func (*Scope) newAliasedBuffer(uint64) (*Buffer, []byte, error) {
	return nil, nil, errors.ErrUnsupported
}

// Reserve does nothing, and finds no memory of the host's at a buffer's device addresses.
func (*Scope) Reserve(*Buffer) bool { return true }

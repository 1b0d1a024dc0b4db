package unit

// PartOf returns the offset at which the part of the code that holds an offset starts: the
// image, the fetch shader or the second part. Each lies at a guest address of its own.
func (u *Unit) PartOf(offset uint32) uint32 {
	switch {
	case u.InSecondPart(offset):
		return u.SecondOffset
	case int32(offset) >= int32(u.FetchOffset):
		return u.FetchOffset
	}
	return 0
}

// InSecondPart reports whether an offset, which may be negative, lies in the second part or after it.
func (u *Unit) InSecondPart(offset uint32) bool {
	return u.SecondOffset != 0 && int32(offset) >= int32(u.SecondOffset)
}

// Holds reports whether some bytes lie within what the caller supplied, and not between two parts.
func (u *Unit) Holds(offset, bytes uint32) bool {
	start, part := u.PartOf(offset), u.Program.Image
	if u.InSecondPart(offset) {
		part = u.Program.SecondPart
	} else if start != 0 {
		part = u.Program.Fetch
	}
	return uint64(offset-start)+uint64(bytes) <= uint64(len(part))
}

package executor

import "github.com/wavelift/wavelift/spirv"

// A pointer with an explicit layout is a device address. Any other is an index in the cells of private or workgroup memory.

type region struct {
	address uint64
	data    []byte
}

// memory is what has device addresses. Where regions overlap, the first counts.
type memory []region

func (t *typ) isExplicit() bool {
	return t.class == spirv.StorageClassPhysicalStorageBuffer || t.class == spirv.StorageClassPushConstant
}

// variable fills one that has no initializer with junk. A module may compute with that, as long as it keeps no result.
func (in *instruction) variable() step {
	o := in.result()
	scalars := o.members[0].scalars
	size, first := len(scalars), in.privateCells
	switch o.class {
	case spirv.StorageClassPushConstant:
		return fill(o, pushAddress)
	case spirv.StorageClassWorkgroup:
		first, in.workgroupCells = in.workgroupCells, in.workgroupCells+size
	case spirv.StorageClassFunction, spirv.StorageClassPrivate, spirv.StorageClassInput:
		in.privateCells += size
	default:
		in.unsupported()
	}
	point, class := fill(o, uint64(first)), o.class
	return func(s *subgroup) {
		point(s)
		for i, part := range scalars {
			junk := cell{bits: uint64(first+i+1) * 0x9e3779b97f4a7c15 >> (64 - part.width)}
			for _, l := range s.active {
				c := junk
				if class == spirv.StorageClassInput {
					c = cell{bits: uint64(in.input(s, l)[i])}
				} else if len(in.Operands) > 1 {
					c = *s.at(in.arg(1).component(i), l)
				}
				*s.cell(class, uint64(first+i), l) = c
			}
		}
	}
}

func (in *instruction) input(s *subgroup, l lane) (components [3]int) {
	switch index := s.id*int(s.SubgroupSize) + int(l); in.result().builtIn {
	case spirv.BuiltInNumWorkgroups:
		components = [3]int{int(s.groups), 1, 1}
	case spirv.BuiltInWorkgroupId:
		components[0] = int(s.group)
	case spirv.BuiltInLocalInvocationId:
		components = [3]int{index % s.size[0], index / s.size[0] % s.size[1], index / s.size[0] / s.size[1]}
	case spirv.BuiltInLocalInvocationIndex:
		components[0] = index
	case spirv.BuiltInSubgroupId:
		components[0] = s.id
	case spirv.BuiltInSubgroupLocalInvocationId:
		components[0] = int(l)
	default:
		fail(ErrUnsupported, "the built-in %v", in.result().builtIn)
	}
	return components
}

func (s *subgroup) cell(class spirv.StorageClass, index uint64, l lane) *cell {
	if class == spirv.StorageClassWorkgroup {
		return &s.workgroup[index]
	}
	return &s.private[int(index)*s.width+int(l)]
}

// accessChain goes through arrays and vectors.
func (in *instruction) accessChain() step {
	var steps []step
	t, base := in.arg(0).members[0].typ, in.arg(0).slot
	for _, index := range in.args()[1:] {
		steps = append(steps, in.element(t, base, index.slot))
		t, base = t.members[0].typ, in.result().slot
	}
	return inTurn(steps)
}

// element gives an undefined pointer for an index out of bounds.
func (in *instruction) element(array *typ, base, index slot) step {
	if array.length == 0 {
		in.unsupported()
	}
	result, length, stride := in.result().slot, array.length, array.member(1).first
	if in.result().isExplicit() {
		stride = array.stride
	}
	return func(s *subgroup) {
		for _, l := range s.active {
			pointer, i := s.at(base, l), s.at(index, l)
			origin := max(pointer.origin, i.origin)
			if origin == 0 && i.bits >= length {
				origin = in.at
			}
			*s.at(result, l) = cell{pointer.bits + i.bits*stride, origin}
		}
	}
}

// transfer loads a value or stores it.
func (in *instruction) transfer(value *object, stores bool) step {
	pointer, first, class, align := in.arg(0).slot, value.slot, in.arg(0).class, uint64(1)
	if !in.arg(0).isExplicit() {
		n := slot(len(value.scalars))
		return func(s *subgroup) {
			for _, l := range s.active {
				at := s.need(s.at(pointer, l), in.at)
				for i := range n {
					to, from := s.at(first+i, l), s.cell(class, at+uint64(i), l)
					if stores {
						to, from = from, to
					}
					*to = *from
				}
			}
		}
	}
	for i, o := range in.Operands {
		if o.Kind == spirv.OperandEnum && spirv.MemoryAccessMask(in.word(i))&spirv.MemoryAccessMaskAligned != 0 {
			align = uint64(in.word(i + 1))
		}
	}
	return func(s *subgroup) {
		for _, l := range s.active {
			at := s.need(s.at(pointer, l), in.at)
			in.checkAlignment(at, align)
			for i, part := range value.scalars {
				in.exchange(s, at+part.offset, part.width, s.at(first+slot(i), l), stores)
			}
		}
	}
}

func (in *instruction) checkAlignment(address, align uint64) {
	if address&(align-1) != 0 {
		fail(ErrUndefined, "at %v: the address %#x is misaligned", in.Instruction, address)
	}
}

// exchange loads a cell from a device address, or stores it there.
func (in *instruction) exchange(s *subgroup, address uint64, n width, c *cell, stores bool) {
	size := uint64(n / 8)
	in.checkAlignment(address, size)
	for _, r := range s.memory {
		if offset := address - r.address; offset < uint64(len(r.data)) && offset+size <= uint64(len(r.data)) {
			var bytes [8]byte
			if stores {
				le.PutUint64(bytes[:], s.need(c, in.at))
				copy(r.data[offset:], bytes[:size])
			} else {
				copy(bytes[:size], r.data[offset:])
				*c = cell{bits: le.Uint64(bytes[:])}
			}
			return
		}
	}
	fail(ErrUndefined, "at %v: the address %#x is out of bounds", in.Instruction, address)
}

func (in *instruction) atomic(combine rule) step {
	o, pointer, comparator := in.result(), in.arg(0), in.arg(len(in.Operands)-1)
	value := comparator
	if in.Op == spirv.OpAtomicCompareExchange {
		value = in.arg(len(in.Operands) - 2)
	}
	return func(s *subgroup) {
		for _, l := range s.active {
			at, target := s.need(s.at(pointer.slot, l), in.at), new(cell)
			if pointer.isExplicit() {
				in.exchange(s, at, o.width(), target, false)
			} else {
				target = s.cell(pointer.class, at, l)
			}
			old, v, c := *target, *s.at(value.slot, l), *s.at(comparator.slot, l)
			bits, _ := combine(o.width(), old.bits, v.bits, c.bits, 0)
			*s.at(o.slot, l), *target = old, cell{bits & o.width().ones(), max(old.origin, v.origin, c.origin)}
			if pointer.isExplicit() {
				in.exchange(s, at, o.width(), target, true)
			}
		}
	}
}

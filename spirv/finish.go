package spirv

import "errors"

// Finish returns the module in a new slice, or the errors of all calls since
// Reset. It does not run [Check]. It completes the module first:
//
//   - An entry point's interface gains every global variable, or below SPIR-V
//     1.4 every input and output. With several entry points, each gains those
//     that its functions use, since one stage's variables are invalid in another.
//   - A fragment entry point's integer and 64-bit float inputs are decorated Flat.
//   - The capabilities and extensions that the instructions need are declared.
//   - The ID bound is set.
func (b Builder) Finish() ([]uint32, error) {
	m := b.m
	for i := range m.open {
		m.fail("function %%%d is still open; call FunctionEnd", m.open[i].id())
	}
	if len(m.sections[sectionMemoryModel]) == 0 {
		m.fail("the module has no memory model; call MemoryModel")
	}
	if len(m.defs) > maxBound {
		m.fail("the ID bound %d is above the limit of %d", len(m.defs), maxBound)
	}
	if len(m.errs) == 0 {
		m.complete()
	}
	if len(m.errs) > 0 {
		return nil, errors.Join(m.errs...)
	}

	sections := m.sections
	sections[sectionEntryPoints] = m.linkage.entryPoints
	size := headerWords
	for _, s := range &sections {
		size += len(s)
	}
	words := append(make([]uint32, 0, size), magic, uint32(m.version), 0, uint32(len(m.defs)), 0)
	for _, s := range &sections {
		words = append(words, s...)
	}
	return words, nil
}

func (m *module) complete() {
	if m.aliased {
		for _, s := range &m.sections {
			for inst := range instructions(s) {
				m.resolveAliases(inst)
			}
		}
	}
	m.classifyTypes()
	m.completeEntryPoints()
	m.deriveFeatures()
}

// classifyTypes notes which kinds of number each type holds.
func (m *module) classifyTypes() {
	const holds = holds8 | holds16 | holdsFlat
	for inst := range instructions(m.sections[sectionDeclarations]) {
		var flags defFlags
		switch op := opOf(inst); op {
		case OpTypeInt, OpTypeFloat:
			if op == OpTypeInt || inst[2] == 64 {
				flags = holdsFlat
			}
			switch inst[2] {
			case 8:
				flags |= holds8
			case 16:
				flags |= holds16
			}
		case OpTypeVector, OpTypeMatrix, OpTypeArray, OpTypeRuntimeArray:
			flags = m.def(inst[2]).flags
		case OpTypeStruct:
			for _, member := range inst[2:] {
				flags |= m.def(member).flags
			}
		default:
			continue
		}
		m.defs[inst[1]].flags |= flags & holds
	}
}

// pointee returns the type that a pointer value points to, or 0.
func (m *module) pointee(pointer uint32) uint32 {
	if t := m.declaration(m.def(pointer).typ, OpTypePointer); t != nil {
		return t[3]
	}
	return 0
}

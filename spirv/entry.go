package spirv

import "slices"

// linkage is the storage for completing entry points.
type linkage struct {
	entryPoints []uint32 // the section, with whole interfaces
	marked      []uint32 // the IDs that have isMarked
}

func (m *module) completeEntryPoints() {
	count := 0
	for range instructions(m.sections[sectionEntryPoints]) {
		count++
	}
	out := m.linkage.entryPoints[:0]
	for inst := range instructions(m.sections[sectionEntryPoints]) {
		start := len(out)
		if opOf(inst) != OpEntryPoint {
			out = append(out, inst...)
			continue
		}
		head := 3 + stringWords(inst[3:])
		out = append(out, inst[:head]...)
		for _, id := range inst[head:] {
			// Check reports an ID that cannot be marked.
			if m.mark(id) || m.def(id).op == OpNop {
				out = append(out, id)
			}
		}
		listed := len(m.linkage.marked)
		if count > 1 {
			m.markUses(inst[2])
		} else {
			m.markGlobals()
		}
		for _, id := range m.linkage.marked[listed:] {
			if m.belongsInInterface(id) {
				out = append(out, id)
			}
		}
		m.unmark()

		if n := len(out) - start; n > maxWords {
			m.fail("entry point %%%d has %d words with its interface; an instruction holds at most %d", inst[2], n, maxWords)
		}
		out[start] = uint32(len(out)-start)<<16 | uint32(OpEntryPoint)
		if ExecutionModel(inst[1]) == ExecutionModelFragment {
			for _, id := range out[start+head:] {
				m.flatten(id)
			}
		}
	}
	m.linkage.entryPoints = out
}

func (m *module) mark(id uint32) bool {
	if uint(id) >= uint(len(m.defs)) || m.defs[id].flags&isMarked != 0 {
		return false
	}
	m.defs[id].flags |= isMarked
	m.linkage.marked = append(m.linkage.marked, id)
	return true
}

func (m *module) unmark() {
	for _, id := range m.linkage.marked {
		m.defs[id].flags &^= isMarked
	}
	m.linkage.marked = m.linkage.marked[:0]
}

func (m *module) markGlobals() {
	for inst := range instructions(m.sections[sectionDeclarations]) {
		if shapeOf(opOf(inst)).section == sectionVariable {
			m.mark(inst[2])
		}
	}
}

// markUses marks every ID that a function, or one that it calls, uses.
func (m *module) markUses(function uint32) {
	next := len(m.linkage.marked)
	for m.mark(function); next < len(m.linkage.marked); next++ {
		d := m.def(m.linkage.marked[next])
		if d.op != OpFunction || d.at == 0 {
			continue
		}
		for inst := range instructions(m.sections[sectionFunctions][d.at-1:]) {
			if opOf(inst) == OpFunctionEnd {
				break
			}
			for _, s := range m.split(inst) {
				if s.kind.isUse() {
					m.mark(inst[s.at])
				}
			}
		}
	}
}

// global returns the storage class of a global variable.
func (m *module) global(id uint32) (class StorageClass, ok bool) {
	d := m.def(id)
	if d.flags&isDeclaration == 0 || shapeOf(d.op).section != sectionVariable {
		return 0, false
	}
	return StorageClass(m.declaration(id, d.op)[3]), true
}

func (m *module) belongsInInterface(id uint32) bool {
	class, ok := m.global(id)
	return ok && (m.version >= Version14 || class == StorageClassInput || class == StorageClassOutput)
}

// flatten keeps VUID-StandaloneSpirv-Flat-04744 for one variable of a fragment shader.
func (m *module) flatten(variable uint32) {
	typ := m.pointee(variable)
	if class, ok := m.global(variable); !ok || class != StorageClassInput || m.def(typ).flags&holdsFlat == 0 {
		return
	}
	// A per-vertex input is not interpolated at all.
	if m.decorated(variable, DecorationKindFlat) || m.decorated(variable, DecorationKindPerVertexKHR) {
		return
	}
	b := Builder{m: m}
	block := m.declaration(typ, OpTypeStruct)
	if block == nil || !m.decorated(typ, DecorationKindBlock) {
		b.Decorate(Value(variable), DecorationFlat())
		return
	}
	// The floats of a block are still interpolated.
	for i, member := range block[2:] {
		if m.def(member).flags&holdsFlat != 0 && !m.memberDecorated(typ, uint32(i), DecorationKindFlat) {
			b.MemberDecorate(Type(typ), uint32(i), DecorationFlat())
		}
	}
}

func (m *module) decorated(id uint32, kind DecorationKind) bool {
	for inst := range instructions(m.sections[sectionAnnotations]) {
		if opOf(inst) == OpGroupDecorate && slices.Contains(inst[2:], id) && m.decoratedDirectly(inst[1], kind) {
			return true
		}
	}
	return m.decoratedDirectly(id, kind)
}

func (m *module) decoratedDirectly(id uint32, kind DecorationKind) bool {
	for inst := range instructions(m.sections[sectionAnnotations]) {
		if opOf(inst) == OpDecorate && inst[1] == id && DecorationKind(inst[2]) == kind {
			return true
		}
	}
	return false
}

func (m *module) memberDecorated(typ, member uint32, kind DecorationKind) bool {
	for inst := range instructions(m.sections[sectionAnnotations]) {
		if opOf(inst) == OpMemberDecorate && inst[1] == typ && inst[2] == member && DecorationKind(inst[3]) == kind {
			return true
		}
	}
	return false
}

package spirv

// emit adds an instruction and returns its result ID, if it has one. The
// operands hold a zero in that ID's place.
func (b Builder) emit(op Op, operands ...uint32) uint32 {
	m, sh := b.m, &shapes[shapeIndex[op]]
	if sh.section != sectionBody || sh.flags&hasType == 0 || b.into != 0 || len(m.open) == 0 || len(operands) >= maxWords {
		return b.place(op, sh, operands)
	}
	// Most instructions compute a new value in the open function.
	id, f := uint32(len(m.defs)), &m.open[len(m.open)-1]
	m.defs, operands[1] = append(m.defs, def{op: op, typ: operands[0]}), id
	body := f.body
	body = append(body, uint32(len(operands)+1)<<16|uint32(op))
	for _, word := range operands { //nolint:staticcheck // So few words are quicker to append one by one.
		body = append(body, word)
	}
	f.body = body
	return id
}

// place is emit for any instruction.
func (b Builder) place(op Op, sh *shape, operands []uint32) uint32 {
	m := b.m
	if len(operands) >= maxWords {
		m.fail("%v has %d words; an instruction holds at most %d", op, len(operands)+1, maxWords)
		return m.reserve()
	}
	where := sh.section
	var out *[]uint32
	if where == sectionBody && len(m.open) > 0 {
		out = &m.open[len(m.open)-1].body
	} else if out, where = m.destination(op, where, operands); out == nil {
		return m.reserve()
	}
	at := len(*out)
	*out = append(append(*out, uint32(len(operands)+1)<<16|uint32(op)), operands...)
	inst := (*out)[at:]

	resultAt := sh.resultAt()
	if b.into != 0 {
		if resultAt == 0 {
			m.fail("Into(%%%d): %v has no result", b.into, op)
		} else if earlier := m.defs[b.into].op; earlier != OpNop {
			m.fail("%v defines %%%d, which %v has defined already", op, b.into, earlier)
			b.into = 0
		}
	}
	if sh.flags&unique != 0 && (b.into == 0 || op != OpTypePointer) {
		if m.aliased {
			m.resolveAliases(inst)
		}
		if earlier := m.table.intern(&m.sections, where, at, resultAt); earlier != nil {
			*out = (*out)[:at]
			if b.into != 0 && resultAt != 0 {
				m.defs[b.into], m.aliased = def{op: op, flags: isAlias, typ: earlier[resultAt]}, true
			}
			return earlier[resultAt]
		}
	}
	if resultAt == 0 {
		if where == sectionEnd {
			m.closeFunction()
		}
		return 0
	}

	id := b.into
	if id == 0 {
		id = m.reserve()
	}
	inst[resultAt] = id
	d := &m.defs[id]
	d.op = op
	if resultAt == 2 {
		d.typ = inst[1]
	} else if op != OpLabel {
		d.hint = hintOf(inst)
	} else if f := &m.open[len(m.open)-1]; f.top == 0 {
		f.top = len(f.body)
	}
	if where == sectionDeclarations {
		d.flags, d.at = isDeclaration, uint32(at)
	}
	return id
}

// start begins operands of varying length, for emitScratch.
func (m *module) start(fixed ...uint32) []uint32 { return append(m.scratch[:0], fixed...) }

func (b Builder) emitScratch(op Op, operands []uint32) uint32 {
	b.m.scratch = operands
	return b.emit(op, operands...)
}

// destination returns the words to append an instruction to, and the section
// that it turned out to be in. It returns nil after an error.
func (m *module) destination(op Op, where section, operands []uint32) (*[]uint32, section) {
	switch where {
	case sectionMemoryModel:
		m.sections[where] = m.sections[where][:0]
	case sectionFunctions, sectionGraphs:
		return &m.openFunction(where).body, where
	case sectionVariable:
		if StorageClass(operands[2]) != StorageClassFunction {
			where = sectionDeclarations
		}
	case sectionAnywhere:
		if len(m.open) == 0 {
			where = sectionDeclarations
		}
	}
	switch {
	case where < sectionCount:
		return &m.sections[where], where
	case len(m.open) == 0:
		m.fail("%v is outside a function; call Function first", op)
		return nil, where
	case where == sectionVariable:
		return &m.open[len(m.open)-1].locals, where
	}
	return &m.open[len(m.open)-1].body, where
}

func (m *module) openFunction(where section) *function {
	if n := len(m.open); n < cap(m.open) {
		m.open = m.open[:n+1]
	} else {
		m.open = append(m.open, function{})
	}
	f := &m.open[len(m.open)-1]
	*f = function{section: where, body: f.body[:0], locals: f.locals[:0]}
	return f
}

// id returns the result of the instruction that opened the function.
func (f *function) id() uint32 { return f.body[2] }

func (m *module) closeFunction() {
	f := &m.open[len(m.open)-1]
	m.open = m.open[:len(m.open)-1]
	if f.top == 0 && len(f.locals) > 0 {
		m.fail("function %%%d has variables but no block; call Label", f.id())
		return
	}
	where := f.section
	if f.top == 0 && where == sectionFunctions {
		where = sectionPrototypes
	}
	out := m.sections[where]
	if where == sectionFunctions {
		// One past the offset, so that zero means that there is no body.
		m.defs[f.id()].at = uint32(len(out)) + 1
	}
	out = append(out, f.body[:f.top]...)
	out = append(out, f.locals...)
	m.sections[where] = append(out, f.body[f.top:]...)
}

// resolveAliases replaces reserved IDs by the declarations that they stand for.
func (m *module) resolveAliases(inst []uint32) {
	for _, s := range m.split(inst) {
		if id := inst[s.at]; s.kind.isUse() && uint(id) < uint(len(m.defs)) && m.defs[id].flags&isAlias != 0 {
			inst[s.at] = m.defs[id].typ
		}
	}
}

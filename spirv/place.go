package spirv

// compute is emit for most instructions: those that have a result type and a few operands, and go to the end of the
// open function. All its arguments fit in registers. The first word says how many of them count.
func (b Builder) compute(first, typ, w3, w4, w5, w6, w7 uint32) uint32 {
	m := b.m
	f, id := m.current, len(m.defs)
	if f == nil || b.into != 0 || cap(f.body)-len(f.body) < 8 || id == cap(m.defs) {
		return b.place(Op(first), &shapes[shapeIndex[Op(first)]], []uint32{typ, 0, w3, w4, w5, w6, w7}[:first>>16-1])
	}
	at := len(f.body)
	w := (*[8]uint32)(f.body[at : at+8])
	w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7] = first, typ, uint32(id), w3, w4, w5, w6, w7
	f.body, m.defs = f.body[:at+int(first>>16)], m.defs[:id+1]
	m.defs[id] = def{op: Op(first), typ: typ}
	return uint32(id)
}

// emit adds an instruction and returns its result ID, if it has one. The
// operands hold a zero in that ID's place.
func (b Builder) emit(op Op, operands ...uint32) uint32 {
	f, sh := b.m.current, &shapes[shapeIndex[op]]
	switch first := uint32(len(operands)+1)<<16 | uint32(op); {
	case f == nil || sh.section != sectionBody || len(operands) > 7:
	case sh.flags&hasResult == 0 && b.into == 0:
		f.body = append(append(f.body, first), operands...)
		return 0
	case sh.flags&hasType != 0 && cap(operands) >= 7:
		w := operands[:7]
		return b.compute(first, w[0], w[2], w[3], w[4], w[5], w[6])
	}
	return b.place(op, sh, operands)
}

// place is emit for any instruction.
func (b Builder) place(op Op, sh *shape, operands []uint32) uint32 {
	m := b.m
	if len(operands) >= maxWords {
		m.fail("%v has %d words; an instruction holds at most %d", op, len(operands)+1, maxWords)
		return m.reserve()
	}
	where, resultAt := sh.section, sh.resultAt()
	var free *slot
	if sh.flags&unique != 0 && where < sectionCount && where != sectionMemoryModel && b.into == 0 && !m.aliased {
		// Most types and constants are asked for many times.
		var earlier []uint32
		if earlier, free = m.table.find(&m.sections, uint32(len(operands)+1)<<16|uint32(op), operands, resultAt); earlier != nil {
			return earlier[resultAt]
		}
	}
	var out *[]uint32
	if where == sectionBody && m.current != nil {
		out = &m.current.body
	} else if out, where = m.destination(op, where, operands); out == nil {
		return m.reserve()
	}
	at := len(*out)
	*out = append(append(*out, uint32(len(operands)+1)<<16|uint32(op)), operands...)
	inst := (*out)[at:]

	if b.into != 0 {
		if resultAt == 0 {
			m.fail("Into(%%%d): %v has no result", b.into, op)
		} else if earlier := m.defs[b.into].op; earlier != OpNop {
			m.fail("%v defines %%%d, which %v has defined already", op, b.into, earlier)
			b.into = 0
		}
	}
	if free == nil && sh.flags&unique != 0 && (b.into == 0 || op != OpTypePointer) {
		if m.aliased {
			m.resolveAliases(inst)
		}
		var earlier []uint32
		if earlier, free = m.table.find(&m.sections, inst[0], inst[1:], resultAt); earlier != nil {
			*out = (*out)[:at]
			if b.into != 0 && resultAt != 0 {
				m.defs[b.into], m.aliased = def{op: op, flags: isAlias, typ: earlier[resultAt]}, true
			}
			return earlier[resultAt]
		}
	}
	if free != nil {
		m.table.enter(free, where, at)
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
	} else if f := m.current; f.top == 0 {
		f.top = len(f.body)
	}
	if where == sectionDeclarations {
		d.flags, d.at = isDeclaration, uint32(at)
	}
	return id
}

// start begins operands of varying length, for emitScratch.
func (m *module) start(fixed ...uint32) []uint32 {
	w := m.scratch[:0]
	for _, word := range fixed { //nolint:staticcheck // So few words are quicker to append one by one.
		w = append(w, word)
	}
	return w
}

func (b Builder) emitScratch(op Op, operands []uint32) uint32 {
	if cap(operands) != cap(b.m.scratch) {
		b.m.scratch = operands
	}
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
		return &m.current.locals, where
	}
	return &m.current.body, where
}

func (m *module) openFunction(where section) *function {
	if n := len(m.open); n < cap(m.open) {
		m.open = m.open[:n+1]
	} else {
		m.open = append(m.open, function{})
	}
	f := &m.open[len(m.open)-1]
	*f, m.current = function{section: where, body: f.body[:0], locals: f.locals[:0]}, f
	return f
}

// id returns the result of the instruction that opened the function.
func (f *function) id() uint32 { return f.body[2] }

func (m *module) closeFunction() {
	f := m.current
	if m.open, m.current = m.open[:len(m.open)-1], nil; len(m.open) > 0 {
		m.current = &m.open[len(m.open)-1]
	}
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

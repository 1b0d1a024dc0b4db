package spirv

import "slices"

// features is the state of deriving capabilities and extensions from the grammar.
type features struct {
	declared []Capability
	enabled  []Capability // the declared ones and all that they imply
	seen     [len(needs)]bool
	pending  []pendingNeed
	// met holds some opcodes, each with its only enumerant, whose needs have been met.
	met [64]uint64
}

// A pendingNeed waits until all that has no alternative is declared, so that
// a choice can fall on something that the module has anyway.
type pendingNeed struct {
	need *need
	user string
}

func (f *features) reset() {
	f.declared, f.enabled, f.pending = f.declared[:0], f.enabled[:0], f.pending[:0]
	clear(f.seen[:])
	clear(f.met[:])
}

// Capabilities returns those that the module declared at the last Finish. The
// slice is the builder's own, and is valid until the next Finish or Reset.
func (b Builder) Capabilities() []Capability { return slices.Clip(b.m.features.declared) }

func (m *module) deriveFeatures() {
	m.features.reset()
	for inst := range instructions(m.sections[sectionCapabilities]) {
		if opOf(inst) == OpCapability {
			m.declare(Capability(inst[1]))
		}
	}
	for _, words := range &m.sections {
		for at := 0; at < len(words); {
			first := words[at]
			end := at + int(first>>16)
			if op := Op(first); int(op) >= len(needless) || !needless[op] {
				m.requireFor(words[at:end])
			}
			at = end
		}
	}
	for _, p := range m.features.pending {
		m.chooseCapability(p.need.capabilities)
	}
	// A capability's extension often serves its instructions too, so it goes first.
	for _, c := range m.features.declared {
		if e := enumCapability.find(uint32(c)); e != nil {
			m.chooseExtension(&needs[e.need], e.name, false)
		}
	}
	for _, p := range m.features.pending {
		m.chooseExtension(p.need, p.user, len(p.need.capabilities) > 0)
	}
}

// needless marks the core opcodes that need nothing, whatever their operands.
var needless = func() (all [512]bool) {
	for op := range Op(len(all)) {
		sh := shapeOf(op)
		all[op] = sh != nil && sh.need == 0 && sh.flags&(hasEnums|hasScopes|atomic) == 0 && ruleOf(op) == nil
	}
	return all
}()

func (m *module) requireFor(inst []uint32) {
	op := opOf(inst)
	sh := &shapes[shapeIndex[op]]
	if sh.need != 0 {
		m.require(sh.need, sh.name)
	}
	switch {
	case sh.flags&hasScopes != 0, sh.flags&hasEnums != 0 && sh.enumAt == 0:
		m.requireOperands(inst, sh)
	case sh.flags&hasEnums != 0 && len(inst) > int(sh.enumAt):
		name := keyed(inst[0], inst[sh.enumAt])
		if met := &m.features.met[name*0x9e3779b97f4a7c15>>58]; *met != name && m.requireOperands(inst, sh) == 1 {
			*met = name
		}
	}
	if rule := ruleOf(op); rule != nil {
		rule(m, inst)
	} else if sh.flags&atomic != 0 {
		m.atomicRules(op, m.pointee(inst[sh.resultAt()+1]))
	}
}

func (m *module) require(index needIndex, user string) {
	f := &m.features
	if index == 0 || f.seen[index] {
		return
	}
	f.seen[index] = true
	n := &needs[index]
	if len(n.capabilities) == 1 {
		m.declare(n.capabilities[0])
	}
	f.pending = append(f.pending, pendingNeed{n, user})
}

// requireOperands returns the number of operands that can have needs.
func (m *module) requireOperands(inst []uint32, sh *shape) (count int) {
	for _, s := range m.split(inst) {
		word := inst[s.at]
		switch s.kind {
		case kindEnum:
			if s.enum != enumCapability {
				m.requireEnum(s.enum, word, sh)
				m.applyEnumRules(s.enum, word)
			}
		case kindScope:
			if c := m.declaration(word, OpConstant); c != nil {
				m.requireEnum(enumScope, c[3], sh)
				m.applyEnumRules(enumScope, c[3])
			}
		case kindSemantics:
			if c := m.declaration(word, OpConstant); c != nil {
				m.requireEnum(enumMemorySemantics, c[3], sh)
			}
		case kindSpecOp:
			if inner := shapeOf(Op(word)); inner != nil {
				m.require(inner.need, inner.name)
			}
		default:
			continue
		}
		count++
	}
	return count
}

func (m *module) requireEnum(kind enumKind, word uint32, sh *shape) {
	for _, e := range kind.parts(word) {
		if e == nil || e.need == 0 {
			continue
		}
		m.require(e.need, e.name)
		// Where an opcode and its operand both offer a choice, only what they share
		// allows the pair: a plain Reduce is not covered by GroupNonUniformClustered.
		if ours, theirs := needs[e.need].capabilities, needs[sh.need].capabilities; len(ours) > 1 && len(theirs) > 1 {
			shared, count := Capability(0), 0
			for _, c := range ours {
				if slices.Contains(theirs, c) {
					shared, count = c, count+1
				}
			}
			if count == 1 {
				m.declare(shared)
			}
		}
	}
}

func (m *module) declare(c Capability) {
	if f := &m.features; !slices.Contains(f.declared, c) {
		f.declared = append(f.declared, c)
		f.enable(c)
		Builder{m: m}.Capability(c)
	}
}

func (f *features) enable(c Capability) {
	if slices.Contains(f.enabled, c) {
		return
	}
	f.enabled = append(f.enabled, c)
	if e := enumCapability.find(uint32(c)); e != nil {
		for _, implied := range needs[e.need].capabilities {
			f.enable(implied)
		}
	}
}

func (m *module) chooseCapability(choices []Capability) {
	for _, c := range choices {
		if slices.Contains(m.features.enabled, c) {
			return
		}
	}
	for _, c := range choices {
		if n := &needs[enumCapability.find(uint32(c)).need]; n.core <= m.version || len(n.extensions) > 0 {
			m.declare(c)
			return
		}
	}
	if len(choices) > 0 {
		m.declare(choices[0]) // chooseExtension reports its version
	}
}

// chooseExtension declares an extension unless the version makes that needless.
// What has a capability but names no extension comes with that capability's.
func (m *module) chooseExtension(n *need, user string, hasCapability bool) {
	switch {
	case n.core <= m.version:
	case len(n.extensions) > 0:
		if !slices.ContainsFunc(n.extensions, m.hasExtension) {
			Builder{m: m}.Extension(n.extensions[0])
		}
	case n.core != never && !hasCapability:
		m.fail("%s needs SPIR-V %v, and the module is %v", user, n.core, m.version)
	}
}

func (m *module) hasExtension(name string) bool {
	m.scratch = m.appendString(m.scratch[:0], name)
	for inst := range instructions(m.sections[sectionExtensions]) {
		if opOf(inst) == OpExtension && slices.Equal(inst[1:], m.scratch) {
			return true
		}
	}
	return false
}

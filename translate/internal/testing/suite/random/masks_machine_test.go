package random

import (
	"fmt"
	"math/bits"
	"strings"
)

// A maskMachine is a wave that runs the few instructions that the mask programs use.
type maskMachine struct {
	lanes  int
	v      [16][64]uint32
	s      [8]uint32
	masks  map[maskName]uint64
	scc    bool
	stored [maskOutputs][64]uint32
}

// maskOutputs is the number of words that each lane can store.
const maskOutputs = 8

// A maskName is "exec", "vcc", "0", "-1" or the number of an even SGPR.
type maskName string

// A maskLine is a label, or an instruction with its effect. A branch's effect says whether it is taken.
type maskLine struct {
	text, label, target string
	effect              func(*maskMachine) bool
}

// A maskProgram is assembly text together with its meaning.
type maskProgram struct {
	// readOnly says that it stores nothing.
	readOnly bool
	lanes    int
	lines    []maskLine
}

func (m *maskMachine) all() uint64 { return 1<<m.lanes - 1 }

func (m *maskMachine) mask(name maskName) uint64 {
	if name == "-1" {
		return m.all()
	}
	return m.masks[name]
}

func (m *maskMachine) active(do func(lane int)) {
	for lane := range m.lanes {
		if m.mask("exec")>>lane&1 != 0 {
			do(lane)
		}
	}
}

// run reports false if the program does not end soon.
func (p *maskProgram) run(m *maskMachine) bool {
	labels := map[string]int{}
	for i, line := range p.lines {
		labels[line.label] = i
	}
	for pc, steps := 0, 0; pc < len(p.lines); pc, steps = pc+1, steps+1 {
		if line := p.lines[pc]; steps > 20_000 {
			return false
		} else if line.effect != nil && line.effect(m) {
			pc = labels[line.target]
		}
	}
	return true
}

func (p *maskProgram) String() string {
	var text strings.Builder
	for _, line := range p.lines {
		fmt.Fprintln(&text, line.text)
	}
	return text.String()
}

func (p *maskProgram) do(text string, effect func(*maskMachine)) {
	p.lines = append(p.lines, maskLine{text: "\t" + text, effect: func(m *maskMachine) bool { effect(m); return false }})
}

func (p *maskProgram) label(name string) {
	p.lines = append(p.lines, maskLine{text: name + ":", label: name})
}

func (p *maskProgram) branch(condition, target string) {
	text := "\ts_cbranch_" + condition + " " + target
	if condition == "" {
		text = "\ts_branch " + target
	}
	p.lines = append(p.lines, maskLine{text: text, target: target, effect: func(m *maskMachine) bool {
		return map[string]bool{
			"": true, "scc0": !m.scc, "scc1": m.scc, "execz": m.mask("exec") == 0, "execnz": m.mask("exec") != 0,
			"vccz": m.mask("vcc") == 0, "vccnz": m.mask("vcc") != 0,
		}[condition]
	}})
}

func (p *maskProgram) spell(name maskName) string {
	var n int
	switch _, err := fmt.Sscanf(string(name), "%d", &n); {
	case name == "0" || name == "-1", err != nil && p.lanes == 64:
		return string(name)
	case err != nil:
		return string(name) + "_lo"
	case p.lanes == 64:
		return fmt.Sprintf("s[%d:%d]", n, n+1)
	}
	return fmt.Sprint("s", n)
}

func (p *maskProgram) move(dst, x maskName) {
	p.do(fmt.Sprintf("s_mov_b%d %s, %s", p.lanes, p.spell(dst), p.spell(x)), func(m *maskMachine) { m.masks[dst] = m.mask(x) })
}

func maskLogic(op string, x, y uint64) uint64 {
	return map[string]uint64{"and": x & y, "or": x | y, "xor": x ^ y, "andn2": x &^ y, "orn2": x | ^y}[op]
}

func (p *maskProgram) logic(op string, dst, x, y maskName) {
	p.do(fmt.Sprintf("s_%s_b%d %s, %s, %s", op, p.lanes, p.spell(dst), p.spell(x), p.spell(y)), func(m *maskMachine) {
		m.masks[dst] = maskLogic(op, m.mask(x), m.mask(y)) & m.all()
		m.scc = m.masks[dst] != 0
	})
}

func (p *maskProgram) saveExec(op string, dst, x maskName) {
	p.do(fmt.Sprintf("s_%s_saveexec_b%d %s, %s", op, p.lanes, p.spell(dst), p.spell(x)), func(m *maskMachine) {
		m.masks[dst], m.masks["exec"] = m.mask("exec"), maskLogic(op, m.mask(x), m.mask("exec"))&m.all()
		m.scc = m.mask("exec") != 0
	})
}

// maskOfSCC sets every bit of a mask to SCC.
func (p *maskProgram) maskOfSCC(dst maskName) {
	p.do(fmt.Sprintf("s_cselect_b%d %s, -1, 0", p.lanes, p.spell(dst)), func(m *maskMachine) {
		if m.masks[dst] = 0; m.scc {
			m.masks[dst] = m.all()
		}
	})
}

// above sets a mask to whether a VGPR exceeds k.
func (p *maskProgram) above(dst maskName, v int, k uint32) {
	p.do(fmt.Sprintf("v_cmp_lt_u32_e64 %s, %#x, v%d", p.spell(dst), k, v), func(m *maskMachine) {
		var result uint64
		m.active(func(lane int) {
			if m.v[v][lane] > k {
				result |= 1 << lane
			}
		})
		m.masks[dst] = result
	})
}

func (p *maskProgram) vector(text string, dst int, value func(m *maskMachine, lane int) uint32) {
	p.do(text, func(m *maskMachine) { m.active(func(lane int) { m.v[dst][lane] = value(m, lane) }) })
}

// firstScalar is the SGPR that holds maskMachine.s[0].
const firstScalar = 20

func (p *maskProgram) setScalar(s int, k uint32) {
	p.do(fmt.Sprintf("s_mov_b32 s%d, %#x", firstScalar+s, k), func(m *maskMachine) { m.s[s] = k })
}

// addScalar leaves the carry in SCC.
func (p *maskProgram) addScalar(s int, k uint32) {
	p.do(fmt.Sprintf("s_add_u32 s%d, s%[1]d, %#x", firstScalar+s, k), func(m *maskMachine) {
		sum, carry := bits.Add32(m.s[s], k, 0)
		m.s[s], m.scc = sum, carry != 0
	})
}

func (p *maskProgram) scalarBelow(s int, k uint32) {
	p.do(fmt.Sprintf("s_cmp_lt_u32 s%d, %#x", firstScalar+s, k), func(m *maskMachine) { m.scc = m.s[s] < k })
}

// store writes a VGPR to one of the lane's outputs, whose offset is in v0.
func (p *maskProgram) store(output, v int) {
	p.do(fmt.Sprintf("global_store_dword v0, v%d, s[2:3] offset:%d", v, 4*output), func(m *maskMachine) {
		m.active(func(lane int) { m.stored[output][lane] = m.v[v][lane] })
	})
}

package spirv

import (
	"fmt"
	"math/bits"
	"slices"
	"sync"
)

// Fault is the kind of an [Error].
type Fault uint8

// The faults.
const (
	Malformed    Fault = iota + 1 // the words do not form a header and instructions
	Undefined                     // an ID is used and never defined
	UsedTooEarly                  // an ID is used before its definition, where SPIR-V forbids that
	DefinedTwice                  // an ID is the result of two instructions
)

// Error is what [Check] and [Parse] find wrong with a module.
type Error struct {
	Fault  Fault
	Offset int // of the instruction, in words; 0 for the header
	Op     Op
	ID     ID // unless the module is malformed
	detail string
}

func (e *Error) Error() string {
	if e.Offset == 0 {
		return "spirv: " + e.detail
	}
	what := e.detail
	switch e.Fault {
	case Undefined:
		what = fmt.Sprintf("uses %%%d, which is never defined", e.ID)
	case UsedTooEarly:
		what = fmt.Sprintf("uses %%%d before its definition", e.ID)
	case DefinedTwice:
		what = fmt.Sprintf("defines %%%d a second time", e.ID)
	}
	return fmt.Sprintf("spirv: %v at word %d %s", e.Op, e.Offset, what)
}

func malformed(words []uint32, at int, format string, args ...any) error {
	e := &Error{Fault: Malformed, Offset: at, detail: fmt.Sprintf(format, args...)}
	if at > 0 {
		e.Op = Op(words[at])
	}
	return e
}

func checkHeader(words []uint32) error {
	switch {
	case len(words) > 0 && words[0] != magic:
		return malformed(words, 0, "not a SPIR-V module: it starts with %#08x, not %#08x", words[0], magic)
	case len(words) < headerWords:
		return malformed(words, 0, "the module has %d words, and the header alone takes %d", len(words), headerWords)
	case words[3] > maxBound:
		return malformed(words, 0, "the ID bound %d is above the limit of %d", words[3], maxBound)
	}
	return nil
}

func badLength(words []uint32, at int) error {
	return malformed(words, at, "has a word count of %d, with %d words left", words[at]>>16, len(words)-at)
}

// Check verifies that every ID a module uses is defined, that it is defined
// first unless SPIR-V allows a forward reference there, and that none is
// defined twice. The error is an [*Error]. It is safe for concurrent use.
//
// It is not a validator. It skips an opcode that the grammar lacks, and the
// operands of an extended instruction set that may hold literals.
func Check(words []uint32) error {
	c := checkers.Get().(*Checker)
	defer checkers.Put(c)
	return c.Check(words)
}

var checkers = sync.Pool{New: func() any { return new(Checker) }}

// A Checker runs [Check] in storage of its own, and allocates nothing once that
// has grown. The zero value is ready. It is not safe for concurrent use.
type Checker struct {
	ids      []idState
	pending  []use
	splitter splitter
	layouts  layouts
}

type idState struct {
	definition definition
	hint       hint
}

type definition uint8

const (
	unseen    definition = iota
	announced            // by OpTypeForwardPointer
	assumed              // it may be the result of an unknown opcode
	defined
)

// A use is one that came before the ID's definition.
type use struct {
	at      int
	id      uint32
	allowed bool
}

// Check is like the function [Check].
func (c *Checker) Check(words []uint32) error {
	if err := checkHeader(words); err != nil {
		return err
	}
	bound := int(words[3])
	c.ids = slices.Grow(c.ids[:0], bound)[:bound]
	clear(c.ids)
	c.pending = c.pending[:0]

	for at := c.familiar(words, headerWords); at < len(words); at = c.familiar(words, at) {
		n := int(words[at] >> 16)
		if n == 0 || n > len(words)-at {
			return badLength(words, at)
		}
		if err := c.instruction(words, at, words[at:at+n]); err != nil {
			return err
		}
		at += n
	}
	for _, u := range c.pending {
		fault := UsedTooEarly
		if c.state(u.id).definition < assumed {
			fault = Undefined
		} else if u.allowed {
			continue
		}
		return &Error{Fault: fault, Offset: u.at, Op: Op(words[u.at]), ID: ID(u.id)}
	}
	return nil
}

func (c *Checker) state(id uint32) idState {
	if uint(id) < uint(len(c.ids)) {
		return c.ids[id]
	}
	return idState{}
}

// familiar passes the instructions that have a known layout and a fresh result, as most do, and returns where they end.
func (c *Checker) familiar(words []uint32, at int) int {
	ids := c.ids
	for at < len(words) {
		first := words[at]
		l, end := c.layouts.entry(uint64(first)), at+int(first>>16)
		if l.name == 0 || end > len(words) {
			break
		}
		inst := words[at:end]
		if l.keyAt != 0 {
			key := inst[l.keyAt]
			if Op(first) == OpExtInst {
				key = uint32(c.state(key).hint)
			}
			if l = c.layouts.entry(keyed(first, key)); l.name == 0 || l.keyAt != 0 {
				break
			}
		}
		var result *idState
		if l.resultAt != 0 {
			id := inst[l.resultAt]
			if id == 0 || uint(id) >= uint(len(ids)) || ids[id].definition == defined {
				break
			}
			result = &ids[id]
		}
		for uses := l.uses; uses != 0; uses &= uses - 1 {
			if id := inst[bits.TrailingZeros32(uses)]; uint(id) >= uint(len(ids)) || ids[id].definition == unseen {
				c.pending = append(c.pending, use{at, id, l.forward&uses&-uses != 0})
			}
		}
		switch l.resultAt {
		case 2:
			*result = idState{defined, c.state(inst[1]).hint}
		case 1:
			*result = idState{defined, hintOf(inst)}
		}
		at = end
	}
	return at
}

func (c *Checker) instruction(words []uint32, at int, inst []uint32) error {
	op := opOf(inst)
	sh := shapeOf(op)
	if sh == nil {
		// A result, if there is one, is in the first two operands.
		for _, id := range inst[1:min(3, len(inst))] {
			if id != 0 && uint(id) < uint(len(c.ids)) {
				c.ids[id].definition = max(c.ids[id].definition, assumed)
			}
		}
		return nil
	}

	resultAt, h := sh.resultAt(), c.state(hintFrom(inst)).hint
	spans, fault := c.splitter.split(inst, sh, h)
	if fault != "" {
		return malformed(words, at, "%s", fault)
	}
	for _, s := range spans {
		if s.kind.isUse() && c.state(inst[s.at]).definition == unseen {
			c.pending = append(c.pending, use{at, inst[s.at], s.forward})
		}
	}
	if op != OpTypeForwardPointer {
		c.layouts.learn(inst, sh, spans, h)
	} else if id := inst[1]; id != 0 && uint(id) < uint(len(c.ids)) {
		c.ids[id].definition = max(c.ids[id].definition, announced)
	}
	if resultAt == 0 {
		return nil
	}

	id := inst[resultAt]
	if id == 0 || uint(id) >= uint(len(c.ids)) {
		return malformed(words, at, "defines %%%d, but IDs run from 1 to below the bound %d", id, len(c.ids))
	}
	if c.ids[id].definition == defined {
		return &Error{Fault: DefinedTwice, Offset: at, Op: op, ID: ID(id)}
	}
	if sh.flags&hasType != 0 {
		c.ids[id] = idState{defined, c.state(inst[1]).hint}
	} else {
		c.ids[id] = idState{defined, hintOf(inst)}
	}
	return nil
}

package executor

import (
	"slices"

	"github.com/wavelift/wavelift/spirv"
)

// compile returns the step of an instruction within a block or of a declaration, or nil if it has nothing to do.
func (in *instruction) compile() step {
	o := in.result()
	switch in.Op {
	case spirv.OpCompositeExtract, spirv.OpCopyObject, spirv.OpMemoryBarrier:
		return nil
	case spirv.OpConstant:
		return fill(o, number(in.Operands[0])&o.width().ones())
	case spirv.OpConstantTrue:
		return fill(o, 1)
	case spirv.OpConstantFalse, spirv.OpConstantNull:
		return fill(o, 0)
	case spirv.OpConstantComposite, spirv.OpCompositeConstruct:
		return gather(o.slot, in.args()...)
	case spirv.OpBitcast:
		return in.bitcast()
	case spirv.OpSelect:
		return in.selection()
	case spirv.OpFunctionCall:
		return in.functionCall()
	case spirv.OpControlBarrier:
		return in.controlBarrier()
	case spirv.OpGroupNonUniformAny, spirv.OpGroupNonUniformBallot:
		return in.vote()
	case spirv.OpGroupNonUniformShuffle:
		return in.shuffle()
	case spirv.OpVariable:
		return in.variable()
	case spirv.OpAccessChain:
		return in.accessChain()
	case spirv.OpLoad, spirv.OpAtomicLoad:
		return in.transfer(o, false)
	case spirv.OpStore:
		return in.transfer(in.arg(1), true)
	case spirv.OpAtomicStore:
		return in.transfer(in.arg(3), true)
	case spirv.OpExtInst:
		in.Operands = in.Operands[2:]
	}
	name := in.name()
	if rule, ok := integerRules[name]; ok {
		return in.componentwise(rule)
	}
	if pair, ok := pairRules[name]; ok {
		return in.componentwise(pair[:]...)
	}
	if combine, ok := atomicRules[name]; ok {
		return in.atomic(combine)
	}
	return in.float(name)
}

func (in *instruction) args() []*object {
	args := make([]*object, len(in.Operands))
	for i := range args {
		args[i] = in.arg(i)
	}
	return args
}

func fill(o *object, bits uint64) step {
	return func(s *subgroup) {
		cells := s.cells[int(o.slot)*s.width:][:len(o.scalars)*s.width]
		for i := range cells {
			cells[i] = cell{bits: bits}
		}
	}
}

// gather copies values into a row of slots.
func gather(first slot, parts ...*object) step {
	return func(s *subgroup) {
		to := first
		for _, part := range parts {
			s.move(to, part)
			to += slot(len(part.scalars))
		}
	}
}

func (s *subgroup) move(to slot, from *object) {
	for i := range slot(len(from.scalars)) {
		for _, l := range s.active {
			*s.at(to+i, l) = *s.at(from.slot+i, l)
		}
	}
}

// component returns the slot of a vector's component. A scalar stands for each.
func (o *object) component(i int) slot { return o.slot + slot(min(i, len(o.scalars)-1)) }

// each returns a step that makes each scalar of the result in turn.
func (in *instruction) each(scalar func(i int, result slot) step) step {
	o := in.result()
	steps := make([]step, len(o.scalars))
	for i := range steps {
		steps[i] = scalar(i, o.slot+slot(i))
	}
	return inTurn(steps)
}

func inTurn(steps []step) step {
	if len(steps) == 1 {
		return steps[0]
	}
	return func(s *subgroup) {
		for _, run := range steps {
			run(s)
		}
	}
}

// componentwise applies a rule to each component of up to four operands. Several rules make equal parts of the result.
func (in *instruction) componentwise(rules ...rule) step {
	n, ones, at := in.arg(0).width(), in.result().width().ones(), in.at
	// One operand can decide a conjunction or a disjunction alone.
	decisive, decides := cell{}, in.Op == spirv.OpLogicalAnd || in.Op == spirv.OpBitwiseAnd
	if in.Op == spirv.OpLogicalOr || in.Op == spirv.OpBitwiseOr {
		decisive.bits, decides = ones, true
	}
	part := len(in.result().scalars) / len(rules)
	return in.each(func(i int, result slot) step {
		arg := func(k int) slot { return in.arg(min(k, len(in.Operands)-1)).component(i % part) }
		r, w, x, y, z := rules[i/part], arg(0), arg(1), arg(2), arg(3)
		return func(s *subgroup) {
			for _, l := range s.active {
				a, b, c, d := s.at(w, l), s.at(x, l), s.at(y, l), s.at(z, l)
				bits, defined := r(n, a.bits, b.bits, c.bits, d.bits)
				origin := max(a.origin, b.origin, c.origin, d.origin)
				switch {
				case origin == 0 && !defined:
					origin = at
				case origin != 0 && decides && (*a == decisive || *b == decisive):
					origin = 0
				}
				*s.at(result, l) = cell{bits & ones, origin}
			}
		}
	})
}

func (in *instruction) selection() step {
	return in.each(func(i int, result slot) step {
		condition, yes, no := in.arg(0).component(i), in.arg(1).component(i), in.arg(2).component(i)
		return func(s *subgroup) {
			for _, l := range s.active {
				c, chosen, other := s.at(condition, l), *s.at(yes, l), *s.at(no, l)
				if c.bits == 0 {
					chosen, other = other, chosen
				}
				if c.origin != 0 && chosen != other {
					chosen.origin = c.origin
				}
				*s.at(result, l) = chosen
			}
		}
	})
}

// bitcast regroups bits into scalars of another width, the low ones first.
func (in *instruction) bitcast() step {
	to, from := in.result(), in.arg(0)
	if to.width() == from.width() {
		return nil
	}
	piece := min(to.width(), from.width())
	return func(s *subgroup) {
		for at := width(0); at < to.width()*width(len(to.scalars)); at += piece {
			result, source, up, down := to.slot+slot(at/to.width()), from.slot+slot(at/from.width()), at%to.width(), at%from.width()
			for _, l := range s.active {
				c, part := s.at(result, l), s.at(source, l)
				if up == 0 {
					*c = cell{}
				}
				*c = cell{c.bits | part.bits>>down&piece.ones()<<up, max(c.origin, part.origin)}
			}
		}
	}
}

func (in *instruction) vote() step {
	o, predicate, isBallot := in.result(), in.arg(1).slot, in.Op == spirv.OpGroupNonUniformBallot
	return func(s *subgroup) {
		var words [4]cell
		for _, l := range s.active {
			c, word := *s.at(predicate, l), &words[0]
			if isBallot {
				c.bits, word = c.bits<<(l%32), &words[l/32]
			}
			*word = cell{word.bits | c.bits, max(word.origin, c.origin)}
		}
		for i := range o.scalars {
			for _, l := range s.active {
				*s.at(o.component(i), l) = words[i]
			}
		}
	}
}

func (in *instruction) shuffle() step {
	o, value, index := in.result(), in.arg(1), in.arg(2).slot
	return func(s *subgroup) {
		for i := range o.scalars {
			for _, l := range s.active {
				id, c := *s.at(index, l), cell{origin: in.at}
				if id.bits < uint64(s.width) && (len(s.active) == s.width || slices.Contains(s.active, lane(id.bits))) {
					c = *s.at(value.component(i), lane(id.bits))
				}
				*s.at(o.component(i), l) = cell{c.bits, max(c.origin, id.origin)}
			}
		}
	}
}

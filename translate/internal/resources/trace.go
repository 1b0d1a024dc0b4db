package resources

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// step is an index into tracer.steps.
type step int32

// lost stands for a word that a host cannot compute before the program runs.
const lost step = -1

// maxDepth bounds the length of a path, and so the recursion.
const maxDepth = 48

// tracer turns values into steps. Equal steps are one, so a descriptor that is loaded twice has one path.
type tracer struct {
	f     *ir.Func
	steps []reflection.Step
	index map[reflection.Step]step
	// known has the steps of the low and the high word of each value, plus two; zero means not asked yet.
	known [][2]step
	depth int
	// keyed says that the host checks a key. Others do not expect a primitive shader's s0 and s1 in a trace.
	keyed bool
}

func (t *tracer) start(f *ir.Func) {
	if t.index == nil {
		t.index = map[reflection.Step]step{}
	}
	clear(t.index)
	t.f, t.steps, t.known = f, t.steps[:0], ir.Cleared(t.known, len(f.Insts))
}

func (t *tracer) intern(s reflection.Step) step {
	i, ok := t.index[s]
	if !ok {
		i, t.steps = step(len(t.steps)), append(t.steps, s)
		t.index[s] = i
	}
	return i
}

func (t *tracer) constant(k uint32) step {
	return t.intern(reflection.Step{Op: reflection.StepConstant, Value: k})
}

func (t *tracer) binary(op reflection.StepOp, a, b step) step {
	if a == lost || b == lost {
		return lost
	}
	return t.intern(reflection.Step{Op: op, A: uint32(a), B: uint32(b)})
}

func (t *tracer) choice(condition, a, b step) step {
	if condition == lost || a == lost || b == lost {
		return lost
	}
	return t.intern(reflection.Step{Op: reflection.StepSelect, A: uint32(condition), B: uint32(a), C: uint32(b)})
}

// word returns the step of a 32-bit value or a boolean.
func (t *tracer) word(v ir.Value) step { return t.half(v, 0) }

// half returns the step of the low or the high word of a value.
func (t *tracer) half(v ir.Value, high int) step {
	known := &t.known[v][high]
	if *known == 0 && t.depth < maxDepth {
		*known = lost + 2 // which also ends a cycle of phis
		t.depth++
		*known = t.derive(v, high) + 2
		t.depth--
	}
	return max(*known-2, lost)
}

var stepOps = [ir.Word]reflection.StepOp{
	ir.And: reflection.StepAnd, ir.Or: reflection.StepOr, ir.Xor: reflection.StepXor,
	ir.Add: reflection.StepAdd, ir.Sub: reflection.StepSub, ir.Mul: reflection.StepMul,
	ir.Shl: reflection.StepShl, ir.Shr: reflection.StepShr, ir.Sar: reflection.StepSar,
	ir.Eq: reflection.StepEqual, ir.ULt: reflection.StepBelow,
}

func (t *tracer) derive(v ir.Value, high int) step {
	in := t.f.At(v)
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case ir.Const, ir.Undef:
		return t.constant(uint32(in.Max >> (32 * high)))
	case ir.Param:
		return t.parameter(ir.Parameter(in.Imm))
	case ir.Pack:
		return t.word(in.Args[high])
	case ir.Lo, ir.Hi:
		return t.half(x, int(in.Op-ir.Lo))
	case ir.Word:
		return t.element(x, int(in.Imm))
	case ir.Load:
		return t.element(v, 0)
	case ir.Phi:
		return t.phi(v, high)
	case ir.Select:
		return t.choice(t.word(x), t.half(y, high), t.half(in.Args[2], high))
	case ir.And, ir.Or, ir.Xor:
		return t.binary(stepOps[in.Op], t.half(x, high), t.half(y, high))
	case ir.Not:
		return t.binary(reflection.StepXor, t.half(x, high), t.constant(uint32(in.Type.Ones())))
	case ir.Add:
		sum := t.binary(reflection.StepAdd, t.half(x, high), t.half(y, high))
		if high == 0 {
			return sum
		}
		return t.binary(reflection.StepAdd, sum, t.binary(reflection.StepBelow, t.word(v), t.word(x)))
	}
	if in.Op >= ir.Word || in.Op < ir.And || t.f.Type(x).Bits() == ir.I64 {
		return lost
	}
	return t.narrow(in)
}

// narrow traces the operations that are followed at 32 bits only.
func (t *tracer) narrow(in *ir.Inst) step {
	x := t.word(in.Args[0])
	switch offset, width := in.Field(); in.Op {
	case ir.FieldU:
		return t.binary(reflection.StepAnd, t.binary(reflection.StepShr, x, t.constant(offset)), t.constant(uint32(1<<uint64(width)-1)))
	case ir.UMin, ir.UMax:
		pair := [2]step{x, t.word(in.Args[1])}
		return t.choice(t.binary(reflection.StepBelow, pair[0], pair[1]), pair[in.Op-ir.UMin], pair[ir.UMax-in.Op])
	}
	if stepOps[in.Op] == "" {
		return lost
	}
	return t.binary(stepOps[in.Op], x, t.word(in.Args[1]))
}

func (t *tracer) parameter(p ir.Parameter) step {
	s := reflection.Step{Op: reflection.StepParameter, Value: p.Index()}
	switch p.Source() {
	case ir.UserData:
		s.Source = reflection.UserData
	case ir.KernelArgument:
		s.Source = reflection.KernelArgument
	case ir.ProgramAddress:
		s.Source = reflection.ProgramAddress
	case ir.SecondPartAddress:
		s.Source = reflection.SecondPartAddress
	case ir.UserDataAddress:
		if !t.keyed {
			return lost
		}
		s.Source = reflection.UserDataAddress
	default:
		return lost
	}
	return t.intern(s)
}

// phi is followed if all the ways to it bring the same word.
func (t *tracer) phi(v ir.Value, high int) step {
	args := t.f.Args(v)
	first := t.half(args[0], high)
	for _, a := range args[1:] {
		if first == lost || a != v && t.half(a, high) != first {
			return lost
		}
	}
	return first
}

// element returns the step of a word of a vector. A load counts if it goes through
// the scalar cache, which need not see what the program itself stores.
func (t *tracer) element(v ir.Value, i int) step {
	in := t.f.At(v)
	if in.Op == ir.Vector {
		return t.word(in.Args[i])
	}
	if a := in.Access(); in.Op != ir.Load || in.Args[0] != ir.True || a.Space() != ir.Global || !a.Has(ir.Scalar) || a.Has(ir.Coherent) {
		return lost
	}
	address, offset := in.Args[1], int64(4*i)
	if sum := t.f.At(address); sum.Op == ir.Add && t.f.Op(sum.Args[1]) == ir.Const {
		if all := offset + int64(t.f.At(sum.Args[1]).Max); all == int64(int32(all)) {
			address, offset = sum.Args[0], all
		}
	}
	low, high := t.half(address, 0), t.half(address, 1)
	if low == lost || high == lost {
		return lost
	}
	return t.intern(reflection.Step{
		Op: reflection.StepLoad, A: uint32(t.unmasked(low, ^uint32(3))), B: uint32(t.unmasked(high, ^uint32(0))), Value: uint32(offset),
	})
}

// unmasked looks through a mask that makes no difference to a load.
func (t *tracer) unmasked(s step, mask uint32) step {
	if and := &t.steps[s]; and.Op == reflection.StepAnd && t.steps[and.B] == (reflection.Step{Op: reflection.StepConstant, Value: mask}) {
		return step(and.A)
	}
	return s
}

// operands returns the steps that a step reads.
func operands(s *reflection.Step) (all [3]*uint32, n int) {
	all = [...]*uint32{&s.A, &s.B, &s.C}
	switch s.Op {
	case reflection.StepConstant, reflection.StepParameter:
		return all, 0
	case reflection.StepSelect:
		return all, 3
	}
	return all, 2
}

// eachStep visits the numbers of steps in a result.
func (r *Result) eachStep(visit func(*uint32)) {
	visitAll := func(words []uint32) {
		for i := range words {
			visit(&words[i])
		}
	}
	for i := range r.Bindings {
		visitAll(r.Bindings[i].Words)
	}
	for i := range r.Ranges {
		x := &r.Ranges[i]
		visit(&x.Low)
		visit(&x.High)
		visit(&x.Bytes)
		visitAll(x.Words)
	}
	for i := range r.Key {
		visit(&r.Key[i].Step)
	}
	for i := range r.Buffers.fields {
		visit(&r.Buffers.fields[i].step)
	}
	for i := range r.Buffers.buffers {
		b := &r.Buffers.buffers[i]
		for _, o := range [...]*Operand{&b.Words[0], &b.Words[1], &b.Words[2], &b.Words[3], &b.Size} {
			if o.source == ir.TraceValue {
				visit(&o.n)
			}
		}
	}
}

// finish returns the steps that a result needs, and gives it their new numbers.
func (t *tracer) finish(r *Result) []reflection.Step {
	t.known = ir.Cleared(t.known, len(t.steps))
	const needed, number = 0, 1
	r.eachStep(func(s *uint32) { t.known[*s][needed] = 1 })
	count := 0
	for i := len(t.steps) - 1; i >= 0; i-- {
		if all, n := operands(&t.steps[i]); t.known[i][needed] != 0 {
			count++
			for _, s := range all[:n] {
				t.known[*s][needed] = 1
			}
		}
	}
	if count == 0 {
		return nil
	}
	out := make([]reflection.Step, 0, count)
	for i := range t.steps {
		if all, n := operands(&t.steps[i]); t.known[i][needed] != 0 {
			for _, s := range all[:n] {
				*s = uint32(t.known[*s][number])
			}
			t.known[i][number], out = step(len(out)), append(out, t.steps[i])
		}
	}
	r.eachStep(func(s *uint32) { *s = uint32(t.known[*s][number]) })
	return out
}

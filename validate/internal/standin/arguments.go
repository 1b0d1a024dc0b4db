package standin

import (
	"iter"
	"maps"
	"slices"

	"github.com/wavelift/wavelift/isa"
)

// routine is the code of one of the library's routines, or empty.
type routine struct {
	arch isa.Arch
	wave isa.Wave
	code []byte
}

func (r routine) instructions() iter.Seq[isa.Inst] {
	return func(yield func(isa.Inst) bool) {
		var inst isa.Inst
		for code := r.code; len(code) > 0 && isa.Decode(r.arch, r.wave, code, &inst) == nil && yield(inst); {
			code = code[inst.Size:]
		}
	}
}

// readsFirst reports whether the first instruction to name a VGPR reads it.
func (r routine) readsFirst(reg isa.Reg) bool {
	names := func(o isa.Operand) bool {
		return o.Kind == isa.Vector && !o.Acc && reg >= o.Reg && reg-o.Reg < isa.Reg(o.Width)
	}
	for inst := range r.instructions() {
		written := names(inst.Args[isa.Dst])
		inst.Args[isa.Dst] = isa.Operand{}
		if read := slices.ContainsFunc(inst.Args[:], names); read || written {
			return read && !r.spillsScalars(reg)
		}
	}
	return false
}

// spillsScalars reports whether the routine keeps scalars in the lanes of a VGPR, which it saves first as if that were an argument.
func (r routine) spillsScalars(reg isa.Reg) bool {
	for inst := range r.instructions() {
		if inst.Op == isa.VWritelaneB32 && inst.Args[isa.Dst].Reg == reg {
			return true
		}
	}
	return false
}

// firstVGPRs is where a routine's arguments arrive if none was dropped.
func firstVGPRs(n int) (words []isa.Operand) {
	for reg := range isa.Reg(n) {
		words = append(words, vgpr(reg))
	}
	return words
}

// arguments says where each of the n words of a routine's arguments is on entry, or gives nil if that is not known.
// A word that the compiler has dropped is a literal. That shows only in a routine that is not optimised: it
// starts by storing all of its arguments in its frame, in order.
func (r routine) arguments(n int) []isa.Operand {
	if r.readsFirst(isa.Reg(n - 1)) {
		return firstVGPRs(n)
	}
	held, frame := registers{}, map[int32]isa.Operand{}
	for _, word := range firstVGPRs(n) {
		if !r.spillsScalars(word.Reg) {
			held[word] = word
		}
	}
	for inst := range r.instructions() {
		if len(frame) >= n || inst.Op == isa.SSwappcB64 {
			break
		}
		if slices.Contains(frameStores, inst.Op) {
			for i := range inst.Args[isa.Data].Width {
				if word, known := held.word(inst.Args[isa.Data], i); known {
					frame[inst.Offset+4*int32(i)] = word
				}
			}
		}
		held.follow(&inst)
	}
	var words []isa.Operand
	for _, offset := range slices.Sorted(maps.Keys(frame)) {
		words = append(words, frame[offset])
	}
	passed := slices.DeleteFunc(slices.Clone(words), func(o isa.Operand) bool { return o.Kind == isa.Literal })
	if len(words) != n || !slices.Equal(passed, firstVGPRs(len(passed))) {
		return nil
	}
	return words
}

var (
	frameStores = []isa.Op{isa.BufferStoreDword, isa.ScratchStoreDword, isa.ScratchStoreDwordx2, isa.ScratchStoreDwordx3, isa.ScratchStoreDwordx4}
	moves       = []isa.Op{isa.VMovB32, isa.VMovB64, isa.SMovB32, isa.SMovB64}
)

// registers has, for each register that holds one, a literal or the VGPR in which an argument arrived.
type registers map[isa.Operand]isa.Operand

func nth(o isa.Operand, i uint8) isa.Operand {
	return isa.Operand{Kind: o.Kind, Acc: o.Acc, Reg: o.Reg + isa.Reg(i)}
}

// word gives a word of an operand.
func (held registers) word(o isa.Operand, i uint8) (word isa.Operand, known bool) {
	switch {
	case i == 0 && (o.Kind == isa.InlineInt || o.Kind == isa.Literal):
		return literal(o.Value), true
	case o.Kind == isa.InlineInt:
		return literal(uint32(int32(o.Value) >> 31)), true
	}
	word, known = held[nth(o, i)]
	return word, known
}

// follow takes note of what an instruction writes.
func (held registers) follow(inst *isa.Inst) {
	to, written := inst.Args[isa.Dst], registers{}
	for i := range to.Width {
		if word, known := held.word(inst.Args[isa.Src0], i); known && slices.Contains(moves, inst.Op) {
			written[nth(to, i)] = word
		}
	}
	for i := range to.Width {
		delete(held, nth(to, i))
	}
	maps.Copy(held, written)
}

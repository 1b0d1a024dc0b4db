package oracle

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// A scalarOp is a scalar instruction's inputs. A source is extended as its kind says.
type scalarOp struct {
	*Machine
	a, b, old uint64
	// size is the width of the first source.
	size int
}

// scalar defines instructions with the given kinds of result and sources.
func scalar(names string, compute func(scalarOp) uint64, dst, a, b kind) {
	define(names, func(m *Machine, inst *isa.Inst) Result {
		source := func(role isa.Role, k kind) uint64 {
			o := &inst.Args[role]
			x := m.read(inst, o, k, 0)
			switch {
			case o.Kind == isa.Immediate && k.signed:
				return uint64(inst.SImm16)
			case o.Kind == isa.Immediate:
				return uint64(uint16(inst.SImm16))
			case k.signed:
				return uint64(extend(x, k.bits))
			}
			return x
		}
		x := compute(scalarOp{m, source(isa.Src0, a), source(isa.Src1, b), source(isa.Dst, dst), a.bits})
		if dst.bits != 0 {
			m.setScalars(inst.Args[isa.Dst].Reg, dst.bits, x)
		}
		return Result{}
	})
}

// scalarAlike defines instructions whose operands all have the kind that ends the mnemonic.
func scalarAlike(names string, compute func(scalarOp) uint64) {
	for name := range strings.FieldsSeq(names) {
		k := kindOf(name)
		scalar(name, compute, k, k, k)
	}
}

// nonZero sets SCC by whether the result is not zero.
func (s scalarOp) nonZero(x uint64) uint64 {
	s.SCC = x&ones(s.size) != 0
	return x
}

// carries sets SCC by whether an unsigned result is past 32 bits, or below zero.
func (s scalarOp) carries(x uint64) uint64 {
	s.SCC = x>>32 != 0
	return x
}

// overflows sets SCC by whether a signed result is past 32 bits.
func (s scalarOp) overflows(x uint64) uint64 {
	s.SCC = int64(x) != int64(int32(x))
	return x
}

func (s scalarOp) picks(first bool) uint64 {
	if s.SCC = first; first {
		return s.a
	}
	return s.b
}

func (s scalarOp) count(x uint64) int { return int(x) & (s.size - 1) }

func magnitude(x int64) uint64 { return uint64(max(x, -x)) }

// firstOne returns the number of zeros below the lowest set bit, or -1.
func firstOne(x uint64) uint64 {
	if x == 0 {
		return ones(64)
	}
	return uint64(bits.TrailingZeros64(x))
}

// leadingZeros returns the number of zeros above the highest set bit of size bits, or -1.
func leadingZeros(x uint64, size int) uint64 { return firstOne(bits.Reverse64(x) >> (64 - size)) }

// leadingSigns is like leadingZeros for the bits that equal the sign.
func leadingSigns(x int64, size int) uint64 { return leadingZeros(uint64(x^x>>63), size) }

// bitField returns size bits of x from offset on, extended as x is.
func bitField(x uint64, signed bool, offset, size int) uint64 {
	switch size = min(size, 64); {
	case size == 0:
		return 0
	case signed:
		return uint64(extend(uint64(int64(x)>>offset), size))
	}
	return x >> offset & ones(size)
}

func init() {
	defineScalarArithmetic()
	defineScalarLogic()
	defineScalarBits()
	defineScalarCompares()
}

func defineScalarArithmetic() {
	scalarAlike("s_add_u32", func(s scalarOp) uint64 { return s.carries(s.a + s.b) })
	scalarAlike("s_sub_u32", func(s scalarOp) uint64 { return s.carries(s.a - s.b) })
	scalarAlike("s_addc_u32", func(s scalarOp) uint64 { return s.carries(s.a + s.b + bit(s.SCC)) })
	scalarAlike("s_subb_u32", func(s scalarOp) uint64 { return s.carries(s.a - s.b - bit(s.SCC)) })
	scalarAlike("s_add_i32 s_addk_i32", func(s scalarOp) uint64 { return s.overflows(s.a + s.b) })
	scalarAlike("s_sub_i32", func(s scalarOp) uint64 { return s.overflows(s.a - s.b) })
	for n := 1; n <= 4; n++ {
		scalarAlike(fmt.Sprintf("s_lshl%d_add_u32", n), func(s scalarOp) uint64 { return s.carries(s.a<<n + s.b) })
	}
	scalarAlike("s_add_nc_u64", func(s scalarOp) uint64 { return s.a + s.b })
	scalarAlike("s_sub_nc_u64", func(s scalarOp) uint64 { return s.a - s.b })
	scalarAlike("s_mul_i32 s_mulk_i32 s_mul_u64", func(s scalarOp) uint64 { return s.a * s.b })
	scalarAlike("s_mul_hi_i32 s_mul_hi_u32", func(s scalarOp) uint64 { return s.a * s.b >> 32 })
	scalarAlike("s_min_i32 s_min_u32", func(s scalarOp) uint64 { return s.picks(int64(s.a) < int64(s.b)) })
	scalarAlike("s_max_i32 s_max_u32", func(s scalarOp) uint64 { return s.picks(int64(s.a) > int64(s.b)) })
	scalarAlike("s_abs_i32", func(s scalarOp) uint64 { return s.nonZero(magnitude(int64(s.a))) })
	scalarAlike("s_absdiff_i32", func(s scalarOp) uint64 { return s.nonZero(magnitude(extend(s.a-s.b, 32))) })

	scalarAlike("s_mov_b32 s_mov_b64 s_movk_i32", func(s scalarOp) uint64 { return s.a })
	scalarAlike("s_cselect_b32 s_cselect_b64", func(s scalarOp) uint64 { return s.picks(s.SCC) })
	scalarAlike("s_cmov_b32 s_cmov_b64 s_cmovk_i32", func(s scalarOp) uint64 {
		s.b = s.old
		return s.picks(s.SCC)
	})
}

func defineScalarLogic() {
	for name, logic := range map[string]func(a, b uint64) uint64{
		"and":   func(a, b uint64) uint64 { return a & b },
		"or":    func(a, b uint64) uint64 { return a | b },
		"xor":   func(a, b uint64) uint64 { return a ^ b },
		"nand":  func(a, b uint64) uint64 { return ^(a & b) },
		"nor":   func(a, b uint64) uint64 { return ^(a | b) },
		"xnor":  func(a, b uint64) uint64 { return ^(a ^ b) },
		"andn1": func(a, b uint64) uint64 { return ^a & b },
		"andn2": func(a, b uint64) uint64 { return a & ^b },
		"orn1":  func(a, b uint64) uint64 { return ^a | b },
		"orn2":  func(a, b uint64) uint64 { return a | ^b },
	} {
		sizes := func(form string) string { return fmt.Sprintf("s_%[1]s%[2]s_b32 s_%[1]s%[2]s_b64", name, form) }
		writeExec := func(s scalarOp) (before, after uint64) {
			before = s.scalars(isa.ExecLo, s.size)
			after = s.nonZero(logic(s.a, before))
			s.setScalars(isa.ExecLo, s.size, after)
			return before, after
		}
		scalarAlike(sizes("_saveexec"), func(s scalarOp) uint64 { before, _ := writeExec(s); return before })
		if strings.HasPrefix(name, "andn") {
			scalarAlike(sizes("_wrexec"), func(s scalarOp) uint64 { _, after := writeExec(s); return after })
		}
		if !strings.HasSuffix(name, "1") {
			scalarAlike(sizes(""), func(s scalarOp) uint64 { return s.nonZero(logic(s.a, s.b)) })
		}
	}
	scalarAlike("s_not_b32 s_not_b64", func(s scalarOp) uint64 { return s.nonZero(^s.a) })
}

func defineScalarBits() {
	for _, k := range []kind{u32, u64} {
		signed := kind{bits: k.bits, signed: true}
		sized := func(stem string) string { return fmt.Sprint(stem, k.bits) }
		place := func(x uint64) int { return int(x) & (k.bits - 1) }

		scalar(sized("s_lshl_b"), func(s scalarOp) uint64 { return s.nonZero(s.a << place(s.b)) }, k, k, u32)
		scalar(sized("s_lshr_b"), func(s scalarOp) uint64 { return s.nonZero(s.a >> place(s.b)) }, k, k, u32)
		scalar(sized("s_ashr_i"), func(s scalarOp) uint64 { return s.nonZero(uint64(int64(s.a) >> place(s.b))) }, k, signed, u32)
		for stem, from := range map[string]kind{"s_bfe_u": k, "s_bfe_i": signed} {
			scalar(sized(stem), func(s scalarOp) uint64 {
				return s.nonZero(bitField(s.a, from.signed, place(s.b), int(s.b>>16&127)))
			}, k, from, u32)
		}
		scalar(sized("s_bfm_b"), func(s scalarOp) uint64 { return ones(place(s.a)) << place(s.b) }, k, u32, u32)
		scalar(sized("s_bitset0_b"), func(s scalarOp) uint64 { return s.old &^ (1 << place(s.a)) }, k, u32, u32)
		scalar(sized("s_bitset1_b"), func(s scalarOp) uint64 { return s.old | 1<<place(s.a) }, k, u32, u32)

		scalar(sized("s_bcnt0_i32_b"), func(s scalarOp) uint64 { return s.nonZero(uint64(k.bits - bits.OnesCount64(s.a))) }, i32, k, k)
		scalar(sized("s_bcnt1_i32_b"), func(s scalarOp) uint64 { return s.nonZero(uint64(bits.OnesCount64(s.a))) }, i32, k, k)
		scalar(sized("s_ff0_i32_b"), func(s scalarOp) uint64 { return firstOne(^s.a & ones(k.bits)) }, i32, k, k)
		scalar(sized("s_ff1_i32_b"), func(s scalarOp) uint64 { return firstOne(s.a) }, i32, k, k)
		scalar(sized("s_flbit_i32_b"), func(s scalarOp) uint64 { return leadingZeros(s.a, k.bits) }, i32, k, k)
	}
	signs := func(s scalarOp) uint64 { return leadingSigns(int64(s.a), s.size) }
	scalar("s_flbit_i32", signs, i32, i32, i32)
	scalar("s_flbit_i32_i64", signs, i32, i64, i64)
	scalarAlike("s_brev_b32 s_brev_b64", func(s scalarOp) uint64 { return bits.Reverse64(s.a) >> (64 - s.size) })
	scalar("s_sext_i32_i8", func(s scalarOp) uint64 { return uint64(extend(s.a, 8)) }, i32, u32, u32)
	scalar("s_sext_i32_i16", func(s scalarOp) uint64 { return uint64(extend(s.a, 16)) }, i32, u32, u32)
	scalar("s_pack_ll_b32_b16", func(s scalarOp) uint64 { return s.a&0xffff | s.b<<16 }, u32, u32, u32)
	scalar("s_pack_lh_b32_b16", func(s scalarOp) uint64 { return s.a&0xffff | s.b&^0xffff }, u32, u32, u32)
	scalar("s_pack_hl_b32_b16", func(s scalarOp) uint64 { return s.a>>16 | s.b<<16 }, u32, u32, u32)
	scalar("s_pack_hh_b32_b16", func(s scalarOp) uint64 { return s.a>>16 | s.b&^0xffff }, u32, u32, u32)

	scalarAlike("s_wqm_b32 s_wqm_b64", func(s scalarOp) uint64 { return s.nonZero(regroup(s.a, 4, 4)) })
	scalarAlike("s_quadmask_b32 s_quadmask_b64", func(s scalarOp) uint64 { return s.nonZero(regroup(s.a, 4, 1)) })
	scalar("s_bitreplicate_b64_b32", func(s scalarOp) uint64 { return regroup(s.a, 1, 2) }, u64, u32, u32)
}

// regroup sets a group of to bits for each group of from bits that is not zero.
func regroup(x uint64, from, to int) uint64 {
	var result uint64
	for i := 0; x != 0; i, x = i+1, x>>from {
		if x&ones(from) != 0 {
			result |= ones(to) << (i * to)
		}
	}
	return result
}

func defineScalarCompares() {
	for name, outcomes := range map[string]order{
		"eq": equal, "lg": less | greater, "lt": less, "le": less | equal, "gt": greater, "ge": greater | equal,
	} {
		names := fmt.Sprintf("s_cmp_%[1]s_i32 s_cmp_%[1]s_u32 s_cmpk_%[1]s_i32 s_cmpk_%[1]s_u32", name)
		if name == "eq" || name == "lg" {
			names += " s_cmp_" + name + "_u64"
		}
		for name := range strings.FieldsSeq(names) {
			k := kindOf(name)
			scalar(name, func(s scalarOp) uint64 { return s.picks(outcomes&orderOf(int64(s.a), int64(s.b)) != 0) }, kind{}, k, k)
		}
	}
	for want := range uint64(2) {
		for _, k := range []kind{u32, u64} {
			scalar(fmt.Sprintf("s_bitcmp%d_b%d", want, k.bits), func(s scalarOp) uint64 {
				return s.picks(s.a>>s.count(s.b)&1 == want)
			}, kind{}, k, u32)
		}
	}
}

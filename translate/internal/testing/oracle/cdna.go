package oracle

import "github.com/wavelift/wavelift/isa"

// Register returns dword n of a vector operand, in every lane.
func (m *Machine) Register(o *isa.Operand, n int) *[64]uint32 {
	if !o.Acc {
		return &m.Vectors[int(o.Reg)+n]
	}
	if m.accumulators == nil {
		m.accumulators = new([256][64]uint32)
	}
	return &m.accumulators[int(o.Reg)+n]
}

// wordOf returns one of the two dwords of a packed 32-bit source. Of a constant, no manual gives the second.
func (l *lane) wordOf(n int, second bool) uint64 {
	o := &l.inst.Args[isa.Src0+isa.Role(n)]
	if !o.IsConstant() {
		return l.whole(n, u64) >> (32 * bit(second)) & ones(32)
	}
	x := l.whole(n, u32)
	l.open = l.open || second && x != 0
	return x
}

// pairedSource is source for an operation on two dwords at a time.
func (l *lane) pairedSource(n int) uint64 {
	selection, neg := l.inst.OpSel, l.inst.Args[isa.Src0+isa.Role(n)].Neg
	if l.part == 1 {
		selection, neg = l.inst.OpSelHi, l.inst.NegHi>>n&1 != 0
	}
	return l.wordOf(n, selection>>n&1 != 0) ^ bit(neg)<<31
}

func init() {
	alike("v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32 v_mov_b64", 1, func(l *lane) value { return value{bits: l.u(0)} })
	alike("v_fmac_f64", 3, func(l *lane) value { return l.fma(l.f(0), l.f(1), l.f(2)) })
	vector("v_lshl_add_u64", func(l *lane) value {
		return value{bits: l.u(0)<<[8]int{0, 1, 2, 3, 4}[l.u(1)%8] + l.u(2)}
	}, u64, u64, u32, u64)

	paired := func(name string, k kind, n int, compute func(*lane) value) {
		define(name, (&meaning{dst: k, src: []kind{k, k, k}[:n], shape: words, compute: compute}).run)
	}
	paired("v_pk_add_f32", f32, 2, func(l *lane) value { return l.add(l.f(0), l.f(1)) })
	paired("v_pk_mul_f32", f32, 2, func(l *lane) value { return l.multiply(l.f(0), l.f(1)) })
	paired("v_pk_fma_f32", f32, 3, func(l *lane) value { return l.fma(l.f(0), l.f(1), l.f(2)) })
	paired("v_pk_mov_b32", u32, 2, func(l *lane) value {
		// No manual says what a move makes of these.
		l.open = l.open || l.inst.Clamp || l.inst.NegHi != 0 || l.inst.Args[isa.Src0].Neg || l.inst.Args[isa.Src1].Neg
		return value{bits: l.wordOf(l.part, l.inst.OpSel>>l.part&1 != 0)}
	})
}

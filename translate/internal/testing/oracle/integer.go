package oracle

import (
	"math/big"
	"math/bits"
	"strconv"

	"github.com/wavelift/wavelift/isa"
)

// screenPartitions is the table of v_screen_partition_4se_b32, a hex digit for each index.
const screenPartitions = "" +
	"137f5fff7ffffffff26efafffbffffffdf4cff5fffdfffff9bf8fffafffeffff" +
	"ffff4cdf6fffeffffffff89bf99ffdffffff7f13ff9fffbfffff6ef26ff6fff7" +
	"bfffffff23bfaffff7fffffff19df5ffffefffffef8cffaffffdffff67f4fff5" +
	"9fffdfffffff8ceff66ffefffffff467ff6fff7fffffbf239ff9fffbffff9df1"

// wrapped is a result that the clamp bit does not change.
func wrapped[T int | int64 | uint64](x T) value { return value{bits: uint64(x)} }

// limited returns the number of a kind, at most 32 bits wide, that is nearest to x.
func limited(x int64, k kind) int64 {
	if k.signed {
		return min(max(x, -1<<(k.bits-1)), 1<<(k.bits-1)-1)
	}
	return min(max(x, 0), 1<<k.bits-1)
}

// integer is a result that saturates under the clamp bit.
func (l *lane) integer(x int64) value {
	if l.inst.Clamp {
		x = limited(x, l.dst)
	}
	return wrapped(x)
}

// sum returns source a plus or minus source b. One that writes a carry is
// unsigned, whatever its name, and takes a carry in if it has three sources.
func sum(a, b int, sign int64) func(*lane) value {
	return func(l *lane) value {
		if l.inst.Args[isa.SDst].Kind == isa.None {
			return l.integer(l.i(a) + sign*l.i(b))
		}
		x := int64(l.u(a)) + sign*int64(l.u(b)+bit(len(l.src) == 3 && l.maskIn(isa.Src2)))
		l.maskOut = x>>32 != 0
		if l.inst.Clamp {
			x = limited(x, u32)
		}
		return wrapped(x)
	}
}

func (l *lane) product24() int64 {
	return int64(bitField(l.u(0), l.dst.signed, 0, 24) * bitField(l.u(1), l.dst.signed, 0, 24))
}

// multiplyAdd64 works in 65 bits, the highest of which is the carry.
func multiplyAdd64(l *lane) value {
	x, addend := big.NewInt(l.i(0)), new(big.Int).SetUint64(l.u(2))
	lo, hi := new(big.Int), new(big.Int).SetUint64(ones(64))
	if l.dst.signed {
		addend, lo, hi = big.NewInt(l.i(2)), big.NewInt(-1<<63), big.NewInt(1<<63-1)
	}
	x.Add(x.Mul(x, big.NewInt(l.i(1))), addend)
	l.maskOut = x.Bit(64) != 0
	if l.inst.Clamp && x.Cmp(lo) < 0 {
		x = lo
	} else if l.inst.Clamp && x.Cmp(hi) > 0 {
		x = hi
	}
	return wrapped(x.And(x, new(big.Int).SetUint64(ones(64))).Uint64())
}

func init() {
	defineIntegerArithmetic()
	defineShifts()
	defineBitwise()
	defineBytewise()
}

func defineIntegerArithmetic() {
	alike("v_add_u16 v_add_i16 v_add_u32 v_add_i32 v_add_co_u32 v_add_nc_u16 v_add_nc_i16 v_add_nc_u32 v_add_nc_i32 "+
		"v_pk_add_u16 v_pk_add_i16", 2, sum(0, 1, 1))
	alike("v_sub_u16 v_sub_i16 v_sub_u32 v_sub_i32 v_sub_co_u32 v_sub_nc_u16 v_sub_nc_i16 v_sub_nc_u32 v_sub_nc_i32 "+
		"v_pk_sub_u16 v_pk_sub_i16", 2, sum(0, 1, -1))
	alike("v_subrev_u16 v_subrev_u32 v_subrev_i32 v_subrev_co_u32 v_subrev_nc_u32", 2, sum(1, 0, -1))
	alike("v_addc_u32 v_addc_co_u32 v_add_co_ci_u32", 3, sum(0, 1, 1))
	alike("v_subb_u32 v_subb_co_u32 v_sub_co_ci_u32", 3, sum(0, 1, -1))
	alike("v_subbrev_u32 v_subbrev_co_u32 v_subrev_co_ci_u32", 3, sum(1, 0, -1))
	alike("v_add3_u32", 3, func(l *lane) value { return wrapped(l.u(0) + l.u(1) + l.u(2)) })

	multiplyAdd := func(l *lane) value { return l.integer(l.i(0)*l.i(1) + l.i(2)) }
	alike("v_mul_lo_u16 v_pk_mul_lo_u16", 2, func(l *lane) value { return l.integer(l.i(0) * l.i(1)) })
	alike("v_mul_lo_u32 v_mul_lo_i32", 2, func(l *lane) value { return wrapped(l.u(0) * l.u(1)) })
	alike("v_mul_hi_u32 v_mul_hi_i32", 2, func(l *lane) value { return wrapped(l.i(0) * l.i(1) >> 32) })
	alike("v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16 v_pk_mad_u16 v_pk_mad_i16", 3, multiplyAdd)
	vector("v_mad_u32_u16", multiplyAdd, u32, u16, u16, u32)
	vector("v_mad_i32_i16", multiplyAdd, i32, i16, i16, i32)
	vector("v_mad_u64_u32", multiplyAdd64, u64, u32, u32, u64)
	vector("v_mad_i64_i32", multiplyAdd64, i64, i32, i32, i64)
	for suffix, k := range map[string]kind{"u32_u24": u32, "i32_i24": i32} {
		vector("v_mul_"+suffix, func(l *lane) value { return l.integer(l.product24()) }, k, k, k)
		vector("v_mul_hi_"+suffix, func(l *lane) value { return wrapped(l.product24() >> 32) }, k, k, k)
		vector("v_mad_"+suffix, func(l *lane) value { return l.integer(l.product24() + l.i(2)) }, k, k, k, k)
	}

	alike("v_min_u16 v_min_i16 v_min_u32 v_min_i32 v_pk_min_u16 v_pk_min_i16", 2, func(l *lane) value { return wrapped(min(l.i(0), l.i(1))) })
	alike("v_max_u16 v_max_i16 v_max_u32 v_max_i32 v_pk_max_u16 v_pk_max_i16", 2, func(l *lane) value { return wrapped(max(l.i(0), l.i(1))) })
	alike("v_min3_u16 v_min3_i16 v_min3_u32 v_min3_i32", 3, func(l *lane) value { return wrapped(min(l.i(0), l.i(1), l.i(2))) })
	alike("v_max3_u16 v_max3_i16 v_max3_u32 v_max3_i32", 3, func(l *lane) value { return wrapped(max(l.i(0), l.i(1), l.i(2))) })
	alike("v_minmax_u32 v_minmax_i32", 3, func(l *lane) value { return wrapped(max(min(l.i(0), l.i(1)), l.i(2))) })
	alike("v_maxmin_u32 v_maxmin_i32", 3, func(l *lane) value { return wrapped(min(max(l.i(0), l.i(1)), l.i(2))) })
	alike("v_med3_u16 v_med3_i16 v_med3_u32 v_med3_i32", 3, func(l *lane) value {
		a, b, c := l.i(0), l.i(1), l.i(2)
		return wrapped(a + b + c - min(a, b, c) - max(a, b, c))
	})
}

func defineShifts() {
	// The reversed shifts take their count first.
	shift := func(names []string, reversed bool, by func(l *lane, source, count int) value) {
		for _, name := range names {
			k := kindOf(name)
			m, source, count := &meaning{dst: k, src: []kind{k, {bits: min(k.bits, 32)}}}, 0, 1
			if reversed {
				m.src[0], m.src[1], source, count = m.src[1], m.src[0], 1, 0
			}
			if name[:5] == "v_pk_" {
				m.shape = packed
			}
			m.compute = func(l *lane) value { return by(l, source, int(l.u(count))&(k.bits-1)) }
			define(name, m.run)
		}
	}
	left := func(l *lane, source, count int) value { return wrapped(l.u(source) << count) }
	right := func(l *lane, source, count int) value {
		return wrapped(bitField(uint64(l.i(source)), l.dst.signed, count, 64))
	}
	shift([]string{"v_lshl_b32", "v_lshl_b64"}, false, left)
	shift([]string{"v_lshr_b32", "v_lshr_b64", "v_ashr_i32", "v_ashr_i64"}, false, right)
	shift([]string{"v_lshlrev_b16", "v_lshlrev_b32", "v_lshlrev_b64", "v_pk_lshlrev_b16"}, true, left)
	shift([]string{"v_lshrrev_b16", "v_lshrrev_b32", "v_lshrrev_b64", "v_pk_lshrrev_b16"}, true, right)
	shift([]string{"v_ashrrev_i16", "v_ashrrev_i32", "v_ashrrev_i64", "v_pk_ashrrev_i16"}, true, right)

	alike("v_lshl_add_u32", 3, func(l *lane) value { return wrapped(l.u(0)<<(l.u(1)&31) + l.u(2)) })
	alike("v_add_lshl_u32", 3, func(l *lane) value { return wrapped((l.u(0) + l.u(1)) << (l.u(2) & 31)) })
	alike("v_lshl_or_b32", 3, func(l *lane) value { return wrapped(l.u(0)<<(l.u(1)&31) | l.u(2)) })
	alike("v_alignbit_b32", 3, func(l *lane) value { return wrapped((l.u(0)<<32 | l.u(1)) >> (l.alignment() & 31)) })
	// The manuals give the count five bits; Mesa measured two.
	alike("v_alignbyte_b32", 3, func(l *lane) value { return wrapped((l.u(0)<<32 | l.u(1)) >> (8 * (l.alignment() & 3))) })
}

// alignment returns the count of v_alignbit or v_alignbyte, which can be in either half.
func (l *lane) alignment() uint64 { return l.source(2, u16) }

func defineBitwise() {
	alike("v_mov_b32 v_mov_b16", 1, func(l *lane) value { return wrapped(l.u(0)) })
	alike("v_cndmask_b32 v_cndmask_b16", 2, func(l *lane) value { return wrapped(l.u(int(bit(l.maskIn(isa.Src2))))) })
	alike("v_not_b32 v_not_b16", 1, func(l *lane) value { return wrapped(^l.u(0)) })
	alike("v_and_b32 v_and_b16", 2, func(l *lane) value { return wrapped(l.u(0) & l.u(1)) })
	alike("v_or_b32 v_or_b16", 2, func(l *lane) value { return wrapped(l.u(0) | l.u(1)) })
	alike("v_xor_b32 v_xor_b16", 2, func(l *lane) value { return wrapped(l.u(0) ^ l.u(1)) })
	alike("v_xnor_b32", 2, func(l *lane) value { return wrapped(^(l.u(0) ^ l.u(1))) })
	alike("v_or3_b32", 3, func(l *lane) value { return wrapped(l.u(0) | l.u(1) | l.u(2)) })
	alike("v_xor3_b32", 3, func(l *lane) value { return wrapped(l.u(0) ^ l.u(1) ^ l.u(2)) })
	alike("v_and_or_b32", 3, func(l *lane) value { return wrapped(l.u(0)&l.u(1) | l.u(2)) })
	alike("v_xad_u32", 3, func(l *lane) value { return wrapped((l.u(0) ^ l.u(1)) + l.u(2)) })
	alike("v_bfi_b32", 3, func(l *lane) value { return wrapped(l.u(0)&l.u(1) | ^l.u(0)&l.u(2)) })
	alike("v_bfm_b32", 2, func(l *lane) value { return wrapped(ones(int(l.u(0)&31)) << (l.u(1) & 31)) })
	alike("v_bfe_u32 v_bfe_i32", 3, func(l *lane) value {
		return wrapped(bitField(uint64(l.i(0)), l.dst.signed, int(l.u(1)&31), int(l.u(2)&31)))
	})
	alike("v_bfrev_b32", 1, func(l *lane) value { return wrapped(bits.Reverse64(l.u(0)) >> 32) })
	alike("v_bcnt_u32_b32", 2, func(l *lane) value { return wrapped(uint64(bits.OnesCount64(l.u(0))) + l.u(1)) })
	alike("v_ffbl_b32", 1, func(l *lane) value { return wrapped(firstOne(l.u(0))) })
	alike("v_ffbh_u32", 1, func(l *lane) value { return wrapped(leadingZeros(l.u(0), 32)) })
	alike("v_ffbh_i32", 1, func(l *lane) value { return wrapped(leadingSigns(l.i(0), 32)) })
	for name, first := range map[string]int{"v_mbcnt_lo_u32_b32": 0, "v_mbcnt_hi_u32_b32": 32} {
		alike(name, 2, func(l *lane) value { return wrapped(uint64(bits.OnesCount64(l.u(0)<<first&ones(l.index))) + l.u(1)) })
	}
	alike("v_screen_partition_4se_b32", 1, func(l *lane) value {
		x, _ := strconv.ParseUint(screenPartitions[l.u(0)&255:][:1], 16, 8)
		return wrapped(x)
	})
}

// differences sums the distances between the fields of two dwords. If it is
// masked, fields of b that are zero are left out.
func differences(a, b uint64, size int, masked bool) int64 {
	var total int64
	for offset := 0; offset < 32; offset += size {
		x, y := int64(a>>offset&ones(size)), int64(b>>offset&ones(size))
		if y != 0 || !masked {
			total += max(x-y, y-x)
		}
	}
	return total
}

func defineBytewise() {
	for name, size := range map[string]int{"v_sad_u8": 8, "v_msad_u8": 8, "v_sad_u16": 16, "v_sad_u32": 32} {
		vector(name, func(l *lane) value {
			return l.integer(differences(l.u(0), l.u(1), size, name == "v_msad_u8") + l.i(2))
		}, u32, u32, u32, u32)
	}
	vector("v_sad_hi_u8", func(l *lane) value { return l.integer(differences(l.u(0), l.u(1), 8, false)<<16 + l.i(2)) }, u32, u32, u32, u32)
	for name, masked := range map[string]bool{"v_qsad_pk_u16_u8": false, "v_mqsad_pk_u16_u8": true} {
		vector(name, func(l *lane) value {
			var result uint64
			for i := range 4 {
				x := differences(l.u(0)>>(8*i), l.u(1), 8, masked) + int64(l.u(2)>>(16*i)&0xffff)
				if l.inst.Clamp {
					x = limited(x, u16)
				}
				result |= uint64(x&0xffff) << (16 * i)
			}
			return wrapped(result)
		}, u64, u64, u32, u64)
	}
	define("v_mqsad_u32_u8", (&meaning{dst: u32, src: []kind{u64, u32}, shape: quad, compute: func(l *lane) value {
		addend := l.Vectors[int(l.inst.Args[isa.Src2].Reg)+l.part][l.index]
		return l.integer(differences(l.u(0)>>(8*l.part), l.u(1), 8, true) + int64(addend))
	}}).run)

	bytewise := func(name string, each func(l *lane, offset int) uint64) {
		vector(name, func(l *lane) value {
			return wrapped(each(l, 0) | each(l, 8)<<8 | each(l, 16)<<16 | each(l, 24)<<24)
		}, u32, u32, u32, u32)
	}
	bytewise("v_lerp_u8", func(l *lane, offset int) uint64 {
		return (l.u(0)>>offset&255 + l.u(1)>>offset&255 + l.u(2)>>offset&1) >> 1
	})
	bytewise("v_perm_b32", func(l *lane, offset int) uint64 {
		switch bytes, selector := l.u(0)<<32|l.u(1), l.u(2)>>offset&255; {
		case selector < 8:
			return bytes >> (8 * selector) & 255
		case selector < 12:
			return bytes >> (16*(selector-8) + 15) & 1 * 255
		case selector == 12:
			return 0
		}
		return 255
	})
	vector("v_sat_pk_u8_i16", func(l *lane) value {
		u8 := kind{bits: 8}
		return wrapped(limited(extend(l.u(0), 16), u8) | limited(extend(l.u(0)>>16, 16), u8)<<8)
	}, u16, u32)
}

package lift

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// Most are real instructions of later architectures.
func TestUnknownMemoryWordsHaveNoMeaning(t *testing.T) {
	for _, mnemonic := range []string{
		"ds_load_2addr_b32", "ds_store_2addr_stride64_b64", "ds_storexchg_rtn_b32", "ds_cmpstore_b32", "ds_pk_add_f32", "ds_add_f16",
		"ds_add_gs_reg_rtn", "ds_min_num_f32", "ds_param_load", "ds_read_b64_tr_b16",
		"global_atomic_ordered_add_b64", "global_store_lds_dword", "global_load_tr_b128",
		"global_store_block", "buffer_load_lds_b32", "s_load_b256", "s_buffer_prefetch_data",
		// Known words that do not belong together.
		"s_store_b8", "ds_sub_f32", "global_atomic_add_u16", "ds_read2_b16", "flat_load_store_dword", "load_dword", "ds", "s", "",
	} {
		if readMnemonic(mnemonic).lift != nil {
			t.Errorf("%q has a meaning", mnemonic)
		}
	}
}

func TestMemoryWords(t *testing.T) {
	type summary struct {
		atomic                  ir.AtomicOp
		bytes, components, pair uint8
		signed, high            bool
	}
	for mnemonic, want := range map[string]summary{
		"ds_read2st64_b64":            {bytes: 8, pair: 64},
		"ds_read_i8_d16_hi":           {bytes: 1, signed: true, high: true},
		"ds_min_rtn_i64":              {atomic: ir.AtomicSMin, bytes: 8},
		"ds_cmpst_f32":                {atomic: ir.AtomicFCompareSwap, bytes: 4},
		"s_buffer_atomic_umax_x2":     {atomic: ir.AtomicUMax, bytes: 8},
		"tbuffer_load_format_d16_xyz": {components: 3},
		"ds_pk_add_rtn_bf16":          {atomic: ir.AtomicFAddBrains, bytes: 4},
		"flat_atomic_cond_sub_u32":    {atomic: ir.AtomicWrap, bytes: 4},
		"s_buffer_load_i16":           {bytes: 2, signed: true},
		"global_store_dwordx3":        {},
	} {
		m := readMnemonic(mnemonic)
		if got := (summary{m.atomic, m.bytes, m.components, m.pair, m.signed, m.high}); m.lift == nil || got != want {
			t.Errorf("%s: got %+v, want %+v and a meaning", mnemonic, got, want)
		}
	}
}

func TestImageWords(t *testing.T) {
	for mnemonic, known := range map[string]bool{
		"image_load": true, "image_load_mip_pck_sgn": true, "image_sample_c_cd_cl_o_g16": true, "image_atomic_fmin": true,
		"image_atomic_pk_add_f16": true, "image_atomic_add_flt": true, "image_atomic_pk_add": false, "image_atomic_min_int": false,
		"image_sample_nortn": false, "image_load_by2": false, "image_bvh8_intersect_ray": false,
		"image_atomic": false, "image_atomic_add_l": false, "image_load_add": false, "image_store_o": false, "image_gather4_pck": false,
	} {
		if got := readImageMnemonic(mnemonic).lift != nil; got != known {
			t.Errorf("%s has a meaning: %v, want %v", mnemonic, got, known)
		}
	}
}

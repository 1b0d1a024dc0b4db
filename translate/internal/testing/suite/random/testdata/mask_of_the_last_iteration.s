// {"Arch":"gfx1011","Wave":32,"Lanes":32,"Floats":192,"IEEE":true,"DX10Clamp":true,"Global":false,"LDS":false,"Scratch":false,"Exact":true,"Addressing":"paged","Seed":1098756}
// A lane that leaves the loop early has 0 in the mask of its last iteration, also where the loop has a second exit.
	v_mov_b32_e32 v8, 0xc0f0392b
	v_readlane_b32 s30, v8, s24
	s_mov_b32 s48, exec_lo
	v_and_b32_e32 v17, 7, v0
L1:
	v_cmp_gt_u32_e64 s32, 52, v0
	s_bitcmp1_b32 s30, 8
	s_cbranch_scc1 L3
	s_endpgm_ordered_ps_done
L3:
	v_lshrrev_b32_e32 v17, 1, v17
	v_cmp_ne_u32_e64 vcc_lo, 0, v17
	s_and_b32 exec_lo, exec_lo, vcc_lo
	s_cbranch_execnz L1
	s_mov_b32 exec_lo, s48
	v_cndmask_b32_e64 v4, 0, 9, s32
	v_xor_b32_e32 v8, v4, v8

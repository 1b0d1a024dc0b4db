// {"Arch":"gfx900","Wave":64,"Lanes":128,"Floats":192,"IEEE":false,"DX10Clamp":true,"Global":false,"LDS":false,"Scratch":false,"Exact":false,"Addressing":"direct","Seed":1040237}
// The second join must not be taken to lead back into the function, whose fork is over.
	s_getpc_b64 s[40:41]
	s_add_u32 s40, s40, lit(0x40) // to L10
	s_addc_u32 s41, s41, 0
	s_getpc_b64 s[42:43]
	s_add_u32 s42, s42, 0x60 // to L11
	s_addc_u32 s43, s43, 0
	s_bitcmp1_b32 s27, 3
	s_cselect_b64 s[40:41], s[40:41], s[42:43]
	s_swappc_b64 s[48:49], s[40:41]
	s_getpc_b64 s[40:41]
	s_add_u32 s40, s40, lit(0x14) // to L10
	s_addc_u32 s41, s41, 0
	s_swappc_b64 s[48:49], s[40:41]
	s_branch L12
L10:
	s_mov_b64 s[52:53], exec
	s_mov_b64 s[64:65], s[0:1]
	s_mov_b64 s[66:67], s[2:3]
	s_mov_b32 s54, 0
	v_cmp_ne_u32_e64 vcc, 0, v9
	s_cbranch_i_fork vcc, L13
	s_branch L14
L13:
L14:
	s_cbranch_join s54
	s_mov_b64 s[0:1], s[64:65]
	s_mov_b64 s[2:3], s[66:67]
	s_mov_b64 exec, s[52:53]
L11:
	s_setpc_b64 s[48:49]
L12:
	s_mov_b64 s[48:49], 0
	s_mov_b64 s[48:49], exec
	s_mov_b64 s[64:65], s[0:1]
	s_mov_b64 s[66:67], s[2:3]
	s_mov_b32 s50, 0
	v_cmp_lt_u32_e64 s[34:35], 1, v12
	s_cbranch_i_fork s[34:35], L16
	s_branch L17
L16:
L17:
	s_cbranch_join s50
	s_mov_b64 s[0:1], s[64:65]
	s_mov_b64 s[2:3], s[66:67]
	s_mov_b64 exec, s[48:49]

// {"Arch":"gfx942","Wave":64,"Lanes":64,"Floats":240,"IEEE":false,"DX10Clamp":true,"Global":true,"LDS":true,"Scratch":true,"Exact":false,"Addressing":"direct","Seed":1075677}
// The low bits of M0 do not count, so this fills the row at byte 8.
	s_mov_b32 m0, 1
	scratch_load_lds_dword off, s42 offset:8

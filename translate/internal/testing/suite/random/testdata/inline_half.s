// {"Arch":"gfx700","Wave":64,"Lanes":64,"Floats":240,"IEEE":true,"DX10Clamp":true,"Global":false,"LDS":false,"Scratch":false,"Exact":false,"Addressing":"direct","Seed":1032091}
// Before there was 16-bit arithmetic, an inline float is an f32 in any narrow operand.
	.long 0x7e1016f0 // v_cvt_f32_f16 v8, 0.5

// Every way for code and data to name an address, in a kernel without metadata.
	.text
	.globl	start
	.p2align 8
	.type	start,@function
start:
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, local@rel32@lo+4
	s_addc_u32 s1, s1, local@rel32@hi+12
	s_getpc_b64 s[2:3]
	s_add_u32 s2, s2, pointers@gotpcrel32@lo+4
	s_addc_u32 s3, s3, pointers@gotpcrel32@hi+12
	s_endpgm
	.size	start, .-start

	.type	helper,@function
helper:
	s_setpc_b64 s[30:31]
	.size	helper, .-helper

	.globl	other
	.p2align 8
	.type	other,@function
other:
.ifdef UNDEFINED
	s_add_u32 s0, s0, elsewhere@rel32@lo+4
.endif
	s_endpgm
	.size	other, .-other

	.rodata
local:
	.ascii	"constant"
	.p2align 6
	.amdhsa_kernel start
		.amdhsa_group_segment_fixed_size 260
		.amdhsa_private_segment_fixed_size 48
		.amdhsa_kernarg_size 24
		.amdhsa_user_sgpr_dispatch_ptr 1
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_system_sgpr_private_segment_wavefront_offset 1
		.amdhsa_system_sgpr_workgroup_id_x 0
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_sgpr_workgroup_info 1
		.amdhsa_system_vgpr_workitem_id 1
		.amdhsa_wavefront_size32 0
		.amdhsa_shared_vgpr_count 2
		.amdhsa_float_round_mode_32 3
		.amdhsa_float_denorm_mode_32 1
		.amdhsa_ieee_mode 0
		.amdhsa_next_free_vgpr 9
		.amdhsa_next_free_sgpr 8
	.end_amdhsa_kernel
	.amdhsa_kernel other
		.amdhsa_wavefront_size32 0
		.amdhsa_next_free_vgpr 1
		.amdhsa_next_free_sgpr 1
	.end_amdhsa_kernel

	.data
	.globl	pointers
	.p2align 3
pointers:
	.quad	local+2
	.quad	zeros

	.bss
zeros:
	.zero	100000

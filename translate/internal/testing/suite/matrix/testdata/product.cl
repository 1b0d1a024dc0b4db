// D = A × B for an A of 32 rows and a B of 32 columns, in four tiles of 16×16. One wave makes all.
// The elements are small integers in floats, which every format holds.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define VECTOR(type, n) type __attribute__((ext_vector_type(n)))

// A lane has HELD of the DEPTH terms of one step from FIRST on, and SUMS sums, of which number r is in row ROW.
#if defined(__gfx908__)
#define DEPTH 16
#define HELD 4
#define FIRST (4 * group)
#define SUMS 4
#define ROW (4 * group + r)
typedef VECTOR(half, HELD) Factor;
typedef VECTOR(float, SUMS) Sums;
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)

#elif defined(__gfx90a__)
#define DEPTH 4
#define HELD 1
#define FIRST group
#define SUMS 4
#define ROW (group + 4 * r)
typedef VECTOR(double, 2) Factor;
typedef VECTOR(double, SUMS) Sums;
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f64_16x16x4f64(a.x, b.x, c, 0, 0, 0)

#elif defined(__gfx942__)
#define DEPTH 32
#define HELD 8
#define FIRST (8 * group)
#define SUMS 4
#define ROW (4 * group + r)
typedef VECTOR(float, HELD) Factor;
typedef VECTOR(float, SUMS) Sums;
#define FOUR(convert, v) (unsigned)convert(v.z, v.w, convert(v.x, v.y, 0, false), true)
#define EIGHT(convert, v) (FOUR(convert, v.lo) | (long)FOUR(convert, v.hi) << 32)
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x32_fp8_bf8( \
	EIGHT(__builtin_amdgcn_cvt_pk_fp8_f32, a), EIGHT(__builtin_amdgcn_cvt_pk_bf8_f32, b), c, 0, 0, 0)

#elif defined(__GFX11__)
#define DEPTH 16
#define HELD 16
#define FIRST 0
#define SUMS 8
#define ROW (2 * r + group)
typedef VECTOR(half, HELD) Factor;
typedef VECTOR(float, SUMS) Sums;
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w32

#else
#define DEPTH 16
#define HELD 8
#define FIRST (8 * group)
#define SUMS 8
#define ROW (8 * group + r)
typedef VECTOR(half, HELD) Factor;
typedef VECTOR(half, SUMS) Sums;
#define MULTIPLY __builtin_amdgcn_wmma_f16_16x16x16_f16_w32_gfx12
#endif

// B comes transposed.
kernel void product(global const float *A, global const float *B, global float *D, int terms) {
	int lane = __builtin_amdgcn_workitem_id_x(), line = lane % 16, group = lane / 16;
	Sums sums[2][2] = {0};
	for (int k = 0; k < terms; k += DEPTH) {
		Factor a[2], b[2];
		for (int tile = 0; tile < 2; tile++)
			for (int i = 0; i < HELD; i++) {
				int at = (16 * tile + line) * terms + k + FIRST + i;
				a[tile][i] = A[at];
				b[tile][i] = B[at];
			}
		for (int tile = 0; tile < 4; tile++)
			sums[tile / 2][tile % 2] = MULTIPLY(a[tile / 2], b[tile % 2], sums[tile / 2][tile % 2]);
	}
	for (int tile = 0; tile < 4; tile++)
		for (int r = 0; r < SUMS; r++)
			D[(tile / 2 * 16 + ROW) * 32 + tile % 2 * 16 + line] = sums[tile / 2][tile % 2][r];
}

// What ROCm 5.2's headers and device libraries take from their compiler, and clang 22 no longer gives.
#ifdef __GFX9__
#define WAVE_SIZE 64
#else
#define WAVE_SIZE 32
#endif

#define __llvm_amdgcn_rcp_f16(x) (_Float16(1) / (x))
#define __llvm_amdgcn_rcp_2f16(x) (_Float16(1) / static_cast<__half2_raw>(x).data)

#ifndef WITHOUT_HEADERS
#include <hip/hip_runtime.h>
#endif

#if defined __HIP_DEVICE_COMPILE__ && !defined WITHOUT_HEADERS
extern "C" __attribute__((weak, constant, used)) const bool __oclc_daz_opt = false;

#define FENCE(scope)                                                               \
    (order == __memory_order_acquire   ? __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope) \
     : order == __memory_order_release ? __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope) \
                                       : __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope))

extern "C" __device__ inline __attribute__((always_inline)) void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order order, __memory_scope scope) {
    scope == __memory_scope_work_group ? FENCE("workgroup") : scope == __memory_scope_device ? FENCE("agent") : FENCE("");
}
#endif

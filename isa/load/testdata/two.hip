// Two kernels, with the declarations that HIP's headers would give.
#define __global__ __attribute__((global))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long long, void *);

extern "C" __global__ void FIRST(int *p) { *p = 1; }
extern "C" __global__ void SECOND(float *p, float x) { *p = x; }

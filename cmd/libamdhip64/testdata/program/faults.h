// Kernels that go wrong. Each case prints the code that it was given, and then shows that the device still works.

template <int N> __global__ void expects_less(const int *p) { assert(p[threadIdx.x] < N); }

__global__ void traps(const int *p) {
    if (*p) __builtin_trap();
}

__global__ void untranslated(int *p) {
    asm volatile("s_rfe_b64 s[0:1]");
    *p = 1;
}

__global__ void pokes(int *p, long index) { p[index] = 1; }

__global__ void peeks(int *to, const int *from) { *to = *from; }

static void report(hipError_t code) {
    printf("%s\n", hipGetErrorName(code));
    int *p = on_device<int>(1);
    append_digit<<<1, 1>>>(p, 7);
    CHECK(from_device(p, 1)[0] == 7);
}

CASE(assertion) {
    int *p = on_device<int>(64);
    expects_less<1><<<1, 64>>>(p);
    OK(hipDeviceSynchronize());
    OK(hipMemsetD32(p + 37, 1, 1));
    expects_less<1><<<1, 64>>>(p);
    report(hipDeviceSynchronize());
}

CASE(trap) {
    int *p = on_device<int>(1);
    traps<<<1, 1>>>(p);
    OK(hipDeviceSynchronize());
    OK(hipMemset(p, 1, 1));
    traps<<<2, 64>>>(p);
    report(hipStreamSynchronize(nullptr));
}

CASE(refusal) {
    for (int i = 0; i < 2; i++) untranslated<<<1, 1>>>(on_device<int>(1));
    report(hipGetLastError());
}

CASE(wild) {
    int *p = on_device<int>(1024), *stale = on_device<int>(1);
    pokes<<<1, 1>>>(p, 1023);
    OK(hipDeviceSynchronize());
    pokes<<<1, 1>>>(p, 1030);
    fprintf(stderr, "expect a write to %p\n", p + 1030);
    report(hipDeviceSynchronize());
    OK(hipFree(stale));
    peeks<<<1, 1>>>(on_device<int>(1), stale);
    fprintf(stderr, "expect a read of %p\n", stale);
    report(hipDeviceSynchronize());
}

// What a kernel asks of its host while it runs.

// The same lines, for a kernel to print and for the host's C library. The library packs each string with
// eight loops, which a driver is slow to compile, so there are few.
__host__ __device__ inline void print_formats(int n, double x, const char *text) {
    printf("%d %5d|%-5d|%05d %+d % d %.3d %hhd %hd %lld %u %zu%%\n"
           "%x %#X %#o %8.4x %c%3c %p %p|%*d|%.*f|%-*s|\n"
           "%f %.0f %#.0f %010.3f %e %.2E %g %g %g %G %#g %.3g %a %.2A\n"
           "%f %5F %+g %12.3s|\n",
           n, n, n, -n, n, n, n, n + 200, n + 40000, n * -(1ll << 40), -n, size_t(n),
           -n, n, n, n, 'a', 'b', (void *)0x1234, (void *)0, 6, n, 2, x, -11, text,
           x, x, x, -x, x, x * 1e100, x, x * 1e6, x * 1e-6, 1e-10, 2.0, 99.99, x, x,
           x / 0, -x / 0, -0.0, "a text that is longer than the fifty-six bytes that one packet carries");
}

__global__ void formats(int n, double x) { print_formats(n, x, "eight ch"); }

__global__ void greets() {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id % 3) printf("thread %d\n", id);
}

CASE(printf) {
    printf("device\n");
    formats<<<1, 1>>>(42, 1234.56789);
    OK(hipDeviceSynchronize());
    printf("host\n");
    print_formats(42, 1234.56789, "eight ch");
}

CASE(many_print) {
    greets<<<2, 80>>>();
    OK(hipDeviceSynchronize());
}

// $MODULE has a kernel that prints.
CASE(hello) {
    hipModule_t module;
    hipFunction_t hello;
    OK(hipModuleLoad(&module, getenv("MODULE")));
    OK(hipModuleGetFunction(&hello, module, "hello"));
    void *p = on_device<int>(2), *params[] = {&p};
    OK(hipModuleLaunchKernel(hello, 1, 1, 1, 2, 1, 1, 0, nullptr, params, nullptr));
    OK(hipDeviceSynchronize());
}

CASE(exit_while_running) { formats<<<1, 1>>>(42, 1234.56789); }

__global__ void allocates(int **blocks, size_t bytes) {
    if ((blocks[threadIdx.x] = (int *)malloc(bytes))) blocks[threadIdx.x][bytes / 4 - 1] = threadIdx.x;
}

__global__ void frees(int **blocks, size_t bytes, int *values) {
    values[threadIdx.x] = blocks[threadIdx.x] ? blocks[threadIdx.x][bytes / 4 - 1] : -1;
    free(blocks[threadIdx.x]);
}

// With a second assertion in another file, __assert_fail keeps all its arguments.
__global__ void expects_more(const int *p) { assert(*p > 0); }

CASE(malloc) {
    int **blocks = on_device<int *>(40), *values = on_device<int>(40);
    // The large blocks fit the heap only if those before them were freed, and the largest never do.
    for (size_t bytes : {48, 4, 2000000, 2000000, 1 << 30, 64}) {
        allocates<<<1, 40>>>(blocks, bytes);
        frees<<<1, 40>>>(blocks, bytes, values);
        auto got = from_device(values, 40);
        for (int i = 0; i < 40; i++) CHECK(got[i] == (bytes < 1 << 30 ? i : -1));
    }
}

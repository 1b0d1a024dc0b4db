// The ways to launch, and what a launch can ask for.

struct Large { char tag; double scale; int table[300]; };

__global__ void mixed_arguments(char c, double *out, Large large, short s) { out[threadIdx.x] = c + s + large.tag + large.scale * large.table[threadIdx.x]; }

__global__ void last_blocks(unsigned *out) {
    if (blockIdx.x + 2 >= gridDim.x && blockIdx.y + 2 >= gridDim.y) atomicAdd(out, blockIdx.x + 3 * blockIdx.y + threadIdx.x);
}

__global__ void reverse_and_sum(int *p) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = p[threadIdx.x];
    __syncthreads();
    int sum = tile[blockDim.x - 1 - threadIdx.x];
    for (int step = 1; step < 8; step *= 2) sum += __shfl_xor(sum, step);
    p[threadIdx.x] = sum;
}

__global__ void copy_quads(int4 *to, const int4 *from) { to[threadIdx.x] = from[threadIdx.x]; }

CASE(launches) {
    int *p = on_device<int>(1), digit = 3;
    append_digit<<<1, 1>>>(p, 1);
    hipLaunchKernelGGL(append_digit, 1, 1, 0, 0, p, 2);
    void *params[] = {&p, &digit};
    OK(hipLaunchKernel((void *)append_digit, 1, 1, params, 0, nullptr));
    digit = 4;
    OK(hipConfigureCall(1, 1));
    OK(hipSetupArgument(&p, 8, 0));
    OK(hipSetupArgument(&digit, 4, 8));
    OK(hipLaunchByPtr((void *)append_digit));
    append_digit<<<1, 1>>>((append_digit<<<1, 1>>>(p, 5), p), 6);
    CHECK(from_device(p, 1)[0] == 123456);

    double *sums = on_device<double>(600);
    Large large = {7, 0.5};
    for (int turn = 0; turn < 2; turn++) {
        for (int i = 0; i < 300; i++) large.table[i] = i * i + turn;
        mixed_arguments<<<1, 300>>>(1, sums + 300 * turn, large, -20);
    }
    auto got = from_device(sums, 600);
    for (int i = 0; i < 600; i++) CHECK(got[i] == -12 + 0.5 * (i % 300 * (i % 300) + i / 300));

    for (dim3 grid : {dim3(70000, 2), dim3(2, 70000)}) {
        unsigned *sum = on_device<unsigned>(1);
        last_blocks<<<grid, 1>>>(sum);
        CHECK(from_device(sum, 1)[0] == 2 * (2 * grid.x - 3) + 6 * (2 * grid.y - 3));
    }

    for (int n : {64, 256}) {
        std::vector<int> v(n);
        for (int i = 0; i < n; i++) v[i] = i * i;
        int *d = on_device<int>(n);
        OK(hipMemcpyHtoD(d, v.data(), 4 * n));
        reverse_and_sum<<<1, n, 4 * n>>>(d);
        auto reversed = from_device(d, n);
        for (int i = 0; i < n; i++) {
            int want = 0;
            for (int k = 0; k < 8; k++) want += v[n - 1 - (i / 8 * 8 + k)];
            CHECK(reversed[i] == want);
        }
    }

    // The hardware takes a pointer at any address, whatever its type says.
    std::vector<char> bytes(256);
    for (int i = 0; i < 256; i++) bytes[i] = i;
    char *from = on_device<char>(256);
    OK(hipMemcpyHtoD(from, bytes.data(), 256));
    for (int skew : {0, 4, 1}) {
        char *to = on_device<char>(256);
        copy_quads<<<1, 8>>>((int4 *)(to + skew), (int4 *)(from + 2 * skew));
        CHECK(!memcmp(from_device(to + skew, 128).data(), &bytes[2 * skew], 128));
    }
}

__device__ int counter = 5;
__constant__ int weights[3] = {1, 2, 3};
__managed__ int total = 1000;

extern "C" __global__ void count_up() { total += counter += weights[counter % 3]; }

CASE(variables) {
    int seen, later[] = {10, 20};
    for (int life = 0; life < 2; life++) {
        total = 1000;
        count_up<<<1, 1>>>();
        OK(hipMemcpyToSymbol(HIP_SYMBOL(weights), later, sizeof later, sizeof(int)));
        count_up<<<1, 1>>>();
        OK(hipMemcpyFromSymbol(&seen, HIP_SYMBOL(counter), sizeof seen));
        CHECK(seen == 5 + 3 + 20 && total == 1000 + 8 + 28);
        OK(hipDeviceReset());
    }
    size_t size;
    OK(hipGetSymbolSize(&size, HIP_SYMBOL(weights)));
    CHECK(size == 12 && hipGetSymbolSize(&size, &seen) == hipErrorInvalidSymbol);
    CHECK(hipMemcpyToSymbol(HIP_SYMBOL(weights), later, sizeof later, 8) == hipErrorInvalidValue);
}

// $MODULE is a file with this program's own kernels.
CASE(modules) {
    std::vector<char> image(16 << 20);
    FILE *file = fopen(getenv("MODULE"), "rb");
    CHECK(file && fread(image.data(), 1, image.size(), file) > 0);
    hipModule_t modules[2];
    OK(hipModuleLoad(&modules[0], getenv("MODULE")));
    OK(hipModuleLoadData(&modules[1], image.data()));
    image.assign(image.size(), 0);
    for (hipModule_t module : modules) {
        hipFunction_t append, count;
        OK(hipModuleGetFunction(&append, module, "append_digit"));
        CHECK(hipModuleGetFunction(&count, module, "absent") == hipErrorNotFound);
        OK(hipModuleGetFunction(&count, module, "count_up"));
        struct { int *p; int digit; } args = {on_device<int>(8), 4};
        size_t size = sizeof args;
        void *params[] = {&args.p, &args.digit}, *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &args, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
        OK(hipModuleLaunchKernel(append, 1, 1, 1, 8, 1, 1, 0, nullptr, params, nullptr));
        args.digit = 2;
        OK(hipExtModuleLaunchKernel(append, 5, 1, 1, 8, 1, 1, 0, nullptr, nullptr, extra));
        CHECK(from_device(args.p, 8) == (std::vector<int>{42, 42, 42, 42, 42, 4, 4, 4}));

        // Each module has variables of its own.
        OK(hipModuleLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
        void *own, *managed;
        OK(hipModuleGetGlobal(&own, &size, module, "counter"));
        OK(hipModuleGetGlobal(&managed, nullptr, module, "total"));
        CHECK(size == 4 && from_device((int *)own, 1)[0] == 8 && *(int *)managed == 1008);
        OK(hipModuleUnload(module));
        CHECK(hipModuleLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr) != hipSuccess);
        CHECK(hipGetLastError() == hipErrorInvalidDeviceFunction);
    }
    CHECK(hipModuleLoadData(&modules[0], image.data()) == hipErrorInvalidImage && hipModuleLoad(&modules[0], "absent") == hipErrorFileNotFound);
}

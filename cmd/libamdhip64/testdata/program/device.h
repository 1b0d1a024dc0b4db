// Properties, attributes and errors, read through the real header's layouts.

__global__ void wave_size(int *p) { *p = __builtin_amdgcn_wavefrontsize(); }

__global__ void __launch_bounds__(128) takes_lds(int *p) {
    __shared__ int tile[5000];
    tile[p[0]] = 1;
    __syncthreads();
    p[1] = tile[p[2]];
}

static int attribute(hipDeviceAttribute_t which) {
    int value = -1;
    OK(hipDeviceGetAttribute(&value, which, 0));
    return value;
}

CASE(target) {
    hipDeviceProp_t p;
    OK(hipGetDeviceProperties(&p, 0));
    int *size = on_device<int>(1);
    wave_size<<<1, 1>>>(size);
    const hipError_t launched = hipGetLastError();
    printf("%s %d.%d %d %d %s\n", p.gcnArchName, p.major, p.minor, p.warpSize, from_device(size, 1)[0], hipGetErrorName(launched));
}

CASE(properties) {
    struct { hipDeviceProp_t p; int after = 77; } guarded;
    const hipDeviceProp_t &p = guarded.p;
    memset(&guarded.p, 0xff, sizeof p);
    OK(hipGetDeviceProperties(&guarded.p, 0));
    CHECK(guarded.after == 77 && p.pageableMemoryAccessUsesHostPageTables == 0);
    size_t free, total;
    OK(hipMemGetInfo(&free, &total));
    CHECK(p.name[0] && p.totalGlobalMem == total && free <= total && p.gcnArch == 1030);
    CHECK(p.arch.hasDoubles && p.arch.has3dGrid && !p.arch.hasSurfaceFuncs && !p.arch.hasDynamicParallelism);
#define SAME(member, name, value) CHECK(p.member == attribute(hipDeviceAttribute##name) && p.member == (value))
    SAME(warpSize, WarpSize, 32), SAME(major, ComputeCapabilityMajor, 10), SAME(minor, ComputeCapabilityMinor, 3);
    SAME(maxThreadsPerBlock, MaxThreadsPerBlock, 1024), SAME(maxThreadsDim[2], MaxBlockDimZ, 1024), SAME(maxGridSize[1], MaxGridDimY, INT_MAX);
    SAME(sharedMemPerBlock, MaxSharedMemoryPerBlock, 65536), SAME(maxSharedMemoryPerMultiProcessor, MaxSharedMemoryPerMultiprocessor, 65536);
    SAME(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor, 2048), SAME(clockRate, ClockRate, 1000000), SAME(memPitch, MaxPitch, INT_MAX);
    SAME(canMapHostMemory, CanMapHostMemory, 1), SAME(managedMemory, ManagedMemory, 1), SAME(concurrentManagedAccess, ConcurrentManagedAccess, 1);
    SAME(texturePitchAlignment, TexturePitchAlignment, 256), SAME(cooperativeLaunch, CooperativeLaunch, 0), SAME(maxTexture1D, MaxTexture1DWidth, 0);
    CHECK(p.multiProcessorCount > 0 && p.multiProcessorCount == attribute(hipDeviceAttributeMultiprocessorCount));
    CHECK(attribute(hipDeviceAttributeImageSupport) == 0 && attribute(hipDeviceAttributeCanUseStreamWaitValue) == 1);

    hipFuncAttributes f;
    OK(hipFuncGetAttributes(&f, (void *)takes_lds));
    CHECK(f.sharedSizeBytes == 20000 && f.maxThreadsPerBlock == 128 && f.maxDynamicSharedSizeBytes == 45536 && f.numRegs > 0);
    int blocks, grid, block;
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, takes_lds, 64, 0));
    CHECK(blocks == 3);
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, append_digit, 200, 0));
    CHECK(blocks == 2048 / 224);
    OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, takes_lds, 10000, 0));
    CHECK(block == 128 && grid == 2 * p.multiProcessorCount);
}

extern "C" int hipGetDevicePropertiesR0600(void *, int) __attribute__((weak));

// The offsets are those of hipDeviceProp_tR0600 in ROCm 6.2's header.
CASE(properties6) {
    alignas(8) char p[1476];
    memset(p, 0xff, sizeof p);
    CHECK(hipGetDevicePropertiesR0600(p, 0) == 0);
    auto at = [&](int offset) { return *(int *)(p + offset); };
    CHECK(at(1468) == 0 && at(1472) == -1 && std::string(p + 1160) == "gfx1030");
    const std::map<int, int> members = {
        {296 /* sharedMemPerBlock */, 65536}, {308 /* warpSize */, 32}, {320 /* maxThreadsPerBlock */, 1024},
        {360 /* major */, 10}, {364 /* minor */, 3}, {376 /* texturePitchAlignment */, 256},
        {400 /* canMapHostMemory */, 1}, {604 /* unifiedAddressing */, 1}, {624 /* maxThreadsPerMultiProcessor */, 2048},
        {640 /* sharedMemPerMultiprocessor */, 65536}, {652 /* managedMemory */, 1}, {676 /* concurrentManagedAccess */, 1},
        {688 /* cooperativeLaunch */, 0}, {696 /* sharedMemPerBlockOptin */, 65536}, {712 /* maxBlocksPerMultiProcessor */, 32},
        {728 /* hostRegisterSupported */, 1}, {1416 /* maxSharedMemoryPerMultiProcessor */, 65536}, {1424 /* clockInstructionRate */, 1000000},
    };
    for (auto [offset, value] : members) CHECK(at(offset) == value);
    CHECK(at(388) == attribute(hipDeviceAttributeMultiprocessorCount));
}

CASE(errors) {
    void *p;
    CHECK(hipSetDevice(1) == hipErrorInvalidDevice && hipPeekAtLastError() == hipErrorInvalidDevice);
    std::thread([] { OK(hipGetLastError()); }).join();
    CHECK(hipGetLastError() == hipErrorInvalidDevice);
    OK(hipGetLastError());
    CHECK(hipMalloc(&p, size_t(1) << 60) == hipErrorOutOfMemory && !p);
    CHECK(hipFree(&p) == hipErrorInvalidValue && hipEventRecord(nullptr) == hipErrorInvalidHandle);
    int *d = on_device<int>(4), h[5];
    CHECK(hipMemcpy(h, d, sizeof h, hipMemcpyDeviceToHost) == hipErrorInvalidValue);
    CHECK(hipMemcpy((void *)0x1000, d, 4, hipMemcpyDeviceToHost) == hipErrorInvalidValue);
    append_digit<<<1, 2048>>>(d, 1);
    OK(hipDeviceSynchronize());
    CHECK(hipGetLastError() == hipErrorInvalidConfiguration);
    takes_lds<<<1, 256>>>(d);
    CHECK(hipGetLastError() == hipErrorInvalidConfiguration);
#define NAMED(code) CHECK(std::string(hipGetErrorName(code)) == #code)
    NAMED(hipSuccess), NAMED(hipErrorAssert), NAMED(hipErrorNotReady), NAMED(hipErrorIllegalAddress), NAMED(hipErrorStreamCaptureMerge);
    CHECK(std::string(hipGetErrorString(hipErrorOutOfMemory)) == "out of memory");
}

CASE(unsupported) {
    hipGraph_t graph;
    for (int i = 0; i < 3; i++) CHECK(hipGraphCreate(&graph, 0) == hipErrorNotSupported && hipGetLastError() == hipErrorNotSupported);
}

CASE(fork) {
    int *p = on_device<int>(1), status;
    append_digit<<<1, 1>>>(p, 1);
    CHECK(from_device(p, 1)[0] == 1);
    // The validation layer's exit handler never ends in a child.
    if (!fork()) _exit(hipDeviceSynchronize());
    CHECK(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == hipErrorNotInitialized);
    append_digit<<<1, 1>>>(p, 2);
    CHECK(from_device(p, 1)[0] == 12);
}

CASE(no_device) {
    int count = -1;
    CHECK(hipGetDeviceCount(&count) == hipErrorNoDevice && count == 0);
}

extern "C" float __gnu_h2f_ieee(uint16_t);
extern "C" uint16_t __gnu_f2h_ieee(float);

CASE(halves) {
    for (uint32_t bits = 0; bits < 0x7c00; bits++) {
        const float exact = bits < 0x400 ? bits * 0x1p-24f : __builtin_bit_cast(float, (bits << 13) + (112u << 23));
        CHECK(__gnu_h2f_ieee(bits) == exact && __gnu_f2h_ieee(-exact) == (bits | 0x8000));
        const float next = bits == 0x7bff ? 65536 : __gnu_h2f_ieee(bits + 1);
        CHECK(__gnu_f2h_ieee((exact + next) / 2) == bits + bits % 2);
    }
}

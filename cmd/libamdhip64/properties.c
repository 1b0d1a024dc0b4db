/* The device's properties, in HIP 5's layout, in HIP 6's, and as attributes. What is not set is zero: the device lacks it. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "_cgo_export.h"

/* hipDeviceProp_t of HIP 5, which HIP 6 keeps as R0000. Runs of members that stay zero are arrays named unused. */
struct properties5 {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate, memoryClockRate, memoryBusWidth;
    size_t totalConstMem;
    int major, minor, multiProcessorCount, l2CacheSize, maxThreadsPerMultiProcessor, computeMode, clockInstructionRate;
    unsigned arch;
    int concurrentKernels, unusedPci[3];
    size_t maxSharedMemoryPerMultiProcessor;
    int isMultiGpuBoard, canMapHostMemory, gcnArch;
    char gcnArchName[256];
    int integrated, unusedCooperative[2], unusedTextures[7];
    void *unusedRegisters[2];
    size_t memPitch, textureAlignment, texturePitchAlignment;
    int unusedFeatures[9], managedMemory, directManagedMemAccessFromHost, concurrentManagedAccess, unusedPageable[2];
};

/* hipDeviceProp_tR0600. */
struct properties6 {
    char name[256], uuid[16], unusedLuid[12];
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize;
    size_t memPitch;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
    size_t totalConstMem;
    int major, minor;
    size_t textureAlignment, texturePitchAlignment;
    int deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory, computeMode, unusedTextures[26], unusedSurfaces[14];
    size_t surfaceAlignment;
    int concurrentKernels, ECCEnabled, unusedPci[3], tccDriver, asyncEngineCount, unifiedAddressing, memoryClockRate, memoryBusWidth, l2CacheSize;
    int persistingL2CacheMaxSize, maxThreadsPerMultiProcessor, streamPrioritiesSupported, unusedL1[2];
    size_t sharedMemPerMultiprocessor;
    int regsPerMultiprocessor, managedMemory, unusedFeatures[5], concurrentManagedAccess, unusedLaunches[4];
    size_t sharedMemPerBlockOptin;
    int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost, maxBlocksPerMultiProcessor, accessPolicyMaxWindowSize;
    size_t reservedSharedMemPerBlock;
    int hostRegisterSupported, unusedInterop[12], reserved[95];
    char gcnArchName[256];
    size_t maxSharedMemoryPerMultiProcessor;
    int clockInstructionRate;
    unsigned arch;
    void *unusedRegisters[2];
    int unusedLast[6];
};

/* Vulkan tells no clock rates, cache sizes or bus widths. These are nominal, since programs divide by them. */
enum { KILOHERTZ = 1000000, BUS_BITS = 256, L2_BYTES = 4 << 20, REGISTERS = 65536 };

/* The bits of hipDeviceArch_t for all but surfaces and dynamic parallelism. */
enum { ARCH_FEATURES = 0xbfff };

#define SHARED_MEMBERS(f)                                                                                                                        \
    .totalGlobalMem = f.memory, .sharedMemPerBlock = f.shared_bytes, .maxSharedMemoryPerMultiProcessor = f.shared_bytes,                         \
    .regsPerBlock = REGISTERS, .warpSize = f.warp_size, .maxThreadsPerBlock = f.threads_per_block,                                               \
    .maxThreadsDim = {f.threads_per_block, f.threads_per_block, f.threads_per_block}, .maxGridSize = {INT_MAX, INT_MAX, INT_MAX},                \
    .clockRate = KILOHERTZ, .clockInstructionRate = KILOHERTZ, .memoryClockRate = KILOHERTZ, .memoryBusWidth = BUS_BITS, .l2CacheSize = L2_BYTES, \
    .totalConstMem = INT_MAX, .major = f.major, .minor = f.minor, .multiProcessorCount = f.processors,                                           \
    .maxThreadsPerMultiProcessor = f.threads_per_processor, .arch = ARCH_FEATURES, .canMapHostMemory = 1, .integrated = f.integrated,            \
    .memPitch = INT_MAX, .textureAlignment = f.pitch_alignment, .texturePitchAlignment = f.pitch_alignment,                                      \
    .managedMemory = 1, .directManagedMemAccessFromHost = 1, .concurrentManagedAccess = 1

int hipGetDeviceProperties(struct properties5 *p, int device) {
    struct facts f = {0};
    const int code = p ? waveliftFacts(&f, device) : waveliftAnswer(INVALID_VALUE);
    if (code) return code;
    *p = (struct properties5){SHARED_MEMBERS(f)};
    memcpy(p->name, f.name, sizeof p->name);
    memcpy(p->gcnArchName, f.target, sizeof p->gcnArchName);
    sscanf(f.target, "gfx%d", &p->gcnArch);
    return 0;
}

int hipGetDevicePropertiesR0000(struct properties5 *p, int device) { return hipGetDeviceProperties(p, device); }

int hipGetDevicePropertiesR0600(struct properties6 *p, int device) {
    struct facts f = {0};
    const int code = p ? waveliftFacts(&f, device) : waveliftAnswer(INVALID_VALUE);
    if (code) return code;
    *p = (struct properties6){
        SHARED_MEMBERS(f), .unifiedAddressing = 1, .hostRegisterSupported = 1, .regsPerMultiprocessor = REGISTERS,
        .sharedMemPerMultiprocessor = f.shared_bytes, .sharedMemPerBlockOptin = f.shared_bytes, .maxBlocksPerMultiProcessor = f.blocks_per_processor,
    };
    memcpy(p->name, f.name, sizeof p->name);
    memcpy(p->uuid, f.uuid, sizeof p->uuid);
    memcpy(p->gcnArchName, f.target, sizeof p->gcnArchName);
    return 0;
}

/* The numbers are those of hipDeviceAttribute_t. */
static size_t attribute(const struct properties6 *p, int which) {
    enum { STREAM_WAIT_VALUE = 10013, FINE_GRAINED_MEMORY = 10016 };
    switch (which) {
    case 3: return p->canMapHostMemory;
    case 5: return p->clockRate;
    case 9: return p->concurrentManagedAccess;
    case 13: return p->directManagedMemAccessFromHost;
    case 16: return p->integrated;
    case 19: return p->l2CacheSize;
    case 23: return p->major;
    case 24: return p->managedMemory;
    case 25: return p->maxBlocksPerMultiProcessor;
    case 26: return p->maxThreadsDim[0];
    case 27: return p->maxThreadsDim[1];
    case 28: return p->maxThreadsDim[2];
    case 29: return p->maxGridSize[0];
    case 30: return p->maxGridSize[1];
    case 31: return p->maxGridSize[2];
    case 55: return p->maxThreadsDim[0];
    case 56: return p->maxThreadsPerBlock;
    case 57: return p->maxThreadsPerMultiProcessor;
    case 58: return p->memPitch;
    case 59: return p->memoryBusWidth;
    case 60: return p->memoryClockRate;
    case 61: return p->minor;
    case 63: return p->multiProcessorCount;
    case 71: return p->regsPerBlock;
    case 72: return p->regsPerMultiprocessor;
    case 74: return p->sharedMemPerBlock;
    case 75: return p->sharedMemPerBlockOptin;
    case 76: return p->sharedMemPerMultiprocessor;
    case 81: return p->textureAlignment;
    case 82: return p->texturePitchAlignment;
    case 83: return p->totalConstMem;
    case 84: return p->totalGlobalMem;
    case 85: return p->unifiedAddressing;
    case 87: return p->warpSize;
    case 90: return p->hostRegisterSupported;
    case 10000: return p->clockInstructionRate;
    case 10002: return p->maxSharedMemoryPerMultiProcessor;
    case 10015: return p->multiProcessorCount;
    case 10017: return p->clockRate;
    }
    return which == STREAM_WAIT_VALUE || which == FINE_GRAINED_MEMORY;
}

int hipDeviceGetAttribute(int *value, int which, int device) {
    enum { LAST_COMMON = 91, FIRST_AMD = 10000, LAST_AMD = 10017 };
    struct properties6 p;
    const bool known = (which >= 0 && which <= LAST_COMMON) || (which >= FIRST_AMD && which <= LAST_AMD);
    const int code = value && known ? hipGetDevicePropertiesR0600(&p, device) : waveliftAnswer(INVALID_VALUE);
    if (!code) *value = attribute(&p, which) < INT_MAX ? attribute(&p, which) : INT_MAX;
    return code;
}

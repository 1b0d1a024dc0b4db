/* The layouts of HIP's C interface that both the C and the Go of this package use. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The number in the soname. It decides the few layouts that changed between HIP 5 and 6. */
extern int wavelift_hip_major;

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, MISSING_CONFIGURATION = 52 };

/* Go's hip.Thread. */
struct thread {
    int32_t last_error;
    bool keeps_error, per_thread;
    uint64_t own_stream;
};
struct thread *wavelift_thread(void);

/* Go's hip.Launch. */
struct launch {
    uint64_t function, grid[3];
    uint32_t block[3];
    uint64_t shared_bytes, stream, params, buffer, buffer_bytes, start, stop;
};

/* What differs from one device to another. */
struct facts {
    char name[256], target[256], uuid[16];
    size_t memory;
    int major, minor, warp_size, processors, integrated;
    int threads_per_block, threads_per_processor, blocks_per_processor, shared_bytes, pitch_alignment;
};

struct pitched { uint64_t at, pitch, width, height; };
struct extent { uint64_t width, height, depth; };
struct position { uint64_t x, y, z; };

/* hipMemcpy3DParms. */
struct side { uint64_t array; struct position position; struct pitched pitched; };
struct copy3d { struct side from, to; struct extent extent; uint32_t direction; };

/* hip_Memcpy2D. */
struct driver_side2d { uint64_t x, y; uint32_t memory; uint64_t host, device, array, pitch; };
struct driver_copy2d { struct driver_side2d from, to; uint64_t width, height; };

/* HIP_MEMCPY3D, whose sizes grew to 64 bits in HIP 6. */
struct driver_side3d { uint64_t x, y, z, level; uint32_t memory; uint64_t host, device, array, pitch, height; };
struct driver_copy3d { struct driver_side3d from, to; struct extent extent; };
struct driver_side3d_5 { uint32_t x, y, z, level, memory; uint64_t host, device, array; uint32_t pitch, height; };
struct driver_copy3d_5 { struct driver_side3d_5 from, to; uint32_t width, height, depth; };

/* hipPointerAttribute_t. */
struct pointer_attributes { uint32_t memory; int32_t device; uint64_t on_device, on_host; int32_t managed; uint32_t flags; };

void wavelift_print(int to_stderr, const char *text, size_t size);
void wavelift_opened(void);
extern bool wavelift_inherited;
bool wavelift_mapped(uint64_t at, uint64_t size);
const char *wavelift_library(void);
void wavelift_call_back(uint64_t function, uint64_t stream, uint64_t data);
void wavelift_call_host(uint64_t function, uint64_t data);

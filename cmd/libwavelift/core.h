/* How the library's C half reaches its core, which is in Go. The static library
 * has the core linked in (linked.c), and the shared one loads it (thin/load.c). */
#ifndef WAVELIFT_CORE_H
#define WAVELIFT_CORE_H

#include "wavelift.h"

#define MAX_CODE_BYTES (256 << 20)

typedef enum core_work { CORE_TRANSLATE, CORE_KEEP, CORE_FROM_REGISTERS, CORE_REFLECT, CORE_PROFILE, CORE_PLAN, CORE_KEEP_DRAW } core_work;

/* The arguments of any call. The host's pointers may hold anything, so Go takes them for numbers. */
typedef struct core_call {
    core_work work;
    const void *code, *fetch_shader, *second_part;
    size_t code_size, fetch_shader_size, second_part_size;
    uintptr_t context, typed_context, name, target, options, typed_options;
    uintptr_t reflection, values;
    uintptr_t text; /* a folder, a reflection or a profile */
    uint32_t arch, stage;
    uintptr_t runs;
    size_t run_count;
    const struct core_call *programs; /* a draw's, each with its own typed_options */
    size_t program_count;
    uintptr_t draw;
} core_call;

/* A result with the memory that it points into: blocks from malloc, each of which starts with the address of the next. */
typedef struct core_result {
    wavelift_result result;
    void *blocks;
} core_result;

/* Fills a zeroed result. */
typedef void core_serve(core_call *call, core_result *result);

/* Returns the entry to a running core, or else NULL and why there is none. Call it under the default float modes. */
core_serve *waveliftStart(const char **failure);

/* Names the build. Call it under the default float modes. */
const char *waveliftVersion(void);

#endif

/* Every way to launch a kernel, as one call into Go. */
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "_cgo_export.h"

typedef struct { uint32_t x, y, z; } dim3;

static int launch(struct launch *l) {
    /* A program built with -ffast-math flushes subnormals, and the translator folds constants on this thread. */
    fenv_t program;
    fegetenv(&program);
    fesetenv(FE_DFL_ENV);
    const int code = waveliftLaunch(l);
    fesetenv(&program);
    wavelift_thread()->keeps_error |= code != 0;
    return code;
}

static struct launch in_blocks(uint64_t function, dim3 grid, dim3 block, size_t shared_bytes, uint64_t stream, void **params) {
    return (struct launch){
        .function = function, .grid = {(uint64_t)grid.x * block.x, (uint64_t)grid.y * block.y, (uint64_t)grid.z * block.z},
        .block = {block.x, block.y, block.z}, .shared_bytes = shared_bytes, .stream = stream, .params = (uintptr_t)params,
    };
}

int hipExtLaunchKernel(uint64_t stub, dim3 grid, dim3 block, void **params, size_t shared_bytes, uint64_t stream, uint64_t start, uint64_t stop, int flags) {
    struct launch l = in_blocks(stub, grid, block, shared_bytes, stream, params);
    l.start = start, l.stop = stop;
    return launch(&l);
}

int hipLaunchKernel(uint64_t stub, dim3 grid, dim3 block, void **params, size_t shared_bytes, uint64_t stream) {
    return hipExtLaunchKernel(stub, grid, block, params, shared_bytes, stream, 0, 0, 0);
}

int hipLaunchKernel_spt(uint64_t stub, dim3 grid, dim3 block, void **params, size_t shared_bytes, uint64_t stream) {
    enum { PER_THREAD_STREAM = 2 };
    return hipLaunchKernel(stub, grid, block, params, shared_bytes, stream ? stream : PER_THREAD_STREAM);
}

/* extra is a list of keys and values that names one buffer with all the arguments. */
static int launch_with_extra(struct launch *l, void **extra) {
    enum { BUFFER_POINTER = 1, BUFFER_SIZE = 2, END = 3 };
    for (l->buffer_bytes = UINT64_MAX; extra && *extra && (uintptr_t)*extra != END; extra += 2) {
        if ((uintptr_t)*extra == BUFFER_POINTER)
            l->buffer = (uintptr_t)extra[1];
        else if ((uintptr_t)*extra == BUFFER_SIZE && extra[1])
            l->buffer_bytes = *(size_t *)extra[1];
        else
            return waveliftAnswer(INVALID_VALUE);
    }
    return launch(l);
}

int hipModuleLaunchKernel(uint64_t function, uint32_t grid_x, uint32_t grid_y, uint32_t grid_z, uint32_t block_x, uint32_t block_y, uint32_t block_z,
                          uint32_t shared_bytes, uint64_t stream, void **params, void **extra) {
    struct launch l = in_blocks(function, (dim3){grid_x, grid_y, grid_z}, (dim3){block_x, block_y, block_z}, shared_bytes, stream, params);
    return launch_with_extra(&l, extra);
}

/* Here the grid is in threads, and need not be a multiple of the block. */
#define IN_THREADS                                                                                                       \
    uint64_t function, uint32_t grid_x, uint32_t grid_y, uint32_t grid_z, uint32_t block_x, uint32_t block_y, uint32_t block_z, \
        size_t shared_bytes, uint64_t stream, void **params, void **extra, uint64_t start, uint64_t stop

int hipHccModuleLaunchKernel(IN_THREADS) {
    struct launch l = {
        .function = function, .grid = {grid_x, grid_y, grid_z}, .block = {block_x, block_y, block_z},
        .shared_bytes = shared_bytes, .stream = stream, .params = (uintptr_t)params, .start = start, .stop = stop,
    };
    return launch_with_extra(&l, extra);
}

/* hipExtModuleLaunchKernel's last argument allows the launch to overtake others, which none does. HIP 5 has both under C++ names. */
#define SAME_LAUNCH(name) int name(IN_THREADS) __attribute__((alias("hipHccModuleLaunchKernel")));
SAME_LAUNCH(hipExtModuleLaunchKernel)
SAME_LAUNCH(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j)
SAME_LAUNCH(_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_)

/* <<<>>> pushes a configuration and then evaluates the arguments, which may launch kernels of their own. */
struct configuration {
    dim3 grid, block;
    size_t shared_bytes, argument_bytes;
    uint64_t stream;
    char *arguments;
    struct configuration *outer;
};
static _Thread_local struct configuration *innermost;

int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, uint64_t stream) {
    struct configuration *c = malloc(sizeof *c);
    if (!c) return waveliftAnswer(OUT_OF_MEMORY);
    *c = (struct configuration){.grid = grid, .block = block, .shared_bytes = shared_bytes, .stream = stream, .outer = innermost};
    innermost = c;
    return 0;
}

static void pop(void) {
    struct configuration *c = innermost;
    innermost = c->outer;
    free(c->arguments);
    free(c);
}

int __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, uint64_t *stream) {
    if (!innermost) return waveliftAnswer(MISSING_CONFIGURATION);
    *grid = innermost->grid, *block = innermost->block, *shared_bytes = innermost->shared_bytes, *stream = innermost->stream;
    pop();
    return 0;
}

/* The older way: a configuration, each argument at its offset, and then the launch. */
int hipConfigureCall(dim3 grid, dim3 block, size_t shared_bytes, uint64_t stream) {
    return __hipPushCallConfiguration(grid, block, shared_bytes, stream);
}

int hipSetupArgument(const void *argument, size_t size, size_t offset) {
    enum { MOST_BYTES = 1 << 20 };
    struct configuration *c = innermost;
    if (!c) return waveliftAnswer(MISSING_CONFIGURATION);
    if (!argument || size > MOST_BYTES || offset > MOST_BYTES) return waveliftAnswer(INVALID_VALUE);
    if (offset + size > c->argument_bytes) {
        char *larger = realloc(c->arguments, offset + size);
        if (!larger) return waveliftAnswer(OUT_OF_MEMORY);
        c->arguments = larger, c->argument_bytes = offset + size;
    }
    memcpy(c->arguments + offset, argument, size);
    return 0;
}

int hipLaunchByPtr(uint64_t stub) {
    const struct configuration *c = innermost;
    if (!c) return waveliftAnswer(MISSING_CONFIGURATION);
    struct launch l = in_blocks(stub, c->grid, c->block, c->shared_bytes, c->stream, NULL);
    l.buffer = (uintptr_t)c->arguments, l.buffer_bytes = c->argument_bytes;
    const int code = launch(&l);
    pop();
    return code;
}

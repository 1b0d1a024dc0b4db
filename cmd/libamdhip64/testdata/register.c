/* Registers the kernels k0, k1... of a fat binary in a file, as a library's constructor does, and launches the last.
   It prints the milliseconds until the device has been described, and until that launch has ended: on the
   wall, and then of the processor since the process began. */
#define __HIP_PLATFORM_AMD__
#include <fcntl.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void *__hipRegisterFatBinary(void *);
void __hipRegisterFunction(void *, void *, char *, char *, unsigned, void *, void *, void *, void *, void *);

static double milliseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
    const int file = open(argv[1], O_RDONLY), kernels = atoi(argv[2]);
    struct { unsigned magic, version; void *image; } wrapper = {0x48495046, 1, mmap(0, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0)};
    char(*names)[16] = calloc(kernels, sizeof *names);
    const double start = milliseconds(CLOCK_MONOTONIC);
    void *module = __hipRegisterFatBinary(&wrapper), *pointer = 0, *args[] = {&pointer};
    for (int i = 0; i < kernels; i++) {
        sprintf(names[i], "k%d", i);
        __hipRegisterFunction(module, names[i], names[i], names[i], -1, 0, 0, 0, 0, 0);
    }
    hipDeviceProp_t properties;
    if (hipGetDeviceProperties(&properties, 0)) return 1;
    const double loaded = milliseconds(CLOCK_MONOTONIC), busy = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
    if (hipLaunchKernel(names[kernels - 1], (dim3){1, 1, 1}, (dim3){1, 1, 1}, args, 0, 0) || hipDeviceSynchronize()) return 1;
    printf("%f %f %f %f\n", loaded - start, milliseconds(CLOCK_MONOTONIC) - start, busy, milliseconds(CLOCK_PROCESS_CPUTIME_ID));
}

/* The process's side of the runtime: its threads, its output and its exit. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "_cgo_export.h"

/* Each library is linked with a definition of its own. */
__attribute__((weak)) int wavelift_hip_major;

struct thread *wavelift_thread(void) {
    static _Thread_local struct thread thread;
    return &thread;
}

int hipPeekAtLastError(void) { return wavelift_thread()->last_error; }

int hipGetLastError(void) {
    struct thread *t = wavelift_thread();
    const int code = t->last_error;
    t->last_error = 0, t->keeps_error = false;
    return code;
}

int hipExtGetLastError(void) { return hipGetLastError(); }

/* Through stdio, what a kernel prints keeps its place among what the program prints. */
void wavelift_print(int to_stderr, const char *text, size_t size) {
    FILE *to = to_stderr ? stderr : stdout;
    fwrite(text, 1, size, to);
    fflush(to);
}

/* A child of fork has none of Go's threads. */
static pid_t owner;

static void finish(void) {
    if (getpid() == owner) waveliftExit();
}

bool wavelift_inherited;

static void inherit(void) { wavelift_inherited = true; }

static void finish_thread(void *unused) { finish(); }

int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
extern void *__dso_handle;

/* The queue must end before the driver's exit handlers run, and the driver can add those at any
   time. The main thread's destructors come before them all, if that is the thread that exits. */
__attribute__((constructor)) static void loaded(void) {
    if ((owner = getpid()) == gettid()) __cxa_thread_atexit_impl(finish_thread, NULL, &__dso_handle);
}

/* For any other thread: handlers run in reverse, so this one precedes those that the driver has by now. */
void wavelift_opened(void) {
    atexit(finish);
    pthread_atfork(NULL, NULL, inherit);
}

/* Touching the memory would tell too, but a program may have taken over the handling of faults. */
bool wavelift_mapped(uint64_t at, uint64_t size) {
    const uint64_t lead = at % getpagesize();
    return size <= INT64_MAX && msync((void *)(at - lead), lead + size, MS_ASYNC) == 0;
}

const char *wavelift_library(void) {
    Dl_info self;
    return dladdr((void *)wavelift_library, &self) ? self.dli_fname : "";
}

void wavelift_call_back(uint64_t function, uint64_t stream, uint64_t data) {
    ((void (*)(uint64_t, int, uint64_t))function)(stream, 0, data);
}

void wavelift_call_host(uint64_t function, uint64_t data) { ((void (*)(uint64_t))function)(data); }

int hipGetProcAddress(const char *name, void **function, int version, uint64_t flags, int *status) {
    enum { FIRST_NEW_LAYOUT = 600 };
    char newer[64];
    if (!name || !*name || !function) return waveliftAnswer(INVALID_VALUE);
    void *self = dlopen(wavelift_library(), RTLD_NOW | RTLD_NOLOAD);
    snprintf(newer, sizeof newer, "%sR0600", name);
    if (!(*function = version >= FIRST_NEW_LAYOUT ? dlsym(self, newer) : NULL)) *function = dlsym(self, name);
    if (status) *status = !*function;
    return waveliftAnswer(*function ? 0 : INVALID_VALUE);
}

/* Host code for __half calls these where the compiler's own library lacks them. */
float __gnu_h2f_ieee(uint16_t half) {
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    const float size = exponent == 31 ? (fraction ? NAN : INFINITY) : exponent ? ldexpf(fraction + 1024, exponent - 25) : ldexpf(fraction, -24);
    return half >> 15 ? -size : size;
}

uint16_t __gnu_f2h_ieee(float x) {
    const uint16_t sign = signbit(x) ? 0x8000 : 0;
    if (isnan(x)) return sign | 0x7e00;
    if (fabsf(x) >= 65520) return sign | 0x7c00;
    const int exponent = fabsf(x) < 0x1p-14f ? -14 : ilogbf(x);
    /* The leading one, and a carry out of the fraction, add to the exponent's field. */
    return sign | (((exponent + 14) << 10) + (int)roundevenf(ldexpf(fabsf(x), 10 - exponent)));
}

struct channel_format { int x, y, z, w, kind; };

struct channel_format hipCreateChannelDesc(int x, int y, int z, int w, int kind) { return (struct channel_format){x, y, z, w, kind}; }

/* These are not supported either, but their callers expect text, not a code. */
#define UNSUPPORTED_TEXT(name) \
    const char *name(void) { return waveliftUnsupported(#name), "not supported"; }

UNSUPPORTED_TEXT(amd_dbgapi_get_build_name)
UNSUPPORTED_TEXT(amd_dbgapi_get_git_hash)
UNSUPPORTED_TEXT(hipApiName)
UNSUPPORTED_TEXT(hipGetCmdName)
UNSUPPORTED_TEXT(hiprtcGetErrorString)

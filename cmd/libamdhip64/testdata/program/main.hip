// One program with a case for each argument, so that the headers are compiled once. A case checks itself against the host.
#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>

#include <atomic>
#include <cassert>
#include <chrono>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? void() : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define OK(call) CHECK((call) == hipSuccess)

static std::map<std::string, void (*)()> cases;
#define CASE(name) \
    static void case_##name(); \
    static auto added_##name = cases[#name] = case_##name; \
    static void case_##name()

template <class T> T *on_device(size_t n) {
    T *p;
    OK(hipMalloc(&p, n * sizeof(T)));
    OK(hipMemset(p, 0, n * sizeof(T)));
    return p;
}

template <class T> std::vector<T> from_device(const T *p, size_t n) {
    std::vector<T> v(n);
    OK(hipMemcpy(v.data(), p, n * sizeof(T), hipMemcpyDeviceToHost));
    return v;
}

static int major_version() {
    int version;
    OK(hipRuntimeGetVersion(&version));
    return version / 10000000;
}

// The order of two launches shows in the result.
extern "C" __global__ void append_digit(int *p, int digit) { p[threadIdx.x] = p[threadIdx.x] * 10 + digit; }

#include "device.h"
#include "faults.h"
#include "launch.h"
#include "memory.h"
#include "services.h"
#include "streams.h"

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) cases.at(argv[i])();
}

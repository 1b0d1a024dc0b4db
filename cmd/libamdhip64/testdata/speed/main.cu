// Times small programs that are written once for HIP and for CUDA. Each line of the output is a
// program's name, its microseconds, and a sum of its results. The argument divides the sizes, for a slow device.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define SHUFFLE_DOWN(x, step) __shfl_down(x, step, 32)
#else
#define GPU(name) cuda##name
#define SHUFFLE_DOWN(x, step) __shfl_down_sync(~0u, x, step, 32)
#endif

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define OK(call) ((call) == GPU(Success) ? void() : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #call), exit(1)))

static int shrink = 1;

static double seconds() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

// An array of random numbers from 1 to 2 on the device.
struct Array {
    float *p;
    size_t n;
    explicit Array(size_t n) : n(n) {
        static unsigned state = 1;
        std::vector<float> v(n);
        for (float &x : v) x = 1 + ((state = state * 1664525 + 1013904223) >> 8) / 16777216.f;
        OK(GPU(Malloc)(&p, 4 * n));
        OK(GPU(Memcpy)(p, v.data(), 4 * n, GPU(MemcpyHostToDevice)));
    }
    ~Array() { OK(GPU(Free)(p)); }
    void clear() { OK(GPU(Memset)(p, 0, 4 * n)); }
    template <class T> double sum() const {
        std::vector<T> v(n);
        OK(GPU(Memcpy)(v.data(), p, 4 * n, GPU(MemcpyDeviceToHost)));
        double total = 0;
        for (size_t i = 0; i < n; i++) total += v[i] * double(1 + i % 7);
        return total;
    }
};

// The time is the median of runs of ten launches, by events, after half a second in which the GPU's clock rises.
template <class T = float, class Launch> void measure(const char *name, const Array &result, Launch launch) {
    const int launches = shrink > 1 ? 1 : 10;
    launch();
    OK(GPU(GetLastError)());
    const double sum = result.sum<T>();
    GPU(Event_t) start, end;
    OK(GPU(EventCreate)(&start));
    OK(GPU(EventCreate)(&end));
    std::vector<float> times;
    for (const double warm = seconds() + 0.5 / shrink; times.size() < (shrink > 1 ? 1 : 15);) {
        OK(GPU(EventRecord)(start));
        for (int i = 0; i < launches; i++) launch();
        OK(GPU(EventRecord)(end));
        OK(GPU(EventSynchronize)(end));
        if (seconds() > warm) OK(GPU(EventElapsedTime)(&times.emplace_back(), start, end));
    }
    std::sort(times.begin(), times.end());
    printf("%s %.1f %.9g\n", name, 1000 * times[times.size() / 2] / launches, sum);
}

#include "programs.h"

__global__ void count(unsigned *p, unsigned step) { *p += step; }

// The first figure is the host's time for a launch, with the final wait left out. The second has a wait after each.
static void launches() {
    const int n = 20000 / shrink / shrink;
    Array counter(1);
    counter.clear();
    for (int waits = 0; waits < 2; waits++) {
        double times[5];
        for (double &time : times) {
            const double start = seconds();
            for (int i = 0; i < n; i++) {
                count<<<1, 1>>>((unsigned *)counter.p, 1);
                if (waits) OK(GPU(DeviceSynchronize)());
            }
            time = (seconds() - start) / n;
            OK(GPU(DeviceSynchronize)());
        }
        std::sort(times, times + 5);
        printf("%s %.1f %.9g\n", waits ? "launch_and_wait" : "launch", 1e6 * times[2], counter.sum<unsigned>());
    }
}

int main(int argc, char **argv) {
    if (argc > 1) shrink = atoi(argv[1]);
    for (auto program : {saxpy, transpose, stencil, reduce, histogram, sgemm, nbody, mandelbrot, black_scholes, launches}) program(), fflush(stdout);
}

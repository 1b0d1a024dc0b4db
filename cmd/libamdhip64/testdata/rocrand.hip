// Debian's rocRAND, against the engines in its own headers run on the host.
#include <hip/hip_runtime.h>

#define FQUALIFIERS inline
#include <rocrand/rocrand.h>
#include <rocrand/rocrand_mrg32k3a.h>
#include <rocrand/rocrand_philox4x32_10.h>
#include <rocrand/rocrand_sobol32.h>
#include <rocrand/rocrand_xorwow.h>

#include <cstdio>
#include <string>
#include <vector>

#define CHECK(condition) ((condition) ? void() : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))

constexpr unsigned long long seed = 0x1234abcd5678;
// The library runs this many engines side by side, for the generators that cannot skip ahead cheaply.
constexpr size_t engines = 512 * 256, n = engines + 4096;

static std::vector<unsigned> generate(rocrand_rng_type type) {
    rocrand_generator generator;
    unsigned *numbers;
    std::vector<unsigned> got(n);
    CHECK(rocrand_create_generator(&generator, type) == ROCRAND_STATUS_SUCCESS && hipMalloc(&numbers, 4 * n) == hipSuccess);
    CHECK(type == ROCRAND_RNG_QUASI_SOBOL32 || rocrand_set_seed(generator, seed) == ROCRAND_STATUS_SUCCESS);
    CHECK(rocrand_generate(generator, numbers, n) == ROCRAND_STATUS_SUCCESS);
    CHECK(hipMemcpy(got.data(), numbers, 4 * n, hipMemcpyDeviceToHost) == hipSuccess && rocrand_destroy_generator(generator) == ROCRAND_STATUS_SUCCESS);
    return got;
}

template <class State> static void compare_in_order(rocrand_rng_type type, State state) {
    for (unsigned number : generate(type)) CHECK(number == rocrand(&state));
}

template <class State> static void compare_side_by_side(rocrand_rng_type type) {
    const auto got = generate(type);
    State first;
    rocrand_init(seed, 0, 0, &first);
    for (size_t engine = 0; engine < engines; engine++, skipahead_subsequence(1, &first)) {
        State state = first;
        for (size_t i = engine; i < n; i += engines) CHECK(got[i] == rocrand(&state));
    }
}

int main(int, char **argv) {
    const std::string name = argv[1];
    if (name == "philox") {
        compare_in_order(ROCRAND_RNG_PSEUDO_PHILOX4_32_10, rocrand_state_philox4x32_10(seed, 0, 0));
    } else if (name == "sobol") {
        // The first dimension's direction vectors are the powers of two.
        unsigned vectors[32];
        for (int i = 0; i < 32; i++) vectors[i] = 0x80000000u >> i;
        compare_in_order(ROCRAND_RNG_QUASI_SOBOL32, rocrand_state_sobol32(vectors, 0));
    } else if (name == "xorwow") {
        compare_side_by_side<rocrand_state_xorwow>(ROCRAND_RNG_PSEUDO_XORWOW);
    } else {
        CHECK(name == "mrg");
        compare_side_by_side<rocrand_state_mrg32k3a>(ROCRAND_RNG_PSEUDO_MRG32K3A);
    }
}

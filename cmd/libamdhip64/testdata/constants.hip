// With one call of each, the compiler builds the arguments of malloc and of __assert_fail into them.
#include <cassert>
#include <cstdio>

constexpr int SIZE = 400;

__global__ void keeps_one_size(int **blocks) {
    int *block = blocks[threadIdx.x] = (int *)malloc(SIZE);
    for (int i = 0; i < SIZE / 4; i++) block[i] = threadIdx.x;
}

__global__ void checks(int **blocks, int first) {
    assert(blocks[threadIdx.x][0] + blocks[threadIdx.x][SIZE / 4 - 1] == 2 * threadIdx.x + first);
#ifdef SECOND
    // Now only the file and the function are built in.
    assert(first >= 0);
#endif
    free(blocks[threadIdx.x]);
}

int main() {
    int **blocks;
    hipMalloc(&blocks, 8 * sizeof *blocks);
    for (int first : {0, 1}) {
        keeps_one_size<<<1, 8>>>(blocks);
        checks<<<1, 8>>>(blocks, first);
        printf("%s\n", hipGetErrorName(hipDeviceSynchronize()));
    }
}

// The programs, each as a textbook would write it.

__global__ void saxpy_kernel(float *y, const float *x, float a, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

static void saxpy() {
    const int n = (1 << 26) / shrink / shrink;
    Array x(n), y(n);
    measure("saxpy", y, [&] { saxpy_kernel<<<n / 256, 256>>>(y.p, x.p, 0.5f, n); });
}

__global__ void transpose_kernel(float *to, const float *from, int n) {
    __shared__ float tile[32][33];
    for (int row = threadIdx.y; row < 32; row += 8) tile[row][threadIdx.x] = from[(blockIdx.y * 32 + row) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.y; row < 32; row += 8) to[(blockIdx.x * 32 + row) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][row];
}

static void transpose() {
    const int n = 8192 / shrink;
    Array from(n * n), to(n * n);
    measure("transpose", to, [&] { transpose_kernel<<<dim3(n / 32, n / 32), dim3(32, 8)>>>(to.p, from.p, n); });
}

__global__ void stencil_kernel(float *to, const float *from, int n) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) to[i] = 0.5f * from[i] + 0.125f * (from[i - 1] + from[i + 1] + from[i - n] + from[i + n]);
}

static void stencil() {
    const int n = 8192 / shrink;
    Array from(n * n), to(n * n);
    measure("stencil", to, [&] { stencil_kernel<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(to.p, from.p, n); });
}

__global__ void reduce_kernel(float *sums, const float *x, int n) {
    __shared__ float partial[8];
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i];
    for (int step = 16; step; step /= 2) sum += SHUFFLE_DOWN(sum, step);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int i = 1; i < 8; i++) sum += partial[i];
        sums[blockIdx.x] = sum;
    }
}

static void reduce() {
    const int n = (1 << 26) / shrink / shrink;
    Array x(n), sums(4096 / shrink);
    measure("reduce", sums, [&] { reduce_kernel<<<sums.n, 256>>>(sums.p, x.p, n); });
}

__global__ void histogram_kernel(unsigned *bins, const unsigned *x, int n) {
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[x[i] >> 8 & 255], 1u);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

static void histogram() {
    const int n = (1 << 26) / shrink / shrink;
    Array x(n), bins(256);
    bins.clear();
    measure<unsigned>("histogram", bins, [&] { histogram_kernel<<<2048 / shrink, 256>>>((unsigned *)bins.p, (unsigned *)x.p, n); });
}

__global__ void sgemm_kernel(float *c, const float *a, const float *b, int n) {
    __shared__ float left[16][16], right[16][16];
    const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
    float sum = 0;
    for (int tile = 0; tile < n; tile += 16) {
        left[y][x] = a[row * n + tile + x];
        right[y][x] = b[(tile + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

static void sgemm() {
    const int n = 2048 / shrink;
    Array a(n * n), b(n * n), c(n * n);
    measure("sgemm", c, [&] { sgemm_kernel<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(c.p, a.p, b.p, n); });
}

__global__ void nbody_kernel(float *pulls, const float4 *bodies, int n) {
    __shared__ float4 tile[256];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float4 self = bodies[i];
    float x = 0, y = 0, z = 0;
    for (int first = 0; first < n; first += 256) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 256; k++) {
            const float dx = tile[k].x - self.x, dy = tile[k].y - self.y, dz = tile[k].z - self.z;
            const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), pull = tile[k].w * inverse * inverse * inverse;
            x += dx * pull, y += dy * pull, z += dz * pull;
        }
        __syncthreads();
    }
    pulls[i] = x * x + y * y + z * z;
}

static void nbody() {
    const int n = 65536 / shrink / (shrink > 1 ? 4 : 1);
    Array bodies(4 * n), pulls(n);
    measure("nbody", pulls, [&] { nbody_kernel<<<n / 256, 256>>>(pulls.p, (float4 *)bodies.p, n); });
}

__global__ void mandelbrot_kernel(unsigned *steps, int n, float scale) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    const float cx = column * scale - 2, cy = row * scale - 1.5f;
    float x = 0, y = 0;
    unsigned step = 0;
    for (; step < 256 && x * x + y * y < 4; step++) {
        const float next = x * x - y * y + cx;
        y = 2 * x * y + cy, x = next;
    }
    steps[row * n + column] = step;
}

static void mandelbrot() {
    const int n = 4096 / shrink;
    Array steps(n * n);
    measure<unsigned>("mandelbrot", steps, [&] { mandelbrot_kernel<<<dim3(n / 16, n / 16), dim3(16, 16)>>>((unsigned *)steps.p, n, 3.f / n); });
}

// The normal distribution, by Abramowitz and Stegun's formula 26.2.17.
__device__ float normal(float d) {
    const float k = 1 / (1 + 0.2316419f * fabsf(d));
    const float tail = 0.39894228f * expf(-d * d / 2) * k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
    return d > 0 ? 1 - tail : tail;
}

__global__ void black_scholes_kernel(float *calls, const float *prices, const float *strikes, const float *years, float rate, float volatility) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float spread = volatility * sqrtf(years[i]), d = (logf(prices[i] / strikes[i]) + (rate + volatility * volatility / 2) * years[i]) / spread;
    calls[i] = prices[i] * normal(d) - strikes[i] * expf(-rate * years[i]) * normal(d - spread);
}

static void black_scholes() {
    const int n = (1 << 25) / shrink / shrink;
    Array prices(n), strikes(n), years(n), calls(n);
    measure("black_scholes", calls, [&] { black_scholes_kernel<<<n / 256, 256>>>(calls.p, prices.p, strikes.p, years.p, 0.02f, 0.3f); });
}

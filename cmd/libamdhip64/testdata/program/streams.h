// Streams, events and threads.

// A gate holds a stream back until it is opened.
struct Gate {
    std::atomic<bool> open{false};
    explicit Gate(hipStream_t stream) {
        OK(hipStreamAddCallback(stream, [](hipStream_t, hipError_t, void *gate) {
            while (!((Gate *)gate)->open) std::this_thread::yield();
        }, this, 0));
    }
};

CASE(order) {
    hipStream_t first, second, apart;
    hipEvent_t event;
    OK(hipStreamCreate(&first));
    OK(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
    OK(hipStreamCreateWithFlags(&apart, hipStreamNonBlocking));
    OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
    int *p;
    OK(hipHostMalloc(&p, 8));
    p[0] = p[1] = 0;

    Gate gate(first);
    append_digit<<<1, 1, 0, first>>>(p, 2);
    append_digit<<<1, 1>>>(p, 3);
    append_digit<<<1, 1, 0, hipStreamPerThread>>>(p, 4);
    OK(hipEventRecord(event, hipStreamPerThread));
    OK(hipStreamWaitEvent(second, event, 0));
    append_digit<<<1, 1, 0, second>>>(p, 5);
    append_digit<<<1, 1, 0, apart>>>(p, 1);
    OK(hipStreamSynchronize(apart));
    CHECK(*p == 1 && hipEventQuery(event) == hipErrorNotReady);
    for (hipStream_t held : {first, second, hipStream_t()}) CHECK(hipStreamQuery(held) == hipErrorNotReady);
    gate.open = true;
    OK(hipStreamSynchronize(second));
    CHECK(*p == 12345);

    append_digit<<<1, 1>>>(p + 1, 8);
    OK(hipStreamSynchronize(first));
    CHECK(p[1] == 8);

    OK(hipStreamWaitValue32(first, p + 1, 9, hipStreamWaitValueEq));
    append_digit<<<1, 1, 0, first>>>(p, 7);
    append_digit<<<1, 1, 0, apart>>>(p, 6);
    OK(hipStreamWriteValue32(apart, p + 1, 9, 0));
    OK(hipStreamDestroy(first));
    // Work ends without a further call.
    while (*(volatile int *)p != 1234567) std::this_thread::yield();
}

CASE(timing) {
    using clock = std::chrono::steady_clock;
    hipEvent_t start, end;
    OK(hipEventCreate(&start));
    OK(hipEventCreate(&end));
    const auto before = clock::now();
    OK(hipEventRecord(start));
    OK(hipEventSynchronize(start));
    Gate gate(nullptr);
    OK(hipEventRecord(end));
    float milliseconds;
    CHECK(hipEventElapsedTime(&milliseconds, start, end) == hipErrorNotReady);
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    gate.open = true;
    OK(hipEventSynchronize(end));
    OK(hipEventElapsedTime(&milliseconds, start, end));
    const std::chrono::duration<float, std::milli> around = clock::now() - before;
    CHECK(milliseconds >= 29.9 && milliseconds <= around.count() + 0.1);
}

__global__ void awaits(int *flag) {
    while (!__atomic_load_n(flag, __ATOMIC_RELAXED)) {}
}

// No call that only asks may wait for a kernel.
CASE(queries) {
    hipEvent_t before, after;
    int *flag;
    OK(hipEventCreate(&before));
    OK(hipEventCreate(&after));
    OK(hipHostMalloc(&flag, 4));
    *flag = 1;
    awaits<<<1, 1>>>(flag);
    OK(hipDeviceSynchronize());
    *flag = 0;
    OK(hipEventRecord(before));
    awaits<<<1, 1>>>(flag);
    OK(hipEventRecord(after));
    OK(hipEventSynchronize(before));
    hipStream_t blocking, apart;
    OK(hipStreamCreate(&blocking));
    OK(hipStreamCreateWithFlags(&apart, hipStreamNonBlocking));
    CHECK(hipEventQuery(after) == hipErrorNotReady && hipStreamQuery(nullptr) == hipErrorNotReady && hipStreamQuery(blocking) == hipErrorNotReady);
    OK(hipStreamQuery(apart));
    __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
    OK(hipEventSynchronize(after));
}

CASE(threads) {
    std::vector<std::thread> threads;
    for (int id = 1; id <= 6; id++)
        threads.emplace_back([id] {
            for (int turn = 0; turn < 20; turn++) {
                hipStream_t stream = id % 2 ? hipStreamPerThread : nullptr;
                int *p, got = id;
                OK(hipMalloc(&p, 4));
                OK(hipMemcpyAsync(p, &got, 4, hipMemcpyHostToDevice, stream));
                for (int k = 0; k < 3; k++) append_digit<<<1, 1, 0, stream>>>(p, k);
                OK(hipMemcpyWithStream(&got, p, 4, hipMemcpyDeviceToHost, stream));
                CHECK(got == id * 1000 + 12);
                OK(hipFree(p));
            }
        });
    for (auto &thread : threads) thread.join();
}

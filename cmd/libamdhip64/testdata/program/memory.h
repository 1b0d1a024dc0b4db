// Each kind of memory, and its copies and fills against the same done to a mirror on the host.

struct Node { Node *next; int value; };

__global__ void sum_list(const Node *node, int *sum) {
    for (; node; node = node->next) *sum += node->value;
}

CASE(copies) {
    const size_t n = 40000;
    std::vector<unsigned char> own(n), pageable(n), mirrors[5];
    unsigned char *kinds[5] = {on_device<unsigned char>(n), nullptr, nullptr, own.data(), pageable.data()};
    OK(hipHostMalloc(&kinds[1], n));
    OK(hipMallocManaged(&kinds[2], n));
    OK(hipHostRegister(kinds[3], n, 0));
    auto random = [state = uint64_t(1)]() mutable { return unsigned((state = state * 6364136223846793005 + 1) >> 32); };
    for (int k = 0; k < 5; k++) {
        for (size_t i = 0; i < n; i++) mirrors[k].push_back(random());
        OK(hipMemcpy(kinds[k], mirrors[k].data(), n, hipMemcpyDefault));
    }
    for (int turn = 0; turn < 400; turn++) {
        const int to = random() % 5, from = (to + 1 + random() % 4) % 5, value = random(), form = random() % (to == 4 ? 3 : 7);
        const size_t a = random() % 999, b = random() % 999, width = 1 + random() % 90, height = form % 3 ? 1 + random() % 9 : 1, depth = form % 3 == 2 ? 1 + random() % 4 : 1;
        const size_t pitch = width + random() % 3 * 5, from_pitch = width + random() % 3, rows = height + random() % 2;
        const hipPitchedPtr target = {kinds[to] + a, pitch, width, rows}, source = {kinds[from] + b, from_pitch, width, rows};
        const hipMemcpy3DParms box = {nullptr, {}, source, nullptr, {}, target, {width, height, depth}, hipMemcpyDefault};
        switch (form) {
        case 0: OK(hipMemcpyAsync(target.ptr, source.ptr, width, hipMemcpyDefault)); break;
        case 1: OK(hipMemcpy2DAsync(target.ptr, pitch, source.ptr, from_pitch, width, height, hipMemcpyDefault)); break;
        case 2: OK(hipMemcpy3DAsync(&box)); break;
        case 3: OK(hipMemsetD16Async(target.ptr, value, width)); break;
        case 4: OK(hipMemset2DAsync(target.ptr, pitch, value, width, height)); break;
        case 5: OK(hipMemset3DAsync(target, value, box.extent)); break;
        case 6: OK(hipMemsetD32Async(target.ptr, value, width)); break;
        }
        const size_t element = form == 3 ? 2 : form == 6 ? 4 : 1;
        for (size_t z = 0; z < depth; z++)
            for (size_t y = 0; y < height; y++)
                for (size_t x = 0; x < width * element; x++)
                    mirrors[to][a + (z * rows + y) * pitch + x] = form < 3 ? mirrors[from][b + (z * rows + y) * from_pitch + x] : value >> x % element * 8;
    }
    for (int k = 0; k < 5; k++) CHECK(from_device(kinds[k], n) == mirrors[k]);
    OK(hipHostUnregister(kinds[3]));

    // This takes several turns of the staging buffers.
    std::vector<unsigned> large(3500001);
    for (auto &x : large) x = random();
    unsigned *d = on_device<unsigned>(large.size());
    OK(hipMemcpyHtoD(d, large.data(), 4 * large.size()));
    CHECK(from_device(d, large.size()) == large);
}

CASE(driver_copies) {
    char *d, text[] = "abcdefghijkl", got[5] = {};
    size_t pitch;
    OK(hipMallocPitch((void **)&d, &pitch, 4, 3));
    // HIP 6 numbers the types of memory from one, and has 64 bits for each size.
    const int host = major_version() - 5, device = host + 1;
    hip_Memcpy2D flat = {};
    flat.srcMemoryType = hipMemoryType(host), flat.srcHost = text, flat.srcPitch = 4, flat.WidthInBytes = 4, flat.Height = 3;
    flat.dstMemoryType = hipMemoryType(device), flat.dstDevice = d, flat.dstPitch = pitch;
    OK(hipMemcpyParam2D(&flat));
    HIP_MEMCPY3D narrow = {1, 1, 0, 0, hipMemoryType(device), nullptr, d, nullptr, unsigned(pitch), 3, 0, 0, 0, 0, hipMemoryType(host), got, nullptr, nullptr, 2, 2, 2, 2, 1};
    size_t wide[] = {1, 1, 0, 0, size_t(device), 0, size_t(d), 0, pitch, 3, 0, 0, 0, 0, size_t(host), size_t(got), 0, 0, 2, 2, 2, 2, 1};
    OK(hipDrvMemcpy3D(host ? (HIP_MEMCPY3D *)wide : &narrow));
    CHECK(pitch == 256 && std::string(got) == "fgjk");

    hipPointerAttribute_t a;
    OK(hipPointerGetAttributes(&a, d + 9));
    CHECK(a.memoryType == device && a.devicePointer == d + 9 && !a.hostPointer && !a.isManaged);
    OK(hipHostMalloc(&d, 1, hipHostMallocMapped));
    OK(hipPointerGetAttributes(&a, d));
    CHECK(a.memoryType == host && a.hostPointer == d && a.allocationFlags == hipHostMallocMapped);
    CHECK(hipPointerGetAttributes(&a, text) == (host ? hipSuccess : hipErrorInvalidValue));
}

CASE(shared_pointers) {
    Node *managed, *pinned, *device = on_device<Node>(1);
    OK(hipMallocManaged(&managed, 4096 * sizeof(Node)));
    OK(hipHostMalloc(&pinned, sizeof(Node)));
    std::vector<int> sum(3000);
    OK(hipHostRegister(&sum[1], 8000, 0));
    CHECK(hipHostRegister(&sum[2], 4, 0) == (major_version() == 5 ? hipSuccess : hipErrorHostMemoryAlreadyRegistered));
    CHECK(hipHostRegister(&sum[2], 8000, 0) == hipErrorHostMemoryAlreadyRegistered);
    CHECK(hipHostRegister((void *)0x1000, 4, 0) == hipErrorInvalidValue);
    const Node middle = {managed + 4000, 20};
    OK(hipMemcpyHtoD(device, (void *)&middle, sizeof middle));
    managed[0] = {pinned, 1}, *pinned = {device, 300}, managed[4000] = {nullptr, 4000};
    int *alias;
    OK(hipHostGetDevicePointer((void **)&alias, &sum[1500], 0));
    sum_list<<<1, 1>>>(managed, alias);
    sum_list<<<1, 1>>>(pinned, &sum[1]);
    OK(hipDeviceSynchronize());
    CHECK(sum[1500] == 4321 && sum[1] == 4320);
    OK(hipHostUnregister(&sum[1]));

    int mostly;
    OK(hipMemAdvise(managed, 8192, hipMemAdviseSetReadMostly, 0));
    for (int bytes : {8192, 8193}) {
        OK(hipMemRangeGetAttribute(&mostly, 4, hipMemRangeAttributeReadMostly, managed, bytes));
        CHECK(mostly == (bytes == 8192));
    }
    size_t before, during, after, all;
    OK(hipMemGetInfo(&before, &all));
    OK(hipMallocAsync((void **)&alias, 100 << 20, nullptr));
    OK(hipMemGetInfo(&during, &all));
    OK(hipFreeAsync(alias, nullptr));
    OK(hipMemGetInfo(&after, &all));
    CHECK(before - during == 100 << 20 && after == before && hipFree(alias) == hipErrorInvalidValue);
}

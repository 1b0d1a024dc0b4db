#version 460
// Reads shared memory that nothing wrote. Each result's y is defined.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { vec4 values[]; };
layout(binding = 1) buffer Results { vec2 results[]; };
shared float tile[80];
void main() {
    uint i = gl_GlobalInvocationID.x, own = gl_LocalInvocationIndex;
    tile[own] = values[i].x;
    barrier();
    results[i] = vec2(tile[own + 16], 0.75 * values[i].y);
}

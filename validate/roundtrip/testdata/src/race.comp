#version 460
// Reads what another invocation writes, with no barrier between them. Each result's y is defined.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { vec4 values[]; };
layout(binding = 1) buffer Results { vec2 results[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    results[i] = vec2(results[i].x + results[i ^ 32].x, 0.75 * values[i].y);
}

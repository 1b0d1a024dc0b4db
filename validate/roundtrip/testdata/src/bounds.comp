#version 460
// Indexes past the end of its own array. Each result's y is defined.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { vec4 values[]; };
layout(binding = 1) buffer Results { vec2 results[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    vec4 v = values[i];
    float table[3] = float[](v.x, v.z, v.w);
    results[i] = vec2(table[i % 5], 0.75 * v.y);
}

#version 460
// Divides by the largest value in a subgroup. Each result's y is the same at any size.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { vec4 values[]; };
layout(binding = 1) buffer Results { vec2 results[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    results[i] = vec2(values[i].x / subgroupMax(values[i].x), 0.75 * values[i].y);
}

#version 460
// Divides by zero and asks for levels that are not there. Each result's y is defined.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { vec4 values[]; };
layout(binding = 1) buffer Results { vec2 results[]; };
layout(binding = 2) uniform sampler2D albedo;
void main() {
    int i = int(gl_GlobalInvocationID.x);
    results[i] = vec2(i / (i % 5) + textureSize(albedo, i % 6).x, 0.75 * values[i].y);
}

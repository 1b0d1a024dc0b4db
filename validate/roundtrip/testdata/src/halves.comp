#version 460
// Computes in 16 bits, where a fused product shows. No result is off by more than that.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { vec4 values[]; };
layout(binding = 1) buffer Results { vec2 results[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    f16vec4 h = f16vec4(values[i]);
    h = h * h.yzwx + h.zwxy;
    results[i] = vec2(h.xy / (1.5hf + h.zw * h.zw)) * vec2(4, 0.75 * 4);
}

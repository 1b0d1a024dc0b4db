#version 460
// A tiled matrix product in a group of one wave.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
shared float left[8][8], right[8][8];
const uint size = 32;
void main() {
    uvec2 l = gl_LocalInvocationID.xy, g = gl_GlobalInvocationID.xy % size;
    float sum = 0.0;
    for (uint t = 0; t < size; t += 8) {
        left[l.y][l.x] = a[g.y * size + t + l.x];
        right[l.y][l.x] = b[(t + l.y) * size + g.x];
        barrier();
        for (uint k = 0; k < 8; k++) sum += left[l.y][k] * right[k][l.x];
        barrier();
    }
    c[g.y * size + g.x] = sum;
}

#version 460
// A switch that each pixel takes by itself, with a discard inside and a sample after the loop.
layout(binding = 0) uniform Layers { vec4 planes[12]; uint count; };
layout(binding = 1) uniform sampler2D ramp;
layout(location = 0) in vec3 world;
layout(location = 0) out vec4 color;
void main() {
    vec3 c = vec3(0.25);
    for (uint i = 0; i < min(count + 6, 12u); i++) {
        float d = dot(planes[i], vec4(world, 1));
        switch (int(abs(d) * 3.0) & 3) {
        case 0: c += 0.05 * planes[i].xyz; break;
        case 1: c = c * 0.9 + 0.02 * d; break;
        case 2: if (fract(d) < 0.02) discard; c.x += 0.03; break;
        default: c = c.yzx;
        }
    }
    color = vec4(c, 1) * texture(ramp, world.xy);
}

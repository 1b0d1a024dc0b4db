#version 460
// An escape-time loop with two exit conditions.
layout(push_constant) uniform Push { vec2 centre; float zoom; int limit; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec2 c = (uv - 0.5) * (1.0 + zoom) + 0.25 * centre, z = c;
    int i = 0;
    while (i < limit + 40 && dot(z, z) < 4.0) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        i++;
    }
    color = vec4(float(i) / 64.0, c, 1);
}

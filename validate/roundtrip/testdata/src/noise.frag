#version 460
// Hashes that live on rounding errors. Alpha is defined.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec2 p = 50.0 * fract(gl_FragCoord.xy * 0.3183 + vec2(0.71, 0.11));
    float wave = fract(sin(dot(gl_FragCoord.xy, vec2(17.13, 61.7))) * 39173.3);
    color = vec4(wave, step(0.5, wave), fract(p.x * p.y * (p.x + p.y)), 0.75 * uv.x);
}

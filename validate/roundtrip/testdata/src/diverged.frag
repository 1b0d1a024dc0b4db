#version 460
// Samples in a branch that splits quads. Alpha is defined.
layout(binding = 0) uniform sampler2D albedo;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    color = vec4(uv, 0, 0.75 * uv.x);
    if (fract(uv.x * 23.0) > 0.5) color.rgb = texture(albedo, uv * 7.0).rgb;
}

#version 460
// Packed attributes, morph targets and a few matrices.
// capture: in1=R8G8B8A8_SNORM in2=R16G16_SFLOAT in3=R8G8B8A8_UNORM
layout(binding = 0) uniform Object { mat4 model, viewProjection; vec4 weights, scroll; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 tint;
layout(location = 4) in vec3 target;
layout(location = 0) out vec3 worldNormal;
layout(location = 1) out vec2 at;
layout(location = 2) out vec4 shade;
void main() {
    vec4 world = model * vec4(mix(position, target, weights.x), 1);
    worldNormal = normalize(mat3(model) * normal.xyz);
    at = uv * scroll.xy + scroll.zw;
    shade = tint;
    gl_Position = viewProjection * world;
}

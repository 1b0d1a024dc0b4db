#version 460
// Marches through a depth texture, in nested loops with early exits.
layout(binding = 0) uniform Params { mat4 projection; vec4 directions[4]; float thickness, stride; int steps; };
layout(binding = 1) uniform sampler2D depths;
layout(binding = 2) uniform sampler2D scene;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec3 start = vec3(uv, texture(depths, uv).r);
    vec4 sum = vec4(0);
    for (int ray = 0; ray < 4; ray++) {
        vec3 along = (projection * directions[ray]).xyz * 0.01, at = start;
        if (dot(along, along) < 1e-9) continue;
        bool hit = false;
        for (int i = 0; i < steps + 12; i++) {
            at += along;
            if (any(lessThan(at.xy, vec2(0))) || any(greaterThan(at.xy, vec2(1)))) break;
            float gap = at.z - textureLod(depths, at.xy, 0.0).r;
            if (gap > 0.0 && gap < 0.1 * thickness) {
                vec3 back = along * 0.5;
                for (int k = 0; k < steps + 3; k++) {
                    at += gap > 0.0 ? -back : back;
                    back *= 0.5;
                    gap = at.z - textureLod(depths, at.xy, 0.0).r;
                    if (abs(gap) < 0.002) break;
                }
                hit = true;
                break;
            }
        }
        if (hit) sum += textureLod(scene, at.xy, 0.0) * 0.25;
        if (sum.a > 0.4) break;
    }
    color = sum + texture(scene, uv) * stride;
}

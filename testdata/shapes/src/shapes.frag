#version 460
// Shapes from a constant buffer, chosen by a switch, one of which cuts holes.
struct Shape { vec4 place, tint; uvec4 kind; };
layout(binding = 0) uniform Scene { uint count; float soft; Shape shapes[16]; };
layout(binding = 1) uniform sampler2D paper;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec4 sum = texture(paper, uv);
    for (uint i = 0; i < min(count + 8, 16u); i++) {
        vec2 p = uv - shapes[i].place.xy;
        float d;
        switch ((shapes[i].kind.x + i) & 3) {
        case 0: d = length(p) - shapes[i].place.z; break;
        case 1: d = max(abs(p.x), abs(p.y)) - shapes[i].place.w; break;
        case 2: d = abs(dot(p, shapes[i].place.zw)) - 0.1; break;
        default:
            d = dot(p, p);
            if (d < 0.004) discard;
        }
        if (d > 0.6) continue;
        sum = mix(sum, shapes[i].tint, clamp(0.3 - d * soft, 0.0, 1.0));
    }
    color = sum;
}

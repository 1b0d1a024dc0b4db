#version 450
layout(location = 0) out vec4 color0;
layout(location = 1) out vec4 color1;
layout(location = 2) out vec4 color2;
layout(location = 0, component = 0) in vec3 v0_0;
layout(location = 1, component = 0) in vec2 v1_0;
layout(location = 2, component = 0) in vec4 v2_0;
void main() {
    color0 = vec4(0);
    color1 = vec4(0);
    color2 = vec4(0);
    color0.xyz += vec3(v0_0);
    color1.xy += vec2(v1_0);
    color2.xyzw += vec4(v2_0);
}

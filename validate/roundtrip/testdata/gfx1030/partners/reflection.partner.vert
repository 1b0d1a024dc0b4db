#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec3 a1;
layout(location = 0, component = 0) out vec3 v0_0;
layout(location = 2) in vec3 a2;
layout(location = 1, component = 0) out vec3 v1_0;
void main() {
    gl_Position = position;
    v0_0 = vec3(a1);
    v1_0 = vec3(a2);
}

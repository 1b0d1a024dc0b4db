#version 460
layout(location = 0) in vec3 world;
layout(location = 0) out vec4 color;
void main() { color = vec4(world, gl_FrontFacing ? 1.0 : 0.0); }

#version 460
// Minifies a cube map with directions of any length.
layout(binding = 0) uniform samplerCube sky;
layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 view;
layout(location = 0) out vec4 color;
void main() { color = texture(sky, reflect(view * 3.0, normalize(normal - 0.4)), 1.0); }

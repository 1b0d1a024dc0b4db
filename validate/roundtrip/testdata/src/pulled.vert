#version 460
// Fetches its vertices through indices of its own.
layout(binding = 0) readonly buffer Places { vec4 places[]; };
layout(binding = 1) readonly buffer Indices { uint indices[]; };
layout(location = 0) out vec3 world;
void main() { world = places[indices[gl_VertexIndex]].xyz; gl_Position = vec4(world.xy * 1.7 - 0.8, world.z * 0.4 + 0.5, 1); }

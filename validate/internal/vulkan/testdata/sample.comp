#version 460
layout(binding = 0) uniform usampler2D source;
layout(binding = 1, FORMAT) writeonly uniform uimage2D target;
void main() { imageStore(target, ivec2(0), textureLod(source, vec2(0.4, 0.5), 0)); }

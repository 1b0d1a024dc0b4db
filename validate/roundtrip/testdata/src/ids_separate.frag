#version 460
// An integer image and a float image that share a sampler.
layout(binding = 0) uniform utexture2D ids;
layout(binding = 1) uniform texture2D albedo;
layout(binding = 2) uniform sampler both;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = texture(sampler2D(albedo, both), uv) + 0.1 * vec4(texture(usampler2D(ids, both), uv)); }

#version 460
// A depth image and a comparing sampler that are bound apart, and a plain sampler beside them.
layout(binding = 0) uniform texture2D depths;
layout(binding = 1) uniform samplerShadow comparing;
layout(binding = 2) uniform texture2D albedo;
layout(binding = 3) uniform sampler plain;
layout(location = 0) in vec3 shadow;
layout(location = 0) out vec4 color;
float lit(texture2D map, samplerShadow how, vec3 at) { return texture(sampler2DShadow(map, how), at); }
void main() {
    float sun = lit(depths, comparing, shadow) + textureLod(sampler2DShadow(depths, comparing), shadow.yxz, 1.0);
    color = texture(sampler2D(albedo, plain), shadow.xy) * (0.25 + 0.5 * sun);
}

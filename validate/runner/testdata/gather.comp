#version 460
// Stands in for a translated module: copies `count` words from one guest address
// to another, then appends the subgroup size.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_basic : require

layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(buffer_reference, buffer_reference_align = 8) buffer Entry { uint64_t value; };

#ifdef UNIFORM
layout(set = 2, binding = 3) uniform Parameters { uint64_t from, to, directory; uint count; };
#else
layout(push_constant) uniform Parameters { layout(offset = 16) uint64_t from; uint64_t to, directory; uint count; };
#endif

// The masks are of 32 bits because lavapipe 26.2, with subgroups of 16, aborts on
// anything that it turns into packing two words, as it does a 64-bit mask.
uint64_t device(uint64_t guest) {
#ifdef PAGED
    uint64_t table = Entry(directory + 8 * (uint(guest >> 30) & 0x3ffff)).value;
    if (table == 0)
        return 0;
    uint64_t page = Entry(table + 8 * (uint(guest >> 14) & 0xffff)).value;
    return page == 0 ? 0 : page + (uint(guest) & 0x3fff);
#else
    return guest;
#endif
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i > count)
        return;
    uint value = gl_SubgroupSize;
    if (i < count) {
        uint64_t source = device(from + 4 * i);
        value = source == 0 ? 0xdead : Word(source).value;
    }
    Word(device(to + 4 * i)).value = value;
}

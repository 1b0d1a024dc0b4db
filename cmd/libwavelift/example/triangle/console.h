// The emulated console at the moment of a draw: a PS4's memory and registers, as a game has left them.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>

struct Console {
    static constexpr uint64_t base = 0x12'3400'0000, size = 1 << 16;
    static constexpr uint32_t firstShaderRegister = 0x2c00, firstContextRegister = 0xa000;
    // Each stage's registers start with PGM_LO, PGM_HI, RSRC1 and RSRC2, and its user data follows.
    static constexpr uint32_t pixelStage = 0x08, vertexStage = 0x48, userData = 4;

    uint8_t *memory;
    uint32_t shaderRegisters[0x400] = {}, contextRegisters[0x400] = {};

    static uint32_t load(void *console, uint64_t address) {
        uint32_t word = 0;
        if (address - base < size) memcpy(&word, static_cast<Console *>(console)->at(address), sizeof word);
        return word;
    }

    uint8_t *at(uint64_t address) const { return memory + (address - base); }

    explicit Console(uint8_t *memory) : memory(memory) {
        constexpr uint32_t vertexCode = 0x100, fetchCode = 0x200, pixelCode = 0x300, buffers = 0x400, textures = 0x500;
        constexpr uint32_t vertices = 0x604, constants = 0x708, texels = 0x800, low = uint32_t(base), high = base >> 32;
        memset(memory, 0, size);
        put<uint32_t>(vertexCode, {
            0xbe802100,             // s_swappc_b64 s[0:1], s[0:1]
            0xc2440500,             // s_buffer_load_dwordx2 s[8:9], s[4:7], 0x0
            0xbf8c007f,             // s_waitcnt lgkmcnt(0)
            0x10080808,             // v_mul_f32 v4, s8, v4
            0x100a0a09,             // v_mul_f32 v5, s9, v5
            0x7e000280,             // v_mov_b32 v0, 0
            0x7e0202f2,             // v_mov_b32 v1, 1.0
            0xf80008cf, 0x01000504, // exp pos0 v4, v5, v0, v1 done
            0xf800020f, 0x01000706, // exp param0 v6, v7, v0, v1
            0xbf810000,             // s_endpgm
        });
        put<uint32_t>(fetchCode, {
            0xc0840300,             // s_load_dwordx4 s[8:11], s[2:3], 0x0
            0xc0860304,             // s_load_dwordx4 s[12:15], s[2:3], 0x4
            0xbf8c007f,             // s_waitcnt lgkmcnt(0)
            0xe0042000, 0x80020400, // buffer_load_format_xy v[4:5], v0, s[8:11], 0 idxen
            0xe0042000, 0x80030600, // buffer_load_format_xy v[6:7], v0, s[12:15], 0 idxen
            0xbf8c0f70,             // s_waitcnt vmcnt(0)
            0xbe802000,             // s_setpc_b64 s[0:1]
        });
        put<uint32_t>(pixelCode, {
            0xbefc0302,             // s_mov_b32 m0, s2
            0xbe90047e,             // s_mov_b64 s[16:17], exec
            0xbefe0a7e,             // s_wqm_b64 exec, exec
            0xc0c20100,             // s_load_dwordx8 s[4:11], s[0:1], 0x0
            0xc0860108,             // s_load_dwordx4 s[12:15], s[0:1], 0x8
            0xc8080000,             // v_interp_p1_f32 v2, v0, attr0.x
            0xc8090001,             // v_interp_p2_f32 v2, v1, attr0.x
            0xc80c0100,             // v_interp_p1_f32 v3, v0, attr0.y
            0xc80d0101,             // v_interp_p2_f32 v3, v1, attr0.y
            0xbf8c007f,             // s_waitcnt lgkmcnt(0)
            0xf0800f00, 0x00610002, // image_sample v[0:3], v[2:3], s[4:11], s[12:15] dmask:0xf
            0xbefe0410,             // s_mov_b64 exec, s[16:17]
            0xbf8c0f70,             // s_waitcnt vmcnt(0)
            0x5e000300,             // v_cvt_pkrtz_f16_f32 v0, v0, v1
            0x5e020702,             // v_cvt_pkrtz_f16_f32 v1, v2, v3
            0xf8001c0f, 0x00000100, // exp mrt0 v0, v0, v1, v1 done compr vm
            0xbf810000,             // s_endpgm
        });

        // Each vertex has a position as two floats, and texture coordinates as two 16-bit integers.
        struct Vertex { float x, y; uint16_t u, v; };
        put<Vertex>(vertices, {{-1, -1, 0, 0}, {1, -1, 2, 0}, {-1, 1, 0, 2}});
        put<float>(constants, {0.75f, 0.5f});
        put<uint32_t>(buffers, {
            low + vertices, high | sizeof(Vertex) << 16, 3, 0x5f22c,     // 32_32 float
            low + vertices + 8, high | sizeof(Vertex) << 16, 3, 0x2a22c, // 16_16 uscaled
        });

        // Red and green over blue and white, in rows of 8 texels, with blue in the lowest byte.
        put<uint32_t>(texels, {0xffff0000, 0xff00ff00, 0, 0, 0, 0, 0, 0, 0xff0000ff, 0xffffffff});
        put<uint32_t>(textures, {
            uint32_t((base + texels) >> 8), 0x00a00000, 0x00004001, 0x90800f2e, 7 << 13, 0, 0, 0, // 2D, 2 by 2, 8_8_8_8 unorm, ZYXW
            0x00000008, 0, 0, 0,                                                                  // nearest; u wraps and v mirrors
        });

        set(shaderRegisters + vertexStage, {uint32_t((base + vertexCode) >> 8), 0, 0x002c0041, 8 << 1});
        set(shaderRegisters + vertexStage + userData, {low + fetchCode, high, low + buffers, high, low + constants, high, 8, 0x27fac});
        set(shaderRegisters + pixelStage, {uint32_t((base + pixelCode) >> 8), 0, 0x002c0080, 2 << 1});
        set(shaderRegisters + pixelStage + userData, {low + textures, high});
        contextRegisters[0x08f] = 0xf;              // CB_SHADER_MASK
        set(contextRegisters + 0x1b3, {2, 2});      // SPI_PS_INPUT_ENA and _ADDR: the centre's weights
        contextRegisters[0x1b6] = 1;                // SPI_PS_IN_CONTROL: one input
        set(contextRegisters + 0x1c3, {4, 0, 4});   // SPI_SHADER_POS_, _Z_ and _COL_FORMAT
    }

private:
    template <class T> void put(uint32_t offset, std::initializer_list<T> data) { memcpy(memory + offset, data.begin(), data.size() * sizeof(T)); }
    static void set(uint32_t *registers, std::initializer_list<uint32_t> values) { memcpy(registers, values.begin(), 4 * values.size()); }
};

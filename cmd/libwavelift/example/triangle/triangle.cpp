// Draws a textured triangle from a PS4's registers and memory.
//
//   triangle OUT.ppm
#include <wavelift_vulkan.h>

#include "console.h"
#include "gpu.h"

static Gpu gpu;
static const Gpu::Buffer memory = gpu.newBuffer(Console::size);
static Console console(memory.data);
static wavelift_vk_device described;

static const wavelift_result *ok(const wavelift_result *result) {
    check(result->status == WAVELIFT_OK ? nullptr : result->message);
    return result;
}

struct Shader {
    const wavelift_result *result;
    wavelift_sources sources;
    std::vector<uint32_t> values;
};

// Evaluates the module's trace for this draw, and says whether the module is right for it.
static bool fits(Shader &s) {
    const wavelift_reflection *r = s.result->typed_reflection;
    s.values.resize(r->trace_count);
    wavelift_evaluate(r, &s.sources, Console::load, &console, s.values.data());
    return wavelift_fits(r, s.values.data());
}

// From registers to a result. An emulator would keep the results, by program and key.
static Shader translate(wavelift_stage stage, uint32_t first, const wavelift_options &options) {
    const wavelift_registers all[] = {{Console::firstShaderRegister, console.shaderRegisters, std::size(console.shaderRegisters)},
                                      {Console::firstContextRegister, console.contextRegisters, std::size(console.contextRegisters)}};
    const wavelift_result *state = ok(wavelift_from_registers(WAVELIFT_ARCH_GFX700, stage, all, std::size(all)));

    const uint32_t *registers = console.shaderRegisters + first, *userData = registers + Console::userData;
    const size_t codeBytes = 256; // Data may follow the code, so any size that holds it will do.
    wavelift_program program{.struct_size = sizeof program, .code = console.at(uint64_t(registers[0]) << 8), .code_size = codeBytes,
                             .typed_context = state->typed_context};
    if (stage == WAVELIFT_STAGE_VERTEX)
        program.fetch_shader = console.at(userData[0] | uint64_t(userData[1]) << 32), program.fetch_shader_size = codeBytes;

    Shader s{ok(wavelift_translate_typed(&program, &options)), {.struct_size = sizeof s.sources, .user_data = {userData, 16}}};
    while (!fits(s)) {
        const wavelift_result *guess = s.result;
        s.result = ok(wavelift_specialize(&program, guess->typed_options, guess->typed_reflection, s.values.data()));
        wavelift_free(guess);
    }
    for (const wavelift_warning *warning : std::span(s.result->typed_reflection->warnings, s.result->typed_reflection->warning_count))
        fprintf(stderr, "warning: %s\n", warning->message);
    wavelift_free(state);
    return s;
}

// From a result to bound descriptor sets: begin.
static VkDescriptorSetLayout setLayout(const wavelift_reflection *r) {
    std::vector<VkDescriptorSetLayoutBinding> list(r->binding_count + 1);
    return gpu.create(vkCreateDescriptorSetLayout, wavelift_vk_set_layout(r, 0, list.data()));
}

static void bind(Shader &s, const wavelift_reflection *r, VkPipelineLayout layout, VkDescriptorSet set) {
    std::vector<uint32_t> offsets(r->binding_count), words(r->parameters->word_count);
    for (size_t i = 0; i < r->binding_count; i++) {
        const wavelift_binding *b = r->bindings[i];
        const wavelift_descriptor guest = wavelift_traced(b, s.values.data());
        VkDescriptorImageInfo image{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
        VkDescriptorBufferInfo buffer{};
        if (wavelift_sampler sampler{sizeof sampler}; b->kind == WAVELIFT_BINDING_KIND_SAMPLER) {
            check(wavelift_decode_sampler(r, b, &guest, &sampler));
            image.sampler = gpu.create(vkCreateSampler, wavelift_vk_sampler_info(&described, &sampler));
        } else if (wavelift_image m{sizeof m}; b->kind == WAVELIFT_BINDING_KIND_SAMPLED_IMAGE) {
            check(wavelift_decode_image(r, b, &guest, &m));
            const VkImage texture = gpu.upload(wavelift_vk_image_info(&m), memory.handle, m.address - Console::base, m.pitch);
            image.imageView = gpu.create(vkCreateImageView, wavelift_vk_view_info(&m, texture));
        } else {
            const wavelift_extent e = wavelift_buffer_extent(r, b, s.values.data());
            buffer = wavelift_vk_offset_buffer(&described, &e, memory.handle, e.address - Console::base, &offsets[i]);
        }
        const VkWriteDescriptorSet write = wavelift_vk_write(set, b, &image, &buffer);
        vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
    }
    s.sources.buffer_offset = {offsets.data(), offsets.size()};
    check(wavelift_fill_parameters(r, &s.sources, s.values.data(), words.data()) ? "a parameter has no source" : nullptr);
    if (const VkPushConstantRange push = wavelift_vk_push_range(r); push.size)
        vkCmdPushConstants(gpu.commands, layout, push.stageFlags, push.offset, push.size, words.data());
    vkCmdBindDescriptorSets(gpu.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, s.result->typed_options->set, 1, &set, 0, nullptr);
}

static VkPipelineLayout bindBoth(Shader (&shaders)[2]) {
    const wavelift_reflection *r[] = {shaders[0].result->typed_reflection, shaders[1].result->typed_reflection};
    const VkDescriptorSetLayout sets[] = {setLayout(r[0]), setLayout(r[1])};
    const VkPipelineLayout layout = gpu.newLayout(sets, {wavelift_vk_push_range(r[0]), wavelift_vk_push_range(r[1])});
    for (int i = 0; i < 2; i++) bind(shaders[i], r[i], layout, gpu.newSet(sets[i]));
    return layout;
}
// From a result to bound descriptor sets: end.

int main(int argc, char **argv) {
    check(argc == 2 ? nullptr : "name the picture to write, such as triangle.ppm");
    wavelift_vk_describe(&described, gpu.physical, &gpu.created, vkGetPhysicalDeviceProperties2, vkGetPhysicalDeviceFormatProperties);

    // The pixel shader comes first, since it says what the vertex shader is to write. Each has a set, and its own push constants.
    wavelift_options options{.struct_size = sizeof options, .device = &described.device, .buffers = WAVELIFT_BUFFER_MODE_STORAGE};
    Shader shaders[2] = {translate(WAVELIFT_STAGE_PIXEL, Console::pixelStage, options)};
    const wavelift_reflection *pixel = shaders[0].result->typed_reflection;
    options.varyings = pixel->pixel->inputs, options.varying_count = pixel->pixel->input_count;
    options.set = 1, options.push_offset = wavelift_vk_push_range(pixel).size;
    shaders[1] = translate(WAVELIFT_STAGE_VERTEX, Console::vertexStage, options);

    VkPipelineShaderStageCreateInfo stages[2];
    for (int i = 0; i < 2; i++) {
        const VkShaderModule module = gpu.create(vkCreateShaderModule, wavelift_vk_module_info(shaders[i].result));
        stages[i] = wavelift_vk_stage_info(&described, shaders[i].result->typed_reflection, module);
    }
    const uint32_t side = 64;
    const uint8_t *rgba = gpu.draw(stages, bindBoth(shaders), side);
    for (const Shader &s : shaders) wavelift_free(s.result);

    FILE *out = fopen(argv[1], "wb");
    check(out ? nullptr : "cannot create the picture");
    fprintf(out, "P6\n%u %u\n255\n", side, side);
    for (uint32_t i = 0; i < side * side; i++) fwrite(rgba + 4 * i, 3, 1, out);
    check(ferror(out) | fclose(out) ? "cannot write the picture" : nullptr);
}

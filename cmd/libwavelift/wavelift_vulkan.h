/* Fills Vulkan's structures from wavelift's. This header is optional. It needs Vulkan 1.3's headers,
 * with or without prototypes, and calls only the functions that it is given. */
#ifndef WAVELIFT_VULKAN_H
#define WAVELIFT_VULKAN_H

#include <string.h>

#include <vulkan/vulkan_core.h>

#include "wavelift.h"

#define WAVELIFT_VK_START(type, name, tag) \
    type name; \
    memset(&name, 0, sizeof name); \
    name.sType = VK_STRUCTURE_TYPE_##tag

/* Once for each device */

/* A wavelift_device, and what else the functions below need. It points into itself, so do not copy it. */
typedef struct wavelift_vk_device {
    wavelift_device device;
    const char *names[768];
    uint32_t unsampled[VK_FORMAT_BC7_SRGB_BLOCK], unstorable[VK_FORMAT_BC7_SRGB_BLOCK];
    VkPhysicalDeviceLimits limits;
    bool anisotropy, seams;
    VkShaderStageFlags requirable_stages;
    /* The structures that others are chained to: by the logarithm of the size, and by the mode. */
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup_sizes[8];
    VkSamplerReductionModeCreateInfo reductions[3];
} wavelift_vk_device;

static inline void wavelift_vk_add_feature(wavelift_vk_device *out, bool on, const char *name) {
    if (on && out->device.feature_count < sizeof out->names / sizeof *out->names) out->names[out->device.feature_count++] = name;
}

static inline void wavelift_vk_add_chain(wavelift_vk_device *out, const void *chain) {
    const size_t count = out->device.feature_count;
    out->device.feature_count += wavelift_feature_names(chain, out->names + count, sizeof out->names / sizeof *out->names - count);
}

static inline void wavelift_vk_add_properties(wavelift_vk_device *out, const VkPhysicalDeviceVulkan11Properties *v11,
                                              const VkPhysicalDeviceVulkan12Properties *v12) {
    const VkSubgroupFeatureFlags operations = v11->subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT ? v11->subgroupSupportedOperations : 0;
#define WAVELIFT_OPERATION(name, bit) wavelift_vk_add_feature(out, operations & VK_SUBGROUP_FEATURE_##bit##_BIT, "subgroup" #name)
    WAVELIFT_OPERATION(Basic, BASIC), WAVELIFT_OPERATION(Vote, VOTE), WAVELIFT_OPERATION(Arithmetic, ARITHMETIC);
    WAVELIFT_OPERATION(Ballot, BALLOT), WAVELIFT_OPERATION(Shuffle, SHUFFLE), WAVELIFT_OPERATION(ShuffleRelative, SHUFFLE_RELATIVE);
    WAVELIFT_OPERATION(Clustered, CLUSTERED), WAVELIFT_OPERATION(Quad, QUAD);
#define WAVELIFT_CONTROL(name) wavelift_vk_add_feature(out, v12->name, #name)
#define WAVELIFT_CONTROLS(name) WAVELIFT_CONTROL(name##Float16), WAVELIFT_CONTROL(name##Float32), WAVELIFT_CONTROL(name##Float64)
    WAVELIFT_CONTROLS(shaderSignedZeroInfNanPreserve), WAVELIFT_CONTROLS(shaderDenormPreserve), WAVELIFT_CONTROLS(shaderDenormFlushToZero);
    WAVELIFT_CONTROLS(shaderRoundingModeRTE), WAVELIFT_CONTROLS(shaderRoundingModeRTZ), WAVELIFT_CONTROL(quadDivergentImplicitLod);
#undef WAVELIFT_OPERATION
#undef WAVELIFT_CONTROL
#undef WAVELIFT_CONTROLS
}

static inline void wavelift_vk_add_formats(wavelift_vk_device *out, VkPhysicalDevice physical, PFN_vkGetPhysicalDeviceFormatProperties get_format) {
    wavelift_device *d = &out->device;
    d->unsampled_formats = out->unsampled, d->unstorable_formats = out->unstorable;
    for (uint32_t format = 1; format <= VK_FORMAT_BC7_SRGB_BLOCK; format++) {
        VkFormatProperties has;
        get_format(physical, (VkFormat)format, &has);
        const uint32_t lacks = wavelift_format_uses(format) & ~has.optimalTilingFeatures;
        if (lacks & ~(uint32_t)VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) out->unsampled[d->unsampled_format_count++] = format;
        if (lacks & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) out->unstorable[d->unstorable_format_count++] = format;
    }
}

static inline wavelift_independence wavelift_vk_independence(VkShaderFloatControlsIndependence given) {
    if (given == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL) return WAVELIFT_INDEPENDENCE_ALL;
    return given == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE ? WAVELIFT_INDEPENDENCE_NONE : WAVELIFT_INDEPENDENCE_32_BIT_ONLY;
}

/* Describes the device that was created from a physical one, for wavelift_options. The names
 * of the extensions that it was created with must last as long as the description. */
static inline void wavelift_vk_describe(wavelift_vk_device *out, VkPhysicalDevice physical, const VkDeviceCreateInfo *created,
                                        PFN_vkGetPhysicalDeviceProperties2 get_properties, PFN_vkGetPhysicalDeviceFormatProperties get_format) {
    WAVELIFT_VK_START(VkPhysicalDeviceProperties2, all, PHYSICAL_DEVICE_PROPERTIES_2);
    WAVELIFT_VK_START(VkPhysicalDeviceVulkan11Properties, v11, PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
    WAVELIFT_VK_START(VkPhysicalDeviceVulkan12Properties, v12, PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
    WAVELIFT_VK_START(VkPhysicalDeviceVulkan13Properties, v13, PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
    WAVELIFT_VK_START(VkPhysicalDeviceMeshShaderPropertiesEXT, mesh, PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT);
    WAVELIFT_VK_START(VkPhysicalDeviceFeatures2, basic, PHYSICAL_DEVICE_FEATURES_2);
    wavelift_device *d = &out->device;
    memset(out, 0, sizeof *out);
    d->struct_size = sizeof *d, d->features = out->names;
    all.pNext = &v11, v11.pNext = &v12, v12.pNext = &v13;
    for (uint32_t i = 0; i < created->enabledExtensionCount; i++) {
        wavelift_vk_add_feature(out, true, created->ppEnabledExtensionNames[i]);
        if (strcmp(created->ppEnabledExtensionNames[i], VK_EXT_MESH_SHADER_EXTENSION_NAME) == 0) v13.pNext = &mesh;
    }
    get_properties(physical, &all);
    if (created->pEnabledFeatures) basic.features = *created->pEnabledFeatures;
    wavelift_vk_add_properties(out, &v11, &v12);
    wavelift_vk_add_chain(out, &basic);
    wavelift_vk_add_chain(out, created->pNext);
    wavelift_vk_add_formats(out, physical, get_format);

    const VkPhysicalDeviceLimits *limits = &all.properties.limits;
    const VkShaderStageFlags grouped = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_MESH_BIT_EXT;
    d->subgroup_size = v11.subgroupSize, d->driver_id = v12.driverID, d->push_constant_bytes = limits->maxPushConstantsSize;
    d->workgroup_bytes = limits->maxComputeSharedMemorySize, d->mesh_workgroup_bytes = mesh.maxMeshSharedMemorySize;
    d->workgroup_invocations = limits->maxComputeWorkGroupInvocations, d->workgroup_subgroups = v13.maxComputeWorkgroupSubgroups;
    for (int axis = 0; axis < 2; axis++)
        if (d->workgroup_invocations > limits->maxComputeWorkGroupSize[axis]) d->workgroup_invocations = limits->maxComputeWorkGroupSize[axis];
    d->without_subgroups = (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | grouped) & ~v11.subgroupSupportedStages;
    if (v13.minSubgroupSize != v13.maxSubgroupSize) d->without_subgroups |= grouped & ~v13.requiredSubgroupSizeStages;
    d->independent_denormals = wavelift_vk_independence(v12.denormBehaviorIndependence);
    d->independent_rounding = wavelift_vk_independence(v12.roundingModeIndependence);
    d->vertex_output_components = limits->maxVertexOutputComponents, d->mesh_output_components = mesh.maxMeshOutputComponents;
    d->fragment_input_components = limits->maxFragmentInputComponents;
    d->gather_offsets[0] = limits->minTexelGatherOffset, d->gather_offsets[1] = (int32_t)limits->maxTexelGatherOffset;

    out->limits = *limits, out->requirable_stages = v13.requiredSubgroupSizeStages;
    for (size_t i = 0; i < d->feature_count; i++) {
        out->anisotropy |= strcmp(out->names[i], "samplerAnisotropy") == 0;
        out->seams |= strcmp(out->names[i], "nonSeamlessCubeMap") == 0;
    }
    for (uint32_t i = 0; i < 8; i++) {
        out->subgroup_sizes[i].sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO;
        out->subgroup_sizes[i].requiredSubgroupSize = 1u << i;
    }
    for (uint32_t i = 0; i < 3; i++) {
        out->reductions[i].sType = VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO;
        out->reductions[i].reductionMode = (VkSamplerReductionMode)i;
    }
}

/* Once for each module */

static inline VkShaderStageFlagBits wavelift_vk_stage(const wavelift_reflection *r) {
    if (r->mesh) return VK_SHADER_STAGE_MESH_BIT_EXT;
    return r->pixel ? VK_SHADER_STAGE_FRAGMENT_BIT : r->vertex ? VK_SHADER_STAGE_VERTEX_BIT : VK_SHADER_STAGE_COMPUTE_BIT;
}

/* The stage of a plan's module, which its reflection does not tell. Give it to the calls below whose names end in _in. */
static inline VkShaderStageFlagBits wavelift_vk_plan_stage(const wavelift_module *m) {
    switch (m->stage) {
    case WAVELIFT_PLAN_STAGE_VERTEX: return VK_SHADER_STAGE_VERTEX_BIT;
    case WAVELIFT_PLAN_STAGE_TESSELLATION_CONTROL: return VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    case WAVELIFT_PLAN_STAGE_TESSELLATION_EVALUATION: return VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
    case WAVELIFT_PLAN_STAGE_GEOMETRY: return VK_SHADER_STAGE_GEOMETRY_BIT;
    case WAVELIFT_PLAN_STAGE_MESH: return VK_SHADER_STAGE_MESH_BIT_EXT;
    case WAVELIFT_PLAN_STAGE_FRAGMENT: return VK_SHADER_STAGE_FRAGMENT_BIT;
    default: return VK_SHADER_STAGE_COMPUTE_BIT;
    }
}

/* It gives VK_DESCRIPTOR_TYPE_MAX_ENUM for a kind that is newer than this header. */
static inline VkDescriptorType wavelift_vk_descriptor_type(const wavelift_binding *b) {
    switch (b->kind) {
    case WAVELIFT_BINDING_KIND_SAMPLED_IMAGE: return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case WAVELIFT_BINDING_KIND_STORAGE_IMAGE: return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case WAVELIFT_BINDING_KIND_SAMPLER: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case WAVELIFT_BINDING_KIND_UNIFORM_BUFFER: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case WAVELIFT_BINDING_KIND_DESCRIPTOR_TABLE:
    case WAVELIFT_BINDING_KIND_STORAGE_BUFFER:
    case WAVELIFT_BINDING_KIND_OFFSET_BUFFER:
    case WAVELIFT_BINDING_KIND_PAGE_MARKS: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case WAVELIFT_BINDING_KIND_UNSET:
    case WAVELIFT_BINDING_KIND_MAX_ENUM: break;
    }
    return VK_DESCRIPTOR_TYPE_MAX_ENUM;
}

/* The layout of the module's set, with its parameters if they are a uniform buffer. The list needs room for
 * binding_count + 1 entries. An array of images or samplers gets array_length elements. */
static inline VkDescriptorSetLayoutCreateInfo wavelift_vk_set_layout_in(VkShaderStageFlags stage, const wavelift_reflection *r,
                                                                        uint32_t array_length, VkDescriptorSetLayoutBinding *list) {
    WAVELIFT_VK_START(VkDescriptorSetLayoutCreateInfo, info, DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
    for (size_t i = 0; i < r->binding_count; i++) {
        const wavelift_binding *b = r->bindings[i];
        const bool is_array = !b->word_count && (b->view->dim || b->kind == WAVELIFT_BINDING_KIND_SAMPLER);
        const uint32_t count = is_array ? array_length : b->view->per_level ? WAVELIFT_MAX_LEVELS : 1;
        const VkDescriptorSetLayoutBinding entry = {b->binding, wavelift_vk_descriptor_type(b), count, stage, NULL};
        list[info.bindingCount++] = entry;
    }
    if (r->parameters->uniform) {
        const VkDescriptorSetLayoutBinding entry = {r->parameters->binding, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, stage, NULL};
        list[info.bindingCount++] = entry;
    }
    info.pBindings = list;
    return info;
}

static inline VkDescriptorSetLayoutCreateInfo wavelift_vk_set_layout(const wavelift_reflection *r, uint32_t array_length,
                                                                     VkDescriptorSetLayoutBinding *list) {
    return wavelift_vk_set_layout_in(wavelift_vk_stage(r), r, array_length, list);
}

/* The module's push constants. Leave out a range of size zero. */
static inline VkPushConstantRange wavelift_vk_push_range_in(VkShaderStageFlags stage, const wavelift_reflection *r) {
    const wavelift_parameters *p = r->parameters;
    const VkPushConstantRange range = {stage, p->push_offset, p->uniform ? 0 : 4 * (uint32_t)p->word_count};
    return range;
}

static inline VkPushConstantRange wavelift_vk_push_range(const wavelift_reflection *r) { return wavelift_vk_push_range_in(wavelift_vk_stage(r), r); }

static inline VkShaderModuleCreateInfo wavelift_vk_module_info(const wavelift_result *result) {
    WAVELIFT_VK_START(VkShaderModuleCreateInfo, info, SHADER_MODULE_CREATE_INFO);
    info.codeSize = 4 * result->word_count, info.pCode = result->words;
    return info;
}

/* The module as a stage of a pipeline, with the subgroups that it needs. */
static inline VkPipelineShaderStageCreateInfo wavelift_vk_stage_info_in(VkShaderStageFlagBits stage, const wavelift_vk_device *device,
                                                                        const wavelift_reflection *r, VkShaderModule module) {
    WAVELIFT_VK_START(VkPipelineShaderStageCreateInfo, info, PIPELINE_SHADER_STAGE_CREATE_INFO);
    info.stage = stage, info.module = module, info.pName = r->entry_point;
    if (r->wave->subgroup_size && info.stage & (VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_MESH_BIT_EXT))
        info.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    for (uint32_t i = 0; i < 8; i++)
        if (r->wave->subgroup_size == 1u << i && device->requirable_stages & info.stage) info.pNext = &device->subgroup_sizes[i];
    return info;
}

static inline VkPipelineShaderStageCreateInfo wavelift_vk_stage_info(const wavelift_vk_device *device, const wavelift_reflection *r,
                                                                     VkShaderModule module) {
    return wavelift_vk_stage_info_in(wavelift_vk_stage(r), device, r, module);
}

/* For each descriptor */

/* An image that can be viewed as the descriptor asks, and filled by a copy. */
static inline VkImageCreateInfo wavelift_vk_image_info(const wavelift_image *m) {
    WAVELIFT_VK_START(VkImageCreateInfo, info, IMAGE_CREATE_INFO);
    info.flags = m->flags, info.imageType = (VkImageType)m->type, info.format = (VkFormat)m->format;
    info.extent.width = m->width, info.extent.height = m->height, info.extent.depth = m->depth;
    info.mipLevels = m->levels, info.arrayLayers = m->layers, info.samples = (VkSampleCountFlagBits)m->samples;
    info.usage = m->usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    return info;
}

/* Its min_lod is left to the host. */
static inline VkImageViewCreateInfo wavelift_vk_view_info(const wavelift_image *m, VkImage image) {
    WAVELIFT_VK_START(VkImageViewCreateInfo, info, IMAGE_VIEW_CREATE_INFO);
    const VkImageSubresourceRange range = {m->aspect, m->base_level, m->level_count, m->base_layer, m->layer_count};
    info.image = image, info.viewType = (VkImageViewType)m->view_type, info.format = (VkFormat)m->format, info.subresourceRange = range;
    info.components.r = (VkComponentSwizzle)m->swizzle[0], info.components.g = (VkComponentSwizzle)m->swizzle[1];
    info.components.b = (VkComponentSwizzle)m->swizzle[2], info.components.a = (VkComponentSwizzle)m->swizzle[3];
    return info;
}

/* The bias and the anisotropy are kept within the device's limits. A custom border is left to the host. */
static inline VkSamplerCreateInfo wavelift_vk_sampler_info(const wavelift_vk_device *device, const wavelift_sampler *s) {
    const float bias = device->limits.maxSamplerLodBias, anisotropy = device->limits.maxSamplerAnisotropy;
    WAVELIFT_VK_START(VkSamplerCreateInfo, info, SAMPLER_CREATE_INFO);
    info.magFilter = (VkFilter)s->mag_filter, info.minFilter = (VkFilter)s->min_filter, info.mipmapMode = (VkSamplerMipmapMode)s->mipmap_mode;
    info.addressModeU = (VkSamplerAddressMode)s->address_modes[0], info.addressModeV = (VkSamplerAddressMode)s->address_modes[1];
    info.addressModeW = (VkSamplerAddressMode)s->address_modes[2], info.borderColor = (VkBorderColor)s->border_color;
    info.mipLodBias = s->lod_bias < -bias ? -bias : s->lod_bias > bias ? bias : s->lod_bias;
    info.minLod = s->min_lod, info.maxLod = s->max_lod;
    info.anisotropyEnable = device->anisotropy && s->max_anisotropy > 1;
    info.maxAnisotropy = s->max_anisotropy > anisotropy ? anisotropy : s->max_anisotropy;
    info.compareEnable = s->compare_enable, info.compareOp = (VkCompareOp)s->compare_op;
    if (s->seams && device->seams) info.flags = VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT;
    if (s->reduction_mode != VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE) info.pNext = &device->reductions[s->reduction_mode];
    return info;
}

/* An offset buffer for an extent that lies so many bytes into a buffer. It sets the binding's word of the source buffer_offset. */
static inline VkDescriptorBufferInfo wavelift_vk_offset_buffer(const wavelift_vk_device *device, const wavelift_extent *extent, VkBuffer buffer,
                                                               VkDeviceSize offset, uint32_t *buffer_offset) {
    const VkDeviceSize alignment = device->limits.minStorageBufferOffsetAlignment;
    VkDescriptorBufferInfo info = {buffer, 0, 4};
    *buffer_offset = extent->bytes ? (uint32_t)(offset % (alignment < 4 ? 4 : alignment)) : 4;
    if (extent->bytes) info.offset = offset - *buffer_offset, info.range = *buffer_offset + extent->bytes;
    return info;
}

/* Writes the first element of a binding, from whichever of the two suits its kind. */
static inline VkWriteDescriptorSet wavelift_vk_write(VkDescriptorSet set, const wavelift_binding *b, const VkDescriptorImageInfo *image,
                                                     const VkDescriptorBufferInfo *buffer) {
    WAVELIFT_VK_START(VkWriteDescriptorSet, write, WRITE_DESCRIPTOR_SET);
    write.dstSet = set, write.dstBinding = b->binding, write.descriptorCount = 1, write.descriptorType = wavelift_vk_descriptor_type(b);
    write.pImageInfo = image, write.pBufferInfo = buffer;
    return write;
}

#undef WAVELIFT_VK_START

#endif

// The Vulkan that any renderer has already. Nothing here knows of wavelift, and the process's end frees it all.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#include <vulkan/vulkan.h>

inline void check(const char *failure) {
    if (!failure) return;
    fprintf(stderr, "triangle: %s\n", failure);
    exit(1);
}

inline void check(VkResult result) { check(result < 0 ? "a call to Vulkan failed" : nullptr); }

struct Gpu {
    struct Buffer {
        VkBuffer handle;
        uint8_t *data;
    };

    VkPhysicalDeviceVulkan13Features features13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features features12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &features13};
    VkPhysicalDeviceVulkan11Features features11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &features12};
    VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &features11};
    VkDeviceCreateInfo created{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = &features};
    VkPhysicalDevice physical;
    VkDevice device;
    VkDescriptorPool pool;
    // Uploads are recorded apart, since they cannot come between the start of rendering and its end.
    VkCommandBuffer uploads, commands;

    // Opens the first device, or the first with $DEVICE_NAME in its name, with every feature of Vulkan 1.3 that it has.
    Gpu() {
        const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
        const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
        VkInstance instance;
        check(vkCreateInstance(&info, nullptr, &instance));
        physical = pick(instance, getenv("DEVICE_NAME"));
        vkGetPhysicalDeviceFeatures2(physical, &features);

        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
        VkDeviceCreateInfo withQueue = created;
        withQueue.queueCreateInfoCount = 1, withQueue.pQueueCreateInfos = &queue;
        check(vkCreateDevice(physical, &withQueue, nullptr, &device));

        const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_SAMPLER, 16}, {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 16}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 16}};
        pool = create(vkCreateDescriptorPool, {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 2, .poolSizeCount = 3, .pPoolSizes = sizes});
        const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = create(vkCreateCommandPool, {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
                                              .commandBufferCount = 1};
        const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        for (VkCommandBuffer *buffer : {&uploads, &commands}) {
            check(vkAllocateCommandBuffers(device, &one, buffer));
            check(vkBeginCommandBuffer(*buffer, &begin));
        }
    }

    template <class Info, class Handle>
    Handle create(VkResult(VKAPI_PTR *function)(VkDevice, const Info *, const VkAllocationCallbacks *, Handle *), const Info &info) const {
        Handle handle;
        check(function(device, &info, nullptr, &handle));
        return handle;
    }

    Buffer newBuffer(VkDeviceSize size) const {
        const VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
        const VkBuffer buffer = create(vkCreateBuffer, {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage});
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(device, buffer, &needs);
        const VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
        void *data;
        check(vkBindBufferMemory(device, buffer, memory, 0));
        check(vkMapMemory(device, memory, 0, size, 0, &data));
        return {buffer, static_cast<uint8_t *>(data)};
    }

    // The image is in the general layout.
    VkImage newImage(const VkImageCreateInfo &info) const {
        const VkImage image = create(vkCreateImage, info);
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(device, image, &needs);
        check(vkBindImageMemory(device, image, allocate(needs, 0), 0));
        const VkImageMemoryBarrier start{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = anyAccess, .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                         .image = image, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, info.mipLevels, 0, info.arrayLayers}};
        vkCmdPipelineBarrier(uploads, anyStage, anyStage, 0, 0, nullptr, 0, nullptr, 1, &start);
        return image;
    }

    // A texture of one level, from rows of so many texels in a buffer. An emulator's cache would find it, or else undo its tiling.
    VkImage upload(const VkImageCreateInfo &info, VkBuffer from, VkDeviceSize offset, uint32_t pitch) const {
        const VkImage image = newImage(info);
        const VkBufferImageCopy copy{offset, pitch, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {}, info.extent};
        vkCmdCopyBufferToImage(uploads, from, image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
        return image;
    }

    VkDescriptorSet newSet(VkDescriptorSetLayout layout) const {
        const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1, &layout};
        VkDescriptorSet set;
        check(vkAllocateDescriptorSets(device, &info, &set));
        return set;
    }

    VkPipelineLayout newLayout(std::span<const VkDescriptorSetLayout> sets, std::vector<VkPushConstantRange> ranges) const {
        std::erase_if(ranges, [](const VkPushConstantRange &range) { return range.size == 0; });
        return create(vkCreatePipelineLayout, {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, uint32_t(sets.size()), sets.data(),
                                               uint32_t(ranges.size()), ranges.data()});
    }

    // Draws one triangle over black with what is bound, and returns the picture as RGBA.
    const uint8_t *draw(std::span<const VkPipelineShaderStageCreateInfo> stages, VkPipelineLayout layout, uint32_t side) const {
        const VkImage target = newImage({.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format,
                                         .extent = {side, side, 1}, .mipLevels = 1, .arrayLayers = 1, .samples = VK_SAMPLE_COUNT_1_BIT,
                                         .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
        const VkImageView view = create(vkCreateImageView, {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = target, .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                                            .format = format, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}});
        const VkRenderingAttachmentInfo color{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = view,
                                              .imageLayout = VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
        const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = {{}, {side, side}}, .layerCount = 1,
                                        .colorAttachmentCount = 1, .pColorAttachments = &color};
        barrier();
        vkCmdBeginRendering(commands, &rendering);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, newPipeline(stages, layout, side));
        vkCmdDraw(commands, 3, 1, 0, 0);
        vkCmdEndRendering(commands);
        barrier();
        const Buffer picture = newBuffer(4 * side * side);
        const VkBufferImageCopy copy{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {side, side, 1}};
        vkCmdCopyImageToBuffer(commands, target, VK_IMAGE_LAYOUT_GENERAL, picture.handle, 1, &copy);
        barrier();
        submit();
        return picture.data;
    }

private:
    static constexpr VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
    static constexpr VkPipelineStageFlags anyStage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    static constexpr VkAccessFlags anyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

    static VkPhysicalDevice pick(VkInstance instance, const char *name) {
        VkPhysicalDevice all[16];
        uint32_t count = std::size(all);
        check(vkEnumeratePhysicalDevices(instance, &count, all));
        for (VkPhysicalDevice candidate : std::span(all, count)) {
            VkPhysicalDeviceProperties properties;
            vkGetPhysicalDeviceProperties(candidate, &properties);
            if (properties.apiVersion >= VK_API_VERSION_1_3 && (!name || strstr(properties.deviceName, name))) return candidate;
        }
        check("there is no such device with Vulkan 1.3");
        return VK_NULL_HANDLE;
    }

    VkDeviceMemory allocate(const VkMemoryRequirements &needs, VkMemoryPropertyFlags flags) const {
        VkPhysicalDeviceMemoryProperties all;
        vkGetPhysicalDeviceMemoryProperties(physical, &all);
        uint32_t type = 0;
        while (!(needs.memoryTypeBits >> type & 1) || (all.memoryTypes[type].propertyFlags & flags) != flags) type++;
        return create(vkAllocateMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
    }

    void barrier() const {
        const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, anyAccess, anyAccess | VK_ACCESS_HOST_READ_BIT};
        vkCmdPipelineBarrier(commands, anyStage, anyStage | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, nullptr, 0, nullptr);
    }

    void submit() const {
        const VkCommandBuffer both[] = {uploads, commands};
        for (VkCommandBuffer buffer : both) check(vkEndCommandBuffer(buffer));
        const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 2, .pCommandBuffers = both};
        VkQueue queue;
        vkGetDeviceQueue(device, 0, 0, &queue);
        check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
        check(vkQueueWaitIdle(queue));
    }

    VkPipeline newPipeline(std::span<const VkPipelineShaderStageCreateInfo> stages, VkPipelineLayout layout, uint32_t side) const {
        const VkViewport viewport{0, 0, float(side), float(side), 0, 1};
        const VkRect2D scissor{{}, {side, side}};
        const VkPipelineColorBlendAttachmentState opaque{.colorWriteMask = 0xf};
        const VkPipelineVertexInputStateCreateInfo none{.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
        const VkPipelineInputAssemblyStateCreateInfo list{.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                          .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
        const VkPipelineViewportStateCreateInfo whole{VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
        const VkPipelineRasterizationStateCreateInfo filled{.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
        const VkPipelineMultisampleStateCreateInfo single{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                          .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
        const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                        .attachmentCount = 1, .pAttachments = &opaque};
        const VkPipelineRenderingCreateInfo target{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                   .colorAttachmentCount = 1, .pColorAttachmentFormats = &format};
        const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .pNext = &target,
                                                .stageCount = uint32_t(stages.size()), .pStages = stages.data(), .pVertexInputState = &none,
                                                .pInputAssemblyState = &list, .pViewportState = &whole, .pRasterizationState = &filled,
                                                .pMultisampleState = &single, .pColorBlendState = &blend, .layout = layout};
        VkPipeline pipeline;
        check(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
        return pipeline;
    }
};

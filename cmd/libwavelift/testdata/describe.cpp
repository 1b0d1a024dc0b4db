// Prints wavelift_vk_describe's account of the example's device, as a translate.Device in JSON.
#include <wavelift_vulkan.h>

#include "../example/triangle/gpu.h"

int main() {
    static Gpu gpu;
    static wavelift_vk_device described;
    wavelift_vk_describe(&described, gpu.physical, &gpu.created, vkGetPhysicalDeviceProperties2, vkGetPhysicalDeviceFormatProperties);
    const wavelift_device &d = described.device;
    printf("{\"Features\": [");
    for (size_t i = 0; i < d.feature_count; i++) printf("%s\"%s\"", i ? ", " : "", d.features[i]);
    printf("], \"UnsampledFormats\": [");
    for (size_t i = 0; i < d.unsampled_format_count; i++) printf("%s%u", i ? ", " : "", d.unsampled_formats[i]);
    printf("], \"UnstorableFormats\": [");
    for (size_t i = 0; i < d.unstorable_format_count; i++) printf("%s%u", i ? ", " : "", d.unstorable_formats[i]);
    printf("], \"GatherOffsets\": [%d, %d]", d.gather_offsets[0], d.gather_offsets[1]);
#define PRINT(Go, c) printf(", \"" #Go "\": %u", unsigned(d.c))
    PRINT(SubgroupSize, subgroup_size), PRINT(PushConstantBytes, push_constant_bytes), PRINT(Driver, driver_id);
    PRINT(WorkgroupBytes, workgroup_bytes), PRINT(WorkgroupInvocations, workgroup_invocations), PRINT(WorkgroupSubgroups, workgroup_subgroups);
    PRINT(IndependentDenormals, independent_denormals), PRINT(IndependentRounding, independent_rounding);
    PRINT(WithoutSubgroups, without_subgroups), PRINT(VertexOutputComponents, vertex_output_components);
    PRINT(FragmentInputComponents, fragment_input_components);
    puts("}");
}

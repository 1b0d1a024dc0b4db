/* All that a host asks of the library at a draw, many times over. */
#include <wavelift.h>

enum { ROOM = 4096 };

static uint32_t load(void *memory, uint64_t address) { return ((const uint32_t *)memory)[address / 4 % 8]; }

uint32_t draw_often(const wavelift_reflection *r, const wavelift_sources *sources, uint32_t *memory, bool decode, int times) {
    static uint32_t values[ROOM], key[ROOM], words[ROOM];
    static wavelift_extent extents[ROOM];
    uint32_t failures = 0;
    while (times--) {
        wavelift_evaluate(r, sources, load, memory, values);
        failures += !wavelift_fits(r, values);
        wavelift_key(r, values, key);
        wavelift_list_ranges(r, values, extents);
        failures += wavelift_fill_parameters(r, sources, values, words) != NULL;
        for (size_t i = 0; decode && i < r->binding_count; i++) {
            const wavelift_binding *b = r->bindings[i];
            const wavelift_descriptor d = wavelift_traced(b, values);
            if (b->view->dim) {
                wavelift_decode_image(r, b, &d, &(wavelift_image){.struct_size = sizeof(wavelift_image)});
            } else if (b->kind == WAVELIFT_BINDING_KIND_SAMPLER) {
                wavelift_decode_sampler(r, b, &d, &(wavelift_sampler){.struct_size = sizeof(wavelift_sampler)});
            } else {
                wavelift_buffer_extent(r, b, values);
            }
        }
    }
    return failures;
}

/* What a host does at each draw or dispatch. Include wavelift.h, not this.
 *
 * These calls are plain C. They never start or enter the translator, allocate, lock or fault on
 * guest memory of their own accord. Each takes a typed_reflection from this library, or a part of one. */
#ifndef WAVELIFT_DRAW_H
#define WAVELIFT_DRAW_H

#include "wavelift_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The trace */

/* Reads the word at a guest address that 4 divides. A load can belong to code that
 * never runs, so give zero where nothing is mapped. */
typedef uint32_t wavelift_load(void *user, uint64_t address);

/* Computes each step of the trace into values, which has room for trace_count words.
 * A word that the sources lack is zero. */
WAVELIFT_API void wavelift_evaluate(const wavelift_reflection *reflection, const wavelift_sources *sources,
                                    wavelift_load *load, void *user, uint32_t *values);

/* Whether the module is right for the draw's traced descriptors. If not, look for one
 * under the draw's key, or make one with wavelift_specialize. */
WAVELIFT_API bool wavelift_fits(const wavelift_reflection *reflection, const uint32_t *values);

/* Computes the draw's key into key_count words. Draws with the same key can share a module.
 * A reflection has a key only under the option buffers or list_ranges. */
WAVELIFT_API void wavelift_key(const wavelift_reflection *reflection, const uint32_t *values, uint32_t *key);

/* Fills the parameter block, of parameters->word_count words. Returns NULL, or else the
 * first parameter that the sources lack or whose align does not divide it. */
WAVELIFT_API const wavelift_parameter *wavelift_fill_parameters(const wavelift_reflection *reflection, const wavelift_sources *sources,
                                                                const uint32_t *values, uint32_t *words);

/* Buffers */

/* Guest memory that a draw may reach. */
typedef struct wavelift_extent {
    uint64_t address;
    uint64_t bytes; /* WAVELIFT_UNBOUNDED where a range has no known end */
    bool read, written;
} wavelift_extent;

/* Computes each of the range_count ranges. */
WAVELIFT_API void wavelift_list_ranges(const wavelift_reflection *reflection, const uint32_t *values, wavelift_extent *extents);

/* The memory behind a storage, offset or uniform buffer. It is empty for any other binding. */
WAVELIFT_API wavelift_extent wavelift_buffer_extent(const wavelift_reflection *reflection, const wavelift_binding *binding,
                                                    const uint32_t *values);

/* Images and samplers */

/* A guest descriptor. A sampler's or a buffer's has zeros after its four words. */
typedef struct wavelift_descriptor {
    uint32_t words[8];
} wavelift_descriptor;

/* The descriptor of a traced binding, which is one with words. */
WAVELIFT_API wavelift_descriptor wavelift_traced(const wavelift_binding *binding, const uint32_t *values);

/* Whether the module is right for one descriptor in a binding, such as an element of an array.
 * If not, put it in the options' snapshot under the binding's offsets, and translate again. */
WAVELIFT_API bool wavelift_binding_fits(const wavelift_reflection *reflection, const wavelift_binding *binding,
                                        const wavelift_descriptor *descriptor);

/* An image descriptor in Vulkan's terms, as one binding needs it. */
typedef struct wavelift_image {
    size_t struct_size;

    /* Where the texels are. Undoing their tiling is the host's work. */
    uint64_t address;
    uint32_t tiling;      /* TILING_INDEX, or from gfx9 SW_MODE */
    uint32_t pitch;       /* of level 0, in texels; zero where the descriptor has none */
    uint32_t block_bytes; /* the size of a texel, or of a compressed block */
    uint32_t block_side;  /* 1, or 4 if compressed */
    uint32_t data_format, number_format; /* by the numbers of gfx7, on any architecture */

    /* The VkImage. Another descriptor of it may know more levels or layers. */
    uint32_t type;   /* VkImageType */
    uint32_t flags;  /* VkImageCreateFlags */
    uint32_t usage;  /* VkImageUsageFlags */
    uint32_t format; /* VkFormat, of the view too; zero if the descriptor is of no image, for which bind a null one */
    uint32_t width, height, depth;
    uint32_t levels, layers, samples;

    /* The VkImageView. With per_level, bind one view for each of the levels. */
    uint32_t view_type;  /* VkImageViewType */
    uint32_t swizzle[4]; /* VkComponentSwizzle */
    uint32_t aspect;     /* VkImageAspectFlags */
    uint32_t base_level, level_count, base_layer, layer_count;
    float min_lod; /* for VK_EXT_image_view_min_lod, if it is above base_level */
} wavelift_image;

/* A sampler descriptor in Vulkan's terms, as one binding needs it. Coordinates are always normalized. */
typedef struct wavelift_sampler {
    size_t struct_size;
    uint32_t mag_filter, min_filter; /* VkFilter */
    uint32_t mipmap_mode;            /* VkSamplerMipmapMode */
    uint32_t address_modes[3];       /* VkSamplerAddressMode */
    float lod_bias, min_lod, max_lod;
    float max_anisotropy; /* 1 if there is none */
    uint32_t compare_enable;
    uint32_t compare_op;     /* VkCompareOp */
    uint32_t reduction_mode; /* VkSamplerReductionMode */
    uint32_t border_color;   /* VkBorderColor */
    /* If custom_border is not zero, the colour is entry border_index of the guest's
     * table instead, for VK_EXT_custom_border_color. */
    uint32_t custom_border, border_index;
    uint32_t seams; /* a cube's filter stays within one face, for VK_EXT_non_seamless_cube_map */
} wavelift_sampler;

/* These decode a descriptor into a structure whose struct_size is set, and fill all the rest of it.
 * They return NULL, or else why Vulkan has no counterpart; what could be decoded is still there. */
WAVELIFT_API const char *wavelift_decode_image(const wavelift_reflection *reflection, const wavelift_binding *binding,
                                               const wavelift_descriptor *descriptor, wavelift_image *image);
WAVELIFT_API const char *wavelift_decode_sampler(const wavelift_reflection *reflection, const wavelift_binding *binding,
                                                 const wavelift_descriptor *descriptor, wavelift_sampler *sampler);

/* The descriptor table
 *
 * An image or sampler binding without words is an array. The table says which element stands for
 * each guest descriptor. One that is not listed gets element 0, which should be a null image or any
 * sampler; with per_level, the first WAVELIFT_MAX_LEVELS elements should be null. */

/* The size of a table for so many descriptors, with room for so many misses under report_misses. */
WAVELIFT_API size_t wavelift_table_words(uint32_t descriptors, uint32_t miss_slots);

/* Makes an empty table of that size. The bits that are set in ignore_image and ignore_sampler,
 * either of which may be NULL, play no part in a match. */
WAVELIFT_API void wavelift_table_init(uint32_t *table, uint32_t descriptors, uint32_t miss_slots,
                                      const wavelift_descriptor *ignore_image, const wavelift_descriptor *ignore_sampler);

/* Lists a descriptor, or returns false if the table is full. Of two that match, the first counts. */
WAVELIFT_API bool wavelift_table_add(uint32_t *table, const wavelift_binding *binding, const wavelift_descriptor *descriptor, uint32_t element);

/* A descriptor that the instruction at an offset looked for in vain, without its ignored bits. */
typedef struct wavelift_miss {
    uint32_t binding, offset;
    wavelift_descriptor descriptor;
} wavelift_miss;

/* Reads the next miss from a table after a run, or returns false. The cursor starts at zero. */
WAVELIFT_API bool wavelift_next_miss(const uint32_t *table, size_t words, size_t *cursor, wavelift_miss *miss);

/* Page marks */

/* The size of a buffer of page marks. Ask for twice the slots that are needed. */
WAVELIFT_API size_t wavelift_marks_words(uint32_t slots);
WAVELIFT_API void wavelift_marks_init(uint32_t *marks, uint32_t slots);

typedef struct wavelift_marked_page {
    uint64_t address;
    wavelift_marks marks;
} wavelift_marked_page;

/* Reads the next page from the buffer after a run, in no order, or returns false. The cursor starts at zero. */
WAVELIFT_API bool wavelift_next_marked_page(const uint32_t *marks, size_t words, size_t *cursor, wavelift_marked_page *page);

/* The marks that some further page would have, had there been a slot for it. */
WAVELIFT_API wavelift_marks wavelift_lost_marks(const uint32_t *marks);

/* Plans */

/* The program of a module that stands for fixed-function hardware. */
#define WAVELIFT_NO_PROGRAM (-1)
/* This must divide the device address of the work memory. */
#define WAVELIFT_WORK_ALIGNMENT 16

/* Moves to the next batch of a draw of so many vertices or indices in each instance, or returns false
 * after the last. The batch starts as zeros, but for its struct_size. No batch needs more memory than the first. */
WAVELIFT_API bool wavelift_next_batch(const wavelift_plan *plan, uint32_t vertices, uint32_t instances, wavelift_batch *batch);

/* The work memory that a batch needs, and where a buffer starts in it. */
WAVELIFT_API uint64_t wavelift_work_bytes(const wavelift_plan *plan, const wavelift_batch *batch);
WAVELIFT_API uint64_t wavelift_work_offset(const wavelift_plan *plan, wavelift_content content, const wavelift_batch *batch);

/* Fills the WAVELIFT_BATCH_WORDS words of WAVELIFT_SOURCE_BATCH, given the device address of the work memory. */
WAVELIFT_API void wavelift_batch_words(const wavelift_plan *plan, const wavelift_batch *batch, uint64_t address, uint32_t *words);

/* The two counts of a direct pass's command: its workgroups along x and y, or its vertices or indices and its instances. */
WAVELIFT_API void wavelift_pass_size(const wavelift_pass *pass, const wavelift_batch *batch, uint32_t *count, uint32_t *instances);

#ifdef __cplusplus
}
#endif

#endif

/* Decodes image and sampler descriptors into Vulkan's terms, as package runner does. */
#include <string.h>

#include "guest.h"

enum { ADDRESS_SHIFT = 8, LOD_UNIT = 256, MAX_ANISOTROPY_RATIO = 4 };

/* Copies into a host's structure of any version. */
static const char *deliver(void *to, const void *from, size_t size, const char *failure) {
    const size_t room = *(const size_t *)to, head = sizeof room;
    if (room <= head || room > 4096) return "struct_size is not set";
    memcpy((char *)to + head, (const char *)from + head, (room < size ? room : size) - head);
    if (room > size) memset((char *)to + size, 0, room - size);
    return failure;
}

static void read_layers(const ImageLayout *f, const wavelift_descriptor *d, uint32_t type, wavelift_image *m) {
    const uint32_t depth = get(f->Depth, d) + 1;
    m->depth = m->layers = m->layer_count = 1;
    if (type == ImageType3D) {
        m->depth = depth;
        return;
    }
    m->base_layer = get(f->BaseArray, d);
    m->layers = (is_layered(type) ? last_layer(f, d) : m->base_layer) + 1;
    m->layer_count = m->layers > m->base_layer ? m->layers - m->base_layer : 0;
    /* Beside LAST_ARRAY, DEPTH counts the layers or the cubes. The faces that a partial cube lacks need not exist, unless further levels follow them. */
    const uint32_t unit = type == ImageTypeCube ? CUBE_FACES : 1;
    if (f->LastArray.width && (m->levels > 1 || m->layers % unit == 0)) m->layers = max32(m->layers, depth * unit);
}

static const char *read_shape(const ImageLayout *f, const wavelift_descriptor *d, wavelift_image *m) {
    const uint32_t type = get(f->Type, d), last_level = get(f->LastLevel, d);
    m->address = get64(f->BaseAddress, d) << ADDRESS_SHIFT;
    m->tiling = get(f->TilingIndex, d) | get(f->SwizzleMode, d);
    m->pitch = f->Pitch.width ? get(f->Pitch, d) + 1 : 0;
    m->width = get(f->Width, d) + 1;
    m->height = type == ImageType1D || type == ImageType1DArray ? 1 : get(f->Height, d) + 1;
    m->samples = m->levels = m->level_count = 1;
    if (type >= ImageType2DMSAA) {
        m->samples = 1u << last_level;
    } else {
        m->base_level = get(f->BaseLevel, d), m->levels = max32(last_level, get(f->MaxMip, d)) + 1;
        m->level_count = last_level >= m->base_level ? last_level - m->base_level + 1 : 0;
    }
    read_layers(f, d, type, m);
    if (!m->level_count || !m->layer_count) return "its last level or layer comes before its first";
    return max32(max32(m->width, m->height), m->depth) >> (m->levels - 1) ? NULL : "it has more levels than its size allows";
}

/* The view's shape comes from the instructions, and can differ from the descriptor's type. */
static const char *fit_view(wavelift_dim dim, bool is_3d, wavelift_image *m) {
    static const uint8_t view_types[] = {
        [WAVELIFT_DIM_1D] = VK_IMAGE_VIEW_TYPE_1D,      [WAVELIFT_DIM_1D_ARRAY] = VK_IMAGE_VIEW_TYPE_1D_ARRAY,
        [WAVELIFT_DIM_2D] = VK_IMAGE_VIEW_TYPE_2D,      [WAVELIFT_DIM_2D_ARRAY] = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        [WAVELIFT_DIM_3D] = VK_IMAGE_VIEW_TYPE_3D,      [WAVELIFT_DIM_CUBE] = VK_IMAGE_VIEW_TYPE_CUBE_ARRAY,
        [WAVELIFT_DIM_2D_MSAA] = VK_IMAGE_VIEW_TYPE_2D, [WAVELIFT_DIM_2D_MSAA_ARRAY] = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
    };
    if (is_3d && dim != WAVELIFT_DIM_3D && m->levels == 1) m->layers = m->layer_count = m->depth, m->depth = 1;
    bool fits = m->depth == 1;
    m->type = VK_IMAGE_TYPE_2D, m->view_type = view_types[dim];
    if (dim == WAVELIFT_DIM_1D || dim == WAVELIFT_DIM_1D_ARRAY) {
        m->type = VK_IMAGE_TYPE_1D, fits &= m->height == 1;
    } else if (dim == WAVELIFT_DIM_3D) {
        m->type = VK_IMAGE_TYPE_3D, fits = m->layers == 1;
    } else if (dim == WAVELIFT_DIM_CUBE) {
        m->layer_count -= m->layer_count % CUBE_FACES;
        m->flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT, fits &= m->layer_count && m->width == m->height;
    }
    if (m->view_type <= VK_IMAGE_VIEW_TYPE_3D) m->layer_count = 1;
    const bool multisample = dim == WAVELIFT_DIM_2D_MSAA || dim == WAVELIFT_DIM_2D_MSAA_ARRAY;
    return fits && multisample == (m->samples > 1) ? NULL : "its size, layers or samples do not suit the shape that the program takes it for";
}

/* An image needs a depth format if some instruction uses it with a sampler that compares. */
static bool is_compared(const wavelift_reflection *r, const wavelift_binding *image) {
    for (size_t b = 0; image->compared && b < r->binding_count; b++) {
        const wavelift_binding *sampler = r->bindings[b];
        for (size_t i = 0; sampler->compare && i < sampler->offset_count; i++)
            for (size_t j = 0; j < image->offset_count; j++)
                if (sampler->offsets[i] == image->offsets[j]) return true;
    }
    return false;
}

static const char *pick_raw_format(const wavelift_view *view, wavelift_image *m) {
    if (m->block_side > 1 || !raw_formats[m->block_bytes]) return "the program reads or writes the bits of its texels, which Vulkan cannot in its format";
    if (view->atomic_bits && view->atomic_bits != 8 * m->block_bytes) return "its texels are not of the size of the program's atomics";
    m->format = view->atomic_bits == 64 ? ATOMIC_64_FORMAT : raw_formats[m->block_bytes];
    return NULL;
}

static void read_swizzle(const ImageLayout *f, const wavelift_descriptor *d, const Texel *texel, wavelift_image *m) {
    const Field selects[] = {f->DstSelX, f->DstSelY, f->DstSelZ, f->DstSelW};
    for (size_t i = 0; i < COUNT(selects); i++) {
        const uint32_t from = get(selects[i], d);
        m->swizzle[i] = from >= SelectX     ? VK_COMPONENT_SWIZZLE_R + texel->order[from - SelectX]
                        : from == SelectOne ? VK_COMPONENT_SWIZZLE_ONE
                                            : VK_COMPONENT_SWIZZLE_ZERO;
    }
}

static const char *read_format(const wavelift_reflection *r, const wavelift_binding *b, const wavelift_descriptor *d, wavelift_image *m) {
    const Chip *chip = chip_of(r);
    const Format format = image_format(chip, d), twin = with_gamma(format, b->view->gamma);
    const Texel *texel = &texels[format.Data][format.Num], *shown = &texels[twin.Data][twin.Num];
    const bool storage = b->kind == WAVELIFT_BINDING_KIND_STORAGE_IMAGE, compared = is_compared(r, b);
    m->data_format = format.Data, m->number_format = format.Num, m->block_bytes = texel->bytes, m->block_side = texel->block;
    m->usage = storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
    if (!storage) m->min_lod = (float)get(chip->Image->MinLOD, d) / LOD_UNIT;
    if (!b->view->raw && (compared || shown->depth))
        m->aspect = VK_IMAGE_ASPECT_DEPTH_BIT;
    else
        m->aspect = VK_IMAGE_ASPECT_COLOR_BIT, m->flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
    if (!texel->sampled && !is_plain(chip, format)) return "its format has no counterpart in Vulkan";
    if (b->view->raw) return pick_raw_format(b->view, m);
    if (!storage) read_swizzle(chip->Image, d, shown, m);
    m->format = compared ? shown->compared : shown->sampled;
    return m->format ? NULL : "its format has no counterpart in Vulkan for this use";
}

uint32_t wavelift_format_uses(uint32_t format) { return format < COUNT(format_uses) ? format_uses[format] : 0; }

const char *wavelift_decode_image(const wavelift_reflection *r, const wavelift_binding *b, const wavelift_descriptor *d, wavelift_image *image) {
    const ImageLayout *f = chip_of(r)->Image;
    wavelift_image m = {0};
    if (!b->view->dim) return deliver(image, &m, sizeof m, "the binding is no image");
    if (!is_image(chip_of(r), d)) return deliver(image, &m, sizeof m, NULL);
    const char *shape = read_shape(f, d, &m), *view = fit_view(b->view->dim, get(f->Type, d) == ImageType3D, &m);
    const char *format = read_format(r, b, d, &m);
    return deliver(image, &m, sizeof m, format ? format : shape ? shape : view);
}

static void read_filters(const SamplerLayout *f, const wavelift_descriptor *d, wavelift_sampler *s) {
    const uint32_t mag = get(f->XYMagFilter, d), min = get(f->XYMinFilter, d);
    s->mag_filter = mag & XYFilterBilinear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    s->min_filter = min & XYFilterBilinear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    s->mipmap_mode = get(f->MipFilter, d) == MipFilterLinear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST;
    if (min & XYFilterAnisoPoint) s->max_anisotropy = (float)(1u << min32(get(f->MaxAnisoRatio, d), MAX_ANISOTROPY_RATIO));
    /* The guest's numbers are Vulkan's. */
    if (!s->compare_enable) s->reduction_mode = min32(get(f->FilterMode, d), FilterModeMax);
}

static void read_levels(const SamplerLayout *f, const wavelift_descriptor *d, wavelift_sampler *s) {
    const int32_t sign = 1 << (f->LODBias.width - 1);
    uint32_t least = get(f->MinLOD, d), most = get(f->MaxLOD, d);
    /* This range keeps to level 0, and still tells minification from magnification. */
    if (get(f->MipFilter, d) == MipFilterNone) least = 0, most = min32(most, LOD_UNIT / 4);
    s->lod_bias = (float)(((int32_t)get(f->LODBias, d) ^ sign) - sign) / LOD_UNIT;
    s->min_lod = (float)least / LOD_UNIT, s->max_lod = (float)max32(least, most) / LOD_UNIT;
}

static void read_edges(const SamplerLayout *f, const wavelift_descriptor *d, bool integer, wavelift_sampler *s) {
    static const uint8_t modes[] = {
        [ClampWrap] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
        [ClampMirror] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
        [ClampLastTexel] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        [ClampMirrorOnceLastTexel] = VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE,
    };
    static const uint8_t borders[][2] = {
        [BorderTransparentBlack] = {VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK, VK_BORDER_COLOR_INT_TRANSPARENT_BLACK},
        [BorderOpaqueBlack] = {VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK, VK_BORDER_COLOR_INT_OPAQUE_BLACK},
        [BorderOpaqueWhite] = {VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE, VK_BORDER_COLOR_INT_OPAQUE_WHITE},
        [BorderTable] = {VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK, VK_BORDER_COLOR_INT_TRANSPARENT_BLACK},
    };
    const Field clamps[] = {f->ClampX, f->ClampY, f->ClampZ};
    const uint32_t border = get(f->BorderColorType, d);
    s->border_color = borders[BorderTransparentBlack][integer], s->seams = get(f->DisableCubeWrap, d);
    for (size_t axis = 0; axis < COUNT(clamps); axis++) {
        /* The module prepares the coordinates for the modes that Vulkan lacks, which all end at a border. */
        const uint32_t clamp = get(clamps[axis], d);
        s->address_modes[axis] = clamp < COUNT(modes) ? modes[clamp] : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
        if (clamp >= COUNT(modes)) s->border_color = borders[border][integer], s->custom_border = border == BorderTable;
    }
    if (s->custom_border) s->border_index = get(f->BorderColorPtr, d);
}

const char *wavelift_decode_sampler(const wavelift_reflection *r, const wavelift_binding *b, const wavelift_descriptor *d, wavelift_sampler *sampler) {
    const SamplerLayout *f = chip_of(r)->Sampler;
    wavelift_sampler s = {.max_anisotropy = 1, .compare_enable = b->compare, .compare_op = get(f->DepthCompareFunc, d)};
    if (!b->integer) read_filters(f, d, &s);
    read_levels(f, d, &s);
    read_edges(f, d, b->integer, &s);
    return deliver(sampler, &s, sizeof s, get(f->FilterMode, d) > FilterModeMax ? "its filter mode is reserved" : NULL);
}

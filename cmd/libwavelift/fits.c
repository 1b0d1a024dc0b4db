/* Compares a draw's descriptors with what a module has compiled in, as package reflection does. */
#include "guest.h"

static wavelift_dim image_dim(const Chip *chip, const wavelift_descriptor *d) {
    static const wavelift_dim dims[] = {
        [ImageType1D] = WAVELIFT_DIM_1D,           [ImageType2D] = WAVELIFT_DIM_2D,
        [ImageType3D] = WAVELIFT_DIM_3D,           [ImageTypeCube] = WAVELIFT_DIM_CUBE,
        [ImageType1DArray] = WAVELIFT_DIM_1D_ARRAY, [ImageType2DArray] = WAVELIFT_DIM_2D_ARRAY,
        [ImageType2DMSAA] = WAVELIFT_DIM_2D_MSAA,   [ImageType2DMSAAArray] = WAVELIFT_DIM_2D_MSAA_ARRAY,
    };
    return dims[get(chip->Image->Type, d)];
}

static wavelift_number image_number(const Chip *chip, const wavelift_descriptor *d) {
    const Format format = image_format(chip, d);
    if (format.Num == NumUint || (chip->FMaskFormat && format.Data == DataFMask)) return WAVELIFT_NUMBER_UINT;
    return format.Num == NumSint ? WAVELIFT_NUMBER_INT : WAVELIFT_NUMBER_FLOAT;
}

/* Whether a module must convert or compare the texels itself. */
static bool converts(const Chip *chip, const wavelift_binding *b, wavelift_gamma gamma, const wavelift_descriptor *d) {
    Format format = image_format(chip, d);
    if (gamma == WAVELIFT_GAMMA_SRGB) format = with_gamma(format, gamma);
    const Texel *texel = &texels[format.Data][format.Num];
    uint32_t view = b->compared ? texel->compared : b->kind == WAVELIFT_BINDING_KIND_STORAGE_IMAGE ? texel->storage : texel->sampled;
    for (size_t i = 0; i < b->lack_count; i++)
        if (b->lacks[i] == view) view = 0;
    return !view && (is_plain(chip, format) || (b->compared && texel->sampled));
}

static uint32_t bits_in_word(Field f) { return (uint32_t)(((uint64_t)1 << f.width) - 1) << f.first % 32; }

static uint32_t converted_format(const Chip *chip, const wavelift_binding *b, wavelift_gamma gamma, const wavelift_descriptor *d) {
    const ImageLayout *f = chip->Image;
    /* The packed forms and the atomics take the bits of any format. */
    if ((b->view->raw && !b->expects->format) || !converts(chip, b, gamma, d)) return 0;
    return d->words[1] & (bits_in_word(f->Format) | bits_in_word(f->DataFormat) | bits_in_word(f->NumFormat));
}

static bool is_partial_cube(const Chip *chip, const wavelift_binding *b, const wavelift_descriptor *d) {
    const ImageLayout *f = chip->Image;
    const uint32_t type = get(f->Type, d);
    const bool is_cube = chip->InstructionDim ? b->view->dim == WAVELIFT_DIM_CUBE || b->expects->partial_cube : type == ImageTypeCube;
    return is_cube && (!is_layered(type) || (last_layer(f, d) - get(f->BaseArray, d) + 1) % CUBE_FACES);
}

static bool image_fits(const Chip *chip, const wavelift_binding *b, const wavelift_descriptor *d) {
    const wavelift_expectation *want = b->expects;
    if (!is_image(chip, d)) return true;
    return (!want->number || want->number == image_number(chip, d)) && (!want->dim || want->dim == image_dim(chip, d)) &&
           want->format == converted_format(chip, b, b->view->gamma, d) && want->partial_cube == is_partial_cube(chip, b, d);
}

static bool is_half_border(uint32_t clamp) { return clamp >= ClampHalfBorder && clamp != ClampBorder; }

static bool has_half_border(const SamplerLayout *f, const wavelift_descriptor *d) {
    return is_half_border(get(f->ClampX, d)) || is_half_border(get(f->ClampY, d)) || is_half_border(get(f->ClampZ, d));
}

static wavelift_gamma sampler_gamma(const SamplerLayout *f, const wavelift_descriptor *d) {
    return get(f->SkipDegamma, d) ? WAVELIFT_GAMMA_LINEAR : get(f->ForceDegamma, d) ? WAVELIFT_GAMMA_SRGB : WAVELIFT_GAMMA_UNSET;
}

static bool sampler_fits(const Chip *chip, const wavelift_expectation *want, const wavelift_descriptor *d) {
    const SamplerLayout *f = chip->Sampler;
    return want->unnormalized == get(f->ForceUnnormalized, d) && want->gamma == sampler_gamma(f, d) && want->half_border == has_half_border(f, d);
}

static bool buffer_fits(const Chip *chip, const wavelift_expectation *want, const wavelift_descriptor *d) {
    const BufferLayout *f = chip->Buffer;
    const wavelift_extent range = buffer_range(chip, d);
    const uint32_t format = d->words[BufferWords - 1];
    if (get(f->SwizzleEnable, d) || get(f->AddTIDEnable, d) || get(f->StrideScale, d) || !format ||
        range.address % WAVELIFT_BUFFER_ALIGNMENT || range.bytes % 4 ||
        range.bytes >= WAVELIFT_MAX_BUFFER_BYTES)
        return !want->stride && !want->format;
    return want->stride == get(f->Stride, d) && want->format == format;
}

static bool binding_fits(const Chip *chip, const wavelift_binding *b, const wavelift_descriptor *d) {
    if (b->kind == WAVELIFT_BINDING_KIND_SAMPLER) return sampler_fits(chip, b->expects, d);
    return b->kind == WAVELIFT_BINDING_KIND_STORAGE_BUFFER ? buffer_fits(chip, b->expects, d) : image_fits(chip, b, d);
}

static uint32_t sampler_key(const SamplerLayout *f, const wavelift_descriptor *d) {
    const wavelift_gamma gamma = sampler_gamma(f, d);
    return has_half_border(f, d) << 1 | (gamma == WAVELIFT_GAMMA_SRGB) << 2 | (gamma == WAVELIFT_GAMMA_LINEAR) << 3;
}

static uint32_t descriptor_key(const wavelift_reflection *r, const wavelift_key_word *k, const uint32_t *values) {
    const Chip *chip = chip_of(r);
    const wavelift_binding *b = r->bindings[k->binding];
    const wavelift_descriptor d = traced(b, values);
    if (k->kind == WAVELIFT_KEY_KIND_SAMPLER) return sampler_key(chip->Sampler, &d);
    if (!is_image(chip, &d)) return k->value;
    if (k->kind == WAVELIFT_KEY_KIND_IMAGE_NUMBER) {
        const wavelift_number number = image_number(chip, &d);
        return number == WAVELIFT_NUMBER_UINT ? 1 : number == WAVELIFT_NUMBER_INT ? 2 : 0;
    }
    if (k->kind != WAVELIFT_KEY_KIND_IMAGE_FORMAT) return values[k->step] & k->mask;
    wavelift_gamma gamma = b->view->gamma;
    if (k->sampler) {
        const wavelift_descriptor sampler = traced(r->bindings[k->sampler - 1], values);
        gamma = sampler_gamma(chip->Sampler, &sampler);
    }
    return converted_format(chip, b, gamma, &d) | is_partial_cube(chip, b, &d);
}

static inline uint32_t key_word(const wavelift_reflection *r, const wavelift_key_word *k, const uint32_t *values) {
    return k->kind == WAVELIFT_KEY_KIND_BITS ? values[k->step] & k->mask : descriptor_key(r, k, values);
}

bool wavelift_binding_fits(const wavelift_reflection *r, const wavelift_binding *b, const wavelift_descriptor *d) {
    return binding_fits(chip_of(r), b, d);
}

bool wavelift_fits(const wavelift_reflection *r, const uint32_t *values) {
    for (size_t i = 0; i < r->binding_count; i++) {
        const wavelift_binding *b = r->bindings[i];
        if (!b->word_count) continue;
        const wavelift_descriptor d = traced(b, values);
        if (!binding_fits(chip_of(r), b, &d)) return false;
    }
    for (size_t i = 0; i < r->key_count; i++)
        if (key_word(r, r->key[i], values) != r->key[i]->value) return false;
    return true;
}

void wavelift_key(const wavelift_reflection *r, const uint32_t *values, uint32_t *key) {
    for (size_t i = 0; i < r->key_count; i++) key[i] = key_word(r, r->key[i], values);
}

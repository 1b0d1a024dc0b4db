/* Reads the fields of descriptors, as package guest does. */
#ifndef WAVELIFT_GUEST_H
#define WAVELIFT_GUEST_H

#define WAVELIFT_EXPORT
#include "wavelift.h"

#include "guest_gen.h"
#include "vulkan_gen.h"

#include "texels_gen.h"

enum { CUBE_FACES = 6 };

#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline uint32_t min32(uint32_t a, uint32_t b) { return a < b ? a : b; }
static inline uint32_t max32(uint32_t a, uint32_t b) { return a > b ? a : b; }

static inline const Chip *chip_of(const wavelift_reflection *r) { return &chips[r->arch]; }

static inline uint64_t get64(Field f, const wavelift_descriptor *d) {
    const unsigned word = f.first / 32;
    const uint64_t both = d->words[word] | (uint64_t)d->words[(word + 1) % COUNT(d->words)] << 32;
    return both >> f.first % 32 & (((uint64_t)1 << f.width) - 1);
}

static inline uint32_t get(Field f, const wavelift_descriptor *d) { return (uint32_t)get64(f, d); }

static inline Format image_format(const Chip *chip, const wavelift_descriptor *d) {
    if (!chip->Formats) return (Format){get(chip->Image->DataFormat, d), get(chip->Image->NumFormat, d)};
    const uint32_t number = get(chip->Image->Format, d);
    return number < chip->FormatCount ? chip->Formats[number] : (Format){0, 0};
}

/* The twin of a format that is sRGB, or that is not. One without a twin stays as it is. */
static inline Format with_gamma(Format format, wavelift_gamma gamma) {
    if (gamma == WAVELIFT_GAMMA_SRGB && format.Num == NumUnorm && texels[format.Data][NumSRGB].sampled) format.Num = NumSRGB;
    if (gamma == WAVELIFT_GAMMA_LINEAR && format.Num == NumSRGB) format.Num = NumUnorm;
    return format;
}

static inline bool is_plain(const Chip *chip, Format format) {
    return texels[format.Data][format.Num].plain && (format.Num != NumSnormOGL || chip->SnormOGL);
}

/* Without LAST_ARRAY, DEPTH ends a view. */
static inline uint32_t last_layer(const ImageLayout *f, const wavelift_descriptor *d) { return get(f->LastArray.width ? f->LastArray : f->Depth, d); }

static inline bool is_layered(uint32_t type) { return type != ImageType1D && type != ImageType2D && type != ImageType3D && type != ImageType2DMSAA; }

static inline bool is_image(const Chip *chip, const wavelift_descriptor *d) { return get(chip->Image->Type, d) >= ImageType1D; }

static inline wavelift_descriptor traced(const wavelift_binding *b, const uint32_t *values) {
    wavelift_descriptor d = {{0}};
    for (size_t i = 0; i < b->word_count; i++) d.words[i] = values[b->words[i]];
    return d;
}

static inline wavelift_extent buffer_range(const Chip *chip, const wavelift_descriptor *d) {
    const BufferLayout *f = chip->Buffer;
    /* STRIDE_SCALE picks a factor of 1, 4, 8 or 32. */
    const uint32_t record = chip->RecordsAreBytes ? 1 : max32(get(f->Stride, d) << (0x5320 >> 4 * get(f->StrideScale, d) & 15), 1);
    return (wavelift_extent){.address = get64(f->BaseAddress, d), .bytes = get64(f->NumRecords, d) * record};
}

#endif

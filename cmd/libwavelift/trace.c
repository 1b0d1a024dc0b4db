/* Evaluates a trace, and takes parameters and ranges from its values, as package reflection does. */
#include "guest.h"

/* wavelift_sources has the sources in their order, but for the trace's values. */
static inline wavelift_words source_of(const wavelift_sources *sources, wavelift_source source) {
    const size_t index = source - 1 - (source > WAVELIFT_SOURCE_TRACE_VALUE);
    const size_t offset = offsetof(wavelift_sources, user_data) + index * sizeof(wavelift_words);
    if (!sources || !source || source == WAVELIFT_SOURCE_TRACE_VALUE || offset >= sources->struct_size) return (wavelift_words){NULL, 0};
    return *(const wavelift_words *)((const char *)sources + offset);
}

static uint32_t apply(const wavelift_step *s, const uint32_t *values) {
    const uint32_t a = values[s->a], b = values[s->b];
    switch (s->op) {
    case WAVELIFT_OP_AND: return a & b;
    case WAVELIFT_OP_OR: return a | b;
    case WAVELIFT_OP_XOR: return a ^ b;
    case WAVELIFT_OP_ADD: return a + b;
    case WAVELIFT_OP_SUB: return a - b;
    case WAVELIFT_OP_MUL: return a * b;
    case WAVELIFT_OP_SHL: return a << (b & 31);
    case WAVELIFT_OP_SHR: return a >> (b & 31);
    case WAVELIFT_OP_SAR: return (uint32_t)((int32_t)a >> (b & 31));
    case WAVELIFT_OP_EQUAL: return a == b;
    case WAVELIFT_OP_BELOW: return a < b;
    case WAVELIFT_OP_SELECT: return a ? b : values[s->c];
    case WAVELIFT_OP_MIN: return min32(a, b);
    case WAVELIFT_OP_SPAN: return (uint64_t)a * max32(b, 1) > UINT32_MAX ? WAVELIFT_UNBOUNDED : a * max32(b, 1);
    default: return 0;
    }
}

void wavelift_evaluate(const wavelift_reflection *r, const wavelift_sources *sources, wavelift_load *load, void *user, uint32_t *values) {
    const wavelift_step *const *trace = r->trace;
    for (size_t i = 0, count = r->trace_count; i < count; i++) {
        const wavelift_step *s = trace[i];
        if (s->op == WAVELIFT_OP_LOAD) {
            const uint64_t address = ((uint64_t)values[s->b] << 32) + values[s->a] + (uint64_t)(int32_t)s->value;
            values[i] = load ? load(user, address & ~(uint64_t)3) : 0;
        } else if (s->op == WAVELIFT_OP_PARAMETER) {
            const wavelift_words from = source_of(sources, s->source);
            values[i] = s->value < from.count ? from.words[s->value] : 0;
        } else {
            values[i] = s->op == WAVELIFT_OP_CONSTANT ? s->value : apply(s, values);
        }
    }
}

const wavelift_parameter *wavelift_fill_parameters(const wavelift_reflection *r, const wavelift_sources *sources, const uint32_t *values,
                                                   uint32_t *words) {
    const wavelift_parameters *block = r->parameters;
    for (size_t i = 0; i < block->word_count; i++) {
        const wavelift_parameter *p = block->words[i];
        wavelift_words from = source_of(sources, p->source);
        if (p->source == WAVELIFT_SOURCE_TRACE_VALUE && values) from = (wavelift_words){values, r->trace_count};
        /* On hardware, a load past a kernel's arguments reads whatever follows them. */
        if (p->index >= from.count && (p->source != WAVELIFT_SOURCE_KERNEL_ARGUMENT || !from.words)) return p;
        words[i] = p->index < from.count ? from.words[p->index] : 0;
        if (p->align && words[i] & (p->align - 1)) return p;
    }
    return NULL;
}

static wavelift_extent extent_of(const wavelift_range *range, const uint32_t *values) {
    const uint64_t address = ((uint64_t)values[range->high] << 32) + values[range->low] + (uint64_t)range->offset;
    return (wavelift_extent){address, values[range->bytes], range->read, range->written};
}

void wavelift_list_ranges(const wavelift_reflection *r, const uint32_t *values, wavelift_extent *extents) {
    for (size_t i = 0; i < r->range_count; i++) extents[i] = extent_of(r->ranges[i], values);
}

wavelift_extent wavelift_buffer_extent(const wavelift_reflection *r, const wavelift_binding *b, const uint32_t *values) {
    if (b->kind == WAVELIFT_BINDING_KIND_OFFSET_BUFFER || b->kind == WAVELIFT_BINDING_KIND_UNIFORM_BUFFER)
        return extent_of(r->ranges[b->range], values);
    if (b->kind != WAVELIFT_BINDING_KIND_STORAGE_BUFFER) return (wavelift_extent){0};
    const wavelift_descriptor d = traced(b, values);
    wavelift_extent extent = buffer_range(chip_of(r), &d);
    extent.read = true, extent.written = b->written;
    return extent;
}

wavelift_descriptor wavelift_traced(const wavelift_binding *b, const uint32_t *values) { return traced(b, values); }

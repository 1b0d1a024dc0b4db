/* Writes and reads the buffers that a host shares with modules: the descriptor table and the page marks.
 * wavelift_types.h has their layouts. */
#include <string.h>

#include "guest.h"

enum { SLOTS, MISS_SLOTS, IMAGE_BITS = 4, SAMPLER_BITS = IMAGE_BITS + ImageWords };
enum { BINDING, ELEMENT, KEY = 4 };

static size_t power_of_two(uint64_t least) {
    size_t power = 1;
    while (power < least) power *= 2;
    return power;
}

/* More than half of the slots stay free, so that a search is short and ends. */
static size_t slots_for(uint32_t descriptors) { return power_of_two(2 * (uint64_t)descriptors + 1); }

size_t wavelift_table_words(uint32_t descriptors, uint32_t miss_slots) {
    return WAVELIFT_TABLE_HEADER_WORDS + WAVELIFT_TABLE_SLOT_WORDS * (slots_for(descriptors) + power_of_two(miss_slots));
}

void wavelift_table_init(uint32_t *table, uint32_t descriptors, uint32_t miss_slots, const wavelift_descriptor *ignore_image,
                         const wavelift_descriptor *ignore_sampler) {
    memset(table, 0, wavelift_table_words(descriptors, miss_slots) * sizeof *table);
    table[SLOTS] = (uint32_t)(slots_for(descriptors) - 1), table[MISS_SLOTS] = (uint32_t)(power_of_two(miss_slots) - 1);
    for (int i = 0; i < ImageWords; i++) table[IMAGE_BITS + i] = ~(ignore_image ? ignore_image->words[i] : 0);
    for (int i = 0; i < SamplerWords; i++) table[SAMPLER_BITS + i] = ~(ignore_sampler ? ignore_sampler->words[i] : 0);
}

static uint32_t *slot_at(uint32_t *table, uint32_t hash) {
    return table + WAVELIFT_TABLE_HEADER_WORDS + (size_t)WAVELIFT_TABLE_SLOT_WORDS * (hash & table[SLOTS]);
}

bool wavelift_table_add(uint32_t *table, const wavelift_binding *b, const wavelift_descriptor *d, uint32_t element) {
    uint32_t key[ImageWords], hash = b->binding;
    for (int i = 0; i < ImageWords; i++) {
        const uint32_t bits = b->kind != WAVELIFT_BINDING_KIND_SAMPLER ? table[IMAGE_BITS + i] : i < SamplerWords ? table[SAMPLER_BITS + i] : 0;
        key[i] = d->words[i] & bits;
        hash = (hash ^ key[i]) * WAVELIFT_TABLE_HASH_FACTOR;
    }
    hash ^= hash >> 16;
    uint32_t *slot = NULL;
    /* A second free slot must remain, at which a search in vain ends. */
    for (uint64_t n = 0; n <= table[SLOTS]; n++) {
        uint32_t *next = slot_at(table, hash + (uint32_t)n);
        if (next[BINDING]) continue;
        if (!slot) {
            slot = next;
            continue;
        }
        slot[BINDING] = b->binding, slot[ELEMENT] = element;
        memcpy(slot + KEY, key, sizeof key);
        return true;
    }
    return false;
}

bool wavelift_next_miss(const uint32_t *table, size_t words, size_t *cursor, wavelift_miss *miss) {
    while (words >= WAVELIFT_TABLE_HEADER_WORDS && *cursor <= table[MISS_SLOTS]) {
        const uint64_t at = WAVELIFT_TABLE_HEADER_WORDS + WAVELIFT_TABLE_SLOT_WORDS * ((uint64_t)table[SLOTS] + 1 + (*cursor)++);
        if (at + WAVELIFT_TABLE_SLOT_WORDS > words) break;
        if (!table[at + BINDING]) continue;
        miss->binding = table[at + BINDING], miss->offset = table[at + ELEMENT];
        memcpy(&miss->descriptor, table + at + KEY, sizeof miss->descriptor);
        return true;
    }
    return false;
}

size_t wavelift_marks_words(uint32_t slots) { return 2 + 2 * power_of_two(slots); }

void wavelift_marks_init(uint32_t *marks, uint32_t slots) {
    memset(marks, 0, wavelift_marks_words(slots) * sizeof *marks);
    marks[0] = (uint32_t)(power_of_two(slots) - 1);
}

bool wavelift_next_marked_page(const uint32_t *marks, size_t words, size_t *cursor, wavelift_marked_page *page) {
    for (size_t at; (at = 2 + 2 * (*cursor / WAVELIFT_MARK_SLOT_PAGES)) + 1 < words;) {
        const unsigned i = (*cursor)++ % WAVELIFT_MARK_SLOT_PAGES;
        const uint32_t rest = marks[at + 1] >> WAVELIFT_MARK_BITS * i;
        if (!rest) *cursor += WAVELIFT_MARK_SLOT_PAGES - 1 - i;
        if (!(page->marks = rest % (1 << WAVELIFT_MARK_BITS))) continue;
        page->address = ((uint64_t)(marks[at] - 1) * WAVELIFT_MARK_SLOT_PAGES + i) << WAVELIFT_PAGE_BITS;
        return true;
    }
    return false;
}

wavelift_marks wavelift_lost_marks(const uint32_t *marks) { return marks[1]; }

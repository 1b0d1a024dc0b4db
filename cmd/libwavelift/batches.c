/* Cuts a draw into the batches of its plan, and lays out their work memory. */
#include <string.h>

#include "guest.h"

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }
static uint64_t groups_of(uint64_t things, uint64_t size) { return size > 1 ? (things + size - 1) / size : things; }

static uint64_t amount_of(const wavelift_amount *a, uint64_t primitives, uint64_t instances) {
    return a->fixed + a->each * (a->by_instance ? groups_of(primitives, a->primitives) * instances : groups_of(primitives * instances, a->primitives));
}

bool wavelift_next_batch(const wavelift_plan *plan, uint32_t vertices, uint32_t instances, wavelift_batch *batch) {
    if (vertices < (plan->quads ? 4 : plan->corners)) return false;
    const uint64_t all = plan->quads ? vertices / 4 * 2 : (vertices - plan->corners) / plan->step + 1, most = plan->batch_primitives;
    uint64_t first = (uint64_t)batch->first_primitive + batch->primitives, instance = batch->first_instance;
    if (first >= all) first = 0, instance += batch->instances;
    if (instance >= instances) return false;
    const uint64_t together = most ? most / (groups_of(all, plan->granule) * plan->granule) : instances;
    batch->first_primitive = (uint32_t)first, batch->primitives = (uint32_t)least(most ? most : all, all - first);
    batch->first_instance = (uint32_t)instance, batch->instances = (uint32_t)least(together ? together : 1, instances - instance);
    return true;
}

/* Where a buffer starts, by its place in the list. */
static uint64_t start_of(const wavelift_plan *plan, size_t buffer, const wavelift_batch *batch) {
    uint64_t offset = 0;
    for (size_t i = 0; i < buffer; i++)
        offset += groups_of(amount_of(plan->buffers[i]->bytes, batch->primitives, batch->instances), WAVELIFT_WORK_ALIGNMENT) * WAVELIFT_WORK_ALIGNMENT;
    return offset;
}

uint64_t wavelift_work_bytes(const wavelift_plan *plan, const wavelift_batch *batch) { return start_of(plan, plan->buffer_count, batch); }

uint64_t wavelift_work_offset(const wavelift_plan *plan, wavelift_content content, const wavelift_batch *batch) {
    size_t i = 0;
    while (i < plan->buffer_count && plan->buffers[i]->content != content) i++;
    return start_of(plan, i, batch);
}

void wavelift_batch_words(const wavelift_plan *plan, const wavelift_batch *batch, uint64_t address, uint32_t *words) {
    memset(words, 0, WAVELIFT_BATCH_WORDS * sizeof *words);
    words[WAVELIFT_BATCH_FIRST_PRIMITIVE] = batch->first_primitive, words[WAVELIFT_BATCH_PRIMITIVES] = batch->primitives;
    words[WAVELIFT_BATCH_FIRST_INSTANCE] = batch->first_instance, words[WAVELIFT_BATCH_INSTANCES] = batch->instances;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const uint64_t at = address + start_of(plan, i, batch);
        words[plan->buffers[i]->word] = (uint32_t)at, words[plan->buffers[i]->word + 1] = (uint32_t)(at >> 32);
    }
}

void wavelift_pass_size(const wavelift_pass *pass, const wavelift_batch *batch, uint32_t *count, uint32_t *instances) {
    *instances = pass->instanced ? batch->instances : 1;
    *count = (uint32_t)amount_of(pass->count, batch->primitives, pass->instanced ? 1 : batch->instances);
}

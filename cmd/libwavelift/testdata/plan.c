/* Plans a draw, and prints what a host would record for it.
 *
 *   plan FOLDER PROGRAM...     an empty folder for a store, and each program's files without their extension
 */
#include <inttypes.h>
#include <string.h>

#include <wavelift.h>

#include "check.h"

static char *read_file(const char *stem, const char *extension, size_t *size) {
    static char room[1 << 20], *next = room;
    char path[4096], *text = next;
    snprintf(path, sizeof path, "%s.%s", stem, extension);
    FILE *file = fopen(path, "rb");
    CHECK(file);
    next += (*size = fread(text, 1, (size_t)(room + sizeof room - next - 1), file)) + 1;
    CHECK(feof(file) && fclose(file) == 0);
    return text;
}

static void record(const wavelift_plan *plan, uint32_t vertices, uint32_t instances) {
    for (wavelift_batch batch = {.struct_size = sizeof batch}; wavelift_next_batch(plan, vertices, instances, &batch);) {
        uint32_t words[WAVELIFT_BATCH_WORDS], count, together;
        wavelift_batch_words(plan, &batch, 0xfffff000, words);
        printf("%" PRIu64 " %" PRIu64, wavelift_work_bytes(plan, &batch), wavelift_work_offset(plan, WAVELIFT_CONTENT_COMMANDS, &batch));
        for (size_t i = 0; i < WAVELIFT_BATCH_WORDS; i++) printf(" %" PRIu32, words[i]);
        for (size_t i = 0; i < plan->pass_count; i++) {
            wavelift_pass_size(plan->passes[i], &batch, &count, &together);
            printf(" %" PRIu32 "x%" PRIu32, count, together);
        }
        putchar('\n');
    }
}

static void fails(const wavelift_result *r, wavelift_status status, size_t program) {
    CHECK(r->status == status && r->failed_program == program && !r->plan);
    wavelift_free(r);
}

int main(int argc, char **argv) {
    wavelift_program programs[8];
    wavelift_draw_program list[8];
    size_t count = (size_t)argc - 2, unused;
    for (size_t i = 0; i < count; i++) {
        programs[i] = (wavelift_program){.struct_size = sizeof programs[i], .context = read_file(argv[i + 2], "json", &unused)};
        programs[i].code = read_file(argv[i + 2], "bin", &programs[i].code_size);
        list[i] = (wavelift_draw_program){&programs[i], NULL};
    }
    const wavelift_path avoid[] = {WAVELIFT_PATH_TESSELLATOR, WAVELIFT_PATH_GEOMETRY};
    const wavelift_draw draw = {.struct_size = sizeof draw, .avoid = avoid, .avoid_count = 2, .budget_bytes = 256 << 20};
    const wavelift_result *r = wavelift_plan_draw(list, count, &draw, NULL);
    if (r->status != WAVELIFT_OK) fprintf(stderr, "%s\n", r->message);
    CHECK(r->status == WAVELIFT_OK && r->plan->path_count == 0);

    const wavelift_pass *last = r->plan->passes[r->plan->pass_count - 1];
    const wavelift_module *pixel = r->plan->modules[last->modules[last->module_count - 1]];
    CHECK(last->topology == WAVELIFT_TOPOLOGY_TRIANGLES && pixel->stage == WAVELIFT_PLAN_STAGE_FRAGMENT && pixel->program == (int32_t)count - 1);
    CHECK(pixel->word_count > 5 && pixel->words[0] == 0x07230203 && pixel->reflection->pixel);
    record(r->plan, 2, 1), record(r->plan, 12, 0), record(r->plan, 13, 1000), record(r->plan, 9000, 2);
    wavelift_free(r);

    r = wavelift_keep_draw(list, count, argv[1]);
    CHECK(r->status == WAVELIFT_OK && puts(r->key) >= 0);
    wavelift_free(r);

    fails(wavelift_plan_draw(NULL, 1, NULL, NULL), WAVELIFT_BAD_CALL, 0);
    fails(wavelift_plan_draw(list + 1, count - 1, NULL, NULL), WAVELIFT_BAD_PROGRAM, 0);
    const uint32_t unknown = 0xbfff0000;
    programs[count - 1].code = &unknown, programs[count - 1].code_size = sizeof unknown;
    fails(wavelift_plan_draw(list, count, NULL, NULL), WAVELIFT_BAD_PROGRAM, count);
    return 0;
}

/* Uses structures where calls.c uses JSON.
 *
 *   typed FOLDER     an empty one, for a store
 */
#include <string.h>

#include <wavelift.h>

#include "check.h"

static int fails(const wavelift_result *r, wavelift_status status, const char *message) {
    const int ok = r->status == status && strstr(r->message, message) && !r->words && !r->typed_reflection && !r->typed_context;
    if (!ok) fprintf(stderr, "status %d: %s\n", r->status, r->message);
    wavelift_free(r);
    return ok;
}

static const wavelift_result *ok(const wavelift_result *r) {
    if (r->status != WAVELIFT_OK) fprintf(stderr, "status %d: %s\n", r->status, r->message);
    CHECK(r->status == WAVELIFT_OK);
    return r;
}

static const wavelift_compute_context compute = {.struct_size = sizeof compute, .threads = {64, 1, 1}};
static const wavelift_context typed = {
    .struct_size = sizeof typed, .arch = WAVELIFT_ARCH_GFX1030, .stage = WAVELIFT_STAGE_COMPUTE, .user_sgprs = 2,
    .float_mode = WAVELIFT_FLOAT_MODE_DEFAULT, .dx10_clamp = true, .compute = &compute,
};

static wavelift_program typed_program(const void *address, size_t size, const wavelift_context *with) {
    return (wavelift_program){.struct_size = sizeof(wavelift_program), .code = address, .code_size = size, .typed_context = with};
}

static void as_json_does(const char *folder) {
    const wavelift_device device = {.struct_size = sizeof device, .subgroup_size = 8};
    const wavelift_options options = {.struct_size = sizeof options, .addressing = WAVELIFT_ADDRESSING_PAGED,
                                      .wave_model = WAVELIFT_WAVE_MODEL_SPLIT, .push_offset = 16, .device = &device};
    const char *json = "{\"addressing\": \"paged\", \"wave_model\": \"split\", \"push_offset\": 16, \"device\": {\"subgroup_size\": 8}}";
    const wavelift_program p = typed_program(code, sizeof code, &typed), q = program_at(code);
    const wavelift_result *a = ok(wavelift_translate_typed(&p, &options)), *b = ok(wavelift_translate(&q, json));
    CHECK(same_module(a, b) && strcmp(a->reflection, b->reflection) == 0);
    CHECK(b->typed_options->push_offset == 16 && b->typed_context->wave == WAVELIFT_WAVE64 && b->typed_context->compute->threads[0] == 64);

    const wavelift_result *stored = ok(wavelift_reflect(a->reflection)), *all[] = {a, b, stored};
    for (int i = 0; i < 3; i++) {
        const wavelift_reflection *r = all[i]->typed_reflection;
        CHECK(WAVELIFT_HAS(r, warning_count) && r->arch == WAVELIFT_ARCH_GFX1030 && r->stage == WAVELIFT_STAGE_COMPUTE && !r->pixel);
        CHECK(r->wave->model == WAVELIFT_WAVE_MODEL_SPLIT && r->wave->lanes_per_invocation == 8 && r->group_size[0] == 8);
        CHECK(strcmp(r->entry_point, "main") == 0 && r->feature_count > 0 && r->parameters->push_offset == 16);

        const uint32_t user_data[] = {0x1000, 2}, directory[] = {0x3000, 4};
        wavelift_sources sources = {.struct_size = sizeof sources, .user_data = {user_data, 2}};
        uint32_t words[4], sum = 0;
        CHECK(r->parameters->word_count == 4 && wavelift_fill_parameters(r, &sources, NULL, words)->source == WAVELIFT_SOURCE_PAGE_DIRECTORY);
        sources.page_directory = (wavelift_words){directory, 2};
        CHECK(wavelift_fill_parameters(r, &sources, NULL, words) == NULL);
        for (int n = 0; n < 4; n++) sum += words[n];
        CHECK(sum == 0x4006);
    }
    for (int i = 0; i < 3; i++) wavelift_free(all[i]);

    a = ok(wavelift_keep_typed(&p, &options, folder)), b = ok(wavelift_keep(&q, json, folder));
    CHECK(strcmp(a->key, b->key) == 0);
    wavelift_free(a), wavelift_free(b);
}

static void bad_calls(void) {
    wavelift_context c = typed;
    wavelift_program p = typed_program(code, sizeof code, &c);
    CHECK(fails(wavelift_translate_typed(&p, &(wavelift_options){0}), WAVELIFT_BAD_CALL, "not sizeof(wavelift_options)"));
    CHECK(fails(wavelift_translate_typed(&p, (const wavelift_options *)0x2000), WAVELIFT_BAD_CALL, "cannot be read"));
    CHECK(fails(wavelift_specialize(&p, NULL, NULL, NULL), WAVELIFT_BAD_CALL, "reflection is NULL"));
    CHECK(fails(wavelift_reflect("{\"arch\": \"gfx700\", \"trace\": [{\"op\": \"add\", \"a\": 7}]}"), WAVELIFT_BAD_CALL, "entry 7"));
    c.user_sgprs = 99;
    CHECK(fails(wavelift_translate_typed(&p, NULL), WAVELIFT_BAD_CONTEXT, "user_sgprs"));
    c = typed, c.arch = WAVELIFT_ARCH_UNSET;
    CHECK(fails(wavelift_translate_typed(&p, NULL), WAVELIFT_BAD_CONTEXT, "arch"));
    c = typed, c.stage = (wavelift_stage)77;
    CHECK(fails(wavelift_translate_typed(&p, NULL), WAVELIFT_BAD_CALL, "wavelift_context.stage is 77"));
    c = typed, p.context = context;
    CHECK(fails(wavelift_translate_typed(&p, NULL), WAVELIFT_BAD_CONTEXT, "both"));
}

static void from_registers(void) {
    /* COMPUTE_NUM_THREAD_X to _Z, COMPUTE_PGM_RSRC1 and 2, and then the second of these again. */
    const uint32_t threads[] = {8, 4, 2}, rsrc[] = {0x002c0003, 0}, rsrc2 = 6 << 1 | 1 << 8;
    const wavelift_registers runs[] = {{0x2e07, threads, 3}, {0x2e12, rsrc, 2}, {0x2e13, &rsrc2, 1}};
    const wavelift_result *r = ok(wavelift_from_registers(WAVELIFT_ARCH_GFX700, WAVELIFT_STAGE_COMPUTE, runs, 3));
    const wavelift_context *c = r->typed_context;
    CHECK(c->vgprs == 16 && c->user_sgprs == 6 && c->float_mode == 0xc0 && c->dx10_clamp && !c->ieee && !c->pixel);
    CHECK(memcmp(c->compute->threads, threads, sizeof threads) == 0 && !c->compute->group_ids[0] && c->compute->group_ids[1]);
    wavelift_free(r);
    CHECK(fails(wavelift_from_registers(WAVELIFT_ARCH_GFX700, WAVELIFT_STAGE_COMPUTE, runs, 1), WAVELIFT_BAD_CONTEXT, "COMPUTE_PGM_RSRC1"));
    CHECK(fails(wavelift_from_registers(WAVELIFT_ARCH_GFX700, WAVELIFT_STAGE_COMPUTE, NULL, 1), WAVELIFT_BAD_CALL, "cannot be read"));
}

static void profiles(void) {
    const wavelift_program p = program_at(code);
    const wavelift_result *deck = ok(wavelift_profile("steamdeck"));
    const wavelift_result *a = ok(wavelift_translate_typed(&p, deck->typed_options)), *b = ok(wavelift_translate(&p, "{\"profile\": \"steamdeck\"}"));
    CHECK(deck->typed_options->device->subgroup_size == 64 && same_module(a, b));
    wavelift_free(a), wavelift_free(b), wavelift_free(deck);
    CHECK(fails(wavelift_profile(NULL), WAVELIFT_BAD_OPTIONS, "steamdeck"));
}

static void specializes(void) {
    static const uint32_t copy[] = {
        0xf0001108, 0x00000100, /* image_load v1, v[0:1], s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_2D unorm */
        0xbf8c3f70,             /* s_waitcnt vmcnt(0) */
        0xdc708000, 0x00080100, /* global_store_dword v0, v1, s[8:9] */
        0xbf810000,             /* s_endpgm */
    };
    const uint32_t user_data[10] = {0x100, 20 << 20 /* 32_UINT */, 0, 0x90000fac /* 2D */};
    const wavelift_sources sources = {.struct_size = sizeof sources, .user_data = {user_data, 10}};
    wavelift_context c = typed;
    c.user_sgprs = 10;
    const wavelift_program p = typed_program(copy, sizeof copy, &c);
    const wavelift_result *guess = ok(wavelift_translate_typed(&p, NULL));
    uint32_t values[64];
    CHECK(guess->typed_reflection->trace_count <= 64 && guess->typed_reflection->bindings[0]->assumed);
    wavelift_evaluate(guess->typed_reflection, &sources, NULL, NULL, values);
    CHECK(!wavelift_fits(guess->typed_reflection, values));

    const wavelift_result *right = ok(wavelift_specialize(&p, guess->typed_options, guess->typed_reflection, values));
    wavelift_free(guess);
    const wavelift_reflection *r = right->typed_reflection;
    wavelift_evaluate(r, &sources, NULL, NULL, values);
    CHECK(wavelift_fits(r, values) && r->bindings[0]->view->number == WAVELIFT_NUMBER_UINT && right->typed_options->snapshot_count == 1);
    const wavelift_descriptor found = wavelift_traced(r->bindings[0], values);
    CHECK(memcmp(&found, user_data, sizeof found) == 0);

    /* A host from another version has a shorter structure, or a longer one. */
    wavelift_image m[2];
    memset(m, 0xff, sizeof m);
    m[0].struct_size = offsetof(wavelift_image, format);
    CHECK(wavelift_decode_image(r, r->bindings[0], &found, m) == NULL && m[0].address == 0x10000 && m[0].format == UINT32_MAX);
    m[0].struct_size = sizeof m;
    CHECK(wavelift_decode_image(r, r->bindings[0], &found, m) == NULL && m[0].format == 98 /* VK_FORMAT_R32_UINT */ && m[1].format == 0);
    m[0].struct_size = 0;
    CHECK(strstr(wavelift_decode_image(r, r->bindings[0], &found, m), "struct_size"));
    wavelift_free(right);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    as_json_does(argv[1]);
    bad_calls();
    from_registers();
    profiles();
    specializes();
    puts("passed");
    return 0;
}

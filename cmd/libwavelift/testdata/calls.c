/* Calls the library badly, and from the odd places that an emulator's threads are in. */
#define _GNU_SOURCE
#include <fenv.h>
#include <string.h>
#include <ucontext.h>

#include <wavelift.h>

#include "check.h"

static int gives(const wavelift_result *r, wavelift_status status, const char *message) {
    int ok = r->status == status && strstr(r->message, message) && (r->words != NULL) == (status == WAVELIFT_OK) &&
             (r->reflection != NULL) == (status == WAVELIFT_OK) && (r->blocker_count > 0) == (status == WAVELIFT_REFUSED);
    if (!ok) fprintf(stderr, "status %d: %s\n", r->status, r->message);
    wavelift_free(r);
    return ok;
}

static void bad_calls(void) {
    const wavelift_program good = program_at(code);
    wavelift_program p;
    wavelift_free(NULL);
    CHECK(gives(wavelift_translate(NULL, NULL), WAVELIFT_BAD_CALL, "NULL"));
    CHECK(gives(wavelift_keep(&good, NULL, NULL), WAVELIFT_BAD_CALL, "folder"));
    CHECK(gives(wavelift_keep(&good, NULL, "/dev/null/store"), WAVELIFT_STORE_FAILED, "/dev/null"));
    CHECK(gives(wavelift_translate(&good, "{\"colour\": 1}"), WAVELIFT_BAD_OPTIONS, "colour"));
    p = good, p.struct_size = 0;
    CHECK(gives(wavelift_translate(&p, NULL), WAVELIFT_BAD_CALL, "struct_size"));
    p = good, p.code = NULL;
    CHECK(gives(wavelift_translate(&p, NULL), WAVELIFT_BAD_CALL, "NULL"));
    p.code_size = 0;
    CHECK(gives(wavelift_translate(&p, NULL), WAVELIFT_BAD_PROGRAM, "truncated"));
    p = good, p.code_size = SIZE_MAX;
    CHECK(gives(wavelift_translate(&p, NULL), WAVELIFT_BAD_PROGRAM, "limit"));
    p = good, p.context = "{";
    CHECK(gives(wavelift_translate(&p, NULL), WAVELIFT_BAD_CONTEXT, "not JSON"));
}

static void refusal(void) {
    const uint32_t bad[sizeof code / 4] = {0xbf800000, 0xffffffff, 0xbf810000};
    const wavelift_program p = program_at(bad);
    const wavelift_result *r = wavelift_translate(&p, NULL);
    CHECK(r->blocker_count == 1 && r->blockers[0].offset == 4);
    CHECK(strcmp(r->blockers[0].instruction, ".long 0xffffffff") == 0 && r->blockers[0].reason[0]);
    CHECK(gives(r, WAVELIFT_REFUSED, "offset 0x4"));
}

static void later_header(void) {
    struct {
        wavelift_program program;
        size_t added;
    } later = {program_at(code), 0};
    later.program.struct_size = sizeof later;
    CHECK(gives(wavelift_translate(&later.program, NULL), WAVELIFT_OK, ""));
    later.added = 1;
    CHECK(gives(wavelift_translate(&later.program, NULL), WAVELIFT_BAD_CALL, "too old"));
}

static const wavelift_result *usual;

static void translate_again(void) {
    const wavelift_program p = program_at(code);
    const wavelift_result *r = wavelift_translate(&p, NULL);
    CHECK(same_module(usual, r));
    wavelift_free(r);
}

static void guest_float_modes(void) {
    CHECK(fesetround(FE_UPWARD) == 0);
    feenableexcept(FE_ALL_EXCEPT);
    const int traps = fegetexcept(); /* Not every processor can trap. */
    /* Padding makes this thread help the garbage collector, which computes with floats. */
    static char padded[8 << 20];
    wavelift_program p = program_at(memcpy(padded, code, sizeof code));
    p.code_size = sizeof padded;
    for (int i = 0; i < 8; i++) {
        const wavelift_result *r = wavelift_translate(&p, NULL);
        CHECK(same_module(usual, r));
        wavelift_free(r);
    }
    CHECK(fegetround() == FE_UPWARD && fegetexcept() == traps);
    fesetenv(FE_DFL_ENV);
}

static void on_a_fiber(void) {
    static char stack[64 << 10];
    static ucontext_t thread, fiber;
    CHECK(getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack}, fiber.uc_link = &thread;
    makecontext(&fiber, translate_again, 0);
    CHECK(swapcontext(&thread, &fiber) == 0);
    translate_again();
}

int main(void) {
    const wavelift_program p = program_at(code);
    usual = wavelift_translate(&p, NULL);
    CHECK(usual->status == WAVELIFT_OK && usual->message[0] == 0 && usual->words[0] == 0x07230203);
    CHECK(wavelift_version()[0] && wavelift_version() == wavelift_version());
    bad_calls();
    refusal();
    later_header();
    guest_float_modes();
    on_a_fiber();
    wavelift_free(usual);
    puts("passed");
    return 0;
}

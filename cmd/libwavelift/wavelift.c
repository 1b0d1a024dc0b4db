/* The part of each call that runs before Go and after it, in the host's own terms. */
#define WAVELIFT_EXPORT
#include "wavelift.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

/* The end of the fields that every version has. */
#define FIRST_PROGRAM_SIZE (offsetof(wavelift_program, fetch_shader_size) + sizeof(size_t))

/* The failures that are found here need no memory. */
enum { NO_PROGRAM, OLD_SIZE, NEW_FIELDS, NO_BYTES, TOO_LARGE, NO_FOLDER, NO_REFLECTION, NO_DRAW, NO_MEMORY, FAILURES };
static const wavelift_result failures[FAILURES] = {
    [NO_PROGRAM] = {.status = WAVELIFT_BAD_CALL, .message = "the program is NULL"},
    [OLD_SIZE] = {.status = WAVELIFT_BAD_CALL, .message = "struct_size is not sizeof(wavelift_program)"},
    [NEW_FIELDS] = {.status = WAVELIFT_BAD_CALL, .message = "the program sets a field that this library is too old to know"},
    [NO_BYTES] = {.status = WAVELIFT_BAD_CALL, .message = "the code, the fetch shader or the second part is NULL, but its size is not zero"},
    [TOO_LARGE] = {.status = WAVELIFT_BAD_PROGRAM, .message = "the code, the fetch shader or the second part is over the limit of 256 MiB"},
    [NO_FOLDER] = {.status = WAVELIFT_BAD_CALL, .message = "the store's folder is NULL or empty"},
    [NO_REFLECTION] = {.status = WAVELIFT_BAD_CALL, .message = "the reflection is NULL"},
    [NO_DRAW] = {.status = WAVELIFT_BAD_CALL, .message = "the list of programs is NULL or empty, or longer than any draw's"},
    [NO_MEMORY] = {.status = WAVELIFT_NO_MEMORY, .message = "out of memory"},
};

/* Reads a program of any version, or returns why it cannot. */
static const wavelift_result *adopt(const wavelift_program *given, wavelift_program *p) {
    enum { LARGEST_PLAUSIBLE = 4096 };
    if (!given) return &failures[NO_PROGRAM];
    if (given->struct_size < FIRST_PROGRAM_SIZE || given->struct_size > LARGEST_PLAUSIBLE) return &failures[OLD_SIZE];
    for (size_t i = sizeof *p; i < given->struct_size; i++)
        if (((const char *)given)[i]) return &failures[NEW_FIELDS];
    memset(p, 0, sizeof *p);
    memcpy(p, given, given->struct_size < sizeof *p ? given->struct_size : sizeof *p);
    if ((!p->code && p->code_size) || (!p->fetch_shader && p->fetch_shader_size) || (!p->second_part && p->second_part_size))
        return &failures[NO_BYTES];
    if (p->code_size > MAX_CODE_BYTES || p->fetch_shader_size > MAX_CODE_BYTES || p->second_part_size > MAX_CODE_BYTES)
        return &failures[TOO_LARGE];
    return NULL;
}

/* The thread may round, flush or trap as a guest has asked. Go, its threads and the folding of constants need the defaults. */
static fenv_t leave_host(void) {
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    return host;
}

wavelift_status wavelift_init(void) {
    const char *failure;
    const fenv_t host = leave_host();
    core_serve *serve = waveliftStart(&failure);
    fesetenv(&host);
    return serve ? WAVELIFT_OK : WAVELIFT_NO_CORE;
}

static const wavelift_result *enter(core_call *call) {
    core_result *out = calloc(1, sizeof *out);
    if (!out) return &failures[NO_MEMORY];
    const fenv_t host = leave_host();
    const char *failure;
    core_serve *serve = waveliftStart(&failure);
    if (serve)
        serve(call, out);
    else
        out->result.status = WAVELIFT_NO_CORE, out->result.message = failure;
    fesetenv(&host);
    return &out->result;
}

/* Puts a program into a call, with its code in a copy that the caller frees. Returns why it cannot, or NULL. */
static const wavelift_result *take(const wavelift_program *given, core_call *call, char **copy) {
    wavelift_program p;
    const wavelift_result *failure = adopt(given, &p);
    if (failure) return failure;
    if (!(*copy = malloc(p.code_size + p.fetch_shader_size + p.second_part_size + 1))) return &failures[NO_MEMORY];

    /* Guest memory can be protected. A fault here goes to the host's handler; one in Go might not. */
    if (p.code_size) call->code = memcpy(*copy, p.code, p.code_size);
    if (p.fetch_shader_size) call->fetch_shader = memcpy(*copy + p.code_size, p.fetch_shader, p.fetch_shader_size);
    if (p.second_part_size) call->second_part = memcpy(*copy + p.code_size + p.fetch_shader_size, p.second_part, p.second_part_size);
    call->code_size = p.code_size, call->fetch_shader_size = p.fetch_shader_size, call->second_part_size = p.second_part_size;
    call->context = (uintptr_t)p.context, call->typed_context = (uintptr_t)p.typed_context;
    call->name = (uintptr_t)p.name, call->target = (uintptr_t)p.target;
    return NULL;
}

static const wavelift_result *enter_with(const wavelift_program *given, core_call call) {
    char *copy = NULL;
    const wavelift_result *result = take(given, &call, &copy);
    if (!result) result = enter(&call);
    free(copy);
    return result;
}

static const wavelift_result *enter_with_draw(const wavelift_draw_program *given, size_t count, core_call call) {
    enum { MOST = 8 };
    if (!given || count == 0 || count > MOST) return &failures[NO_DRAW];
    core_call programs[MOST] = {{0}};
    char *copies[MOST] = {0};
    const wavelift_result *result = NULL;
    for (size_t i = 0; i < count && !result; i++) {
        programs[i].typed_options = (uintptr_t)given[i].seen;
        result = take(given[i].program, &programs[i], &copies[i]);
    }
    call.programs = programs, call.program_count = count;
    if (!result) result = enter(&call);
    for (size_t i = 0; i < count; i++) free(copies[i]);
    return result;
}

static const wavelift_result *keep(const wavelift_program *program, core_call call, const char *folder) {
    call.work = CORE_KEEP, call.text = (uintptr_t)folder;
    return folder && *folder ? enter_with(program, call) : &failures[NO_FOLDER];
}

const wavelift_result *wavelift_translate(const wavelift_program *program, const char *options) {
    return enter_with(program, (core_call){.work = CORE_TRANSLATE, .options = (uintptr_t)options});
}

const wavelift_result *wavelift_translate_typed(const wavelift_program *program, const wavelift_options *options) {
    return enter_with(program, (core_call){.work = CORE_TRANSLATE, .typed_options = (uintptr_t)options});
}

const wavelift_result *wavelift_keep(const wavelift_program *program, const char *options, const char *folder) {
    return keep(program, (core_call){.options = (uintptr_t)options}, folder);
}

const wavelift_result *wavelift_keep_typed(const wavelift_program *program, const wavelift_options *options, const char *folder) {
    return keep(program, (core_call){.typed_options = (uintptr_t)options}, folder);
}

const wavelift_result *wavelift_specialize(const wavelift_program *program, const wavelift_options *options,
                                           const wavelift_reflection *reflection, const uint32_t *values) {
    if (!reflection) return &failures[NO_REFLECTION];
    return enter_with(program, (core_call){.work = CORE_TRANSLATE, .typed_options = (uintptr_t)options,
                                           .reflection = (uintptr_t)reflection, .values = (uintptr_t)values});
}

const wavelift_result *wavelift_plan_draw(const wavelift_draw_program *programs, size_t program_count,
                                          const wavelift_draw *draw, const wavelift_options *options) {
    return enter_with_draw(programs, program_count, (core_call){.work = CORE_PLAN, .draw = (uintptr_t)draw, .typed_options = (uintptr_t)options});
}

const wavelift_result *wavelift_keep_draw(const wavelift_draw_program *programs, size_t program_count, const char *folder) {
    if (!folder || !*folder) return &failures[NO_FOLDER];
    return enter_with_draw(programs, program_count, (core_call){.work = CORE_KEEP_DRAW, .text = (uintptr_t)folder});
}

const wavelift_result *wavelift_from_registers(wavelift_arch arch, wavelift_stage stage, const wavelift_registers *runs, size_t run_count) {
    return enter(&(core_call){.work = CORE_FROM_REGISTERS, .arch = arch, .stage = stage, .runs = (uintptr_t)runs, .run_count = run_count});
}

const wavelift_result *wavelift_reflect(const char *reflection) {
    return reflection ? enter(&(core_call){.work = CORE_REFLECT, .text = (uintptr_t)reflection}) : &failures[NO_REFLECTION];
}

const wavelift_result *wavelift_profile(const char *profile) { return enter(&(core_call){.work = CORE_PROFILE, .text = (uintptr_t)profile}); }

void wavelift_free(const wavelift_result *result) {
    if (!result) return;
    for (int i = 0; i < FAILURES; i++)
        if (result == &failures[i]) return;
    core_result *owned = (core_result *)result;
    for (void *block = owned->blocks, *next; block; block = next) {
        next = *(void **)block;
        free(block);
    }
    free(owned);
}

const char *wavelift_version(void) {
    const fenv_t host = leave_host();
    const char *version = waveliftVersion();
    fesetenv(&host);
    return version;
}

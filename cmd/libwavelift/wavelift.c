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
enum { NO_PROGRAM, OLD_SIZE, NEW_FIELDS, NO_BYTES, TOO_LARGE, NO_FOLDER, NO_MEMORY, FAILURES };
static const wavelift_result failures[FAILURES] = {
    [NO_PROGRAM] = {.status = WAVELIFT_BAD_CALL, .message = "the program is NULL"},
    [OLD_SIZE] = {.status = WAVELIFT_BAD_CALL, .message = "struct_size is not sizeof(wavelift_program)"},
    [NEW_FIELDS] = {.status = WAVELIFT_BAD_CALL, .message = "the program sets a field that this library is too old to know"},
    [NO_BYTES] = {.status = WAVELIFT_BAD_CALL, .message = "the code or the fetch shader is NULL, but its size is not zero"},
    [TOO_LARGE] = {.status = WAVELIFT_BAD_PROGRAM, .message = "the code or the fetch shader is over the limit of 256 MiB"},
    [NO_FOLDER] = {.status = WAVELIFT_BAD_CALL, .message = "the store's folder is NULL or empty"},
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
    if ((!p->code && p->code_size) || (!p->fetch_shader && p->fetch_shader_size)) return &failures[NO_BYTES];
    if (p->code_size > MAX_CODE_BYTES || p->fetch_shader_size > MAX_CODE_BYTES) return &failures[TOO_LARGE];
    return NULL;
}

/* The thread may round, flush or trap as a guest has asked. Go, its threads and the folding of constants need the defaults. */
static fenv_t leave_host(void) {
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    return host;
}

static core_serve *start(const char **failure) {
    const fenv_t host = leave_host();
    core_serve *serve = waveliftStart(failure);
    fesetenv(&host);
    return serve;
}

static const wavelift_result *no_core(const char *failure) {
    wavelift_result *result = calloc(1, sizeof *result);
    char *message = result ? malloc(strlen(failure) + 1) : NULL;
    if (!message) {
        free(result);
        return &failures[NO_MEMORY];
    }
    result->status = WAVELIFT_NO_CORE, result->message = strcpy(message, failure);
    return result;
}

wavelift_status wavelift_init(void) {
    const char *failure;
    return start(&failure) ? WAVELIFT_OK : WAVELIFT_NO_CORE;
}

/* Keeps the program if there is a folder, and else translates it. */
static const wavelift_result *call(const wavelift_program *given, const char *options, const char *folder) {
    wavelift_program p;
    const wavelift_result *failure = adopt(given, &p);
    if (failure) return failure;
    const char *why_not;
    core_serve *serve = start(&why_not);
    if (!serve) return no_core(why_not);

    wavelift_result *result = calloc(1, sizeof *result);
    char *copy = malloc(p.code_size + p.fetch_shader_size + 1);
    if (!result || !copy) {
        free(result);
        free(copy);
        return &failures[NO_MEMORY];
    }
    /* Guest memory can be protected. A fault here goes to the host's handler; one in Go might not. */
    if (p.code_size) p.code = memcpy(copy, p.code, p.code_size);
    if (p.fetch_shader_size) p.fetch_shader = memcpy(copy + p.code_size, p.fetch_shader, p.fetch_shader_size);

    const fenv_t host = leave_host();
    serve(&p, (char *)options, (char *)folder, result);
    fesetenv(&host);

    free(copy);
    return result;
}

const wavelift_result *wavelift_translate(const wavelift_program *program, const char *options) {
    return call(program, options, NULL);
}

const wavelift_result *wavelift_keep(const wavelift_program *program, const char *options, const char *folder) {
    return folder && *folder ? call(program, options, folder) : &failures[NO_FOLDER];
}

void wavelift_free(const wavelift_result *result) {
    if (!result) return;
    for (int i = 0; i < FAILURES; i++)
        if (result == &failures[i]) return;
    for (size_t i = 0; i < result->blocker_count; i++) {
        free((void *)result->blockers[i].instruction);
        free((void *)result->blockers[i].reason);
    }
    free((void *)result->blockers);
    free((void *)result->message);
    free((void *)result->words);
    free((void *)result->reflection);
    free((void *)result->key);
    free((void *)result);
}

const char *wavelift_version(void) {
    const fenv_t host = leave_host();
    const char *version = waveliftVersion();
    fesetenv(&host);
    return version;
}

/* wavelift translates AMD GCN and RDNA machine code into SPIR-V for Vulkan 1.3.
 *
 * Any thread may call any function at any time, but not from a signal handler.
 * Strings are UTF-8. No argument is used after its call returns.
 *
 * docs/embedding.md describes the options and the reflection, and what a host
 * that has signal handlers must do. Later versions add fields at the end of
 * wavelift_program and wavelift_result, statuses, and members of JSON objects.
 */
#ifndef WAVELIFT_H
#define WAVELIFT_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(WAVELIFT_EXPORT)
#define WAVELIFT_API __declspec(dllexport)
#else
#define WAVELIFT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Start from a zeroed structure, and set struct_size. */
typedef struct wavelift_program {
    size_t struct_size; /* sizeof(wavelift_program) */

    /* Raw code from its entry point on, or else a code object or an offload
     * bundle. Padding or data may follow raw code. At most 256 MiB. */
    const void *code;
    size_t code_size;
    /* The hardware state that raw code runs under, as JSON. NULL for the others. */
    const char *context;

    /* Optional: the name of raw code, or of the kernel to take among several. */
    const char *name;
    /* Optional: the processor to take from a bundle, such as "gfx1030" or "ps5".
     * One with the same instruction set may stand in for it, but no other. */
    const char *target;
    /* Optional: the code that a vertex shader calls to fetch its inputs. */
    const void *fetch_shader;
    size_t fetch_shader_size;
} wavelift_program;

/* Treat a status that is not listed as a failure. */
typedef enum wavelift_status {
    WAVELIFT_OK = 0,
    WAVELIFT_REFUSED = 1,      /* it cannot be translated exactly; see the blockers */
    WAVELIFT_BAD_CALL = 2,     /* a pointer or a size makes no sense */
    WAVELIFT_BAD_PROGRAM = 3,  /* the code cannot be read, or is not one program */
    WAVELIFT_BAD_CONTEXT = 4,
    WAVELIFT_BAD_OPTIONS = 5,
    WAVELIFT_STORE_FAILED = 6, /* the store cannot be opened or written */
    WAVELIFT_NO_MEMORY = 7,    /* there is no room to copy the code */
    WAVELIFT_BUG = 8,          /* wavelift went wrong, and can still be used */
    WAVELIFT_STATUS_MAX_ENUM = 0x7fffffff
} wavelift_status;

/* One cause of a refusal. */
typedef struct wavelift_blocker {
    uint32_t offset;         /* of the instruction, in bytes */
    const char *instruction; /* as assembly; empty if the cause lies in none */
    const char *reason;
} wavelift_blocker;

/* Only the library makes these. What does not apply is NULL or zero. */
typedef struct wavelift_result {
    wavelift_status status;
    const char *message; /* what went wrong; empty, not NULL, for WAVELIFT_OK */

    const uint32_t *words; /* the SPIR-V module */
    size_t word_count;
    const char *reflection; /* how to bind and run it, and its warnings, as JSON */

    const wavelift_blocker *blockers; /* at least one for WAVELIFT_REFUSED */
    size_t blocker_count;

    const char *key; /* the name under which wavelift_keep has kept the program */
} wavelift_result;

/* Translates a program. The options are a JSON object, or NULL for the defaults.
 * The same arguments always give the same module. The result is never NULL. */
WAVELIFT_API const wavelift_result *wavelift_translate(const wavelift_program *program, const char *options);

/* Keeps a program in the store in a folder, making either if need be, whether
 * or not it can be translated. Of the options, it keeps the snapshot of raw
 * code. Several processes can share a store. The result is never NULL. */
WAVELIFT_API const wavelift_result *wavelift_keep(const wavelift_program *program, const char *options, const char *folder);

/* Frees a result and all that it points to. NULL is allowed. */
WAVELIFT_API void wavelift_free(const wavelift_result *result);

/* Names this build, for the key of a shader cache. Do not free it. */
WAVELIFT_API const char *wavelift_version(void);

#ifdef __cplusplus
}
#endif

#endif

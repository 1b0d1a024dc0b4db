/* wavelift translates AMD GCN and RDNA machine code into SPIR-V for Vulkan 1.3.
 *
 * Any thread may call any function at any time, but not from a signal handler.
 * Strings are UTF-8. No argument is used after its call returns.
 *
 * This file has the calls that enter the translator, wavelift_types.h the structures
 * that they take and give, and wavelift_draw.h what a host does at each draw. Contexts,
 * options and reflections are both structures and JSON; use whichever suits.
 *
 * docs/embedding.md leads through it all, and docs/hosting.md says what a host that
 * has signal handlers must do. Later versions add fields at the end of structures,
 * values to enumerations, and members to JSON objects.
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

#include "wavelift_draw.h"
#include "wavelift_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Start from a zeroed structure, and set struct_size. */
typedef struct wavelift_program {
    size_t struct_size; /* sizeof(wavelift_program) */

    /* Raw code from its entry point on, or else a code object, an offload bundle
     * or a console's shader file. Padding or data may follow raw code. At most 256 MiB. */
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

    /* The context as a structure, in place of the JSON. A wave of zero is 64, and
     * vgprs of zero is 256; otherwise zero is what a register of zero stands for. */
    const wavelift_context *typed_context;
    /* Optional: the rest of a program in two parts, which the first jumps to. */
    const void *second_part;
    size_t second_part_size;
} wavelift_program;

/* Treat a status that is not listed as a failure. */
typedef enum wavelift_status {
    WAVELIFT_OK = 0,
    WAVELIFT_REFUSED = 1,      /* it cannot be translated exactly; see the blockers */
    WAVELIFT_BAD_CALL = 2,     /* a pointer, a size or an enumerator makes no sense */
    WAVELIFT_BAD_PROGRAM = 3,  /* the code cannot be read, or is not one program */
    WAVELIFT_BAD_CONTEXT = 4,
    WAVELIFT_BAD_OPTIONS = 5,
    WAVELIFT_STORE_FAILED = 6, /* the store cannot be opened or written */
    WAVELIFT_NO_MEMORY = 7,    /* there is no room to copy the code */
    WAVELIFT_BUG = 8,          /* wavelift went wrong, and can still be used */
    WAVELIFT_NO_CORE = 9,      /* the core is not beside the shared library, or is of another build */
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

    const wavelift_reflection *typed_reflection;
    /* What a module was translated under, or what wavelift_from_registers or wavelift_profile made. */
    const wavelift_context *typed_context;
    const wavelift_options *typed_options;

    const wavelift_plan *plan; /* what wavelift_plan_draw made */
    size_t failed_program;     /* which of a draw's programs a failure concerns, from 1; zero if it is no single one */
} wavelift_result;

/* One of a draw's programs. */
typedef struct wavelift_draw_program {
    const wavelift_program *program;
    /* Optional: options whose snapshot is this program's, such as those that wavelift_specialize gave. Nothing else of them counts. */
    const wavelift_options *seen;
} wavelift_draw_program;

/* The values of some registers in a row. */
typedef struct wavelift_registers {
    /* The first one's address in words: 0x2c00 plus the index in a SET_SH_REG packet,
     * 0xa000 plus that in SET_CONTEXT_REG, or 0xc000 plus that in SET_UCONFIG_REG. */
    uint32_t first;
    const uint32_t *values;
    size_t count;
} wavelift_registers;

/* Starts the translator, whose Go runtime takes threads, signal handlers and
 * address space. The shared library has none of these until this call, or the
 * first that returns a result; the static one has them before main. Calling it
 * is optional, and so is calling it again. If it fails, each result says why. */
WAVELIFT_API wavelift_status wavelift_init(void);

/* Translates a program. The options are a JSON object, or NULL for the defaults.
 * The same arguments always give the same module. The result is never NULL. */
WAVELIFT_API const wavelift_result *wavelift_translate(const wavelift_program *program, const char *options);

/* Keeps a program in the store in a folder, making either if need be, whether
 * or not it can be translated. Of the options, it keeps the snapshot of raw
 * code. Several processes can share a store. The result is never NULL. */
WAVELIFT_API const wavelift_result *wavelift_keep(const wavelift_program *program, const char *options, const char *folder);

/* The same two with the options as a structure, or NULL. */
WAVELIFT_API const wavelift_result *wavelift_translate_typed(const wavelift_program *program, const wavelift_options *options);
WAVELIFT_API const wavelift_result *wavelift_keep_typed(const wavelift_program *program, const wavelift_options *options, const char *folder);

/* Translates a program again, for a draw that a module of it does not fit. The options and the
 * reflection are that module's, and the values are from wavelift_evaluate with that reflection.
 * The result's typed_options have the draw's descriptors in their snapshot. */
WAVELIFT_API const wavelift_result *wavelift_specialize(const wavelift_program *program, const wavelift_options *options,
                                                        const wavelift_reflection *reflection, const uint32_t *values);

/* Translates all the programs of a draw, and says how to run them. They are the stages before the rasterizer
 * in order, and then the pixel shader if there is one. The draw and the options may be NULL. docs/plans.md has the rest. */
WAVELIFT_API const wavelift_result *wavelift_plan_draw(const wavelift_draw_program *programs, size_t program_count,
                                                       const wavelift_draw *draw, const wavelift_options *options);

/* Keeps each of a draw's programs as wavelift_keep does, and a list of them, which the result's key names. */
WAVELIFT_API const wavelift_result *wavelift_keep_draw(const wavelift_draw_program *programs, size_t program_count, const char *folder);

/* Makes the typed_context of a stage from raw registers, which may be all that an emulator
 * holds. The stage's RSRC1 is needed. Of a register that is given twice, the later value counts.
 * A set bit that is reserved, or that wavelift does not follow, is a WAVELIFT_BAD_CONTEXT. */
WAVELIFT_API const wavelift_result *wavelift_from_registers(wavelift_arch arch, wavelift_stage stage,
                                                            const wavelift_registers *runs, size_t run_count);

/* Makes the typed_reflection of a reflection in JSON, for a host that keeps modules on disk. */
WAVELIFT_API const wavelift_result *wavelift_reflect(const char *reflection);

/* Makes typed_options whose device is a profile: one with a name, such as
 * "steamdeck", or the text that `wavelift devices --json` has printed. */
WAVELIFT_API const wavelift_result *wavelift_profile(const char *profile);

/* Lists the features that are on in a chain of Vulkan's structures, such as VkDeviceCreateInfo.pNext, for
 * wavelift_device. It writes at most room names, and returns how many it wrote. It starts nothing. */
WAVELIFT_API size_t wavelift_feature_names(const void *chain, const char **names, size_t room);

/* The VkFormatFeatureFlags that modules use of a VkFormat, unless wavelift_device says that it lacks them. It starts nothing. */
WAVELIFT_API uint32_t wavelift_format_uses(uint32_t format);

/* Frees a result and all that it points to. NULL is allowed. */
WAVELIFT_API void wavelift_free(const wavelift_result *result);

/* Names this build, for the key of a shader cache. Do not free it. */
WAVELIFT_API const char *wavelift_version(void);

#ifdef __cplusplus
}
#endif

#endif

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) \
    do { \
        if (!(condition)) { \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
            _Exit(1); \
        } \
    } while (0)

/* It stores a sum of constants that has to be rounded. */
static const uint32_t code[] = {
    0x7e0202f2,             /* v_mov_b32 v1, 1.0 */
    0x060202ff, 0x30800000, /* v_add_f32 v1, 0x30800000, v1 */
    0xdc708000, 0x00000100, /* global_store_dword v0, v1, s[0:1] */
    0xbf810000,             /* s_endpgm */
};

static const char context[] =
    "{\"arch\": \"gfx1030\", \"stage\": \"compute\", \"user_sgprs\": 2,"
    " \"compute\": {\"threads\": [64, 1, 1], \"thread_id_components\": 1}}";

static inline wavelift_program program_at(const void *address) {
    return (wavelift_program){.struct_size = sizeof(wavelift_program), .code = address, .code_size = sizeof code, .context = context};
}

static inline int same_module(const wavelift_result *a, const wavelift_result *b) {
    return a->status == WAVELIFT_OK && b->status == WAVELIFT_OK && a->word_count == b->word_count &&
           memcmp(a->words, b->words, 4 * a->word_count) == 0;
}

#ifdef __linux__
/* Reads a number from /proc/self/status, such as "Threads:". */
static inline long own_status(const char *name) {
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long value = -1;
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, name, strlen(name)) == 0) value = atol(line + strlen(name));
    CHECK(value >= 0 && fclose(status) == 0);
    return value;
}
#endif

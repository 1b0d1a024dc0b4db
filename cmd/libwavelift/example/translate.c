/* Translates one shader from 8 threads at once, checks that all get the same
 * bytes, writes the module and prints its reflection.
 *
 *   cc translate.c -pthread $(pkg-config --cflags --libs wavelift) -o translate
 *   ./translate CODE.bin CONTEXT.json OUT.spv [STORE]
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <wavelift.h>

enum { THREADS = 8 };

static const char options[] = "{\"addressing\": \"paged\", \"device\": {\"subgroup_size\": 32}}";

static void die(const char *what) {
    perror(what);
    exit(2);
}

/* The content is followed by a zero, so that text is a string. */
static char *read_file(const char *path, size_t *size) {
    FILE *f = fopen(path, "rb");
    long end = f && fseek(f, 0, SEEK_END) == 0 ? ftell(f) : -1;
    char *data = end < 0 ? NULL : (char *)calloc((size_t)end + 1, 1);
    if (!data) die(path);
    rewind(f);
    *size = fread(data, 1, (size_t)end, f);
    if (ferror(f) || fclose(f) != 0) die(path);
    return data;
}

static void *translate(void *program) {
    return (void *)wavelift_translate((const wavelift_program *)program, options);
}

static int same(const wavelift_result *a, const wavelift_result *b) {
    return b->status == WAVELIFT_OK && a->word_count == b->word_count &&
           memcmp(a->words, b->words, a->word_count * sizeof *a->words) == 0 && strcmp(a->reflection, b->reflection) == 0;
}

/* Returns the exit status. */
static int report(const wavelift_result *const results[THREADS], const char *path) {
    const wavelift_result *r = results[0];
    if (r->status == WAVELIFT_REFUSED) {
        for (size_t i = 0; i < r->blocker_count; i++)
            fprintf(stderr, "refused at 0x%x, %s: %s\n", (unsigned)r->blockers[i].offset, r->blockers[i].instruction, r->blockers[i].reason);
        return 1;
    }
    if (r->status != WAVELIFT_OK) {
        fprintf(stderr, "%s\n", r->message);
        return 2;
    }
    for (int i = 1; i < THREADS; i++) {
        if (!same(r, results[i])) {
            fprintf(stderr, "thread %d got another result\n", i);
            return 3;
        }
    }
    FILE *f = fopen(path, "wb");
    if (!f || fwrite(r->words, sizeof *r->words, r->word_count, f) != r->word_count || fclose(f) != 0) die(path);
    fprintf(stderr, "wavelift %s: %d threads got the same %zu words\n", wavelift_version(), THREADS, r->word_count);
    puts(r->reflection);
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5) {
        fprintf(stderr, "usage: %s CODE.bin CONTEXT.json OUT.spv [STORE]\n", argv[0]);
        return 2;
    }
    wavelift_program program;
    size_t context_size;
    memset(&program, 0, sizeof program);
    program.struct_size = sizeof program;
    program.code = read_file(argv[1], &program.code_size);
    program.context = read_file(argv[2], &context_size);

    /* Keep it first: a program that is refused is the one most worth having. */
    if (argc == 5) {
        const wavelift_result *kept = wavelift_keep(&program, options, argv[4]);
        if (kept->status == WAVELIFT_OK)
            fprintf(stderr, "kept as %s\n", kept->key);
        else
            fprintf(stderr, "not kept: %s\n", kept->message);
        wavelift_free(kept);
    }

    pthread_t threads[THREADS];
    const wavelift_result *results[THREADS];
    for (int i = 0; i < THREADS; i++) {
        if (pthread_create(&threads[i], NULL, translate, &program) != 0) {
            fprintf(stderr, "cannot start a thread\n");
            return 2;
        }
    }
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        results[i] = (const wavelift_result *)result;
    }

    int status = report(results, argv[3]);
    for (int i = 0; i < THREADS; i++) wavelift_free(results[i]);
    free((void *)program.code);
    free((void *)program.context);
    return status;
}

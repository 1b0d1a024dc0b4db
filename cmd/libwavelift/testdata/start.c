/* A host that is linked with the library, and takes a console's address range over whatever is there.
 *
 *   start init|translate|threads|fiber     what starts the library
 *   start "no core"                        prints why it cannot start
 */
#define _GNU_SOURCE
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <wavelift.h>

#include "check.h"

static const uintptr_t first = 0x1000000000, last = 0x54ffffffffff;

static int handlers(void) {
    int count = 0;
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        count += sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
    return count;
}

struct mappings {
    int core, in_range;
    uintptr_t largest;
};

static struct mappings mappings(void) {
    struct mappings m = {0};
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[4096];
    CHECK(maps);
    for (uintptr_t from, to; fgets(line, sizeof line, maps) && sscanf(line, "%lx-%lx", &from, &to) == 2;) {
        m.core += strstr(line, "wavelift-core") != NULL;
        m.in_range += from <= last && to > first;
        if (to - from > m.largest) m.largest = to - from;
    }
    fclose(maps);
    return m;
}

static void translate(void) {
    const wavelift_program p = program_at(code);
    for (int i = 0; i < 20; i++) {
        const wavelift_result *r = wavelift_translate(&p, NULL);
        CHECK(r->status == WAVELIFT_OK && r->words[0] == 0x07230203);
        wavelift_free(r);
    }
}

static void *translate_on_thread(void *unused) { return translate(), unused; }

static void from_threads(void) {
    pthread_t threads[8];
    for (int i = 0; i < 8; i++) CHECK(pthread_create(&threads[i], NULL, translate_on_thread, NULL) == 0);
    for (int i = 0; i < 8; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

/* Go's threads must not inherit the guest's traps. */
static void from_a_guest_fiber(void) {
    static char stack[64 << 10];
    static ucontext_t thread, fiber;
    feenableexcept(FE_ALL_EXCEPT);
    CHECK(getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack}, fiber.uc_link = &thread;
    makecontext(&fiber, translate, 0);
    CHECK(swapcontext(&thread, &fiber) == 0);
}

static int say_why_not(void) {
    const wavelift_program p = program_at(code);
    CHECK(wavelift_init() == WAVELIFT_NO_CORE);
    const wavelift_result *r = wavelift_translate(&p, NULL);
    CHECK(r->status == WAVELIFT_NO_CORE);
    puts(r->message);
    wavelift_free(r);
    return 0;
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    if (strcmp(argv[1], "no core") == 0) return say_why_not();

    usleep(20000); /* A runtime that was started would be up by now. */
    CHECK(wavelift_version()[0] && wavelift_marks_words(1) > 0);
    const struct mappings before = mappings();
    CHECK(own_status("Threads:") == 1 && handlers() == 0 && !before.core && !before.in_range && before.largest < 16 << 20);

    const int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    CHECK(mmap((void *)first, last + 1 - first, PROT_NONE, flags, -1, 0) == (void *)first);
    CHECK(chdir("/") == 0);

    if (strcmp(argv[1], "init") == 0) CHECK(wavelift_init() == WAVELIFT_OK && wavelift_init() == WAVELIFT_OK);
    if (strcmp(argv[1], "translate") == 0) translate();
    if (strcmp(argv[1], "threads") == 0) from_threads();
    if (strcmp(argv[1], "fiber") == 0) from_a_guest_fiber();
    const struct mappings after = mappings();
    CHECK(own_status("Threads:") > 1 && handlers() > 0 && after.core && after.in_range == 1);

    /* Nothing of Go's is in the range, so the host can map it again. */
    CHECK(mmap((void *)first, last + 1 - first, PROT_NONE, flags, -1, 0) == (void *)first);
    translate();
    puts("passed");
    return 0;
}

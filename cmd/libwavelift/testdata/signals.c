/* A host as docs/embedding.md describes it: it tracks guest pages by protecting
 * them, and interrupts its threads with a signal of its own.
 *
 *   signals LIBRARY before|after     when the handlers are installed, beside starting the library
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <wavelift.h>

#include "check.h"

enum { THREADS = 4, TURNS = 200, PAGE = 64 << 10 };

static __typeof__(wavelift_translate) *translate;
static __typeof__(wavelift_free) *release;
static const wavelift_result *usual;

static char *guest, *nowhere;
static struct sigaction previous;
static atomic_int guest_faults, passed_on, interruptions, finished;

static void on_fault(int number, siginfo_t *info, void *registers) {
    char *address = info->si_addr;
    if (address >= guest && address < guest + THREADS * PAGE) {
        mprotect(guest + (address - guest) / PAGE * PAGE, PAGE, PROT_READ | PROT_WRITE);
        guest_faults++;
    } else if (previous.sa_flags & SA_SIGINFO) {
        passed_on++;
        previous.sa_sigaction(number, info, registers);
    } else {
        signal(number, SIG_DFL);
    }
}

static void on_interruption(int number) {
    volatile char frame[8 << 10]; /* more than a goroutine's stack has to spare */
    for (size_t i = 0; i < sizeof frame; i += 8) frame[i] = (char)number;
    interruptions++;
}

static void install(int flags) {
    CHECK(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | flags}, &previous) == 0);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_interruption, .sa_flags = SA_RESTART | flags}, NULL) == 0);
}

static void *work(void *page) {
    const wavelift_program p = program_at(page);
    for (int turn = 0; turn < TURNS; turn++) {
        /* The host faults on a thread that has been in Go, and then the library faults on the host's page. */
        CHECK(mprotect(page, PAGE, PROT_NONE) == 0);
        memcpy(page, code, sizeof code);
        CHECK(mprotect(page, PAGE, PROT_NONE) == 0);
        const wavelift_result *r = translate(&p, NULL);
        CHECK(same_module(usual, r));
        release(r);

        /* This fault is in Go, which must get it and recover. */
        r = translate(&p, nowhere);
        CHECK(r->status == WAVELIFT_BAD_CALL && strstr(r->message, "cannot be read"));
        release(r);
    }
    while (interruptions == 0) usleep(100);
    finished++;
    return NULL;
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    const int before = strcmp(argv[2], "before") == 0;
    guest = mmap(NULL, (THREADS + 1) * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(guest != MAP_FAILED);
    nowhere = guest + THREADS * PAGE;

    void *library = dlopen(argv[1], RTLD_NOW);
    CHECK(library && (translate = dlsym(library, "wavelift_translate")) && (release = dlsym(library, "wavelift_free")));
    CHECK(!dlsym(library, "waveliftServe") && !dlsym(library, "crosscall2"));
    __typeof__(wavelift_init) *init = dlsym(library, "wavelift_init");
    if (before) install(0);
    CHECK(init && init() == WAVELIFT_OK);
    if (!before) install(SA_ONSTACK);
    struct sigaction now;
    CHECK(sigaction(SIGUSR1, NULL, &now) == 0 && now.sa_handler == on_interruption && (now.sa_flags & SA_ONSTACK));

    const wavelift_program p = program_at(code);
    usual = translate(&p, NULL);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, work, guest + i * PAGE) == 0);
    while (finished < THREADS) {
        for (int i = 0; i < THREADS; i++) pthread_kill(threads[i], SIGUSR1);
        usleep(100);
    }
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);

    CHECK(guest_faults == 2 * THREADS * TURNS);
    CHECK(passed_on == (before ? 0 : THREADS * TURNS));
    puts("passed");
    return 0;
}

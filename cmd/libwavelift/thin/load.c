/* The core as the shared library has it: in a file beside this one, which is loaded on first use.
 * Go's runtime takes threads, signals and address space as it loads, and a host must be able to take its own first. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../core.h"

static core_serve *serve;
static char why_not[1024];

typedef void any_function(void);
static any_function *find(void *core, const char *name);

static void adopt(void *core) {
    /* A call into Go waits until its runtime is up. */
    char *(*build)(void) = (char *(*)(void))find(core, "waveliftBuild");
    const char *version = build ? build() : "no build of wavelift";
    if (strcmp(version, WAVELIFT_BUILD) == 0)
        serve = (core_serve *)find(core, "waveliftServe");
    else
        snprintf(why_not, sizeof why_not, WAVELIFT_CORE " is %s, but the library beside it is " WAVELIFT_BUILD, version);
}

#ifdef _WIN32
#include <wchar.h>
#include <windows.h>

static any_function *find(void *core, const char *name) { return (any_function *)GetProcAddress(core, name); }

static BOOL CALLBACK load(INIT_ONCE *once, void *parameter, void **context) {
    (void)once, (void)parameter, (void)context;
    enum { LONGEST_PATH = 32768 };
    static wchar_t path[LONGEST_PATH + sizeof WAVELIFT_CORE];
    HMODULE self, core = NULL;
    if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, path, &self) &&
        GetModuleFileNameW(self, path, LONGEST_PATH)) {
        wcscpy(wcsrchr(path, L'\\') + 1, L"" WAVELIFT_CORE);
        core = LoadLibraryW(path);
    }
    if (core)
        adopt(core);
    else
        snprintf(why_not, sizeof why_not, "cannot load " WAVELIFT_CORE ", which must lie beside the library: error %lu", GetLastError());
    return TRUE;
}

static void load_once(void) {
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    InitOnceExecuteOnce(&once, load, NULL, NULL);
}

#else
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>

static char path[PATH_MAX + sizeof WAVELIFT_CORE] = WAVELIFT_CORE;

/* This cannot wait: the library's own path may be relative to a folder that the host leaves. */
__attribute__((constructor)) static void locate(void) {
    Dl_info self;
    char own[PATH_MAX];
    if (dladdr(path, &self) && realpath(self.dli_fname, own)) strcpy(strrchr(strcpy(path, own), '/') + 1, WAVELIFT_CORE);
}

static any_function *find(void *core, const char *name) { return (any_function *)dlsym(core, name); }

static void load(void) {
    void *core = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (core)
        adopt(core);
    else
        snprintf(why_not, sizeof why_not, "cannot load " WAVELIFT_CORE ", which must lie beside the library: %s", dlerror());
}

static void load_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
}
#endif

core_serve *waveliftStart(const char **failure) {
    load_once();
    *failure = why_not;
    return serve;
}

const char *waveliftVersion(void) { return WAVELIFT_BUILD; }

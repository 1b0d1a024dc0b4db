/* The core as the static library has it: Go's runtime starts before main. */
#include "core.h"

#include "_cgo_export.h"

core_serve *waveliftStart(const char **failure) {
    (void)failure;
    return waveliftServe;
}

const char *waveliftVersion(void) { return waveliftBuild(); }

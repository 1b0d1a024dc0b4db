/* What each of the two libraries has beside the package: its number, and a stand-in for every entry point that the package lacks. */

int wavelift_hip_major = MAJOR;

int waveliftUnsupported(const char *name);

#define UNSUPPORTED(name) \
    __attribute__((weak)) int name(void) { return waveliftUnsupported(#name); }

#include "symbols.inc"

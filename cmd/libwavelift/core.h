/* How the library's C half reaches its core, which is in Go. The static library
 * has the core linked in (linked.c), and the shared one loads it (thin/load.c). */
#ifndef WAVELIFT_CORE_H
#define WAVELIFT_CORE_H

#include "wavelift.h"

#define MAX_CODE_BYTES (256 << 20)

/* Fills a zeroed result. It keeps the program if there is a folder, and else translates it. */
typedef void core_serve(wavelift_program *program, char *options, char *folder, wavelift_result *result);

/* Returns the entry to a running core, or else NULL and why there is none. Call it under the default float modes. */
core_serve *waveliftStart(const char **failure);

/* Names the build. Call it under the default float modes. */
const char *waveliftVersion(void);

#endif

/* The memory that one huge program takes goes back to the system. */
#include <string.h>

#include <wavelift.h>

#include "check.h"

int main(void) {
    enum { ADDS = 500000, MIB = 1024 };
    static uint32_t huge[ADDS + sizeof code / 4];
    for (int i = 0; i < ADDS; i++) huge[i] = i % 2 ? 0x06020300 /* v_add_f32 v1, v0, v1 */ : 0x10020301 /* v_mul_f32 v1, v1, v1 */;
    memcpy(huge + ADDS, code + 1, sizeof code - 4);
    wavelift_program p = program_at(huge);
    p.code_size = sizeof huge;

    const wavelift_result *r = wavelift_translate(&p, NULL);
    CHECK(r->status == WAVELIFT_OK && r->word_count > ADDS);
    wavelift_free(r);
    const long peak = own_status("VmHWM:"), now = own_status("VmRSS:");
    fprintf(stderr, "%ld MiB at the peak, and %ld MiB after\n", peak / MIB, now / MIB);
    CHECK(peak > 160 * MIB && now < 64 * MIB);

    p = program_at(code);
    r = wavelift_translate(&p, NULL);
    CHECK(r->status == WAVELIFT_OK);
    wavelift_free(r);
    puts("passed");
    return 0;
}

/* Names the features in a chain of Vulkan's structures. */
#define WAVELIFT_EXPORT
#include "wavelift.h"

#include "features_gen.h"

/* What every structure of features starts with. Its booleans follow. */
struct link {
    uint32_t type;
    const struct link *next;
};

size_t wavelift_feature_names(const void *chain, const char **names, size_t room) {
    size_t count = 0;
    for (const struct link *link = chain; link; link = link->next) {
        for (size_t s = 0; s < sizeof feature_structures / sizeof *feature_structures; s++) {
            if (feature_structures[s].type != link->type) continue;
            for (size_t i = 0; feature_structures[s].names[i] && count < room; i++)
                if (((const uint32_t *)(link + 1))[i]) names[count++] = feature_structures[s].names[i];
        }
    }
    return count;
}

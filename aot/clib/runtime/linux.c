#define MONOTONIC 1
#include "posix.h"

enum { PROCESSORS_ONLINE = 84, MADV_HUGEPAGE = 14, HUGE_PAGE = 2 << 20, MASK_WORDS = 16 };

int sched_getaffinity(int, size_t, uint64_t *);
int madvise(void *, size_t, int);

int lux_processors(void) {
    uint64_t mask[MASK_WORDS] = {0};
    if (sched_getaffinity(0, sizeof mask, mask) != 0) return (int)sysconf(PROCESSORS_ONLINE);
    int n = 0;
    for (int i = 0; i < MASK_WORDS; i++) n += __builtin_popcountll(mask[i]);
    return n;
}

void lux_prefer_huge_pages(void *memory, size_t bytes) {
    size_t skip = -(uintptr_t)memory % HUGE_PAGE;
    if (bytes >= skip + HUGE_PAGE) madvise((char *)memory + skip, (bytes - skip) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

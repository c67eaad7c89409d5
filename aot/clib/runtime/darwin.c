#define MONOTONIC 8 // CLOCK_UPTIME_RAW, which needs no system call
#include "posix.h"

enum { PROCESSORS_ONLINE = 58 };

int lux_processors(void) { return (int)sysconf(PROCESSORS_ONLINE); }
void lux_prefer_huge_pages(void *memory, size_t bytes) {}

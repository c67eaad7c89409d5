#include "system.h"

int lux_level(void) { return 1; }
void lux_relax(void) { __asm__ volatile("isb"); }

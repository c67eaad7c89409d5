#include "system.h"

typedef struct { uint32_t a, b, c, d; } registers_t;

static registers_t cpuid(uint32_t leaf) {
    registers_t r;
    __asm__ volatile("cpuid" : "=a"(r.a), "=b"(r.b), "=c"(r.c), "=d"(r.d) : "a"(leaf), "c"(0));
    return r;
}

// saved gives the kinds of register that the system keeps for each thread.
static uint32_t saved(void) {
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

static bool has(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

#define BIT(n) (1u << (n))
// Leaf 1: SSE3, SSSE3, SSE4.1, SSE4.2 and POPCNT; then FMA, MOVBE, OSXSAVE, AVX and F16C.
#define SSE4 (BIT(0) | BIT(9) | BIT(19) | BIT(20) | BIT(23))
#define AVX (BIT(12) | BIT(22) | BIT(27) | BIT(28) | BIT(29))
// Leaf 7: BMI1, AVX2 and BMI2; then AVX-512's F, DQ, CD, BW and VL.
#define AVX2 (BIT(3) | BIT(5) | BIT(8))
#define AVX512 (BIT(16) | BIT(17) | BIT(28) | BIT(30) | BIT(31))
// Leaf 7 too: VBMI, VBMI2 and VNNI.
#define VBMI (BIT(1) | BIT(6) | BIT(11))
#define LZCNT BIT(5)

enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 };

int lux_level(void) {
    uint32_t basic = cpuid(1).c;
    if (!has(basic, SSE4)) return 0;
    if (!has(basic, AVX) || cpuid(0).a < 7 || !has(saved(), YMM_STATE)) return 1;
    uint32_t extended = cpuid(7).b;
    if (!has(extended, AVX2) || !has(cpuid(0x80000001).c, LZCNT)) return 1;
    if (!has(extended, AVX512) || !has(saved(), ZMM_STATE)) return 2;
    return has(cpuid(7).c, VBMI) ? 4 : 3;
}

void lux_relax(void) { __asm__ volatile("pause"); }

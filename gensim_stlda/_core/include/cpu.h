/* Which vector instructions this processor and its operating system support.
   Zig has no runtime for __builtin_cpu_supports, so this asks the processor itself. */
#pragma once

#ifdef __x86_64__
#include <cpuid.h>

/* Whether the processor has FMA and `feature`, and the system saves these registers when it switches threads. */
static inline int cpu_runs(unsigned feature, unsigned registers) {
    unsigned a, b, c, d, basics = bit_OSXSAVE | bit_AVX | bit_FMA;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & basics) != basics) return 0;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & registers) == registers && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & feature);
}
#define HAS_AVX2 cpu_runs(bit_AVX2, 0x06)
#define HAS_AVX512 (HAS_AVX2 && cpu_runs(bit_AVX512F, 0xe6))
#else
#define HAS_AVX2 0
#define HAS_AVX512 0
#endif

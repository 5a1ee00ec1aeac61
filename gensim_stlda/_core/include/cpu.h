/* Which vector instructions this processor and its operating system support. */
#pragma once

#ifdef __x86_64__
#define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define HAS_AVX512 (HAS_AVX2 && __builtin_cpu_supports("avx512f"))
#else
#define HAS_AVX2 0
#define HAS_AVX512 0
#endif

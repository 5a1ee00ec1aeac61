"""What this processor, and its operating system, can run."""

cdef extern from *:
    """
    #ifdef __x86_64__
    #define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    #define HAS_AVX512 (HAS_AVX2 && __builtin_cpu_supports("avx512f"))
    #else
    #define HAS_AVX2 0
    #define HAS_AVX512 0
    #endif
    """
    bint HAS_AVX2
    bint HAS_AVX512


def instruction_sets():
    """The names of the engines that run here, the fastest last."""
    return ["baseline"] + [name for name, runs in (("avx2", HAS_AVX2), ("avx512", HAS_AVX512)) if runs]

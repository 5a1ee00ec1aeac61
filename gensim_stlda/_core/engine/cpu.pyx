"""What this processor, and its operating system, can run."""

cdef extern from "cpu.h":
    bint HAS_AVX2
    bint HAS_AVX512


def instruction_sets():
    """The names of the engines that run here, the fastest last."""
    return ["baseline"] + [name for name, runs in (("avx2", HAS_AVX2), ("avx512", HAS_AVX512)) if runs]

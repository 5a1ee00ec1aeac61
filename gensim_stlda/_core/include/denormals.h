/* Denormal floats are slow on x86, so the engine flushes them to zero while it runs. */
#pragma once

#ifdef __x86_64__
static inline unsigned flush_denormals(void) {
    unsigned mode = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(mode | 0x8040);
    return mode;
}
#define restore_denormals __builtin_ia32_ldmxcsr
#else
#define flush_denormals() 0u
#define restore_denormals (void)
#endif

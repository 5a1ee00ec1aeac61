/* Hints that memory is about to be read or written. */
#pragma once

/* Without a side effect, GCC takes a function that only prefetches for pure, and drops each call to it. */
#define prefetch_for(address, to_write) \
    ({ to_write ? __builtin_prefetch(address, 1) : __builtin_prefetch(address); __asm__ volatile(""); })
#define prefetch(address) prefetch_for(address, 0)

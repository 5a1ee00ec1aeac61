/* A float's bits, read as an integer, are its base-2 logarithm times 2^23, interpolated between powers of two. */
#pragma once
#include "lanes.h"

static inline lanes rough_log(lanes x) { return __builtin_convertvector((tags)x - (127 << 23), lanes); }

/* A positive float's bits, read as an integer, are 2^23 (127 + log2 x), interpolated between powers of two. */
#pragma once
#include "lanes.h"

static inline lanes rough_logs(lanes x) { return __builtin_convertvector((tags)x, lanes); }
static inline float rough_log(float x) { return (union { float f; int i; }){x}.i; }

/* Vectors of LANES floats, in the vector extensions of GCC and Clang. setup.py defines LANES.
   engine/vectors/lanes.pxi says what each function is for. */
#pragma once

typedef float lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int tags __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef float quad __attribute__((vector_size(16)));
#define LANEWISE(type, value) ({ type result; for (int i = 0; i < LANES; i++) result[i] = (value); result; })
#define TAG_MASK 16383

static inline lanes splat(float x) { return x - (lanes){0}; }
static inline lanes larger(lanes a, lanes b) { return LANEWISE(lanes, a[i] > b[i] ? a[i] : b[i]); }
static inline lanes smaller(lanes a, lanes b) { return LANEWISE(lanes, a[i] < b[i] ? a[i] : b[i]); }
static inline lanes picked(const float* row, const int* places) { return LANEWISE(lanes, row[places[i]]); }
static inline float lane_sum(lanes x) {
    union { lanes all; quad part[LANES / 4]; } u = {x};
    quad q = u.part[0];
    for (int i = 1; i < LANES / 4; i++) q += u.part[i];
    q += (quad){q[2], q[3], q[2], q[3]};
    return q[0] + q[1];
}
static inline lanes truncated(lanes x) { return __builtin_convertvector(__builtin_convertvector(x, tags), lanes); }
/* 2^whole from the exponent's bits, times a polynomial for 2^fraction. */
static inline lanes exp_lanes(lanes x) {
    x = larger(x * 1.44269504f, splat(-126.0f));
    tags whole = __builtin_convertvector(x - 0.5f, tags);
    lanes f = x - __builtin_convertvector(whole, lanes);
    f = 1.0f + f * (0.6931472f + f * (0.2402212f + f * (0.0555071f + f * (0.0096755f + f * 0.0013276f))));
    return f * (lanes)((whole + 127) << 23);
}

static inline lanes interleaved(lanes a, lanes b, int start) {
#ifdef __clang__
    return LANEWISE(lanes, i % 2 ? b[start + i / 2] : a[start + i / 2]);
#else
    return __builtin_shuffle(a, b, LANEWISE(tags, start + i / 2 + i % 2 * LANES));
#endif
}
static inline unsigned lanes_above(lanes a, lanes b) {
#if defined(__AVX512F__) && LANES == 16
    return __builtin_ia32_cmpps512_mask(b, a, 1, -1, 4);
#elif defined(__AVX__) && LANES == 8
    return __builtin_ia32_movmskps256((lanes)(a > b));
#else
    unsigned bits = 0;
    for (int i = 0; i < LANES; i++) bits |= (a[i] > b[i]) << i;
    return bits;
#endif
}

static inline tags no_tags(void) { return (tags){0}; }
static inline tags first_places(void) { return LANEWISE(tags, i); }
static inline tags tagged(lanes x, tags places) { return ((tags)x & ~TAG_MASK) | places; }
static inline int tag(float x, int place) { return ((union { float f; int i; }){x}.i & ~TAG_MASK) | place; }
static inline lanes only_at(tags places, int place, float x) { return (lanes)((places == place) & (tags)splat(x)); }
static inline tags higher(tags a, tags b) { return LANEWISE(tags, a[i] > b[i] ? a[i] : b[i]); }
static inline tags one_if_below(tags a, int x) { return -(a < x); }
static inline unsigned tags_above(tags a, int x) {
#if defined(__AVX512F__) && LANES == 16
    return __builtin_ia32_cmpd512_mask(a, x - (tags){0}, 6, -1);
#else
    return lanes_above(__builtin_convertvector(-(a > x), lanes), splat(0));
#endif
}
static inline int append_above(const tags* a, int x, int* out) {
    unsigned bits = tags_above(*a, x), size = __builtin_popcount(bits);
#if defined(__AVX512F__) && LANES == 16
    *(tags*)out = __builtin_ia32_compresssi512_mask(*a, *a, bits);
#else
    do { /* Two are written even if there are fewer, which is cheaper than a branch. */
        for (int i = 0; i < 2; i++, bits &= bits - 1) *out++ = (*a)[__builtin_ctz(bits | 1 << (LANES - 1))];
    } while (bits);
#endif
    return size;
}
static inline int highest(tags x) {
    int best = 0;
    _Pragma("GCC unroll 1") for (int i = 0; i < LANES; i++) best = x[i] > best ? x[i] : best;
    return best;
}

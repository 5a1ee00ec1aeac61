# A row of topics is an array of `lanes`: as many floats as one vector register holds. Cython takes the type for a
# float, and the C compiler applies each operator to every lane. Rows are padded with zeros to a multiple of 16.

cdef extern from * nogil:
    """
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
    static inline lanes exp_lanes(lanes x) {
        x = larger(x * 1.44269504f, splat(-126.0f));
        tags whole = __builtin_convertvector(x - 0.5f, tags);
        lanes f = x - __builtin_convertvector(whole, lanes);
        f = 1.0f + f * (0.6931472f + f * (0.2402212f + f * (0.0555071f + f * (0.0096755f + f * 0.0013276f))));
        return f * (lanes)((whole + 127) << 23);
    }

    static inline tags no_tags(void) { return (tags){0}; }
    static inline tags first_places(void) { return LANEWISE(tags, i); }
    static inline tags tagged(lanes x, tags places) { return ((tags)x & ~TAG_MASK) | places; }
    static inline tags higher(tags a, tags b) { return LANEWISE(tags, a[i] > b[i] ? a[i] : b[i]); }
    static inline tags lower(tags a, tags b) { return LANEWISE(tags, a[i] < b[i] ? a[i] : b[i]); }
    static inline int highest_place(tags x) {
        int best = 0;
        _Pragma("GCC unroll 1") for (int i = 0; i < LANES; i++) best = x[i] > best ? x[i] : best;
        return best & TAG_MASK;
    }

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
    """
    enum:
        LANES
        TAG_MASK

    ctypedef float lanes
    lanes splat(float x)
    lanes larger(lanes a, lanes b)
    lanes smaller(lanes a, lanes b)
    lanes picked(const float* row, const int* places)
    float lane_sum(lanes x)
    lanes truncated(lanes x)
    lanes exp_lanes(lanes x)  # For x <= 0, to six digits.

    # A tag is a positive float with its place in the row written over its lowest bits, so a maximum names its place.
    ctypedef int tags
    tags no_tags()
    tags first_places()
    tags tagged(lanes x, tags places)
    tags higher(tags a, tags b)
    tags lower(tags a, tags b)
    int highest_place(tags x)

    # Denormals are slow on x86. The mode is the calling thread's, and each kernel call puts it back.
    unsigned flush_denormals()
    void restore_denormals(unsigned mode)


cdef inline float* floats(const lanes* row) noexcept nogil:
    return <float*>row


cdef inline void clear(lanes* row, int width) noexcept nogil:
    memset(row, 0, width * sizeof(lanes))


cdef inline void copy(lanes* row, const lanes* source, int width) noexcept nogil:
    memcpy(row, source, width * sizeof(lanes))


cdef inline void copy_column(float* row, const float* column, int size, int stride) noexcept nogil:
    cdef int i
    cdef int places[LANES]
    for i in range(LANES):
        places[i] = i * stride
    for i in range(size // LANES):
        (<lanes*>row)[i] = picked(column + i * LANES * stride, places)
    for i in range(size - size % LANES, size):
        row[i] = column[i * stride]


cdef inline void multiply(lanes* row, float factor, int width) noexcept nogil:
    cdef int j
    for j in range(width):
        row[j] = row[j] * factor


cdef inline void add_scaled(lanes* row, const lanes* source, float factor, int width) noexcept nogil:
    cdef int j
    for j in range(width):
        row[j] = row[j] + source[j] * factor


cdef inline float row_sum(const lanes* row, int width) noexcept nogil:
    cdef lanes total = splat(0)
    cdef int j
    for j in range(width):
        total = total + row[j]
    return lane_sum(total)


cdef inline float dot(const lanes* a, const lanes* b, int width) noexcept nogil:
    cdef lanes total = splat(0)
    cdef int j
    for j in range(width):
        total = total + a[j] * b[j]
    return lane_sum(total)


cdef inline int top_place(const lanes* a, const lanes* b, const lanes* c, int width) noexcept nogil:
    """Where the product of these rows is largest. `c` may be NULL."""
    cdef tags best = no_tags(), places = first_places()
    cdef int j
    for j in range(width):
        best = higher(best, tagged(a[j] * b[j] * c[j] if c else a[j] * b[j], places))
        places = places + LANES
    return highest_place(best)


cdef inline const lanes* pick(const lanes* row, const int* places, int width, lanes* space) noexcept nogil:
    """The values at these places, written to `space`. With NULL for every place, it is the row itself."""
    cdef int j
    if places == NULL:
        return row
    for j in range(width):
        space[j] = picked(floats(row), places + j * LANES)
    return space


cdef inline void prefetch_row(const lanes* row, int width) noexcept nogil:
    cdef int line
    for line in range(min(width * LANES // 16, 8)):
        prefetch(floats(row) + 16 * line)


@cython.final
cdef class Scratch:
    """Memory that starts on a cache line, and grows on demand without keeping its contents."""

    cdef char* block
    cdef size_t size

    def __dealloc__(self):
        free(self.block)

    cdef void* reserve(self, size_t size) except NULL:
        cdef char* block
        if size > self.size or self.block == NULL or self.size > max(4 * size, <size_t>1 << 24):
            block = <char*>calloc(size + size // 4 + 64, 1)
            if block == NULL:
                raise MemoryError()
            free(self.block)
            self.block, self.size = block, size + size // 4
        return <void*>((<size_t>self.block + 63) & ~<size_t>63)

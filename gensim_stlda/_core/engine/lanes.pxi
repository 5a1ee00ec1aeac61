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
    static inline tags higher(tags a, tags b) { return LANEWISE(tags, a[i] > b[i] ? a[i] : b[i]); }
    static inline tags lower(tags a, tags b) { return LANEWISE(tags, a[i] < b[i] ? a[i] : b[i]); }
    static inline int highest(tags x) {
        int best = 0;
        _Pragma("GCC unroll 1") for (int i = 0; i < LANES; i++) best = x[i] > best ? x[i] : best;
        return best;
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
    lanes interleaved(lanes a, lanes b, int start)
    unsigned lanes_above(lanes a, lanes b)  # A bit for each lane.
    int lowest_bit "__builtin_ctz"(unsigned bits)

    # A tag is a positive float with its place in the row written over its lowest bits, so a maximum names its place.
    ctypedef int tags
    tags no_tags()
    tags first_places()
    tags tagged(lanes x, tags places)
    int tag(float x, int place)
    tags higher(tags a, tags b)
    tags lower(tags a, tags b)
    int highest(tags x)

    # Denormals are slow on x86. The mode is the calling thread's, and each kernel call puts it back.
    unsigned flush_denormals()
    void restore_denormals(unsigned mode)


cdef inline float* floats(const lanes* row) noexcept nogil:
    return <float*>row


cdef inline void clear(lanes* row, int width) noexcept nogil:
    memset(row, 0, width * sizeof(lanes))


cdef inline void copy(lanes* row, const lanes* source, int width) noexcept nogil:
    memcpy(row, source, width * sizeof(lanes))


cdef inline void transpose_square(const lanes* rows, int width, lanes* columns) noexcept nogil:
    """Each perfect shuffle of the rows moves one bit of a cell's place from its row to its column."""
    cdef lanes shuffled[LANES]
    cdef int i, done = 1
    for i in range(LANES):
        columns[i] = rows[i * width]
    while done < LANES:
        for i in range(LANES // 2):
            shuffled[2 * i] = interleaved(columns[i], columns[i + LANES // 2], 0)
            shuffled[2 * i + 1] = interleaved(columns[i], columns[i + LANES // 2], LANES // 2)
        for i in range(LANES):
            columns[i] = shuffled[i]
        done *= 2


cdef void transpose(
    const lanes* rows, int width, int num_rows, int num_columns, float* out, Py_ssize_t stride
) noexcept nogil:
    """Write each column as a row of `out`."""
    cdef lanes square[LANES]
    cdef int i, j, k
    for j in range(width):
        for i in range(num_rows // LANES):
            transpose_square(rows + i * LANES * width + j, width, square)
            for k in range(LANES):
                if j * LANES + k < num_columns:
                    (<lanes*>(out + (j * LANES + k) * stride))[i] = square[k]
    for i in range(num_rows - num_rows % LANES, num_rows):
        for k in range(num_columns):
            out[k * stride + i] = floats(rows + i * width)[k]


cdef inline void multiply(lanes* row, float factor, int width) noexcept nogil:
    cdef int j
    for j in range(width):
        row[j] = row[j] * factor


cdef inline void add_scaled(lanes* row, const lanes* source, float factor, int width) noexcept nogil:
    cdef int j
    for j in range(width):
        row[j] = row[j] + source[j] * factor


cdef inline float row_sum(const lanes* row, int width) noexcept nogil:
    cdef lanes even = splat(0), odd = row[width - 1] if width % 2 else splat(0)
    cdef int j
    for j in range(width // 2):  # Two sums, so that neither waits for the other.
        even, odd = even + row[2 * j], odd + row[2 * j + 1]
    return lane_sum(even + odd)


cdef inline float dot(const lanes* a, const lanes* b, int width) noexcept nogil:
    cdef lanes total = splat(0)
    cdef int j
    for j in range(width):
        total = total + a[j] * b[j]
    return lane_sum(total)


cdef inline const lanes* pick(const lanes* row, const int* places, int width, lanes* space) noexcept nogil:
    """The values at these places, written to `space`. With NULL for every place, it is the row itself."""
    cdef int j
    if places == NULL:
        return row
    for j in range(width):
        space[j] = picked(floats(row), places + j * LANES)
    return space


cdef inline void add_at(lanes* row, const int* places, const lanes* source, float factor, int width) noexcept nogil:
    """Add values at these places, or with NULL at every place."""
    cdef int k
    if places == NULL:
        add_scaled(row, source, factor, width)
        return
    for k in range(width * LANES):
        floats(row)[places[k]] += floats(source)[k] * factor


cdef inline void prefetch_row(const lanes* row, int width, bint to_write) noexcept nogil:
    cdef int line
    for line in range(min(width * LANES // 16, 8)):
        prefetch_for(floats(row) + 16 * line, to_write)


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

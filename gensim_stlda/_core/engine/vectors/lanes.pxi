# A row of topics is an array of `lanes`: as many floats as one vector register holds. Cython takes the type for a
# float, and the C compiler applies each operator to every lane. Rows are padded with zeros to a multiple of 16.

cdef extern from "lanes.h" nogil:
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
    int count_bits "__builtin_popcount"(unsigned bits)

    # A tag is a positive float with its place in the row written over its lowest bits, so one integer maximum
    # finds both the largest value and its place.
    ctypedef int tags
    tags no_tags()
    tags first_places()
    tags tagged(lanes x, tags places)
    int tag(float x, int place)
    lanes only_at(tags places, int place, float x)  # x in the lane with that place, and 0 in the others.
    tags higher(tags a, tags b)
    tags one_if_below(tags a, int x)
    unsigned tags_above(tags a, int x)  # A bit for each lane.
    int append_above(const tags* a, int x, int* out)  # Returns how many. It may write up to LANES.
    int highest(tags x)

cdef extern from "denormals.h" nogil:
    # The mode belongs to the calling thread, so each call into the engine puts it back.
    unsigned flush_denormals()
    void restore_denormals(unsigned mode)


cdef inline float* floats(const lanes* row) noexcept nogil:
    return <float*>row


cdef inline void clear(lanes* row, int width) noexcept nogil:
    memset(row, 0, width * sizeof(lanes))


cdef inline void copy(lanes* row, const lanes* source, int width) noexcept nogil:
    memcpy(row, source, width * sizeof(lanes))


cdef inline void transpose_square(const lanes* rows, int width, lanes* columns) noexcept nogil:
    """Transpose LANES by LANES floats, by log2(LANES) perfect shuffles of the rows."""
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

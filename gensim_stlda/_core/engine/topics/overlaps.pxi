# How much topics overlap, for deciding which to merge.

cdef float LEAST_RESPONSIBILITY = 1e-4  # A cell below this adds almost nothing to an overlap, and most are.


def overlaps(Tables tables not None, const Py_ssize_t[::1] words, const Py_ssize_t[::1] topics):
    """Over these words, Σ_v sqrt(N[v, j] N[v, k]) for each j of `topics` and every k, and Σ_v N[v, k]."""
    cdef int k, num_topics = tables.num_topics, width = tables.width
    cdef float[:, ::1] sums = np.zeros((topics.shape[0], width * LANES), np.float32)
    cdef float[::1] tokens = np.zeros(width * LANES, np.float32), roots = np.zeros(width * LANES, np.float32)
    cdef const float* row
    cdef float count
    cdef Py_ssize_t i, j
    for j in range(topics.shape[0]):
        if not 0 <= topics[j] < num_topics:
            raise ValueError("no such topic")
    cdef unsigned mode = flush_denormals()
    for i in range(words.shape[0]):
        row, count = floats(tables.long_run + tables.row_of(words[i]) * width), tables.count_of(tables.row_of(words[i]))
        add_scaled(<lanes*>&tokens[0], <lanes*>row, count, width)
        for k in range(width * LANES):
            roots[k] = sqrtf(fabsf(row[k] * count))
        for j in range(topics.shape[0]):
            if row[topics[j]] > LEAST_RESPONSIBILITY:
                add_scaled(<lanes*>&sums[j, 0], <lanes*>&roots[0], roots[topics[j]], width)
    restore_denormals(mode)
    return np.asarray(sums)[:, :num_topics], np.asarray(tokens)[:num_topics]

# The history's periods. Each is the ids of every topic's top words, their counts, and the topics' tokens.

cdef float LEAST_OCCURRENCES = 0.5


def open_period(Tables tables not None, const Py_ssize_t[::1] active, int size):
    """The period that is still open, with `size` top words."""
    cdef TopKHeaps heaps = TopKHeaps(tables.num_topics, size, LEAST_OCCURRENCES)
    totals = np.zeros(tables.width * LANES, np.float32)
    cdef lanes* tokens = <lanes*>first_float(totals)
    cdef const lanes* resp
    cdef const lanes* coming
    cdef Py_ssize_t i, row
    cdef int j, width = tables.width
    cdef float occurrences
    for i in range(active.shape[0]):
        row = tables.row_of(active[i])
        resp, occurrences = tables.long_run + row * width, tables.words[row].period
        coming = tables.long_run + tables.row_of(active[min(i + LOOK_AHEAD, active.shape[0] - 1)]) * width
        for j in range(width if occurrences else 0):
            prefetch(coming + j)
            tokens[j] = tokens[j] + resp[j] * occurrences
            heaps.offer_lanes(j, row, resp[j] * occurrences)
    return *heaps.ranked(), totals[:tables.num_topics]


def start_period(Tables tables not None, const Py_ssize_t[::1] active):
    cdef Py_ssize_t i, row
    for i in range(active.shape[0]):
        row = tables.row_of(active[i])
        tables.words[row].period, tables.active[row] = 0, tables.fade(row) > 0


def merge_periods(first, second):
    """The period that covers two records' periods. A word on both lists has the sum of its counts."""
    cdef const int[:, ::1] ids = first["ids"], later_ids = second["ids"]
    cdef const float[:, ::1] counts = first["counts"]
    cdef float[:, ::1] later_counts = second["counts"].copy()
    cdef int k, i, j, size = ids.shape[1]
    cdef TopKHeaps heaps = TopKHeaps(ids.shape[0], size, 0)
    cdef float count
    for k in range(ids.shape[0]):
        for i in range(size):
            count = counts[k, i]
            for j in range(size if count else 0):
                if later_ids[k, j] == ids[k, i]:
                    count, later_counts[k, j] = count + later_counts[k, j], 0
            heaps.offer(k, ids[k, i], count)
        for j in range(size):
            heaps.offer(k, later_ids[k, j], later_counts[k, j])
    return *heaps.ranked(), first["tokens"] + second["tokens"]

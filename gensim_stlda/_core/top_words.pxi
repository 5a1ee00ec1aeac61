# The top words of a period, for the history.


def top_words(Tables tables not None, const Py_ssize_t[::1] rows, int size):
    """Among these words, the `size` that each topic has had most of in the open period, and each topic's tokens.

    Returns ids (-1 where there are too few), their counts, and the totals.
    """
    ids = np.full((tables.num_topics, size), -1, np.intc)
    counts = np.zeros((tables.num_topics, size), np.float32)
    totals = np.zeros((2, tables.width * LANES), np.float32)
    totals[1] = 0.5  # Less than half an occurrence is not worth a place.
    cdef int[:, ::1] top_ids = ids
    cdef float[:, ::1] top_counts = counts
    cdef lanes* tokens = <lanes*>first_float(totals)
    cdef lanes* floors = tokens + tables.width
    cdef const lanes* shares
    cdef Py_ssize_t i, row
    cdef int j, k, place
    cdef float occurrences, count
    for i in range(rows.shape[0]):
        row = tables.row_of(rows[i])
        shares, occurrences = tables.long_run + row * tables.width, tables.words[row].period
        if not occurrences:
            continue
        add_scaled(tokens, shares, occurrences, tables.width)
        for j in range(tables.width):
            if lane_sum(larger(shares[j] * occurrences - floors[j], splat(0))) == 0:
                continue
            for k in range(j * LANES, min((j + 1) * LANES, tables.num_topics)):
                count, place = floats(shares)[k] * occurrences, size - 1
                if not count > floats(floors)[k]:
                    continue
                while place and top_counts[k, place - 1] < count:
                    top_ids[k, place], top_counts[k, place] = top_ids[k, place - 1], top_counts[k, place - 1]
                    place -= 1
                top_ids[k, place], top_counts[k, place] = row, count
                floats(floors)[k] = max(top_counts[k, size - 1], floats(floors)[k])
    return ids, counts, totals[0, :tables.num_topics]

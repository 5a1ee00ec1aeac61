# Undoing the learning of the latest documents, for a new theme or a flood.

cdef inline double part_of(double part, double whole) noexcept:
    return part / max(whole, part)


cdef inline void normalise_towards(lanes* row, const lanes* fallback, int width) noexcept:
    """Scale a row to sum to 1. One that is all but empty follows `fallback`."""
    add_scaled(row, fallback, 1e-4, width)
    multiply(row, 1 / max(row_sum(row, width), 1e-30), width)


cdef inline void add_to_totals(double* totals, const lanes* row, double worth, int width) noexcept:
    cdef int k
    for k in range(width * LANES):
        totals[k] += floats(row)[k] * worth


def take_latest(Tables tables not None, const Py_ssize_t[::1] words, const float[::1] counts, int topic):
    """Take out these words' latest `counts` occurrences, and give them to `topic`, or for -1 drop them.

    They are taken to have gone where the recent table says. Returns the tokens that each topic gave up.
    """
    if counts.shape[0] != words.shape[0] or not -1 <= topic < tables.num_topics:
        raise ValueError("the words, their counts and the topic do not match")
    cdef int j, width = tables.width
    taken, space = np.zeros(width * LANES, np.float32), Rows()
    cdef lanes* given_up = <lanes*>first_float(taken)
    cdef lanes* went = (<Rows>space).zeros(width)
    cdef lanes* before = (<Rows>space).zeros(width)
    cdef lanes* long_run
    cdef lanes* recent
    cdef Word* word
    cdef Py_ssize_t i, row
    cdef float fade, latest, share, stored, held
    cdef unsigned mode = flush_denormals()
    for i in range(words.shape[0]):
        row = tables.row_of(words[i])
        word, long_run, recent = tables.words + row, tables.long_run + row * width, tables.recent + row * width
        fade, held = tables.fade(row), row_sum(recent, width)
        add_to_totals(tables.totals, long_run, -word.count, width)
        add_to_totals(tables.recent_totals, recent, -fade, width)
        copy(before, long_run, width)
        for j in range(width):
            went[j] = recent[j] * fade
        normalise_towards(went, before, width)
        add_scaled(given_up, went, counts[i], width)
        # A row is a weighted mean, in which these occurrences have the weight `latest`.
        latest, stored = part_of(counts[i] * tables.clock.weight_unit, word.weight), counts[i] / max(fade, 1e-20)
        for j in range(width):
            long_run[j] = larger(before[j] - went[j] * latest, splat(0))
            recent[j] = larger(recent[j] - went[j] * stored, splat(0))
        normalise_towards(long_run, before, width)
        share = part_of(counts[i] * tables.clock.count_unit, word.count)
        if topic < 0:
            word.count, word.weight = word.count * (1 - share), word.weight * (1 - latest)
        else:
            multiply(long_run, 1 - share, width)
            floats(long_run)[topic] += share
            floats(recent)[topic] += max(held - row_sum(recent, width), 0)
        add_to_totals(tables.totals, long_run, word.count, width)
        add_to_totals(tables.recent_totals, recent, fade, width)
    restore_denormals(mode)
    return taken[:tables.num_topics]

# Gives a theme that arrives late a topic of its own.
#
# A new theme first lands in whichever topic suits it best, whose recent share then surges. If the words of that
# surge are unlike the topic's own, they are split off, and take the place of the least used topic.

cdef double MIN_SURGE = 0.015    # Of the recent tokens, beyond the topic's long-run share.
cdef double MAX_LIKENESS = 0.6   # The cosine between the surge's words and the topic's earlier ones.
cdef double PAYOFF = 5           # The surge must be this many times the share of the topic that it displaces.
cdef double PAST_TO_RECENT = 1.5  # The long-run table holds the part of the theme that the recent one has forgotten.
cdef float LEAST_SHARE = 1e-3    # Less of a word than this is lost with its topic.


def largest_surge(Tables tables not None, const double[::1] bars):
    """The largest surge that passes its topic's bar and is worth a topic, if there is one."""
    cdef double recent = 0, long_run = 0, value, least = INFINITY, rise, size = 0
    cdef int k, topic = 0, parent = 0
    for k in range(tables.num_topics):
        recent, long_run = recent + tables.recent_totals[k], long_run + tables.totals[k]
    if not (recent > 0 and long_run > 0):
        return None
    for k in range(tables.num_topics):
        value = max(tables.recent_totals[k] / recent, tables.totals[k] / long_run)
        if value < least:
            least, topic = value, k
    for k in range(tables.num_topics):
        value = tables.totals[k] / long_run
        rise = tables.recent_totals[k] / recent - value
        if rise > size and rise >= max(value, bars[k], MIN_SURGE, PAYOFF * least):
            size, parent = rise, k
    if not size:
        return None
    cdef Surge surge = Surge()
    surge.tables, surge.topic, surge.parent, surge.size = tables, topic, parent, size
    surge.window = recent / long_run * tables.clock.count_unit
    return surge


@cython.final
cdef class Surge:
    """A rise in `parent`'s share, for which `topic` could make way. `words` must include all the recent ones."""

    cdef Tables tables
    cdef readonly int topic, parent
    cdef readonly double size
    cdef double window  # Recent tokens for each long-run one.

    cdef inline float* shares(self, Py_ssize_t row) noexcept:
        return floats(self.tables.long_run + row * self.tables.width)

    cdef inline float* recent(self, Py_ssize_t row) noexcept:
        return floats(self.tables.recent + row * self.tables.width)

    cdef inline double held(self, Py_ssize_t row) noexcept:
        return self.shares(row)[self.parent] * self.tables.count_of(row)

    cdef inline double excess(self, Py_ssize_t row) noexcept:
        """A word's recent count in the parent, beyond what the long run expects."""
        return max(self.recent(row)[self.parent] * self.tables.fade(row) - self.window * self.held(row), 0)

    def is_new_theme(self, const Py_ssize_t[::1] words):
        cdef double excess, earlier, both = 0, of_excess = 0, of_earlier = 0
        cdef Py_ssize_t i, row
        for i in range(words.shape[0]):
            row = self.tables.row_of(words[i])
            if self.tables.fade(row):
                excess = self.excess(row)
                earlier = max(self.held(row) - PAST_TO_RECENT * excess, 0)
                both += excess * earlier
                of_excess += excess * excess
                of_earlier += earlier * earlier
        return both * both < MAX_LIKENESS * MAX_LIKENESS * of_excess * of_earlier

    def split(self, const Py_ssize_t[::1] words):
        """Empty the topic, and move the surge into it."""
        cdef Tables tables = self.tables
        cdef Py_ssize_t i, row
        cdef double[::1] excess = np.empty(words.shape[0])
        for i in range(words.shape[0]):
            excess[i] = self.excess(tables.row_of(words[i]))
        self.empty_topic()
        tables.recent_totals[self.topic] = 0
        for i in range(words.shape[0]):
            row = tables.row_of(words[i])
            if tables.fade(row):
                self.move(self.shares(row), tables.totals, PAST_TO_RECENT * excess[i] * tables.clock.count_unit,
                          tables.words[row].count)
                self.move(self.recent(row), tables.recent_totals, excess[i], tables.fade(row))

    cdef inline void move(self, float* row, double* totals, double tokens, double worth) noexcept:
        """Give the topic these of the parent's tokens, in a row whose cells each count for `worth`."""
        cdef float moved = min(tokens / worth, row[self.parent]) if worth else 0
        row[self.topic], row[self.parent] = moved, row[self.parent] - moved
        totals[self.topic] += moved * worth
        totals[self.parent] = max(totals[self.parent] - moved * worth, 0)

    cdef int empty_topic(self) except -1:
        """Its words go to their other topics, or failing that to the one most like it."""
        cdef Tables tables = self.tables
        cdef float[:, ::1] sums = np.zeros((2, tables.width * LANES), np.float32)
        cdef list held = []
        cdef float* shares
        cdef Py_ssize_t row
        cdef int k, heir = self.parent
        cdef double likeness, best = 0
        for row in range(tables.clock.terms):
            shares = self.shares(row)
            if tables.words[row].count and shares[self.topic] > LEAST_SHARE:
                add_scaled(<lanes*>&sums[0, 0], <lanes*>shares, tables.count_of(row) * shares[self.topic], tables.width)
                held.append(row)
        for k in range(tables.num_topics):
            likeness = sums[0, k] / (tables.totals[k] / tables.clock.count_unit + 1)
            if likeness > best and k != self.topic:
                best, heir = likeness, k
        for row in held:
            self.redistribute(row, heir, <lanes*>&sums[1, 0])
        for row in range(tables.clock.terms):
            if tables.words[row].count:
                self.shares(row)[self.topic] = 0
        for k in range(tables.num_topics):
            tables.totals[k] += sums[1, k] * tables.clock.count_unit
        tables.totals[self.topic] = 0
        return 0

    cdef void redistribute(self, Py_ssize_t row, int heir, lanes* change) noexcept:
        cdef float* shares = self.shares(row)
        cdef float count = self.tables.count_of(row), kept = 0.01 * shares[self.topic]
        shares[heir], shares[self.topic] = shares[heir] + kept, 0
        floats(change)[heir] += count * kept
        cdef float scale = 1 / row_sum(<lanes*>shares, self.tables.width)
        add_scaled(change, <lanes*>shares, count * (scale - 1), self.tables.width)
        multiply(<lanes*>shares, scale, self.tables.width)

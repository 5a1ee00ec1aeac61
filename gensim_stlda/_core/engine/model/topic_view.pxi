# The topics' word probabilities, computed from the tables as they are needed. With N[k] = Σ_v N[v, k], and so for R:
#
#     φ[k, v]       = (N[v, k] + s[k] η[v] + seeds[v, k]) / (N[k] + s[k] Σ_v η[v] + Σ_v seeds[v, k])
#     recent[k, v]  = (R[v, k] + m φ[k, v]) / (R[k] + m),   with m = RECENT_PRIOR_TOKENS
#     current[k, v] = (1 - w) φ[k, v] + w recent[k, v],     with w the word dependency
#
# s[k] is 1 for a user's η. Under eta="auto" it is topic k's share of the tokens, so that small topics do not attract
# every rare word, and η[v] grows with the word's count.

cdef enum:
    LOOK_AHEAD = 4  # Words between prefetching a row and using it.


cdef struct Scales:
    # The parts of those equations that do not depend on the word, as rows over topics.
    const lanes* of_counts  # 1 / φ's denominator.
    const lanes* of_eta     # s[k] / φ's denominator.
    lanes* of_recent        # w / (R[k] + m).
    lanes* of_long_run      # 1 - w + w m / (R[k] + m).


cdef class TopicView:
    """Reads words' probabilities under some of the topics. Call `refresh`, then `select`, then `gather`."""

    cdef Tables tables
    cdef Rows rows
    cdef const int* topics  # Those selected, or NULL for all.
    cdef int width, recent_width
    cdef float total_tokens
    cdef Scales scales
    cdef lanes* all_of_counts
    cdef lanes* all_of_eta
    cdef lanes* selected_of_counts
    cdef lanes* selected_of_eta
    cdef lanes* narrowed  # Holds what `narrow` last returned.

    def __init__(self, Tables tables not None):
        self.tables, self.rows = tables, Rows()
        self.all_of_counts, self.all_of_eta = self.new_row(), self.new_row()
        self.selected_of_counts, self.selected_of_eta = self.new_row(), self.new_row()
        self.scales.of_recent, self.scales.of_long_run, self.narrowed = self.new_row(), self.new_row(), self.new_row()

    cdef lanes* new_row(self) except NULL:
        return self.rows.zeros(self.tables.width)

    @cython.final
    cdef inline const lanes* narrow(self, const lanes* row) noexcept nogil:
        """A row over every topic, as a row over the selected ones."""
        return pick(row, self.topics, self.width, self.narrowed)

    @cython.final
    cdef void refresh(self) noexcept nogil:
        """Compute φ's denominators from the totals as they are now."""
        cdef const double* totals = self.tables.totals
        cdef const double* seed_totals = self.tables.seed_totals
        cdef double per_unit = 1 / self.tables.clock.count_unit, empty = tuning.EMPTY_TOPIC_TOKENS
        cdef float* of_counts = floats(self.all_of_counts)
        cdef float* of_eta = floats(self.all_of_eta)
        cdef int k, num_topics = self.tables.num_topics
        for k in range(self.tables.width * LANES):
            of_counts[k] = <float>(totals[k] * per_unit)
        cdef float tokens = row_sum(self.all_of_counts, self.tables.width)
        cdef float eta_total = self.tables.clock.eta_total + self.tables.eta_per_count * tokens + 1e-20
        cdef float by_size = 1 / (tokens + empty * num_topics) if self.tables.eta_per_count else 0
        cdef float evenly = empty * by_size if self.tables.eta_per_count else 1
        cdef float share
        for k in range(num_topics):
            share = of_counts[k] * by_size + evenly
            of_counts[k] = 1 / (of_counts[k] + eta_total * share + <float>seed_totals[k])
            of_eta[k] = of_counts[k] * share
        self.total_tokens = tokens

    @cython.final
    cdef void select(self, const int* topics, int width, int recent_width, float word_dependency) noexcept nogil:
        """Read these topics from now on. Only the first `recent_width` lanes of them meet the recent table."""
        cdef Scales scales = self.scales
        cdef const double* totals = self.tables.recent_totals
        cdef float prior = tuning.RECENT_PRIOR_TOKENS
        cdef int k
        self.topics, self.width, self.recent_width = topics, width, recent_width if word_dependency else 0
        self.scales.of_counts = pick(self.all_of_counts, topics, width, self.selected_of_counts)
        self.scales.of_eta = pick(self.all_of_eta, topics, width, self.selected_of_eta)
        if not word_dependency:
            return
        for k in range(width * LANES):
            floats(scales.of_recent)[k] = <float>totals[topics[k] if topics else k]
        for k in range(width):
            scales.of_recent[k] = splat(word_dependency) / (scales.of_recent[k] + prior)
            scales.of_long_run[k] = splat(1 - word_dependency) + scales.of_recent[k] * prior

    @cython.final
    cdef inline void gather(
        self, const Entry* entries, int size, int width, lanes* long_run, lanes* current, bint scattered
    ) noexcept nogil:
        """Write a row of `current` for each word and, if the word dependency is not 0, its φ to `long_run`.

        `width` is `self.width`, which a caller may know as a constant. `scattered` words are prefetched.
        """
        # As far as the compiler knows, writing a row could change any field, so the fields are copied to locals.
        cdef int i, j, head = self.recent_width
        cdef Py_ssize_t row, stride = self.tables.width
        cdef Py_ssize_t terms = self.tables.clock.terms, seeded = self.tables.num_seeded
        cdef const int* topics = self.topics
        cdef const Word* words = self.tables.words
        cdef const lanes* table = self.tables.long_run
        cdef const lanes* source
        cdef Scales scales = self.scales
        cdef double per_unit = 1 / self.tables.clock.count_unit
        cdef float count, eta, eta_per_count = self.tables.eta_per_count
        if not head:
            long_run = current
        for i in range(min(size, LOOK_AHEAD) if scattered else 0):
            self.tables.prefetch_word(min(entries[i].id, terms), topics, head, False)
        for i in range(size):
            if scattered and i + LOOK_AHEAD < size:
                self.tables.prefetch_word(min(entries[i + LOOK_AHEAD].id, terms), topics, head, False)
            row = min(entries[i].id, terms)
            count = words[row].count * per_unit
            eta = words[row].eta + eta_per_count * count
            source = pick(table + row * stride, topics, width, self.narrowed)
            for j in range(width):
                long_run[j] = source[j] * count * scales.of_counts[j] + scales.of_eta[j] * eta
            if row < seeded:
                source = pick(self.tables.seeds + row * stride, topics, width, self.narrowed)
                for j in range(width):
                    long_run[j] = long_run[j] + source[j] * scales.of_counts[j]
            if head:
                self.blend_recent(row, long_run, current, scales, head)
            long_run, current = long_run + width, current + width

    @cython.final
    cdef inline void blend_recent(
        self, Py_ssize_t row, const lanes* long_run, lanes* current, Scales scales, int head
    ) noexcept nogil:
        cdef float fade = self.tables.fade(row)
        cdef int j, width = self.width
        head = head if fade else 0
        cdef const lanes* recent = pick(self.tables.recent + row * self.tables.width, self.topics, head, self.narrowed)
        for j in range(head):
            current[j] = long_run[j] * scales.of_long_run[j] + recent[j] * fade * scales.of_recent[j]
        for j in range(head, width):
            current[j] = long_run[j] * scales.of_long_run[j]

# Reading the topics out of the tables, a tile of words at a time.

cdef enum:
    TILE = 64


@cython.final
cdef class TopicReader(TopicView):
    """`topics` is a list of topics, or None for all. With `current` they include recent word use."""

    cdef Grid word_weights
    cdef Scratch space
    cdef int size              # How many topics are chosen.
    cdef int[::1] chosen
    cdef lanes* tile           # A row of probabilities for each of TILE words.
    cdef lanes* long_run_tile
    cdef lanes* tile_sums
    cdef double[::1] sums      # Over the tiles so far.

    def __init__(self, Tables tables):
        super().__init__(tables)
        self.space, self.tile_sums = Scratch(), self.new_row()
        self.chosen, self.sums = np.zeros(tables.width * LANES, np.intc), np.zeros(tables.num_topics)

    cdef float usual_word_dependency(self, bint current) noexcept:
        cdef Belief belief
        believe_prior(&self.word_weights, current, &belief)
        return posterior_mean(&self.word_weights, &belief)

    cdef int choose(self, topics, float word_dependency) except -1:
        cdef int k, num_topics = self.tables.num_topics
        self.size = num_topics if topics is None else len(topics)
        if not 0 < self.size <= num_topics:
            raise ValueError(f"ask for 1 to {num_topics} topics")
        cdef int width = (self.size + LANES - 1) // LANES
        self.tile = <lanes*>self.space.reserve(2 * TILE * width * sizeof(lanes))
        self.long_run_tile = self.tile + TILE * width
        self.sums[:self.size] = 0
        for k in range(0 if topics is None else width * LANES):
            self.chosen[k] = range(num_topics)[topics[k]] if k < self.size else 0
        self.refresh()
        self.select(NULL if topics is None else &self.chosen[0], width, width, word_dependency)
        return 0

    cdef int fill_tile(self, const Py_ssize_t* words, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        """Fill the tile from `words[start:stop]`, or with NULL from those ids, and return how many words fitted."""
        cdef int i, j, width = self.width, filled = min(TILE, stop - start)
        cdef size_t terms = self.tables.clock.terms
        cdef Entry entries[TILE]
        cdef lanes* tile = self.tile
        cdef lanes* sums = self.tile_sums
        cdef const lanes* four
        cdef lanes total
        for i in range(filled):
            entries[i].id = min(<size_t>(words[start + i] if words else start + i), terms)
        if width == 1:  # With a few topics, a loop over them would cost more than its body.
            self.gather(entries, filled, 1, self.long_run_tile, tile, False)
        elif width == 2:
            self.gather(entries, filled, 2, self.long_run_tile, tile, False)
        else:
            self.gather(entries, filled, width, self.long_run_tile, tile, False)
        clear(tile + filled * width, (-filled & 3) * width)
        for j in range(width):
            total = splat(0)
            for i in range((filled + 3) // 4):
                four = tile + 4 * i * width + j
                total = total + ((four[0] + four[width]) + (four[2 * width] + four[3 * width]))
            sums[j] = total
        for j in range(self.size):
            self.sums[j] += floats(sums)[j]
        return filled

    cdef fill_matrix(self, const Py_ssize_t* words, Py_ssize_t num_words):
        matrix = np.empty((self.size, num_words), np.float32)
        cdef float* out = first_float(matrix)
        cdef Py_ssize_t filled, start = 0
        with nogil:
            while start < num_words:
                filled = self.fill_tile(words, start, num_words)
                transpose(self.tile, self.width, filled, self.size, out + start, num_words)
                start += filled
        return matrix

    cdef normalised(self, matrix):
        """The engine's totals leave out words that are not yet learned, and are only as exact as float32."""
        cdef Py_ssize_t k, i, columns = matrix.shape[1]
        cdef float* row = first_float(matrix)
        cdef float scale
        for k in range(self.size):
            scale = 1 / self.sums[k]
            for i in range(columns if abs(scale - 1) > 2e-6 else 0):
                row[k * columns + i] *= scale
        return matrix

    cdef double total_probability(self, const lanes* mixture, Py_ssize_t num_terms) noexcept nogil:
        """The sum over `num_terms` words. The learned ones sum to 1, unless huge counts have spoiled the totals."""
        cdef Clock* clock = self.tables.clock
        cdef Py_ssize_t k, start = 0
        cdef double total = 0
        if clock.longest > tuning.HUGE_DOCUMENT * clock.mean_size:
            while start < num_terms:
                start += self.fill_tile(NULL, start, num_terms)
            for k in range(self.size):
                total += self.sums[k] * floats(mixture)[k]
            return total
        self.fill_tile(NULL, clock.terms, clock.terms + 1)
        return (clock.terms > 0) + max(num_terms - clock.terms, 0) * dot(self.tile, mixture, self.width)

    cdef next_words(self, const Py_ssize_t[::1] words, Py_ssize_t num_terms, const lanes* mixture, float dependency):
        """The probability of each of `words` under a mixture, among `num_terms` words of which the last may be new."""
        cdef Py_ssize_t i, filled, start = 0
        probabilities = np.empty(words.shape[0])
        cdef double[::1] out = probabilities
        self.choose(None, dependency)
        cdef double total = self.total_probability(mixture, num_terms)
        while start < words.shape[0]:
            filled = self.fill_tile(&words[0], start, words.shape[0])
            for i in range(filled):
                out[start + i] = dot(self.tile + i * self.width, mixture, self.width) / total
            start += filled
        return probabilities

    def probabilities(self, const Py_ssize_t[::1] words, float word_dependency=0):
        """The probability of each of `words` (columns) under each topic (rows), by the engine's totals."""
        self.choose(None, word_dependency)
        return self.fill_matrix(&words[0] if words.shape[0] else NULL, words.shape[0])

    def denominators(self):
        """For each topic, φ's denominator, and the part s of a word's η that it gets."""
        self.refresh()
        of_counts = np.array(<float[:self.tables.num_topics]>floats(self.all_of_counts), float)
        return 1 / of_counts, np.asarray(<float[:self.tables.num_topics]>floats(self.all_of_eta)) / of_counts

    def distributions(self, Py_ssize_t num_terms, topics, bint current):
        """Each topic's distribution over the first `num_terms` words."""
        self.choose(topics, self.usual_word_dependency(current))
        return self.normalised(self.fill_matrix(NULL, num_terms))

    def top_words(self, Py_ssize_t num_terms, topics, bint current, Py_ssize_t size):
        """The ids of each distribution's `size` likeliest words, and their probabilities."""
        self.choose(topics, self.usual_word_dependency(current))
        cdef TopKHeaps heaps = TopKHeaps(self.size, max(min(size, num_terms), 0), -1)
        cdef Py_ssize_t i, filled, start = 0
        cdef int j, width = self.width
        with nogil:
            while start < num_terms:
                filled = self.fill_tile(NULL, start, num_terms)
                for j in range(width):
                    for i in range(filled):
                        heaps.offer_lanes(j, start + i, self.tile[i * width + j])
                start += filled
        ids, probabilities = heaps.ranked()
        return ids, self.normalised(probabilities)

    def likely_topics(self, Py_ssize_t word, double minimum, number):
        """The long-run topics under which a word's exp(E[log β]) reaches `minimum`, with that value as a `number`."""
        self.choose(None, 0)
        self.fill_tile(NULL, word, word + 1)
        cdef float* probabilities = floats(self.tile)
        cdef float* per_count = floats(self.all_of_counts)
        cdef list likely = []
        cdef double value
        cdef int k
        for k in range(self.size if self.tables.clock.terms else 0):
            if probabilities[k] >= minimum:  # E[β] is above exp(E[log β]).
                value = exp(psi(probabilities[k] / per_count[k]) - psi(1 / per_count[k]))
                if value >= minimum:
                    likely.append((k, number(value)))
        return likely

# Reading the topics out of the tables.

cdef enum:
    TILE = 64  # Words that are transposed together, from the tables' order to gensim's.


@cython.final
cdef class TopicReader:
    """`topics` is a list of topics, or None for all. With `current` they include recent word use."""

    cdef Fit fit
    cdef Grid word_weights
    cdef Scratch space
    cdef int size, width  # Of the chosen topics.
    cdef lanes* tile
    cdef double* sums

    def __init__(self, Tables tables, Link link):
        self.fit, self.space = Fit(tables, link), Scratch()

    cdef int choose(self, topics, bint current) except -1:
        cdef int k, num_topics = self.fit.tables.num_topics
        cdef Belief belief
        self.size = num_topics if topics is None else len(topics)
        if not 0 < self.size <= num_topics:
            raise ValueError(f"ask for 1 to {num_topics} topics")
        self.width = (self.size + LANES - 1) // LANES
        self.tile = <lanes*>self.space.reserve((TILE + 4) * self.width * sizeof(lanes))
        self.sums = <double*>(self.tile + (TILE + 1) * self.width)
        memset(self.sums, 0, self.size * sizeof(double))
        cdef int* shortlist = NULL if topics is None else <int*>(self.tile + (TILE + 3) * self.width)
        for k in range(self.width * LANES if shortlist else 0):
            shortlist[k] = range(num_topics)[topics[k]] if k < self.size else 0
        believe_prior(&self.word_weights, current, &belief)
        self.fit.use_topics(shortlist, self.width, posterior_mean(&self.word_weights, &belief))
        return 0

    cdef inline void fill_tile(self, const Py_ssize_t* words, Py_ssize_t start, int filled) noexcept nogil:
        """Take these words from `start` on, or with NULL the ids from there."""
        cdef int i, j, width = self.width
        cdef lanes* sums = self.tile + TILE * width
        cdef lanes total
        for i in range(filled):
            self.fit.gather(
                self.fit.tables.row_of(words[start + i] if words else start + i), self.fit.weights, self.tile + i * width
            )
        for j in range(width):
            total = splat(0)
            for i in range(filled):
                total = total + self.tile[i * width + j]
            sums[j] = total
        for j in range(self.size):
            self.sums[j] += floats(sums)[j]

    cdef fill_matrix(self, const Py_ssize_t* words, Py_ssize_t num_words):
        matrix = np.empty((self.size, num_words), np.float32)
        cdef float* out = first_float(matrix)
        cdef Py_ssize_t start = 0
        with nogil:
            while start < num_words:
                self.fill_tile(words, start, min(TILE, num_words - start))
                transpose(self.tile, self.width, min(TILE, num_words - start), self.size, out + start, num_words)
                start += TILE
        return matrix

    cdef normalised(self, matrix):
        """The engine's totals leave out words that are not yet learned, and are only as exact as float32."""
        cdef float[:, ::1] rows = matrix
        cdef Py_ssize_t k, i
        cdef float scale
        for k in range(self.size):
            scale = 1 / self.sums[k]
            for i in range(rows.shape[1] if abs(scale - 1) > 2e-6 else 0):
                rows[k, i] *= scale
        return matrix

    def chances(self, const Py_ssize_t[::1] words, bint current=False):
        """The chance of each of `words` (columns) under each topic (rows), by the engine's totals."""
        self.choose(None, current)
        return self.fill_matrix(&words[0] if words.shape[0] else NULL, words.shape[0])

    def distributions(self, Py_ssize_t num_terms, topics, bint current):
        """Each topic's distribution over the first `num_terms` words."""
        self.choose(topics, current)
        return self.normalised(self.fill_matrix(NULL, num_terms))

    def top_words(self, Py_ssize_t num_terms, topics, bint current, Py_ssize_t size):
        """The ids of each distribution's `size` likeliest words, and their chances."""
        self.choose(topics, current)
        cdef Leaders leaders = Leaders(self.size, max(min(size, num_terms), 0), -1)
        cdef Py_ssize_t start = 0
        cdef int i, j
        with nogil:
            while start < num_terms:
                self.fill_tile(NULL, start, min(TILE, num_terms - start))
                for i in range(min(TILE, num_terms - start)):
                    for j in range(self.width):
                        leaders.offer_lanes(j, start + i, self.tile[i * self.width + j])
                start += TILE
        ids, chances = leaders.ranked()
        return ids, self.normalised(chances)

    def likely_topics(self, Py_ssize_t word, double minimum):
        """The long-run topics under which a word's exp(E[log β]) reaches `minimum`, with that value."""
        self.choose(None, False)
        self.fit.gather(self.fit.tables.row_of(word), self.fit.weights, self.tile)
        cdef float* chances = floats(self.tile)
        cdef float* per_count = floats(self.fit.all_scales.of_counts)
        cdef list likely = []
        cdef double value
        cdef int k
        for k in range(self.size):
            if chances[k] >= minimum:  # E[β] is above exp(E[log β]).
                value = exp(psi(chances[k] / per_count[k]) - psi(1 / per_count[k]))
                if value >= minimum:
                    likely.append((k, value))
        return likely

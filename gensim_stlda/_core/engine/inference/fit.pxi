# The state of inference for one document. A `Fit` reads the tables and writes only its own scratch space.

cdef enum:
    # The sizes of shortlists, in topics. No document is fitted against more than the largest.
    SMALL_SHORTLIST = 32
    MEDIUM_SHORTLIST = 64
    MAX_SHORTLIST = MAX_SELECTED
    RECENT_SHORTLIST = 16
    # Above this many word types a sweep overlaps one word's work with the next's, each unaware of the other.
    PIPELINED_DOCUMENT = 32
    # What `WordType.topic` holds in place of a drawn topic.
    UNASSIGNED = -2
    SOFT = -1


cdef inline int shortlist_width(int size, int width) noexcept nogil:
    """The width of the rows for a document of `size` word types, in a model whose rows have `width`."""
    if width * LANES <= MAX_SHORTLIST:
        return width
    if size <= tuning.SMALL_SHORTLIST_DOCUMENT:
        return SMALL_SHORTLIST // LANES
    return (MEDIUM_SHORTLIST if size <= tuning.MEDIUM_SHORTLIST_DOCUMENT else MAX_SHORTLIST) // LANES


cdef struct WordType:
    # One distinct word of the document.
    float count
    float held   # How much of its count is in `Fit.weights` now.
    float scale  # What makes its row of responsibilities sum to 1.
    int topic    # Its drawn topic, or SOFT if `Fit.weights` holds its responsibilities, or UNASSIGNED.


cdef struct Evidence:
    # What the first sweep notes of p(word | the words before it), before dividing by the prior's total.
    int word
    float count
    float seen          # How many words came before.
    float per_current   # Its reciprocal under α and the current topics.
    float of_alpha      # The share of that probability which comes from α, not from those words.
    float long_run      # Under α and the long-run topics.
    float[GRID] shifts  # What each of the link's rows adds to the current probability.


cdef struct Document:
    # A fitted document, ready to commit.
    const Entry* entries
    int size, width
    int* topics      # The shortlist, or NULL for every topic.
    lanes* resp      # Responsibilities, a row for each word type, before `WordType.scale`.
    WordType* types
    float* predicted  # Each word type's `Occurrence.probability`.


cdef inline Responsibilities responsibilities_of(const Document* doc, int i) noexcept nogil:
    return Responsibilities(doc.resp + i * doc.width, doc.types[i].scale, doc.topics, doc.width)


cdef inline int recent_width(const Document* doc) noexcept nogil:
    """Only the head of a document's shortlist meets the recent table, where every topic costs a cache miss."""
    return min(doc.width, RECENT_SHORTLIST // LANES) if doc.topics and doc.size else doc.width


@cython.final
cdef class Fit(TopicView):
    cdef Link link
    cdef Scratch word_space
    cdef Document doc
    cdef uint64_t random        # 0 for a document that is only read, which involves no draws.
    cdef float length, unknown  # In tokens: all of them, and those of words that the model has not seen.

    # Rows over every topic.
    cdef lanes* all_shifts  # The link's rows, one after another.
    cdef lanes* all_prior
    cdef lanes* all_counts
    cdef lanes* scores      # These two are for choosing the shortlist.
    cdef lanes* candidates
    cdef lanes* seed_tokens  # And these three for seed words.
    cdef lanes* seed_factors
    cdef lanes* least_seeds
    # Rows over the shortlist.
    cdef lanes* shifts
    cdef lanes* prior
    cdef lanes* weights     # The prior plus the document's topic counts.
    cdef lanes* counts
    cdef lanes* seed_odds
    cdef lanes* unseeded_scales
    cdef lanes* polished_weights
    # For each word type.
    cdef lanes* probabilities  # Under each current topic.
    cdef lanes* polished_resp
    cdef WordType* polished_types
    cdef Evidence* evidence
    cdef int* order  # The words that occur once, then the others.
    cdef int num_singles

    cdef const lanes* previous  # The key's state, or NULL if the document has no link.
    cdef double masses[GRID]  # The total of each λ's prior.
    cdef Belief topic_belief, word_belief
    cdef float word_dependency
    cdef char padding[64]  # Another thread's fit may be next in memory.

    def __init__(self, Tables tables, Link link):
        super().__init__(tables)
        self.link, self.word_space = link, Scratch()
        self.all_shifts, self.shifts = self.rows.zeros(GRID * tables.width), self.rows.zeros(GRID * tables.width)
        self.all_prior, self.all_counts = self.new_row(), self.new_row()
        self.scores, self.candidates = self.new_row(), self.rows.zeros(tables.width + 1)
        self.seed_tokens, self.seed_factors, self.least_seeds = self.new_row(), self.new_row(), self.new_row()
        self.prior, self.weights, self.counts = self.new_row(), self.new_row(), self.new_row()
        self.seed_odds, self.unseeded_scales, self.polished_weights = self.new_row(), self.new_row(), self.new_row()

    cdef int reserve(self, Py_ssize_t size) except -1:
        cdef Py_ssize_t cells = size * shortlist_width(size, self.tables.width)
        self.probabilities = <lanes*>self.word_space.reserve(
            2 * cells * sizeof(lanes) + size * (sizeof(Evidence) + sizeof(WordType) + sizeof(int))
        )
        self.polished_resp = self.probabilities + cells
        self.evidence = <Evidence*>(self.polished_resp + cells)
        self.polished_types = <WordType*>(self.evidence + size)
        self.order = <int*>(self.polished_types + size)
        return 0

    cdef void expect(self, const Grid* strengths, const lanes* previous, const Grid* word_weights) noexcept nogil:
        """Set what is known before the words: the key's previous state (or NULL), and the grids' priors.

        Without grids, the document stands alone and meets the long-run topics.
        """
        cdef int g, shift
        cdef float mass
        self.previous = previous if strengths != NULL and strengths.size > 1 else NULL
        self.word_dependency = 0
        for g in range(GRID):
            self.masses[g] = self.link.alpha_mass
        if strengths == NULL:
            return
        believe_prior(strengths, self.previous != NULL, &self.topic_belief)
        believe_prior(word_weights, True, &self.word_belief)
        self.word_dependency = posterior_mean(word_weights, &self.word_belief)
        if self.previous:
            self.link.shifts(previous, self.all_shifts)
            for shift in range(self.link.num_shifts):
                mass = row_sum(self.all_shifts + shift * self.tables.width, self.tables.width)
                for g in range(GRID):
                    self.masses[g] += self.link.coefficients[shift][g] * mass

    cdef void blend_priors(self, const double* posterior, int first) noexcept nogil:
        """Set `all_prior` so that the mixture it leads to is the posterior mean of the mixtures under each λ.

        With a[g] the prior that the link offers for the g-th λ, and n the document's length:

            prior = Σ_g pull[g] a[g] / Σ_g pull[g],   pull[g] = posterior[g] / (Σ_k a[g, k] + n),   for g >= `first`
        """
        cdef double pulls[GRID]
        cdef double total = 0, coefficient
        cdef int g, shift, width = self.tables.width
        cdef const lanes* alpha = self.link.alpha
        cdef const lanes* source = alpha
        cdef const lanes* shifts
        cdef lanes* prior = self.all_prior
        cdef float weight, floor
        if self.previous == NULL:
            copy(prior, alpha, width)
            return
        for g in range(first, GRID):
            pulls[g] = posterior[g] / (self.masses[g] + self.length)
            total += pulls[g]
        for shift in range(self.link.num_shifts):
            coefficient = 0
            for g in range(first, GRID):
                coefficient += pulls[g] * self.link.coefficients[shift][g]
            shifts, weight = self.all_shifts + shift * width, coefficient / total
            floor = 1e-4 if shift + 1 == self.link.num_shifts else -1e30  # Only the finished sum must be positive.
            for g in range(width):
                prior[g] = larger(source[g] + shifts[g] * weight, alpha[g] * floor)
            source = prior

    cdef void load(self, Document doc, uint64_t random, bint known_only) noexcept nogil:
        """Start on a document, after `expect`: choose its topics, and find each word's probability under each."""
        cdef int i
        cdef float count, length = 0, unknown = 0
        self.doc, self.random, self.length = doc, random, 0
        self.refresh()
        if doc.topics:
            self.blend_priors(self.topic_belief.prior, 0)
            choose_topics(self)
        self.select(doc.topics, doc.width, recent_width(&doc), self.word_dependency)
        self.gather(doc.entries, doc.size, doc.width, doc.resp, self.probabilities, True)
        for i in range(doc.size):
            count = doc.entries[i].count
            if not self.tables.knows(self.tables.row_of(doc.entries[i].id)):
                unknown += count
                count = 0 if known_only else count
            doc.types[i] = WordType(count, 0, 0, UNASSIGNED)
            length += count
        self.length, self.unknown = length, unknown
        copy(self.prior, self.narrow(self.link.alpha), doc.width)
        copy(self.weights, self.prior, doc.width)

    cdef void adopt_prior(self) noexcept nogil:
        """Replace the prior with `all_prior`, and keep the assignments."""
        cdef const lanes* prior = self.narrow(self.all_prior)
        cdef int j
        for j in range(self.doc.width):
            self.weights[j] = self.weights[j] - self.prior[j] + prior[j]
            self.prior[j] = prior[j]

    cdef void count_topics(self) noexcept nogil:
        """Set `all_counts` from the assignments."""
        clear(self.all_counts, self.tables.width)
        self.add_counts(self.all_counts, INFINITY)

    cdef inline void add_counts(self, lanes* row, float most) noexcept nogil:
        """Add the document's topic counts, each cut to `most`, to a row over every topic."""
        cdef int j
        for j in range(self.doc.width):
            self.counts[j] = smaller(larger(self.weights[j] - self.prior[j], splat(0)), splat(most))
        add_at(row, self.doc.topics, self.counts, 1, self.doc.width)

    cdef void add_mixture(self, float* mixture, float weight) noexcept nogil:
        """Add `weight` times E[θ] = (prior + counts) / Σ(prior + counts), after `count_topics`."""
        cdef int k, width = self.tables.width
        weight /= row_sum(self.all_prior, width) + row_sum(self.all_counts, width)
        for k in range(self.tables.num_topics):
            mixture[k] += weight * (floats(self.all_prior)[k] + floats(self.all_counts)[k])

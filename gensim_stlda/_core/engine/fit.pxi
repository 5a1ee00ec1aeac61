# Inference for one document. It reads the tables and writes only its own scratch.

cdef enum:
    RACE_STARTS = 4096
    MIN_SHORTLIST = 32
    MAX_SHORTLIST = 128   # No document is fitted against more topics than this.
    SHORTLIST_LANES = MAX_SHORTLIST / LANES
    RECENT_SHORTLIST = 16
    SHORT_DOCUMENT = 14   # In word types, as are the next two.
    MEDIUM_DOCUMENT = 32
    LONG_DOCUMENT = 128
    LOOK_AHEAD = 4        # Words between asking for a row and using it.
    NOT_HELD = -2
    HELD_SOFTLY = -1

# The largest of weight / Exp(1) picks a topic in proportion to its weight, with no running sum to wait for.
cdef float RACE[RACE_STARTS + TAG_MASK + 1]


cdef void draw_race() noexcept:
    cdef uint64_t state = 0
    cdef int i, other
    for i in range(RACE_STARTS):
        other = next_random(&state) % (i + 1)
        RACE[i] = RACE[other]
        RACE[other] = -1 / log((i + 0.5) / RACE_STARTS)
    for i in range(RACE_STARTS, RACE_STARTS + TAG_MASK + 1):
        RACE[i] = RACE[i % RACE_STARTS]


draw_race()


cdef inline int shortlist_width(int size, int width) noexcept nogil:
    """The width of the rows for a document of `size` word types, in a model whose rows have `width`."""
    if width * LANES <= MAX_SHORTLIST:
        return width
    return (MIN_SHORTLIST if size <= 64 else 64 if size <= 256 else MAX_SHORTLIST) // LANES


cdef struct Token:
    # One word type of the document.
    float count
    float held    # How much of its count is in the weights now.
    float scale   # What makes its row of shares sum to 1.
    int topic     # Its drawn topic, or NOT_HELD, or HELD_SOFTLY if its shares are in the weights.


cdef struct Evidence:
    # A word's chance given the words before it, up to the prior's total.
    float count
    float seen          # The weight of those words.
    float per_current   # Its reciprocal under α and the current topics.
    float of_alpha      # The share of that chance which comes from α, not from those words.
    float long_run      # Under α and the long-run topics.
    float[GRID] shifts  # What each of the link's rows adds to the current chance.


cdef struct Draft:
    # A fitted document, ready to commit.
    const Entry* entries
    int size, width
    int* topics      # The shortlist, or NULL for every topic.
    lanes* shares    # One row for each word type.
    Token* tokens


cdef inline Shares shares_of(const Draft* draft, int i) noexcept nogil:
    return Shares(draft.shares + i * draft.width, draft.tokens[i].scale, draft.topics, draft.width)


cdef inline int recent_width(const Draft* draft) noexcept nogil:
    """Only the head of a document's shortlist meets the recent table, where every topic costs a cache miss."""
    return min(draft.width, RECENT_SHORTLIST // LANES) if draft.topics and draft.size else draft.width


@cython.final
cdef class Fit:
    cdef Tables tables
    cdef Link link
    cdef Scratch row_space, word_space
    cdef Draft draft
    cdef uint64_t random
    cdef float length, unknown

    # Rows over every topic.
    cdef Scales all_scales
    cdef lanes* all_shifts
    cdef lanes* all_prior
    cdef lanes* all_counts
    # Rows over the shortlist.
    cdef Scales scales, scale_space
    cdef lanes* shift_space
    cdef lanes* prior
    cdef lanes* weights  # The prior plus the document's topic counts.
    cdef lanes* spare
    # For each word type.
    cdef lanes* chances
    cdef lanes* spare_shares
    cdef Token* spare_tokens
    cdef Evidence* evidence
    cdef int* order  # The words that occur once, then the others.
    cdef int num_singles

    cdef const lanes* previous
    cdef double masses[GRID]  # The total of each λ's prior.
    cdef Belief topic_belief, word_belief
    cdef float word_dependency
    cdef char padding[64]  # Another thread's fit may be next in memory.

    def __init__(self, Tables tables, Link link):
        self.tables, self.link = tables, link
        self.row_space, self.word_space = Scratch(), Scratch()
        cdef int width = tables.width
        cdef lanes* rows = <lanes*>self.row_space.reserve((11 + 2 * GRID) * width * sizeof(lanes))
        self.all_scales = Scales(rows, rows + width, NULL, NULL, 0)
        self.scale_space = Scales(rows + 2 * width, rows + 3 * width, rows + 4 * width, rows + 5 * width, 0)
        self.scales = self.scale_space
        self.all_prior, self.all_counts = rows + 6 * width, rows + 7 * width
        self.prior, self.weights, self.spare = rows + 8 * width, rows + 9 * width, rows + 10 * width
        self.all_shifts, self.shift_space = rows + 11 * width, rows + (11 + GRID) * width

    cdef int reserve(self, Py_ssize_t size) except -1:
        cdef Py_ssize_t cells = size * shortlist_width(size, self.tables.width)
        self.chances = <lanes*>self.word_space.reserve(
            2 * cells * sizeof(lanes) + size * (sizeof(Evidence) + sizeof(Token) + sizeof(int))
        )
        self.spare_shares = self.chances + cells
        self.evidence = <Evidence*>(self.spare_shares + cells)
        self.spare_tokens = <Token*>(self.evidence + size)
        self.order = <int*>(self.spare_tokens + size)
        return 0

    cdef inline const lanes* narrow(self, const lanes* row, lanes* space) noexcept nogil:
        """A row over every topic, as a row over the shortlist."""
        return pick(row, self.draft.topics, self.draft.width, space)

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
        """Set `all_prior` so that the mixture it leads to is the posterior mean of the mixtures under each λ."""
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
            floor = 1e-4 if shift + 1 == self.link.num_shifts else -1e30
            for g in range(width):
                prior[g] = larger(source[g] + shifts[g] * weight, alpha[g] * floor)
            source = prior

    cdef inline const lanes* next_race(self) noexcept nogil:
        return <lanes*>(RACE + next_random(&self.random) % RACE_STARTS)

    cdef void load(self, Draft draft, uint64_t random, bint known_only) noexcept nogil:
        """Take on a document, after `expect`: find each of its words' chance under each topic."""
        cdef int i
        cdef float count, length = 0, unknown = 0
        self.draft, self.random, self.length = draft, random, 0
        self.tables.long_run_scales(&self.all_scales)
        if draft.topics:
            self.blend_priors(self.topic_belief.prior, 0)
            choose_topics(self)
        self.narrow_scales()
        self.gather(draft.entries, draft.size, draft.width, draft.shares, self.chances, True)
        for i in range(draft.size):
            count = draft.entries[i].count
            if not self.tables.knows(self.tables.row_of(draft.entries[i].id)):
                unknown += count
                count = 0 if known_only else count
            draft.tokens[i] = Token(count, 0, 0, NOT_HELD)
            length += count
        self.length, self.unknown = length, unknown
        copy(self.prior, self.narrow(self.link.alpha, self.spare), draft.width)
        copy(self.weights, self.prior, draft.width)

    cdef void narrow_scales(self) noexcept nogil:
        self.scales.of_counts = <lanes*>self.narrow(self.all_scales.of_counts, self.scale_space.of_counts)
        self.scales.of_eta = <lanes*>self.narrow(self.all_scales.of_eta, self.scale_space.of_eta)
        if self.word_dependency:
            self.tables.recent_scales(&self.scales, self.draft.topics, self.draft.width, self.word_dependency)

    cdef inline void gather(
        self, const Entry* entries, int size, int width, lanes* long_run, lanes* current, bint scattered
    ) noexcept nogil:
        """Write each word's chance under each current topic and, where those differ, under each long-run one."""
        # Writing a row could change any field, as far as the compiler knows, so these are read once.
        cdef int i, j, head = recent_width(&self.draft) if self.word_dependency else 0
        cdef Py_ssize_t row, stride = self.tables.width
        cdef Py_ssize_t terms = self.tables.clock.terms, seeded = self.tables.num_seeded
        cdef const int* topics = self.draft.topics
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
            eta, source = words[row].eta + eta_per_count * count, pick(table + row * stride, topics, width, self.spare)
            for j in range(width):
                long_run[j] = source[j] * count * scales.of_counts[j] + scales.of_eta[j] * eta
            if row < seeded:
                source = pick(self.tables.seeds + row * stride, topics, width, self.spare)
                for j in range(width):
                    long_run[j] = long_run[j] + source[j] * scales.of_counts[j]
            if head:
                self.add_recent_use(row, long_run, current, scales, head)
            long_run, current = long_run + width, current + width

    cdef inline void add_recent_use(
        self, Py_ssize_t row, const lanes* long_run, lanes* current, Scales scales, int head
    ) noexcept nogil:
        cdef float fade = self.tables.fade(row)
        cdef int j, width = self.draft.width
        head = head if fade else 0
        cdef const lanes* recent = self.tables.recent + row * self.tables.width
        recent = pick(recent, self.draft.topics, head, self.spare)
        for j in range(head):
            current[j] = long_run[j] * scales.kept[j] + recent[j] * fade * scales.of_recent[j]
        for j in range(head, width):
            current[j] = long_run[j] * scales.kept[j]

    cdef void adopt_prior(self) noexcept nogil:
        """Go on under `all_prior`."""
        cdef const lanes* prior = self.narrow(self.all_prior, self.spare)
        cdef int j
        for j in range(self.draft.width):
            self.weights[j] = self.weights[j] - self.prior[j] + prior[j]
            self.prior[j] = prior[j]

    cdef void count_topics(self) noexcept nogil:
        """Set `all_counts` from the assignments."""
        clear(self.all_counts, self.tables.width)
        self.add_counts(self.all_counts, INFINITY)

    cdef inline void add_counts(self, lanes* row, float most) noexcept nogil:
        cdef int j
        for j in range(self.draft.width):
            self.spare[j] = smaller(larger(self.weights[j] - self.prior[j], splat(0)), splat(most))
        add_at(row, self.draft.topics, self.spare, 1, self.draft.width)

    cdef void add_mixture(self, float* mixture, float weight) noexcept nogil:
        cdef int k, width = self.tables.width
        weight /= row_sum(self.all_prior, width) + row_sum(self.all_counts, width)
        for k in range(self.tables.num_topics):
            mixture[k] += weight * (floats(self.all_prior)[k] + floats(self.all_counts)[k])

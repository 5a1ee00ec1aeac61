# The two word-major tables of topics, borrowed from `State`. docs/models.md has the equations.

cdef struct Word:
    double count      # Occurrences, in count units.
    double weight     # The same, with later ones weighing more, in weight units.
    long long stamp   # The document at which the word's recent row was last at face value.
    float period      # Occurrences since the history's last period closed.
    float eta


cdef struct Clock:
    long long documents  # Learned in stream order.
    long long counted    # Added to the words' counts. A first pass counts, and a last pass is in order.
    long long visits     # By any pass.
    long long due        # The visit at which `State` wants control back.
    long long terms
    double mean_size     # Word types per document, lately.
    double eta_total
    double count_unit    # What one occurrence adds now. Growing the unit fades the past without touching it.
    double weight_unit


cdef struct Scales:
    # Rows over topics that turn a word's table rows into its chance under each topic.
    lanes* of_counts
    lanes* of_eta
    lanes* kept       # The share of the long-run chance that stays in the current one.
    lanes* of_recent


cdef enum:
    FADE_STEPS = 2560  # A recent row older than this is empty.
    REBASE_AGE = 256

cdef double RECENT_HALF_LIFE = T[0]
cdef float RECENT_PRIOR = T[1]      # Tokens' worth of the long-run topic in each recent one.
cdef double MEMORY_START = T[2]     # A word's shares average the last 1/MEMORY_RATIO of the stream, or thereabouts.
cdef double MEMORY_RATIO = T[3]
cdef double MAX_REVISITS = T[4]     # Further passes must not lengthen that memory, or topics would freeze.
cdef double MIN_STEP = 2.0 ** -17   # Below this, float32 would round a step away.
cdef double EMPTY_TOPIC = 1e-3     # Tokens that even an empty topic is credited with.

EMPTY_TOPIC_TOKENS = EMPTY_TOPIC
SETTLED_DOCUMENTS_PER_TOPIC = 10

cdef float FADE[FADE_STEPS]
FADE[:] = [0.5 ** (age / RECENT_HALF_LIFE) for age in range(FADE_STEPS)]


def fades(ages):
    """What a recent row of each age is worth."""
    return np.where(ages < FADE_STEPS, np.asarray(<float[:FADE_STEPS]>FADE)[np.clip(ages, 0, FADE_STEPS - 1)], 0.0)


@cython.final
cdef class Tables:
    cdef object arrays
    cdef int num_topics, width
    cdef Py_ssize_t capacity, num_seeded
    cdef lanes* long_run  # Each word's shares of the topics. They sum to 1.
    cdef lanes* recent    # Each word's fading counts.
    cdef lanes* seeds     # A prior for each word and topic, if the user gave one.
    cdef Word* words
    cdef double* totals
    cdef double* recent_totals
    cdef double* seed_totals
    cdef double* usage    # How many documents have used each topic lately.
    cdef Clock* clock
    cdef double eta_per_count, new_eta, forgetting

    def __init__(self, state):
        cdef float[:, ::1] long_run = state.long_run, recent = state.recent, seeds = state.seeds
        cdef double[:, ::1] totals = state.totals
        cdef Word[::1] words = state.words
        cdef Clock[::1] clock = state.clock
        self.arrays = long_run, recent, seeds, totals, words, clock
        self.num_topics, self.width = state.num_topics, long_run.shape[1] // LANES
        self.capacity, self.num_seeded = words.shape[0], seeds.shape[0]
        self.long_run, self.recent = <lanes*>&long_run[0, 0], <lanes*>&recent[0, 0]
        self.seeds = <lanes*>&seeds[0, 0] if self.num_seeded else NULL
        self.totals, self.recent_totals, self.seed_totals = &totals[0, 0], &totals[1, 0], &totals[2, 0]
        self.usage, self.words, self.clock = &totals[3, 0], &words[0], &clock[0]
        self.eta_per_count, self.new_eta = state.eta_per_count, state.new_eta
        self.forgetting = exp2(1.0 / (state.settings.half_life or INFINITY))

    cdef inline Py_ssize_t row_of(self, size_t word) noexcept nogil:
        """The row after the last word's is always blank, and stands for every word beyond."""
        return min(word, <size_t>self.clock.terms)

    cdef inline bint knows(self, Py_ssize_t row) noexcept nogil:
        return self.words[row].count > 0 or row < self.num_seeded

    cdef inline float fade(self, Py_ssize_t row) noexcept nogil:
        cdef unsigned long long age = self.clock.documents - self.words[row].stamp
        return FADE[age] if age < FADE_STEPS else 0

    cdef void long_run_scales(self, Scales* scales) noexcept nogil:
        cdef double per_unit = 1 / self.clock.count_unit
        cdef float* of_counts = floats(scales.of_counts)
        cdef float* of_eta = floats(scales.of_eta)
        cdef int k
        for k in range(self.num_topics):
            of_counts[k] = <float>(self.totals[k] * per_unit)
        cdef float tokens = row_sum(scales.of_counts, self.width)
        cdef float eta_total = self.clock.eta_total + self.eta_per_count * tokens + 1e-20
        # Our own prior is dealt to topics by their size, so that small topics do not attract every rare word.
        cdef float by_size = 1 / (tokens + EMPTY_TOPIC * self.num_topics) if self.eta_per_count else 0
        cdef float evenly = EMPTY_TOPIC * by_size if self.eta_per_count else 1
        cdef float share
        for k in range(self.num_topics):
            share = of_counts[k] * by_size + evenly
            of_counts[k] = 1 / (of_counts[k] + eta_total * share + <float>self.seed_totals[k])
            of_eta[k] = of_counts[k] * share

    cdef void recent_scales(self, Scales* scales, float word_dependency) noexcept nogil:
        cdef float* kept = floats(scales.kept)
        cdef float* of_recent = floats(scales.of_recent)
        cdef int k
        for k in range(self.num_topics):
            of_recent[k] = word_dependency / (<float>self.recent_totals[k] + RECENT_PRIOR)
            kept[k] = 1 - word_dependency + of_recent[k] * RECENT_PRIOR

    cdef void admit(self, const Entry* entries, int size, long long visit) noexcept nogil:
        """Note a document's size, and let the vocabulary reach its last word."""
        cdef Clock* clock = self.clock
        clock.mean_size += (size - clock.mean_size) / (min(visit, 10000) + 1)
        if entries[size - 1].id >= clock.terms:
            clock.eta_total += (entries[size - 1].id + 1 - clock.terms) * self.new_eta
            clock.terms = entries[size - 1].id + 1

    cdef inline void add_long_run(
        self, Entry entry, const lanes* shares, float scale, bint counting, lanes* change
    ) noexcept nogil:
        """Move a word's shares towards `shares * scale`, and add what that does to the totals to `change`."""
        cdef Word* word = self.words + entry.id
        cdef lanes* row = self.long_run + <Py_ssize_t>entry.id * self.width
        cdef double weight = entry.count * self.clock.weight_unit
        word.weight = min(word.weight + weight, max(weight, self.clock.weight_unit) / MIN_STEP)
        cdef float step = weight / word.weight
        cdef float before = word.count / self.clock.count_unit, added = entry.count if counting else 0
        word.count += added * self.clock.count_unit
        cdef lanes old, new
        cdef int j, width = self.width
        for j in range(width):
            old = row[j]
            new = old + (shares[j] * scale - old) * step
            row[j] = new
            change[j] = change[j] + (new - old) * before + new * added

    cdef inline float face_value(self, Py_ssize_t row) noexcept nogil:
        """What one occurrence adds to this word's recent row now."""
        if self.clock.documents - self.words[row].stamp >= REBASE_AGE:
            multiply(self.recent + row * self.width, self.fade(row), self.width)
            self.words[row].stamp = self.clock.documents
        return 1 / self.fade(row)

    cdef void add_totals(self, lanes* change, lanes* recent_change, lanes* usage) noexcept nogil:
        cdef double unit = self.clock.count_unit
        cdef int k
        for k in range(self.num_topics):
            self.totals[k] = max(self.totals[k] + floats(change)[k] * unit, 0)
        for k in range(self.num_topics):
            self.recent_totals[k] += floats(recent_change)[k]
        for k in range(self.num_topics):
            self.usage[k] += floats(usage)[k]
        clear(change, self.width)
        clear(recent_change, self.width)
        clear(usage, self.width)

    cdef inline double age(self) noexcept nogil:
        return min(self.clock.visits, MAX_REVISITS * self.clock.counted)

    cdef void tick(self, int documents, bint counting, bint in_order) noexcept nogil:
        """Let these documents' time pass."""
        cdef Clock* clock = self.clock
        cdef double fade = FADE[documents] if documents < FADE_STEPS else 0
        cdef int k
        for k in range(documents):
            clock.weight_unit *= max(1 + (MEMORY_RATIO if in_order and counting else T[26] if in_order else T[25]) / (self.age() + T[27] + MEMORY_START / clock.mean_size), self.forgetting)
            clock.visits += 1
            if counting:
                clock.counted += 1
                clock.count_unit *= self.forgetting
            if clock.weight_unit > 1e100:
                self.renew_units()
        if in_order:
            clock.documents += documents
            for k in range(self.num_topics):
                self.recent_totals[k] *= fade

    cdef void renew_units(self) noexcept nogil:
        """Bring the units back to 1 long before they overflow: at most once in 300 half-lives."""
        cdef Clock* clock = self.clock
        cdef Py_ssize_t i
        for i in range(clock.terms):
            self.words[i].count /= clock.count_unit
            self.words[i].weight /= clock.weight_unit
        for i in range(self.num_topics):
            self.totals[i] /= clock.count_unit
        clock.count_unit = clock.weight_unit = 1

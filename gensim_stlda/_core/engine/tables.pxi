# The two word-major tables of topics, borrowed from `State`. docs/models.md has the equations.

cdef struct Word:
    double count      # Occurrences, in count units.
    double weight     # The same, with later ones weighing more, in weight units.
    long long stamp   # The last document that wrote the word's recent row.
    float period      # Occurrences since the history's last period closed.
    float eta


cdef struct Clock:
    long long documents  # Learned by a last pass.
    long long counted    # Added to the words' counts, by a first pass.
    long long visits     # By any pass.
    long long due_visit  # `State` wants control back at this visit, or at this document.
    long long due_document
    long long terms
    double mean_size     # Word types per document, lately.
    double eta_total
    double count_unit    # What one occurrence adds now. Growing the unit fades the past without touching it.
    double weight_unit


cdef struct Shares:
    # A word's shares of the topics in one document: `row * scale`, over `topics` or, for NULL, over every topic.
    const lanes* row
    float scale
    const int* topics
    int width


cdef struct Scales:
    # Rows over topics that turn a word's table rows into its chance under each topic.
    lanes* of_counts
    lanes* of_eta
    lanes* kept       # The share of the long-run chance that stays in the current one.
    lanes* of_recent
    float tokens      # In all the long-run topics.


cdef enum:
    # A recent row is in the units of the start of the epoch in which it was last written. An epoch later it is empty.
    EPOCH = 2048
    FADE_STEPS = 2 * EPOCH
    SETTLED = 10  # Documents per topic, after which topics are no longer mostly noise.

cdef double RECENT_HALF_LIFE = 200  # Documents.
cdef float RECENT_PRIOR = 15        # Tokens' worth of the long-run topic in each recent one.
cdef double MAX_REVISITS = 3.5      # Further passes must not lengthen the topics' memory, or they would freeze.
cdef double MAX_MEMORY = 2.0 ** 17  # Occurrences. Beyond this, float32 would round a step away.
cdef double EMPTY_TOPIC = 1e-3      # Tokens that even an empty topic is credited with.

EMPTY_TOPIC_TOKENS = EMPTY_TOPIC
RECENT_PRIOR_TOKENS = RECENT_PRIOR
SETTLED_DOCUMENTS_PER_TOPIC = SETTLED

cdef float FADE[FADE_STEPS]
FADE[:] = [0.5 ** (age / RECENT_HALF_LIFE) for age in range(FADE_STEPS)]


cdef inline float fade_of(unsigned long long now, unsigned long long stamp) noexcept nogil:
    return FADE[now - stamp + stamp % EPOCH] if now - stamp < EPOCH else 0


cdef inline void move_into(double* totals, lanes* change, double unit, const int* topics, int width) noexcept nogil:
    """Add a change to totals and blank it, at these topics or with NULL at all."""
    cdef int i, k
    for i in range(width * LANES):
        k = topics[i] if topics else i
        totals[k] += floats(change)[k] * unit
        floats(change)[k] = 0


def fades(long long now, const long long[:] stamps):
    """What recent rows with these stamps are worth now."""
    worth = np.empty(stamps.shape[0])
    cdef double[::1] out = worth
    cdef Py_ssize_t i
    for i in range(stamps.shape[0]):
        out[i] = fade_of(now, stamps[i])
    return worth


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
    cdef unsigned char* active  # Set for every word of the open period or the recent table, so they are found fast.
    cdef Clock* clock
    cdef double eta_per_count, new_eta, forgetting

    def __init__(self, state):
        cdef float[:, ::1] long_run = state.long_run, recent = state.recent, seeds = state.seeds
        cdef double[:, ::1] totals = state.totals
        cdef Word[::1] words = state.words
        cdef Clock[::1] clock = state.clock
        cdef unsigned char[::1] active = state.active
        self.arrays = long_run, recent, seeds, totals, words, clock, active
        self.num_topics, self.width = state.num_topics, long_run.shape[1] // LANES
        self.capacity, self.num_seeded = words.shape[0], seeds.shape[0]
        self.long_run, self.recent = <lanes*>&long_run[0, 0], <lanes*>&recent[0, 0]
        self.seeds = <lanes*>&seeds[0, 0] if self.num_seeded else NULL
        self.totals, self.recent_totals, self.seed_totals = &totals[0, 0], &totals[1, 0], &totals[2, 0]
        self.usage, self.words, self.clock, self.active = &totals[3, 0], &words[0], &clock[0], &active[0]
        self.eta_per_count, self.new_eta = state.eta_per_count, state.new_eta
        self.forgetting = exp2(1.0 / (state.settings.half_life or INFINITY))

    cdef inline Py_ssize_t row_of(self, size_t word) noexcept nogil:
        """The row after the last word's is always blank, and stands for every word beyond."""
        return min(word, <size_t>self.clock.terms)

    cdef inline bint knows(self, Py_ssize_t row) noexcept nogil:
        return self.words[row].count > 0 or row < self.num_seeded

    cdef inline float count_of(self, Py_ssize_t row) noexcept nogil:
        return self.words[row].count / self.clock.count_unit

    cdef inline float fade(self, Py_ssize_t row) noexcept nogil:
        return fade_of(self.clock.documents, self.words[row].stamp)

    cdef inline void prefetch_word(
        self, Py_ssize_t row, const int* topics, int recent_width, bint to_write
    ) noexcept nogil:
        """Ask for a word's rows: of the recent one, `recent_width` lanes of `topics`, or of every topic for NULL."""
        cdef int k
        prefetch_for(self.words + row, to_write)
        prefetch_row(self.long_run + row * self.width, self.width, to_write)
        if topics == NULL:
            prefetch_row(self.recent + row * self.width, recent_width, to_write)
        elif recent_width and self.fade(row):
            for k in range(recent_width * LANES):
                prefetch_for(floats(self.recent + row * self.width) + topics[k], to_write)

    cdef void long_run_scales(self, Scales* scales) noexcept nogil:
        cdef double per_unit = 1 / self.clock.count_unit
        cdef float* of_counts = floats(scales.of_counts)
        cdef float* of_eta = floats(scales.of_eta)
        cdef int k
        for k in range(self.width * LANES):
            of_counts[k] = <float>(self.totals[k] * per_unit)
        cdef float tokens = row_sum(scales.of_counts, self.width)
        scales.tokens = tokens
        cdef float eta_total = self.clock.eta_total + self.eta_per_count * tokens + 1e-20
        # Our own prior is dealt to topics by their size, so that small topics do not attract every rare word.
        cdef float by_size = 1 / (tokens + EMPTY_TOPIC * self.num_topics) if self.eta_per_count else 0
        cdef float evenly = EMPTY_TOPIC * by_size if self.eta_per_count else 1
        cdef float share
        for k in range(self.num_topics):
            share = of_counts[k] * by_size + evenly
            of_counts[k] = 1 / (of_counts[k] + eta_total * share + <float>self.seed_totals[k])
            of_eta[k] = of_counts[k] * share

    cdef void recent_scales(self, Scales* scales, const int* topics, int width, float word_dependency) noexcept nogil:
        cdef float* totals = floats(scales.of_recent)
        cdef int k
        if topics:
            for k in range(width * LANES):
                totals[k] = <float>self.recent_totals[topics[k]]
        else:
            for k in range(width * LANES):
                totals[k] = <float>self.recent_totals[k]
        for k in range(width):
            scales.of_recent[k] = splat(word_dependency) / (scales.of_recent[k] + RECENT_PRIOR)
            scales.kept[k] = splat(1 - word_dependency) + scales.of_recent[k] * RECENT_PRIOR

    cdef void admit(self, const Entry* entries, int size, long long visit) noexcept nogil:
        """Note a document's size, and let the vocabulary reach its last word."""
        cdef Clock* clock = self.clock
        clock.mean_size += (size - clock.mean_size) / (min(visit, 10000) + 1)
        if entries[size - 1].id >= clock.terms:
            clock.eta_total += (entries[size - 1].id + 1 - clock.terms) * self.new_eta
            clock.terms = entries[size - 1].id + 1

    cdef inline void add_long_run(
        self, Entry entry, Shares shares, bint counting, lanes* change, lanes* listed_change
    ) noexcept nogil:
        """Move a word's row towards these shares, and add what that does to the topics' totals to `change`.

        Shares over a shortlist add their own part to `listed_change`, which is over the same list.
        """
        cdef Word* word = self.words + entry.id
        cdef lanes* row = self.long_run + <Py_ssize_t>entry.id * self.width
        cdef double weight = entry.count * self.clock.weight_unit
        word.weight = min(word.weight + weight, max(weight, self.clock.weight_unit) * MAX_MEMORY)
        cdef float kept = 1 - weight / word.weight, step = 1 - kept
        cdef float before = self.count_of(entry.id), added = entry.count if counting else 0
        word.count += added * self.clock.count_unit
        cdef float taken = step * shares.scale, of_old = added * kept - before * step, of_new = taken * (before + added)
        cdef lanes old, new
        cdef int j, width = self.width
        if shares.topics:
            for j in range(width):
                old = row[j]
                row[j] = old * kept
                change[j] = change[j] + old * of_old
            add_at(row, shares.topics, shares.row, taken, shares.width)
            add_scaled(listed_change, shares.row, of_new, shares.width)
        else:
            for j in range(width):
                old, new = row[j], shares.row[j]
                row[j] = old * kept + new * taken
                change[j] = change[j] + old * of_old + new * of_new

    cdef inline void add_to_period(self, Entry entry) noexcept nogil:
        if not self.words[entry.id].period:
            self.active[entry.id] = True
        self.words[entry.id].period += entry.count

    cdef inline void add_recent(self, Entry entry, Shares shares, lanes* listed_change) noexcept nogil:
        cdef Word* word = self.words + entry.id
        cdef lanes* row = self.recent + <Py_ssize_t>entry.id * self.width
        cdef unsigned long long now = self.clock.documents
        cdef float face_value = 1 / FADE[now % EPOCH], count = entry.count * shares.scale
        if now // EPOCH != <unsigned long long>word.stamp // EPOCH:
            multiply(row, self.fade(entry.id) * face_value, self.width)
        word.stamp = now
        add_at(row, shares.topics, shares.row, count * face_value, shares.width)
        add_scaled(listed_change, shares.row, count, shares.width)

    cdef inline bint is_due(self) noexcept nogil:
        return self.clock.visits >= self.clock.due_visit or self.clock.documents >= self.clock.due_document

    cdef inline double age(self) noexcept nogil:
        return min(self.clock.visits, MAX_REVISITS * self.clock.counted)

    cdef void tick(self, int documents, bint first, bint last) noexcept nogil:
        """Let these documents' time pass."""
        cdef Clock* clock = self.clock
        cdef double fade = FADE[documents] if documents < FADE_STEPS else 0
        cdef int k
        # Weights grow as a power of the age, so that early, badly assigned documents fade. The passes that search
        # forget fastest, and the last of several averages.
        cdef double power = 3.5 if first and last else 2 if last else 8
        cdef double head_start = 20 + 6000 / clock.mean_size
        for k in range(documents):
            clock.weight_unit *= max(1 + power / (self.age() + head_start), self.forgetting)
            clock.visits += 1
            if first:
                clock.counted += 1
                clock.count_unit *= self.forgetting
            if clock.weight_unit > 1e100:
                self.renew_units()
        for k in range(self.num_topics):  # Rounding can take an emptied topic below 0.
            self.totals[k] = max(self.totals[k], 0)
        if last:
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

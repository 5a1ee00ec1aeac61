# The topics' sufficient statistics, which are `State`'s arrays, and the stochastic update that changes them.
#
# Both tables have a row for each word v and a column for each topic k:
#
#     long_run[v, k]   a running mean of v's responsibilities, so a row sums to 1.   N[v, k] = count[v] long_run[v, k]
#     recent[v, k]     R[v, k], topic counts that halve every RECENT_HALF_LIFE documents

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
    long long due_visit  # Maintenance falls due at this visit, or at this document.
    long long due_document
    long long terms
    double mean_size     # Word types per document, lately.
    double eta_total
    double count_unit    # What one occurrence adds now. Growing the unit fades the past without touching it.
    double weight_unit
    double longest       # The most tokens in a document so far.


cdef struct Responsibilities:
    # A word's responsibilities in one document: `row * scale`, over `topics` or, for NULL, over every topic.
    const lanes* row
    float scale
    const int* topics
    int width


cdef struct SeedWord:
    int id  # -1 while the dictionary lacks the word.
    int topic


cdef enum:  # The rows of `State.totals`.
    LONG_RUN_TOTALS, RECENT_TOTALS, SEED_TOTALS, USAGE


cdef enum:
    # Recent rows fade lazily. A row holds its counts as of the start of the epoch in which it was last written, and
    # is multiplied by FADE[documents since then] when it is read. A row that is an epoch old counts as empty.
    EPOCH = 2048
    FADE_STEPS = 2 * EPOCH

cdef double MAX_MEMORY = 2.0 ** 17  # In occurrences of a word. A smaller step would be lost to float32's rounding.

cdef float FADE[FADE_STEPS]
FADE[:] = [0.5 ** (age / tuning.RECENT_HALF_LIFE) for age in range(FADE_STEPS)]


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
    cdef lanes* long_run
    cdef lanes* recent
    cdef lanes* seeds  # A prior for each word and topic, if the user gave one.
    cdef const SeedWord* seed_words  # Sorted by id.
    cdef int num_seed_words
    cdef lanes* dormancy  # For each topic, from 0 if it is in use to 1 if it is not.
    cdef Word* words
    cdef double* totals  # Σ_v N[v, k], in count units.
    cdef double* recent_totals  # Σ_v R[v, k].
    cdef double* seed_totals
    cdef double* usage  # How many documents have used each topic lately.
    cdef unsigned char* active  # Set for every word of the open period or the recent table, so they are found fast.
    cdef Clock* clock
    cdef double eta_per_count, new_eta, forgetting

    def __init__(self, state):
        cdef float[:, ::1] long_run = state.long_run, recent = state.recent, seeds = state.seeds
        cdef double[:, ::1] totals = state.totals
        cdef Word[::1] words = state.words
        cdef Clock[::1] clock = state.clock
        cdef unsigned char[::1] active = state.active
        cdef float[::1] dormancy = state.dormancy
        cdef int[:, ::1] seed_words = state.steering.pairs(state.num_topics)
        self.arrays = long_run, recent, seeds, totals, words, clock, active, dormancy, seed_words
        self.num_seed_words = seed_words.shape[0]
        self.seed_words = <SeedWord*>&seed_words[0, 0] if self.num_seed_words else NULL
        self.dormancy = <lanes*>&dormancy[0]
        self.num_topics, self.width = state.num_topics, long_run.shape[1] // LANES
        self.capacity, self.num_seeded = words.shape[0], seeds.shape[0]
        self.long_run, self.recent = <lanes*>&long_run[0, 0], <lanes*>&recent[0, 0]
        self.seeds = <lanes*>&seeds[0, 0] if self.num_seeded else NULL
        self.totals, self.recent_totals = &totals[<int>LONG_RUN_TOTALS, 0], &totals[<int>RECENT_TOTALS, 0]
        self.seed_totals, self.usage = &totals[<int>SEED_TOTALS, 0], &totals[<int>USAGE, 0]
        self.words, self.clock, self.active = &words[0], &clock[0], &active[0]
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

    cdef void admit(self, const Entry* entries, int size, long long visit) noexcept nogil:
        """Note a document's size, and let the vocabulary reach its last word."""
        cdef Clock* clock = self.clock
        cdef float tokens = 0
        cdef int i
        for i in range(size):
            tokens += entries[i].count
        clock.longest = max(clock.longest, tokens)
        clock.mean_size += (size - clock.mean_size) / (min(visit, tuning.MEAN_SIZE_DOCUMENTS) + 1)
        if entries[size - 1].id >= clock.terms:
            clock.eta_total += (entries[size - 1].id + 1 - clock.terms) * self.new_eta
            clock.terms = entries[size - 1].id + 1

    cdef inline void add_long_run(
        self, Entry entry, Responsibilities resp, bint counting, const lanes* spared, lanes* change,
        lanes* listed_change,
    ) noexcept nogil:
        """The stochastic update of one word v that occurs n times in a document, with responsibilities r:

            weight[v]   += n weight_unit
            ρ            = n weight_unit / weight[v]
            long_run[v]  = (1 - ρ) long_run[v] + ρ r
            count[v]    += n, if `counting`

        `tick` grows weight_unit, and so sets the schedule of the step size ρ. The change in N[v] is added to
        `change`, except that r's part goes to `listed_change` if r is over a shortlist.

        A step of n / count[v] would only add the new tokens. The rest of ρ reassigns old ones, which is wrong for a
        topic that the stream has left. So unless `spared` is NULL, topic k keeps `spared[k]` of what it would lose
        that way, and r gets that much less.
        """
        cdef Word* word = self.words + entry.id
        cdef lanes* row = self.long_run + <Py_ssize_t>entry.id * self.width
        cdef double weight = entry.count * self.clock.weight_unit
        word.weight = min(word.weight + weight, max(weight, self.clock.weight_unit) * MAX_MEMORY)
        cdef float kept = 1 - weight / word.weight, step = 1 - kept
        cdef float before = self.count_of(entry.id), added = entry.count if counting else 0
        word.count += added * self.clock.count_unit
        cdef float of_old = added * kept - before * step, of_back = max(-of_old, <float>0)
        cdef float reassigned = of_back / (before + added) if spared else 0
        cdef int j, width = self.width
        cdef float new_part = max(step - reassigned * dot(row, spared, width), <float>0) if spared else step
        cdef float taken = new_part * resp.scale, of_new = taken * (before + added)
        cdef lanes old, new, back
        if spared:
            for j in range(width):
                old, new = row[j], splat(0) if resp.topics else resp.row[j]
                back = old * spared[j]
                row[j] = old + (new * taken + back * reassigned - old * step)
                change[j] = change[j] + old * of_old + back * of_back + new * of_new
        elif resp.topics:
            for j in range(width):
                old = row[j]
                row[j] = old * kept
                change[j] = change[j] + old * of_old
        else:
            for j in range(width):
                old, new = row[j], resp.row[j]
                row[j] = old * kept + new * taken
                change[j] = change[j] + old * of_old + new * of_new
        if resp.topics:
            add_at(row, resp.topics, resp.row, taken, resp.width)
            add_scaled(listed_change, resp.row, of_new, resp.width)

    cdef inline void add_to_period(self, Entry entry) noexcept nogil:
        if not self.words[entry.id].period:
            self.active[entry.id] = True
        self.words[entry.id].period += entry.count

    cdef inline void add_recent(self, Entry entry, Responsibilities resp, lanes* listed_change) noexcept nogil:
        """R[v] += n r. The same is added to `listed_change`, which is over r's topics."""
        cdef Word* word = self.words + entry.id
        cdef lanes* row = self.recent + <Py_ssize_t>entry.id * self.width
        cdef unsigned long long now = self.clock.documents
        cdef float unfade = 1 / FADE[now % EPOCH], count = entry.count * resp.scale
        if now // EPOCH != <unsigned long long>word.stamp // EPOCH:
            multiply(row, self.fade(entry.id) * unfade, self.width)
        word.stamp = now
        add_at(row, resp.topics, resp.row, count * unfade, resp.width)
        add_scaled(listed_change, resp.row, count, resp.width)

    def update_dormancy(self):
        """dormancy = 1 - recent share / (DORMANT_BELOW long-run share), or 0 if that is negative."""
        cdef double recent = 0, long_run = 0, expected
        cdef int k
        for k in range(self.num_topics):
            recent, long_run = recent + self.recent_totals[k], long_run + self.totals[k]
        for k in range(self.num_topics):
            expected = tuning.DORMANT_BELOW * self.totals[k] / long_run * recent if long_run else 0
            floats(self.dormancy)[k] = 1 - self.recent_totals[k] / expected if self.recent_totals[k] < expected else 0

    cdef inline bint is_due(self) noexcept nogil:
        return self.clock.visits >= self.clock.due_visit or self.clock.documents >= self.clock.due_document

    cdef inline double age(self) noexcept nogil:
        return min(self.clock.visits, tuning.MAX_REVISITS * self.clock.counted)

    cdef void tick(self, int documents, bint first, bint last) noexcept nogil:
        """Advance the clock by these documents. Here is the step-size schedule: at age t,

            weight_unit *= 1 + power / (t + delay)

        So document t weighs about (t + delay)^power, and a word that occurs at a steady rate has the step size
        ρ ≈ (power + 1) / (t + delay). That is a Robbins-Monro schedule, in which early, badly assigned documents fade.
        A `half_life` puts a floor under the growth, and so under ρ.
        """
        cdef Clock* clock = self.clock
        cdef int k
        cdef double power = tuning.STEP_POWER_EARLY_PASS
        if last:
            power = tuning.STEP_POWER_ONLY_PASS if first else tuning.STEP_POWER_LAST_PASS
        cdef double delay = tuning.STEP_DELAY_DOCUMENTS + tuning.STEP_DELAY_WORD_TYPES / clock.mean_size
        for k in range(documents):
            clock.weight_unit *= max(1 + power / (self.age() + delay), self.forgetting)
            clock.visits += 1
            if first:
                clock.counted += 1
                clock.count_unit *= self.forgetting
            if clock.weight_unit > 1e100:
                self.renew_units()
        for k in range(self.num_topics):  # Rounding can take an emptied topic below 0.
            self.totals[k] = max(self.totals[k], 0)
        if last:
            self.advance_stream(documents)

    cdef inline void advance_stream(self, int documents) noexcept nogil:
        cdef double fade = FADE[documents] if documents < FADE_STEPS else 0
        cdef int k
        self.clock.documents += documents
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

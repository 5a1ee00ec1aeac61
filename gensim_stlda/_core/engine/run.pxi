# One thread's part of a block of documents: fit some of them, then commit some of the block's words.

cdef enum:
    RUN_DOCUMENTS = 256
    RUN_ENTRIES = 1536


cdef struct Task:
    # What a call asks for. Outputs are NULL unless wanted, and are indexed like the chunk.
    bint learning
    bint first, last, in_order  # As in `Pass`.
    const Entry* entries
    const Span* spans
    Py_ssize_t size
    float* links
    int sweeps
    float* mixtures
    Report* reports
    float* gammas
    float* word_counts


cdef struct Outcome:
    Draft draft
    int slot
    bint linked
    double[GRID] topic_posterior
    double[GRID] word_posterior


cdef struct Place:
    const Draft* draft
    int word


cdef inline int row_number(int slot) noexcept nogil:
    return slot if slot >= 0 else ~slot


@cython.final
cdef class Run:
    cdef Tables tables
    cdef Link link
    cdef Fit fit
    cdef Scratch row_space, draft_space
    cdef Grid* strengths
    cdef Grid* word_weights
    cdef const lanes* learning_alpha
    cdef uint64_t seed
    cdef Py_ssize_t first, stop, link_width
    cdef long long first_visit
    cdef int size  # The outcomes: one for each document that is not empty.
    cdef Outcome* outcomes
    cdef lanes* links_after
    cdef lanes* shares
    cdef Token* tokens
    cdef int* shortlists
    cdef Place* places  # The words to commit.
    cdef lanes* change
    cdef lanes* recent_change
    cdef lanes* usage
    cdef lanes* listed_change
    cdef lanes* spread  # A shortlisted word's shares, over every topic.
    cdef char padding[64]  # Another thread's run may be next in memory.

    def __init__(self, Tables tables, Link link, uint64_t seed):
        self.tables, self.link, self.seed = tables, link, seed
        self.fit = Fit(tables, link)
        self.link_width = link.state_rows * tables.width
        self.row_space, self.draft_space = Scratch(), Scratch()
        self.change = <lanes*>self.row_space.reserve(6 * tables.width * sizeof(lanes))
        self.recent_change, self.usage = self.change + tables.width, self.change + 2 * tables.width
        self.spread, self.listed_change = self.change + 3 * tables.width, self.change + 4 * tables.width

    cdef int reserve(self, Py_ssize_t documents, Py_ssize_t entries, Py_ssize_t longest) except -1:
        cdef Py_ssize_t cells = entries * shortlist_width(longest, self.tables.width)
        self.fit.reserve(longest)
        self.shares = <lanes*>self.draft_space.reserve(
            cells * sizeof(lanes) + entries * (sizeof(Token) + sizeof(Place))
            + documents * (self.link_width * sizeof(lanes) + sizeof(Outcome) + MAX_SHORTLIST * sizeof(int))
        )
        self.links_after = self.shares + cells
        self.outcomes = <Outcome*>(self.links_after + documents * self.link_width)
        self.places = <Place*>(self.outcomes + documents)
        self.shortlists = <int*>(self.places + entries)
        self.tokens = <Token*>(self.shortlists + documents * MAX_SHORTLIST)
        return 0

    cdef Draft next_draft(self, const Entry* entries, int size) noexcept nogil:
        """Space for a document, after that of the outcomes so far."""
        cdef int width = shortlist_width(size, self.tables.width)
        cdef int* topics = self.shortlists + self.size * MAX_SHORTLIST if width < self.tables.width else NULL
        if self.size == 0:
            return Draft(entries, size, width, topics, self.shares, self.tokens)
        cdef Draft* last = &self.outcomes[self.size - 1].draft
        return Draft(entries, size, width, topics, last.shares + last.size * last.width, last.tokens + last.size)

    cdef void fit_documents(self, const Task* task) noexcept nogil:
        cdef Py_ssize_t d
        cdef Draft draft
        cdef uint64_t random
        self.size = 0
        for d in range(self.first, self.stop):
            draft = self.next_draft(task.entries + task.spans[d].start, task.spans[d].size)
            # Draws depend on the seed and the document's number alone, so chunking cannot change them.
            random = self.seed + <uint64_t>(self.first_visit + self.size) * 0xD1342543DE82EF95ULL
            if task.in_order:
                self.follow(task, d, draft, random)
            else:
                self.fit.expect(NULL, NULL, NULL)
                self.fit.load(draft, random if task.learning else 0, not task.learning)
            if not (task.in_order or task.learning):
                self.read(task, d)
            elif draft.size:
                if task.learning:
                    self.assign_topics(task)
                self.outcomes[self.size].draft = draft
                self.size += 1

    cdef void read(self, const Task* task, Py_ssize_t d) noexcept nogil:
        """Fit a document on its own, for the calls shaped like gensim's."""
        cdef int i, k, num_topics = self.tables.num_topics
        cdef Draft draft = self.fit.draft
        cdef Shares shares
        cdef float* out = task.gammas + d * num_topics
        soften(self.fit, min(task.sweeps, 2 if draft.size <= 24 else 3))
        self.fit.count_topics()
        for k in range(num_topics):
            out[k] = floats(self.link.alpha)[k] + floats(self.fit.all_counts)[k]
        for i in range(draft.size if task.word_counts else 0):
            out = task.word_counts + (task.spans[d].start + i) * num_topics
            clear(self.spread, self.tables.width)
            shares = shares_of(&draft, i)
            add_at(self.spread, shares.topics, shares.row, draft.tokens[i].count * shares.scale, shares.width)
            memcpy(out, self.spread, num_topics * sizeof(float))

    cdef const lanes* previous_state(self, const Task* task, int slot) noexcept nogil:
        cdef int i
        if slot < 0:
            return NULL
        for i in range(self.size - 1, -1, -1):
            if self.outcomes[i].slot == slot:
                return self.links_after + i * self.link_width
        # A row is still blank while its key's first document is in another thread's hands.
        cdef const lanes* state = <lanes*>task.links + slot * self.link_width
        return state if floats(state)[0] > 0 else NULL

    cdef void follow(self, const Task* task, Py_ssize_t d, Draft draft, uint64_t random) noexcept nogil:
        """Fit a document in its place in the stream, report on it, and advance its key's link."""
        cdef Outcome* outcome = self.outcomes + self.size
        self.fit.expect(self.strengths, self.previous_state(task, task.spans[d].slot), self.word_weights)
        self.fit.load(draft, random if task.learning else 0, False)
        cdef double gain = weigh(self.fit, self.word_weights, task.reports != NULL)
        if task.reports:
            task.reports[d] = report_on(self.fit, self.strengths, self.word_weights, gain)
        self.fit.blend_priors(self.fit.topic_belief.posterior, 0)
        self.fit.adopt_prior()
        soften(self.fit, 1)
        if task.mixtures:
            add_polished_mixture(self.fit, task.mixtures + d * self.tables.num_topics)
        self.fit.count_topics()
        if draft.size == 0:
            return
        outcome.slot, outcome.linked = row_number(task.spans[d].slot), self.fit.previous != NULL
        memcpy(outcome.topic_posterior, self.fit.topic_belief.posterior, sizeof(outcome.topic_posterior))
        memcpy(outcome.word_posterior, self.fit.word_belief.posterior, sizeof(outcome.word_posterior))
        self.link.advance(
            self.fit.previous, outcome.topic_posterior, self.fit.all_prior, self.fit.all_counts,
            self.links_after + self.size * self.link_width,
        )

    cdef void assign_topics(self, const Task* task) noexcept nogil:
        """Settle the shares that will be committed. Draws keep topics from blurring into each other."""
        cdef int j, width = self.tables.width, size = self.fit.draft.size
        cdef float per_topic = (self.first_visit + self.size) / <float>self.tables.num_topics
        cdef lanes* prior = self.fit.all_prior
        # The link helps to place a document seen for the first time, once the topics are more than noise.
        cdef float trust = min(per_topic / SETTLED, 1) if task.in_order and task.first else 0
        cdef const lanes* alpha = self.link.alpha
        cdef const lanes* learning_alpha = self.learning_alpha
        for j in range(width):
            prior[j] = learning_alpha[j] + larger(prior[j] - alpha[j], splat(0)) * trust
        self.fit.adopt_prior()
        cdef const lanes* odds = follow_seeds(self.fit) if self.tables.num_seeded else self.fit.scales.of_counts
        if per_topic < 2:
            favour_a_topic(self.fit, odds)
        if size <= SHORT_DOCUMENT:
            # A few words' soft shares average over readings that exclude each other. A fresh chain picks one.
            forget_assignments(self.fit)
            sample(self.fit, 3)
        elif task.in_order:
            sample(self.fit, 2)
        else:
            # A soft start makes topics more coherent, but slows them in first telling themselves apart.
            soften(self.fit, (size > LONG_DOCUMENT) + (not task.first))
            sample(self.fit, 2 if size > LONG_DOCUMENT else 3)
        self.fit.add_counts(self.usage, 1)

    cdef void commit(self, const Task* task, unsigned shard, unsigned shards) noexcept nogil:
        """Add the fitted documents' shares to the tables, for the words of one shard."""
        cdef const Draft* draft
        cdef int d, i, size = 0
        for d in range(self.size):
            draft = &self.outcomes[d].draft
            for i in range(draft.size):
                self.places[size] = Place(draft, i)
                size += shard_of(draft.entries[i].id, shards) == shard
        cdef bint cached = shards == 1 and size <= LONG_DOCUMENT and (self.fit.word_dependency or not task.in_order)
        cdef int ahead = size if cached else 0
        for i in range(size):
            while ahead < min(i + 2 * LOOK_AHEAD, size):
                self.prefetch_place(self.places[ahead], task.in_order)
                ahead += 1
            self.commit_word(task, self.places[i], i + 1 == size or self.places[i + 1].draft != self.places[i].draft)

    cdef inline void prefetch_place(self, Place place, bint in_order) noexcept nogil:
        cdef const Draft* draft = place.draft
        prefetch_row(shares_of(draft, place.word).row, draft.width, False)
        self.tables.prefetch_word(draft.entries[place.word].id, draft.topics, recent_width(draft) * in_order, True)

    cdef inline void commit_word(self, const Task* task, Place place, bint last) noexcept nogil:
        """A shortlist's changes are summed over the list, and scattered to the totals after the `last` word."""
        cdef const Draft* draft = place.draft
        cdef Shares shares = shares_of(draft, place.word)
        cdef lanes* listed_recent = self.listed_change + draft.width if draft.topics else self.recent_change
        self.tables.add_long_run(draft.entries[place.word], shares, task.first, self.change, self.listed_change)
        if task.last:
            self.tables.add_to_period(draft.entries[place.word])
        if task.in_order:
            shares.width = recent_width(draft)
            self.tables.add_recent(draft.entries[place.word], shares, listed_recent)
        if draft.topics and last:
            add_at(self.change, draft.topics, self.listed_change, 1, draft.width)
            add_at(self.recent_change, draft.topics, listed_recent, 1, recent_width(draft))
            clear(self.listed_change, 2 * draft.width)

    cdef inline void add_totals(self) noexcept nogil:
        cdef const int* topics = self.outcomes.draft.topics if self.size == 1 else NULL
        cdef int width = self.outcomes.draft.width if topics else self.tables.width
        move_into(self.tables.totals, self.change, self.tables.clock.count_unit, NULL, self.tables.width)
        move_into(self.tables.recent_totals, self.recent_change, 1, topics, width)
        move_into(self.tables.usage, self.usage, 1, topics, width)

    cdef void finish(self, const Task* task) noexcept nogil:
        """Pass on what cannot be split by word: the totals, the keys' states, the grids' priors and the time."""
        cdef int i
        cdef Outcome* outcome
        if task.learning:
            self.add_totals()
        for i in range(self.size if task.in_order else 0):
            outcome = self.outcomes + i
            if i + 1 == self.size or outcome[1].slot != outcome.slot:
                copy(
                    <lanes*>task.links + outcome.slot * self.link_width, self.links_after + i * self.link_width,
                    self.link_width,
                )
            if task.learning:
                learn_prior(self.word_weights, outcome.word_posterior, self.tables.clock.documents + i)
                if outcome.linked:
                    learn_prior(self.strengths, outcome.topic_posterior, self.tables.clock.documents + i)


cdef inline unsigned shard_of(int word, unsigned shards) noexcept nogil:
    """Pairs of words share a cache line of `Word`s, so they share a shard."""
    return (<uint64_t>(<unsigned>(word >> 1) * 2654435769U) * shards) >> 32

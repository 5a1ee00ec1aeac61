# One thread's part of a block of documents: fit some of them, then commit some of the block's words.

cdef enum:
    # The most that one worker takes of a block, so that its responsibilities stay in the cache.
    BLOCK_DOCUMENTS = 256
    BLOCK_ENTRIES = 1536
    CACHED_ENTRIES = 128  # Up to this many words' rows are still in the cache when they are committed.


cdef struct Task:
    # What a call asks for. Outputs are NULL unless wanted, and are indexed like the chunk.
    bint learning
    Pass kind
    bint watching  # For new themes and floods, which only a single pass does.
    const lanes* spared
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
    # A fitted document, until its block is finished.
    Document doc
    int slot
    bint linked
    double[GRID] topic_posterior
    double[GRID] word_posterior


cdef struct Place:
    # One word type of a fitted document.
    const Document* doc
    int word


cdef inline int row_number(int slot) noexcept nogil:
    return slot if slot >= 0 else ~slot


@cython.final
cdef class Worker:
    cdef Tables tables
    cdef Window window
    cdef Link link
    cdef Fit fit
    cdef Rows rows
    cdef Scratch document_space
    cdef Grid* strengths
    cdef Grid* word_weights
    cdef const lanes* learning_alpha
    cdef uint64_t seed
    cdef Py_ssize_t first, stop, link_width
    cdef long long first_visit
    cdef int size  # The outcomes: one for each document that is not empty.
    cdef Outcome* outcomes
    cdef lanes* links_after
    cdef lanes* resp
    cdef WordType* types
    cdef float* predicted
    cdef int* shortlists
    cdef Place* places  # The words to commit.
    # What this block adds to the totals: over every topic, and over the shortlist of the document being committed.
    cdef lanes* change
    cdef lanes* recent_change
    cdef lanes* usage
    cdef lanes* listed_change
    cdef lanes* listed_recent_change
    cdef lanes* spread  # A shortlisted word's responsibilities, over every topic.
    cdef char padding[64]  # Another thread's worker may be next in memory.

    def __init__(self, Tables tables, Window window, Link link, uint64_t seed):
        self.tables, self.window, self.link, self.seed = tables, window, link, seed
        self.fit = Fit(tables, link)
        self.link_width = link.state_rows * tables.width
        self.rows, self.document_space = Rows(), Scratch()
        self.change, self.recent_change = self.rows.zeros(tables.width), self.rows.zeros(tables.width)
        self.listed_change, self.listed_recent_change = self.rows.zeros(tables.width), self.rows.zeros(tables.width)
        self.usage, self.spread = self.rows.zeros(tables.width), self.rows.zeros(tables.width)

    cdef int reserve(self, Py_ssize_t documents, Py_ssize_t entries, Py_ssize_t longest) except -1:
        cdef Py_ssize_t cells = entries * shortlist_width(longest, self.tables.width)
        self.fit.reserve(longest)
        self.resp = <lanes*>self.document_space.reserve(
            cells * sizeof(lanes) + entries * (sizeof(WordType) + sizeof(Place) + sizeof(float))
            + documents * (self.link_width * sizeof(lanes) + sizeof(Outcome) + MAX_SHORTLIST * sizeof(int))
        )
        self.links_after = self.resp + cells
        self.outcomes = <Outcome*>(self.links_after + documents * self.link_width)
        self.places = <Place*>(self.outcomes + documents)
        self.shortlists = <int*>(self.places + entries)
        self.types = <WordType*>(self.shortlists + documents * MAX_SHORTLIST)
        self.predicted = <float*>(self.types + entries)
        return 0

    cdef Document next_document(self, const Entry* entries, int size) noexcept nogil:
        """Space for a document, after that of the outcomes so far."""
        cdef int width = shortlist_width(size, self.tables.width)
        cdef int* topics = self.shortlists + self.size * MAX_SHORTLIST if width < self.tables.width else NULL
        if self.size == 0:
            return Document(entries, size, width, topics, self.resp, self.types, self.predicted)
        cdef Document* last = &self.outcomes[self.size - 1].doc
        cdef lanes* resp = last.resp + last.size * last.width
        return Document(entries, size, width, topics, resp, last.types + last.size, last.predicted + last.size)

    cdef void fit_documents(self, const Task* task) noexcept nogil:
        cdef Py_ssize_t d
        cdef Document doc
        cdef uint64_t random
        self.size = 0
        for d in range(self.first, self.stop):
            doc = self.next_document(task.entries + task.spans[d].start, task.spans[d].size)
            # Draws depend on the seed and the document's number alone, so chunking cannot change them.
            random = self.seed + <uint64_t>(self.first_visit + self.size) * 0xD1342543DE82EF95ULL
            if task.kind.in_order:
                self.follow(task, d, doc, random)
            else:
                self.fit.expect(NULL, NULL, NULL)
                self.fit.load(doc, random if task.learning else 0, not task.learning)
            if not (task.kind.in_order or task.learning):
                self.read(task, d)
            elif doc.size and not (task.watching and self.window.is_flood(doc.entries, doc.size)):
                if task.learning:
                    assign_topics(self.fit, task.kind, self.first_visit + self.size, self.learning_alpha)
                    self.fit.add_counts(self.usage, 1)
                self.outcomes[self.size].doc = doc
                self.size += 1

    cdef void read(self, const Task* task, Py_ssize_t d) noexcept nogil:
        """Fit a document on its own, for the calls shaped like gensim's."""
        cdef int i, k, num_topics = self.tables.num_topics
        cdef Document doc = self.fit.doc
        cdef Responsibilities resp
        cdef float* out = task.gammas + d * num_topics
        cdef bint is_short = doc.size <= tuning.SHORT_INFERENCE_DOCUMENT
        sweep_cvb0(self.fit, min(task.sweeps, tuning.SHORT_INFERENCE_SWEEPS if is_short else tuning.INFERENCE_SWEEPS))
        self.fit.count_topics()
        for k in range(num_topics):
            out[k] = floats(self.link.alpha)[k] + floats(self.fit.all_counts)[k]
        for i in range(doc.size if task.word_counts else 0):
            out = task.word_counts + (task.spans[d].start + i) * num_topics
            clear(self.spread, self.tables.width)
            resp = responsibilities_of(&doc, i)
            add_at(self.spread, resp.topics, resp.row, doc.types[i].count * resp.scale, resp.width)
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

    cdef void follow(self, const Task* task, Py_ssize_t d, Document doc, uint64_t random) noexcept nogil:
        """Fit a document in its place in the stream, report on it, and advance its key's link."""
        cdef Outcome* outcome = self.outcomes + self.size
        self.fit.expect(self.strengths, self.previous_state(task, task.spans[d].slot), self.word_weights)
        self.fit.load(doc, random if task.learning else 0, False)
        cdef double gain = infer_dependencies(self.fit, self.word_weights, task.reports != NULL)
        if task.watching:
            note_predictions(self.fit)
        if task.reports:
            task.reports[d] = report_on(self.fit, self.strengths, self.word_weights, gain)
        self.fit.blend_priors(self.fit.topic_belief.posterior, 0)
        self.fit.adopt_prior()
        sweep_cvb0(self.fit, 1)
        if task.mixtures:
            add_polished_mixture(self.fit, task.mixtures + d * self.tables.num_topics)
        self.fit.count_topics()
        if doc.size == 0:
            return
        outcome.slot, outcome.linked = row_number(task.spans[d].slot), self.fit.previous != NULL
        memcpy(outcome.topic_posterior, self.fit.topic_belief.posterior, sizeof(outcome.topic_posterior))
        memcpy(outcome.word_posterior, self.fit.word_belief.posterior, sizeof(outcome.word_posterior))
        self.link.advance(
            self.fit.previous, outcome.topic_posterior, self.fit.all_prior, self.fit.all_counts,
            self.links_after + self.size * self.link_width,
        )

    cdef void commit(self, const Task* task, unsigned shard, unsigned shards) noexcept nogil:
        """Add the fitted documents' responsibilities to the tables, for the words of one shard."""
        cdef const Document* doc
        cdef int d, i, size = 0
        for d in range(self.size):
            doc = &self.outcomes[d].doc
            for i in range(doc.size):
                self.places[size] = Place(doc, i)
                size += shard_of(doc.entries[i].id, shards) == shard
        cdef bint rows_were_read = self.fit.word_dependency or not task.kind.in_order
        cdef bint cached = shards == 1 and size <= CACHED_ENTRIES and rows_were_read
        cdef int ahead = size if cached else 0
        for i in range(size):
            while ahead < min(i + 2 * LOOK_AHEAD, size):
                self.prefetch_place(self.places[ahead], task.kind.in_order)
                ahead += 1
            self.commit_word(task, self.places[i], i + 1 == size or self.places[i + 1].doc != self.places[i].doc)

    cdef inline void prefetch_place(self, Place place, bint in_order) noexcept nogil:
        cdef const Document* doc = place.doc
        prefetch_row(responsibilities_of(doc, place.word).row, doc.width, False)
        self.tables.prefetch_word(doc.entries[place.word].id, doc.topics, recent_width(doc) * in_order, True)

    cdef inline void commit_word(self, const Task* task, Place place, bint last) noexcept nogil:
        """A shortlist's changes are summed over the list, and scattered to the totals after the `last` word."""
        cdef const Document* doc = place.doc
        cdef Responsibilities resp = responsibilities_of(doc, place.word)
        cdef lanes* listed_recent = self.listed_recent_change if doc.topics else self.recent_change
        self.tables.add_long_run(
            doc.entries[place.word], resp, task.kind.first, task.spared, self.change, self.listed_change
        )
        if task.kind.last:
            self.tables.add_to_period(doc.entries[place.word])
        if task.kind.in_order:
            resp.width = recent_width(doc)
            self.tables.add_recent(doc.entries[place.word], resp, listed_recent)
        if doc.topics and last:
            add_at(self.change, doc.topics, self.listed_change, 1, doc.width)
            add_at(self.recent_change, doc.topics, listed_recent, 1, recent_width(doc))
            clear(self.listed_change, doc.width)
            clear(listed_recent, doc.width)

    cdef inline void add_totals(self) noexcept nogil:
        cdef const int* topics = self.outcomes.doc.topics if self.size == 1 else NULL
        cdef int width = self.outcomes.doc.width if topics else self.tables.width
        move_into(self.tables.totals, self.change, self.tables.clock.count_unit, NULL, self.tables.width)
        move_into(self.tables.recent_totals, self.recent_change, 1, topics, width)
        move_into(self.tables.usage, self.usage, 1, topics, width)

    cdef void finish(self, const Task* task) noexcept nogil:
        """Pass on what cannot be split by word: the totals, the keys' states, the grids' priors and the time."""
        cdef int i
        cdef Outcome* outcome
        if task.learning:
            self.add_totals()
        for i in range(self.size if task.kind.in_order else 0):
            outcome = self.outcomes + i
            if i + 1 == self.size or outcome[1].slot != outcome.slot:
                copy(
                    <lanes*>task.links + outcome.slot * self.link_width, self.links_after + i * self.link_width,
                    self.link_width,
                )
            if task.watching:
                self.window.add(outcome.doc.entries, outcome.doc.predicted, outcome.doc.size)
            if task.learning:
                learn_prior(self.word_weights, outcome.word_posterior, self.tables.clock.documents + i)
                if outcome.linked:
                    learn_prior(self.strengths, outcome.topic_posterior, self.tables.clock.documents + i)


cdef inline unsigned shard_of(int word, unsigned shards) noexcept nogil:
    """Pairs of words share a cache line of `Word`s, so they share a shard."""
    return (<uint64_t>(<unsigned>(word >> 1) * 2654435769U) * shards) >> 32

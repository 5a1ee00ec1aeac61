# What Python calls to learn from documents and to read them.

@cython.final
@cython.auto_pickle(False)
cdef class Engine:
    """Works on a `State`'s arrays, and owns only scratch space. It is not thread-safe: the model's lock guards it."""

    cdef readonly Tables tables
    cdef Window window
    cdef bint reseeds
    cdef Link link
    cdef Grid strengths, word_weights
    cdef double[:, ::1] grid_priors
    cdef float[::1] learning_alpha
    cdef list workers
    cdef Scratch worker_pointers
    cdef TopicReader topic_reader
    cdef uint64_t seed

    def __init__(self, state, Link link not None, word_weights, learning_alpha):
        self.tables, self.seed, self.grid_priors = Tables(state), state.settings.seed, state.grid_priors
        self.window, self.reseeds = Window(state.window), state.reseeding
        self.strengths = make_grid(link.strengths, &self.grid_priors[0, 0])
        self.word_weights = make_grid(word_weights, &self.grid_priors[1, 0])
        self.workers, self.worker_pointers = [], Scratch()
        self.use_link(link, learning_alpha)

    def use_link(self, Link link not None, float[::1] learning_alpha not None):
        """Continue under another α, with the same kind of link and the same scratch space."""
        cdef Worker worker
        self.link, self.learning_alpha = link, learning_alpha
        for worker in self.workers:
            worker.link = worker.fit.link = link
            worker.learning_alpha = <lanes*>&learning_alpha[0]

    @property
    def topics(self):
        if self.topic_reader is None:
            self.topic_reader = TopicReader(self.tables)
            self.topic_reader.word_weights = self.word_weights
        return self.topic_reader

    cdef Worker worker(self, int number):
        cdef Worker worker
        while len(self.workers) <= number:
            worker = Worker(self.tables, self.window, self.link, self.seed)
            worker.strengths, worker.word_weights = &self.strengths, &self.word_weights
            worker.learning_alpha = <lanes*>&self.learning_alpha[0]
            self.workers.append(worker)
        return self.workers[number]

    cdef Job make_job(self, Task task, Chunk chunk, Py_ssize_t start, int threads, Keys keys, outputs):
        cdef Job job = Job.__new__(Job)
        cdef Py_ssize_t d
        cdef Worker worker
        task.entries, task.spans, task.size = chunk.entries, chunk.spans, chunk.size
        job.tables, job.window, job.task, job.position = self.tables, self.window, task, start
        job.inputs, job.outputs = (self, chunk, keys), outputs
        for d in range(start, chunk.size):
            job.entries_left += chunk.spans[d].size
        job.num_workers = max(1, min(threads, chunk.size - start, job.entries_left // tuning.ENTRIES_PER_THREAD))
        job.workers = <void**>self.worker_pointers.reserve(job.num_workers * sizeof(void*))
        for d in range(job.num_workers):
            worker = self.worker(d)
            if job.num_workers == 1 or not task.learning:
                worker.reserve(1, chunk.longest, chunk.longest)
            else:
                worker.reserve(BLOCK_DOCUMENTS, BLOCK_ENTRIES + 2 * chunk.longest, chunk.longest)
            job.workers[d] = <void*>worker
        return job

    cdef int check_keys(self, Keys keys) except -1:
        if keys.width != self.link.state_rows * self.tables.width * LANES:
            raise ValueError("these keys belong to another kind of model")
        return 0

    cdef int add_outputs(self, Task* task, Chunk chunk, float[:, ::1] mixtures, double[:, ::1] reports) except -1:
        if (mixtures.shape[0], mixtures.shape[1]) != (chunk.size, self.tables.num_topics) or (
            (reports.shape[0], reports.shape[1] * sizeof(double)) != (chunk.size, sizeof(Report))
        ):
            raise ValueError("the outputs do not match the chunk")
        task.mixtures, task.reports = &mixtures[0, 0], <Report*>&reports[0, 0]
        return 0

    def has_room(self, Chunk chunk not None):
        """Whether the tables have a row for each of the chunk's words, and a blank one after them."""
        return chunk.num_terms < self.tables.capacity

    def is_due(self):
        return self.tables.is_due()

    def learning(self, Chunk chunk not None, Py_ssize_t start, Keys keys not None, kind, int threads, outputs=None):
        """A `Job` that learns from `start` until the chunk ends or maintenance falls due.

        `kind` is a `Pass`. If it is in order, `keys` must have assigned the chunk.
        """
        cdef Task task
        memset(&task, 0, sizeof(task))
        task.learning, task.kind = True, Pass(kind[0], kind[1], kind[2])
        if task.kind.first and task.kind.last and task.kind.in_order:
            task.watching = self.reseeds
            task.spared = self.tables.dormancy if row_sum(self.tables.dormancy, self.tables.width) else NULL
        if start < 0 or not self.has_room(chunk):
            raise ValueError("the chunk does not fit the tables")
        if task.kind.in_order:
            self.check_keys(keys)
            task.links = keys.data
        if outputs is not None:
            self.add_outputs(&task, chunk, outputs[0], outputs[1])
        return self.make_job(task, chunk, start, threads, keys, outputs)

    def follow(self, Chunk chunk not None, Keys keys not None, outputs):
        """Report on documents in stream order, changing nothing but `keys`."""
        cdef Task task
        memset(&task, 0, sizeof(task))
        self.check_keys(keys)
        keys.assign(chunk)
        task.kind.in_order, task.links = True, keys.data
        self.add_outputs(&task, chunk, outputs[0], outputs[1])
        with self.make_job(task, chunk, 0, 1, keys, outputs):
            pass

    def infer(self, Chunk chunk not None, int sweeps, int threads, bint per_word=False, out=None):
        """Each document's α plus topic counts, perhaps in `out`, and with `per_word` each entry's topic counts."""
        with self.inferring(chunk, sweeps, threads, per_word, out) as job:
            return job.outputs

    def inferring(self, Chunk chunk not None, int sweeps, int threads, bint per_word=False, out=None):
        """A `Job` whose `outputs` are `infer`'s."""
        cdef Task task
        memset(&task, 0, sizeof(task))
        gammas = np.empty((chunk.size, self.tables.num_topics), np.float32) if out is None else out
        if out is not None and (out.shape, out.dtype) != ((chunk.size, self.tables.num_topics), np.float32):
            raise ValueError("the output does not match the chunk")
        word_counts = np.empty((chunk.num_entries, self.tables.num_topics), np.float32) if per_word else None
        task.sweeps, task.gammas = max(sweeps, 1), first_float(gammas)
        if per_word:
            task.word_counts = first_float(word_counts)
        return self.make_job(task, chunk, 0, threads, None, (gammas, word_counts))

    cdef Fit predict(self, Chunk chunk, Keys keys, float* mixture):
        """Add the mixture of a key's next document, given some of its words, to `mixture`."""
        cdef Worker worker = self.worker(0)
        cdef Fit fit = worker.fit
        if chunk.size != 1:
            raise ValueError("a prediction takes one document")
        key = None if chunk.keys is None else chunk.keys[0]
        self.check_keys(keys)
        worker.reserve(1, max(chunk.longest, 1), max(chunk.longest, 1))
        cdef Py_ssize_t slot = keys.slots.get(key, -1)
        cdef const lanes* previous = <lanes*>keys.data + slot * worker.link_width if slot >= 0 else NULL
        cdef unsigned mode = flush_denormals()
        worker.size = 0
        fit.expect(&self.strengths, previous, &self.word_weights)
        fit.load(worker.next_document(chunk.entries, chunk.longest), 0, False)
        infer_dependencies(fit, &self.word_weights, False)
        # λ's posterior often has two modes, so "no link" and "linked" are fitted apart.
        cdef double unlinked = fit.topic_belief.posterior[0]
        cdef double linked[GRID]
        if unlinked > 0:
            copy(fit.all_prior, self.link.alpha, self.tables.width)
            sweep_cvb0(fit, tuning.PREDICT_SWEEPS)
            fit.count_topics()
            fit.add_mixture(mixture, unlinked)
        if unlinked < 1:
            mean_ratio(&fit.topic_belief, 1, linked)
            fit.blend_priors(linked, 1)
            fit.adopt_prior()
            sweep_cvb0(fit, tuning.PREDICT_SWEEPS)
            fit.count_topics()
            fit.add_mixture(mixture, 1 - unlinked)
        restore_denormals(mode)
        return fit

    def predict_topics(self, Chunk chunk not None, Keys keys not None):
        mixture = np.zeros((1, self.tables.num_topics), np.float32)
        self.predict(chunk, keys, first_float(mixture))
        return mixture[0]

    def predict_words(self, Chunk chunk not None, Keys keys not None, const Py_ssize_t[::1] words, int num_terms):
        """The probability of each of `words`, among `num_terms` words of which the last may be new to the tables."""
        mixture = np.zeros((1, self.tables.width * LANES), np.float32)
        cdef float* weights = first_float(mixture)
        cdef Fit fit = self.predict(chunk, keys, weights)
        cdef TopicReader topics = self.topics
        cdef float word_dependency = posterior_mean(&self.word_weights, &fit.word_belief)
        return topics.next_words(words, num_terms, <lanes*>weights, word_dependency)

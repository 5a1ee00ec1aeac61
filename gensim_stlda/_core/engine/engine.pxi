# The engine: checked chunks in, changes to a `State`'s arrays out. It owns nothing but scratch space.

cimport cython
from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport INFINITY, exp, exp2, expm1, log, log1p
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from ..io.chunk cimport Chunk, Entry, Span, next_random, prefetch, prefetch_for
from ..io.keys cimport Keys

import numpy as np
from scipy.special.cython_special import psi

include "lanes.pxi"
include "tables.pxi"
include "grid.pxi"
include "link.pxi"
include "dirichlet.pxi"
include "frank.pxi"
include "fit.pxi"
include "sweeps.pxi"
include "shortlist.pxi"
include "seeding.pxi"
include "dependencies.pxi"
include "run.pxi"
include "job.pxi"
include "leaders.pxi"
include "topics.pxi"
include "periods.pxi"
include "reseeding.pxi"

cdef enum:
    PREDICT_SWEEPS = 3


@cython.final
@cython.auto_pickle(False)
cdef class Engine:
    """Not safe to share between threads: the model's lock guards it."""

    cdef readonly Tables tables
    cdef Link link
    cdef Grid strengths, word_weights
    cdef double[:, ::1] grid_priors
    cdef float[::1] learning_alpha
    cdef list runs
    cdef Scratch run_pointers
    cdef TopicReader topic_reader
    cdef uint64_t seed

    def __init__(self, state, Link link not None, word_weights, learning_alpha):
        self.tables, self.seed, self.grid_priors = Tables(state), state.settings.seed, state.grid_priors
        self.strengths = make_grid(link.strengths, &self.grid_priors[0, 0])
        self.word_weights = make_grid(word_weights, &self.grid_priors[1, 0])
        self.runs, self.run_pointers = [], Scratch()
        self.use_link(link, learning_alpha)

    def use_link(self, Link link not None, float[::1] learning_alpha not None):
        """Go on under another α, with the same kind of link and the same scratch space."""
        cdef Run run
        self.link, self.learning_alpha = link, learning_alpha
        for run in self.runs:
            run.link = run.fit.link = link
            run.learning_alpha = <lanes*>&learning_alpha[0]

    @property
    def topics(self):
        if self.topic_reader is None:
            self.topic_reader = TopicReader(self.tables, self.link)
            self.topic_reader.word_weights = self.word_weights
        return self.topic_reader

    cdef Run run(self, int number):
        cdef Run run
        while len(self.runs) <= number:
            run = Run(self.tables, self.link, self.seed)
            run.strengths, run.word_weights = &self.strengths, &self.word_weights
            run.learning_alpha = <lanes*>&self.learning_alpha[0]
            self.runs.append(run)
        return self.runs[number]

    cdef Py_ssize_t perform(self, Task task, Chunk chunk, Py_ssize_t start, int workers) except -1:
        cdef Job job = Job.__new__(Job)
        cdef Py_ssize_t d
        cdef Run run
        task.entries, task.spans, task.size = chunk.entries, chunk.spans, chunk.size
        job.tables, job.task, job.position = self.tables, task, start
        for d in range(start, chunk.size):
            job.entries_left += chunk.spans[d].size
        job.num_runs = max(1, min(workers, chunk.size - start, job.entries_left // 1024))
        job.runs = <void**>self.run_pointers.reserve(job.num_runs * sizeof(void*))
        for d in range(job.num_runs):
            run = self.run(d)
            if job.num_runs == 1 or not task.learning:
                run.reserve(1, chunk.longest, chunk.longest)
            else:
                run.reserve(RUN_DOCUMENTS, RUN_ENTRIES + 2 * chunk.longest, chunk.longest)
            job.runs[d] = <void*>run
        return job.complete(chunk.read_ahead)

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

    def learn(self, Chunk chunk not None, Py_ssize_t start, Keys keys not None, kind, int workers, outputs=None):
        """Learn from `start` until the chunk ends or the clock is due, and return the next document's position.

        `kind` is a `Pass`. If it is in order, `keys` must have assigned the chunk.
        """
        cdef Task task
        memset(&task, 0, sizeof(task))
        task.learning, (task.first, task.last, task.in_order) = True, kind
        if start < 0 or not self.has_room(chunk):
            raise ValueError("the chunk does not fit the tables")
        if task.in_order:
            self.check_keys(keys)
            task.links = keys.data
        if outputs is not None:
            self.add_outputs(&task, chunk, outputs[0], outputs[1])
        return self.perform(task, chunk, start, workers)

    def follow(self, Chunk chunk not None, Keys keys not None, outputs):
        """Report on documents in stream order, changing nothing but `keys`."""
        cdef Task task
        memset(&task, 0, sizeof(task))
        self.check_keys(keys)
        keys.assign(chunk)
        task.in_order, task.links = True, keys.data
        self.add_outputs(&task, chunk, outputs[0], outputs[1])
        self.perform(task, chunk, 0, 1)

    def infer(self, Chunk chunk not None, int sweeps, int workers, bint per_word=False, out=None):
        """Each document's α plus topic counts, perhaps in `out`, and with `per_word` each entry's topic counts."""
        cdef Task task
        memset(&task, 0, sizeof(task))
        gammas = np.empty((chunk.size, self.tables.num_topics), np.float32) if out is None else out
        if out is not None and (out.shape, out.dtype) != ((chunk.size, self.tables.num_topics), np.float32):
            raise ValueError("the output does not match the chunk")
        word_counts = np.empty((chunk.num_entries, self.tables.num_topics), np.float32) if per_word else None
        task.sweeps, task.gammas = max(sweeps, 1), first_float(gammas)
        if per_word:
            task.word_counts = first_float(word_counts)
        self.perform(task, chunk, 0, workers)
        return gammas, word_counts

    cdef Fit predict(self, Chunk chunk, Keys keys, float* mixture):
        """Add the mixture of a key's next document, given some of its words, to `mixture`."""
        cdef Run run = self.run(0)
        cdef Fit fit = run.fit
        if chunk.size != 1:
            raise ValueError("a prediction takes one document")
        key = None if chunk.keys is None else chunk.keys[0]
        self.check_keys(keys)
        run.reserve(1, max(chunk.longest, 1), max(chunk.longest, 1))
        cdef Py_ssize_t slot = keys.slots.get(key, -1)
        cdef const lanes* previous = <lanes*>keys.data + slot * run.link_width if slot >= 0 else NULL
        cdef unsigned mode = flush_denormals()
        run.size = 0
        fit.expect(&self.strengths, previous, &self.word_weights)
        fit.load(run.next_draft(chunk.entries, chunk.longest), 0, False)
        weigh(fit, &self.word_weights, False)
        # λ's posterior often has two modes, so "no link" and "linked" are fitted apart.
        cdef double unlinked = fit.topic_belief.posterior[0]
        cdef double linked[GRID]
        if unlinked > 0:
            copy(fit.all_prior, self.link.alpha, self.tables.width)
            soften(fit, PREDICT_SWEEPS)
            fit.count_topics()
            fit.add_mixture(mixture, unlinked)
        if unlinked < 1:
            mean_ratio(&fit.topic_belief, 1, linked)
            fit.blend_priors(linked, 1)
            fit.adopt_prior()
            soften(fit, PREDICT_SWEEPS)
            fit.count_topics()
            fit.add_mixture(mixture, 1 - unlinked)
        restore_denormals(mode)
        return fit

    def predict_topics(self, Chunk chunk not None, Keys keys not None):
        mixture = np.zeros((1, self.tables.num_topics), np.float32)
        self.predict(chunk, keys, first_float(mixture))
        return mixture[0]

    def predict_words(self, Chunk chunk not None, Keys keys not None, const Py_ssize_t[::1] words, int num_terms):
        """The chance of each of `words`, among `num_terms` words of which the last may be new to the tables."""
        mixture = np.zeros((1, self.tables.width * LANES), np.float32)
        cdef float* weights = first_float(mixture)
        cdef Fit fit = self.predict(chunk, keys, weights)
        cdef TopicReader topics = self.topics
        cdef float word_dependency = posterior_mean(&self.word_weights, &fit.word_belief)
        return topics.next_words(words, num_terms, <lanes*>weights, word_dependency)


cdef float* first_float(matrix) except? NULL:
    cdef Py_buffer buffer
    PyObject_GetBuffer(matrix, &buffer, PyBUF_WRITABLE)
    PyBuffer_Release(&buffer)
    return <float*>buffer.buf

# One call's documents, worked through block by block by any number of threads.
#
# A block goes through phases, in each of which every worker takes one step. First the workers fit their documents
# against frozen tables. Then they commit, in as many phases as there are workers, each to a different shard of the
# words each time. Last, one finishes the block. A thread prefers its own worker, whose data is in its cache, but takes
# any step that is left, so the result does not depend on which thread does what, or on whether one fails to start.
# With one worker, a block is one document.

cdef extern from "atomics.h" nogil:
    bint claim(long long* counter, long long value)
    long long fetch_add(long long* counter)
    long long acquire(long long* counter)
    int yield_processor()

cdef extern from "pythread.h":
    unsigned long PYTHREAD_INVALID_THREAD_ID
    unsigned long PyThread_start_new_thread(void (*function)(void*) noexcept nogil, void* argument)

cdef enum:
    READ_ENTRIES = 512  # What a thread takes at a time of documents that are only read.


@cython.final
cdef class Job:
    """Use it in a `with` statement. Entering starts the helper threads, and leaving joins in until the work is done.

    Helpers never take the GIL, so the body can do other work meanwhile, but it must leave the engine alone.
    """

    cdef readonly Py_ssize_t position  # Afterwards, the first document that is not done.
    cdef readonly object outputs
    cdef object inputs  # Keeps alive what `task` points to.
    cdef Tables tables
    cdef Window window
    cdef Task task
    cdef void** workers
    cdef int num_workers
    cdef Py_ssize_t entries_left
    cdef Scratch claims
    cdef long long* next_phases  # For each worker, a cache line with the first phase in which it is unclaimed.
    cdef public bint alone  # Start no helpers. The calling thread takes every step, with the same result.
    cdef long long steps_done, finished, helpers, helpers_come, helpers_left

    cdef int plan(self) noexcept nogil:
        """Divide the next block's documents among the workers, and return how many."""
        cdef Py_ssize_t start = self.position, entries, target = 0, rounds
        cdef long long visit = self.tables.clock.visits
        cdef const Span* span
        cdef double documents = BLOCK_DOCUMENTS // 2
        cdef int r
        if self.task.learning:
            if self.tables.is_due():
                return 0
            # Young topics change fast, and must not be held still for long.
            documents = min(documents, self.tables.age() / (tuning.AGE_PER_BLOCK * self.num_workers))
        if self.num_workers > 1 and start < self.task.size:
            target = 1 + <Py_ssize_t>min(BLOCK_ENTRIES, documents * self.entries_left / (self.task.size - start))
            rounds = 1 + self.entries_left // (target * self.num_workers)
            target = self.entries_left // (rounds * self.num_workers)
        for r in range(self.num_workers):
            (<Worker>self.workers[r]).first, (<Worker>self.workers[r]).first_visit = self.position, visit
            entries = 0
            while self.position < min(self.task.size, (<Worker>self.workers[r]).first + BLOCK_DOCUMENTS):
                span = self.task.spans + self.position
                if self.position > (<Worker>self.workers[r]).first and entries + span.size // 2 >= target:
                    break
                if self.task.watching and self.window.is_flood(self.task.entries + span.start, span.size):
                    self.tables.advance_stream(1)  # It is reported on and counted, but not learned.
                elif span.size and self.task.learning:
                    self.tables.admit(self.task.entries + span.start, span.size, visit)
                    visit += 1
                if span.size and span.slot < 0 and self.task.kind.in_order:
                    # The row may be an evicted key's, and another worker must not take that for this key's past.
                    self.task.links[~span.slot * (<Worker>self.workers[r]).link_width * LANES] = 0
                entries += span.size
                self.position += 1
            (<Worker>self.workers[r]).stop = self.position
            self.entries_left -= entries
            target = entries if r == 0 else target  # Documents are whole, so the others match what the first got.
        return self.position - start

    cdef void finish(self) noexcept nogil:
        cdef int r, documents = 0
        for r in range(self.num_workers):
            (<Worker>self.workers[r]).finish(&self.task)
            documents += (<Worker>self.workers[r]).size
        if self.task.learning and documents:
            self.tables.tick(documents, self.task.kind.first, self.task.kind.last)

    cdef void work_alone(self) noexcept nogil:
        cdef unsigned mode = flush_denormals()
        while self.plan():
            (<Worker>self.workers[0]).fit_documents(&self.task)
            if self.task.learning:
                (<Worker>self.workers[0]).commit(&self.task, 0, 1)
            self.finish()
        restore_denormals(mode)

    cdef void step(self, long long phase, int r) noexcept nogil:
        phase %= self.num_workers + 2
        if phase == 0:
            (<Worker>self.workers[r]).fit_documents(&self.task)
        elif phase <= self.num_workers:
            (<Worker>self.workers[r]).commit(&self.task, (r + phase) % self.num_workers, self.num_workers)
        elif r == 0:
            self.finish()
            if not self.plan():
                fetch_add(&self.finished)

    cdef void learn_together(self, int own) noexcept nogil:
        cdef long long phase
        cdef int r
        while not acquire(&self.finished):
            phase = acquire(&self.steps_done) // self.num_workers
            for r in range(own, own + self.num_workers):
                r %= self.num_workers
                if not acquire(&self.finished) and claim(self.next_phases + 8 * r, phase):
                    self.step(phase, r)
                    fetch_add(&self.steps_done)
            while acquire(&self.steps_done) // self.num_workers == phase and not acquire(&self.finished):
                yield_processor()

    cdef void read_together(self, int own) noexcept nogil:
        """Documents that are only read need no blocks. Each thread takes a few more whenever it is free."""
        cdef Py_ssize_t size = self.task.size, few = 1 + READ_ENTRIES * size // self.entries_left
        cdef long long step, steps = (size + few - 1) // few
        while True:
            step = fetch_add(self.next_phases)
            if step >= steps:
                break
            (<Worker>self.workers[own]).first = step * few
            (<Worker>self.workers[own]).stop = min(step * few + few, size)
            (<Worker>self.workers[own]).fit_documents(&self.task)

    cdef void join_in(self, int own) noexcept nogil:
        cdef unsigned mode = flush_denormals()
        if self.task.learning:
            self.learn_together(own)
        else:
            self.read_together(own)
        restore_denormals(mode)

    def __enter__(self):
        if self.num_workers > 1:
            self.claims = Scratch()
            self.next_phases = <long long*>self.claims.reserve(64 * self.num_workers)
            self.finished = self.task.learning and not self.plan()
            for _ in range(1, 1 if self.finished or self.alone else self.num_workers):
                self.helpers += PyThread_start_new_thread(help_with, <void*>self) != PYTHREAD_INVALID_THREAD_ID
        return self

    def __exit__(self, kind, error, traceback):
        if self.num_workers > 1:
            with nogil:
                self.join_in(0)
                while acquire(&self.helpers_left) < self.helpers:
                    yield_processor()
        elif self.entries_left < tuning.ENTRIES_WORTH_THE_GIL:
            self.work_alone()
        else:
            with nogil:
                self.work_alone()


cdef void help_with(void* job) noexcept nogil:
    (<Job>job).join_in(1 + fetch_add(&(<Job>job).helpers_come))
    fetch_add(&(<Job>job).helpers_left)

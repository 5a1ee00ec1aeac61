# One call's documents, worked through block by block by any number of threads.
#
# A block goes through phases, in each of which every run takes one step. First the runs fit their documents against
# frozen tables. Then they commit, in as many phases as there are runs, each to a different shard of the words each
# time. Last, one finishes the block. A thread prefers its own run, whose shares are in its cache, but takes any
# step that is left, so the result does not depend on who does what, or on whether a helper turns up at all.
# With one run, a block is one document.

cdef extern from "<sched.h>" nogil:
    """
    #define fetch_add(counter) __atomic_fetch_add(counter, 1, __ATOMIC_ACQ_REL)
    #define acquire(counter) __atomic_load_n(counter, __ATOMIC_ACQUIRE)
    #define claim(counter, value) __sync_bool_compare_and_swap(counter, value, (value) + 1)
    """
    bint claim(long long* counter, long long value)
    long long fetch_add(long long* counter)
    long long acquire(long long* counter)
    int sched_yield()


@cython.final
cdef class Job:
    cdef Tables tables
    cdef object borrowed  # Keeps alive all that `task` and `runs` point into.
    cdef Task task
    cdef void** runs
    cdef int num_runs
    cdef Py_ssize_t position, entries_left
    cdef Scratch claims
    cdef long long* next_phases  # For each run, a cache line with the first phase in which it is unclaimed.
    cdef long long steps_done, finished

    cdef int plan(self) noexcept nogil:
        """Deal the next documents to the runs, and return how many."""
        cdef Py_ssize_t start = self.position, entries, target = 0, rounds
        cdef long long visit = self.tables.clock.visits
        cdef const Span* span
        cdef double documents = RUN_DOCUMENTS // 2
        cdef int r
        if self.task.learning:
            if self.tables.is_due():
                return 0
            # Young topics change fast, and must not be held still for long.
            documents = min(documents, self.tables.age() / (32 * self.num_runs))
        if self.num_runs > 1 and start < self.task.size:
            target = 1 + <Py_ssize_t>min(RUN_ENTRIES, documents * self.entries_left / (self.task.size - start))
            rounds = 1 + self.entries_left // (target * self.num_runs)
            target = self.entries_left // (rounds * self.num_runs)
        for r in range(self.num_runs):
            (<Run>self.runs[r]).first, (<Run>self.runs[r]).first_visit = self.position, visit
            entries = 0
            while self.position < min(self.task.size, (<Run>self.runs[r]).first + RUN_DOCUMENTS):
                span = self.task.spans + self.position
                if self.position > (<Run>self.runs[r]).first and entries + span.size // 2 >= target:
                    break
                if span.size and self.task.learning:
                    self.tables.admit(self.task.entries + span.start, span.size, visit)
                    visit += 1
                if span.size and span.slot < 0 and self.task.in_order:
                    # The row may be an evicted key's, and another run must not take that for this key's past.
                    self.task.links[~span.slot * (<Run>self.runs[r]).link_width * LANES] = 0
                entries += span.size
                self.position += 1
            (<Run>self.runs[r]).stop = self.position
            self.entries_left -= entries
        return self.position - start

    cdef void finish(self) noexcept nogil:
        cdef int r, documents = 0
        for r in range(self.num_runs):
            (<Run>self.runs[r]).finish(&self.task)
            documents += (<Run>self.runs[r]).size
        if self.task.learning and documents:
            self.tables.tick(documents, self.task.first, self.task.last)

    cdef void work_alone(self) noexcept nogil:
        cdef unsigned mode = flush_denormals()
        while self.plan():
            (<Run>self.runs[0]).fit_documents(&self.task)
            if self.task.learning:
                (<Run>self.runs[0]).commit(&self.task, 0, 1)
            self.finish()
        restore_denormals(mode)

    cdef void step(self, long long phase, int r) noexcept nogil:
        cdef int commits = self.num_runs if self.task.learning else 0
        phase %= commits + 2
        if phase == 0:
            (<Run>self.runs[r]).fit_documents(&self.task)
        elif phase <= commits:
            (<Run>self.runs[r]).commit(&self.task, (r + phase) % commits, commits)
        elif r == 0:
            self.finish()
            if not self.plan():
                fetch_add(&self.finished)

    def join_in(self, int own):
        cdef long long phase
        cdef int r
        cdef unsigned mode
        with nogil:
            mode = flush_denormals()
            while not acquire(&self.finished):
                phase = acquire(&self.steps_done) // self.num_runs
                for r in range(own, own + self.num_runs):
                    r %= self.num_runs
                    if not acquire(&self.finished) and claim(self.next_phases + 8 * r, phase):
                        self.step(phase, r)
                        fetch_add(&self.steps_done)
                while acquire(&self.steps_done) // self.num_runs == phase and not acquire(&self.finished):
                    sched_yield()
            restore_denormals(mode)

    cdef Py_ssize_t complete(self) except -1:
        """Work until the chunk ends or the state is due some attention, and return the next document's position."""
        if self.num_runs == 1 and self.entries_left < 2000:
            self.work_alone()  # Taking the GIL back from a busy thread can cost far more than this does.
        elif self.num_runs == 1:
            with nogil:
                self.work_alone()
        elif self.plan():
            self.claims = Scratch()
            self.next_phases = <long long*>self.claims.reserve(64 * self.num_runs)
            try:
                for r in range(1, self.num_runs):
                    start_new_thread(self.join_in, (r,))
            finally:
                self.join_in(0)
        return self.position

# One call's documents, worked through block by block by any number of threads.
#
# A block has three phases: every run fits its documents against frozen tables, every run commits its shard of the
# words, and one thread finishes. Threads take the steps by ticket, so the result does not depend on which thread
# does what, or on whether a helper turns up at all. With one run, a block is one document.

cdef extern from "<sched.h>" nogil:
    """
    #define fetch_add(counter) __atomic_fetch_add(counter, 1, __ATOMIC_ACQ_REL)
    #define acquire(counter) __atomic_load_n(counter, __ATOMIC_ACQUIRE)
    """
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
    cdef long long tickets, steps_done, finished

    cdef int plan(self) noexcept nogil:
        """Deal the next documents to the runs, and return how many."""
        cdef Py_ssize_t start = self.position, entries, target = 0, rounds
        cdef long long visit = self.tables.clock.visits
        cdef const Span* span
        cdef double documents = RUN_DOCUMENTS // 2
        cdef int r
        if self.task.learning:
            if visit >= self.tables.clock.due:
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
                entries += span.size
                self.position += 1
            (<Run>self.runs[r]).stop = self.position
            self.entries_left -= entries
        return self.position - start

    cdef void commit(self, int shard) noexcept nogil:
        cdef int r, i
        for r in range(self.num_runs if self.task.learning else 0):
            for i in range((<Run>self.runs[r]).size):
                (<Run>self.runs[shard]).commit(&self.task, &(<Run>self.runs[r]).outcomes[i].draft, shard, self.num_runs)

    cdef void finish(self) noexcept nogil:
        cdef int r, documents = 0
        for r in range(self.num_runs):
            (<Run>self.runs[r]).finish(&self.task)
            documents += (<Run>self.runs[r]).size
        if self.task.learning and documents:
            self.tables.tick(documents, self.task.counting, self.task.in_order)

    cdef void work_alone(self) noexcept nogil:
        cdef unsigned mode = flush_denormals()
        while self.plan():
            (<Run>self.runs[0]).fit_documents(&self.task)
            self.commit(0)
            self.finish()
        restore_denormals(mode)

    cdef void take_steps(self) noexcept nogil:
        cdef long long ticket, step, runs = self.num_runs
        cdef unsigned mode = flush_denormals()
        while True:
            ticket = fetch_add(&self.tickets)
            step = ticket % (2 * runs + 1)
            while acquire(&self.steps_done) < ticket - step % runs and not acquire(&self.finished):
                sched_yield()
            if acquire(&self.finished):
                break
            if step < runs:
                (<Run>self.runs[step]).fit_documents(&self.task)
            elif step < 2 * runs:
                self.commit(step - runs)
            else:
                self.finish()
                if not self.plan():
                    fetch_add(&self.finished)
            fetch_add(&self.steps_done)
        restore_denormals(mode)

    def join_in(self):
        with nogil:
            self.take_steps()

    cdef Py_ssize_t complete(self) except -1:
        """Work until the chunk ends or the state is due some attention, and return the next document's position."""
        if self.num_runs == 1 and self.entries_left < 2000:
            self.work_alone()  # Taking the GIL back from a busy thread can cost far more than this does.
        elif self.num_runs == 1:
            with nogil:
                self.work_alone()
        elif self.plan():
            try:
                for _ in range(self.num_runs - 1):
                    start_new_thread(self.join_in, ())
            finally:
                self.join_in()
        return self.position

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

cdef extern from "pythread.h":
    unsigned long PYTHREAD_INVALID_THREAD_ID
    unsigned long PyThread_start_new_thread(void (*function)(void*) noexcept nogil, void* argument)

cdef enum:
    READ_ENTRIES = 512


@cython.final
cdef class Job:
    cdef Tables tables
    cdef Task task
    cdef void** runs
    cdef int num_runs
    cdef Py_ssize_t position, entries_left
    cdef long long* next_phases  # For each run, a cache line with the first phase in which it is unclaimed.
    cdef long long steps_done, finished, helpers_come, helpers_left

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
            target = entries if r == 0 else target  # Documents are whole, so the others match what the first got.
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
        phase %= self.num_runs + 2
        if phase == 0:
            (<Run>self.runs[r]).fit_documents(&self.task)
        elif phase <= self.num_runs:
            (<Run>self.runs[r]).commit(&self.task, (r + phase) % self.num_runs, self.num_runs)
        elif r == 0:
            self.finish()
            if not self.plan():
                fetch_add(&self.finished)

    cdef void learn_together(self, int own) noexcept nogil:
        cdef long long phase
        cdef int r
        while not acquire(&self.finished):
            phase = acquire(&self.steps_done) // self.num_runs
            for r in range(own, own + self.num_runs):
                r %= self.num_runs
                if not acquire(&self.finished) and claim(self.next_phases + 8 * r, phase):
                    self.step(phase, r)
                    fetch_add(&self.steps_done)
            while acquire(&self.steps_done) // self.num_runs == phase and not acquire(&self.finished):
                sched_yield()

    cdef void read_together(self, int own) noexcept nogil:
        """Documents that are only read need no blocks. Each thread takes a few more whenever it is free."""
        cdef Py_ssize_t size = self.task.size, few = 1 + READ_ENTRIES * size // self.entries_left
        cdef long long step, steps = (size + few - 1) // few
        while True:
            step = fetch_add(self.next_phases)
            if step >= steps:
                break
            (<Run>self.runs[own]).first, (<Run>self.runs[own]).stop = step * few, min(step * few + few, size)
            (<Run>self.runs[own]).fit_documents(&self.task)

    cdef void join_in(self, int own) noexcept nogil:
        cdef unsigned mode = flush_denormals()
        if self.task.learning:
            self.learn_together(own)
        else:
            self.read_together(own)
        restore_denormals(mode)

    cdef int work_together(self, meanwhile) except -1:
        """Helpers never take the GIL, so this thread can use it `meanwhile`, and join them after."""
        cdef long long helpers = 0
        cdef Scratch claims = Scratch()
        self.next_phases = <long long*>claims.reserve(64 * self.num_runs)
        for _ in range(1, self.num_runs):
            helpers += PyThread_start_new_thread(help_with, <void*>self) != PYTHREAD_INVALID_THREAD_ID
        try:
            if meanwhile is not None:
                meanwhile()
        finally:
            with nogil:
                self.join_in(0)
                while acquire(&self.helpers_left) < helpers:
                    sched_yield()
        return 0

    cdef Py_ssize_t complete(self, meanwhile) except -1:
        """Work until the chunk ends or the state is due some attention, and return the next document's position."""
        if self.num_runs == 1 and self.entries_left < 2000:
            self.work_alone()  # Taking the GIL back from a busy thread can cost far more than this does.
        elif self.num_runs == 1:
            with nogil:
                self.work_alone()
        elif not self.task.learning or self.plan():
            self.work_together(meanwhile)
        return self.position


cdef void help_with(void* job) noexcept nogil:
    (<Job>job).join_in(1 + fetch_add(&(<Job>job).helpers_come))
    fetch_add(&(<Job>job).helpers_left)

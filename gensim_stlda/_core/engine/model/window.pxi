# What the engine keeps for training/new_themes.py, and what it does with the floods found there.

cdef enum:
    FILTER_SIZE = 1024


@cython.final
cdef class Window:
    """Works on the arrays of the Python class of this name."""

    cdef Occurrence[::1] occurrences
    cdef long long[::1] size
    cdef const int[::1] flood_words, flood_ends
    cdef unsigned char may_flood[FILTER_SIZE]  # By id modulo the size. It rules out most documents at a glance.

    def __init__(self, window):
        self.occurrences, self.size = window.occurrences, window.size
        self.flood_words = np.array([word for words in window.floods for word in words], np.intc)
        self.flood_ends = np.cumsum([len(words) for words in window.floods], dtype=np.intc)
        for word in self.flood_words:
            self.may_flood[<unsigned>word % FILTER_SIZE] = True

    cdef inline void add(self, const Entry* entries, const float* probabilities, int size) noexcept nogil:
        cdef long long start = self.size[0]
        if start + size > self.occurrences.shape[0]:
            return
        cdef Occurrence* added = &self.occurrences[start]
        cdef int i, document = self.occurrences[start - 1].document + 1 if start else 0
        for i in range(size):
            added[i] = Occurrence(document, entries[i].id, entries[i].count, probabilities[i])
        self.size[0] += size

    cdef inline bint is_flood(self, const Entry* entries, int size) noexcept nogil:
        """Whether the document and one of the floods have most of their words in common, by Dice's coefficient."""
        cdef int flood, i, j, common, start = 0, stop, at_most = 0
        for i in range(size if self.flood_ends.shape[0] else 0):
            at_most += self.may_flood[<unsigned>entries[i].id % FILTER_SIZE]
        if 2 * at_most <= tuning.FLOOD_OVERLAP * (size + at_most):
            return False
        for flood in range(self.flood_ends.shape[0]):
            i, j, common, stop = 0, start, 0, self.flood_ends[flood]
            while i < size and j < stop:
                common += entries[i].id == self.flood_words[j]
                i, j = i + (entries[i].id <= self.flood_words[j]), j + (entries[i].id >= self.flood_words[j])
            if 2 * common > tuning.FLOOD_OVERLAP * (size + stop - start):
                return True
            start = stop
        return False

# Each topic's top words, found in one pass over the words.

cdef union Bits:
    float value
    unsigned whole


@cython.final
cdef class TopKHeaps:
    """For each topic, the `size` words with the highest values above `least`. Of equal values, the lower id wins."""

    cdef uint64_t[:, ::1] heaps  # Min-heaps of keys: a value's bits, followed by the complement of its id.
    cdef float[::1] floors       # What a word must beat, for each topic.
    cdef Py_ssize_t size

    def __init__(self, int num_topics, Py_ssize_t size, float least):
        self.size, self.heaps = size, np.zeros((num_topics, size + 1), np.uint64)
        self.floors = np.empty(num_topics + 15, np.float32)
        self.floors[:] = INFINITY
        self.floors[:num_topics if size else 0] = least

    cdef inline void offer(self, int topic, int word, float value) noexcept nogil:
        if not value > self.floors[topic]:
            return
        cdef Bits bits
        bits.value = value
        cdef uint64_t key = <uint64_t>bits.whole << 32 | ~<unsigned>word
        cdef uint64_t* heap = &self.heaps[topic, 0]
        cdef Py_ssize_t place = 0, child = 1
        heap[self.size] = -1  # For a last child with no sibling.
        while child < self.size:
            child += heap[child + 1] < heap[child]
            if heap[child] > key:
                break
            heap[place], place, child = heap[child], child, 2 * child + 1
        heap[place] = key
        bits.whole = heap[0] >> 32
        if heap[0]:
            self.floors[topic] = bits.value

    cdef inline void offer_lanes(self, int j, int word, lanes values) noexcept nogil:
        """Offer a word to the topics of a row's `j`th lanes."""
        cdef unsigned above = lanes_above(values, (<lanes*>&self.floors[0])[j])
        while above:
            self.offer(j * LANES + lowest_bit(above), word, floats(&values)[lowest_bit(above)])
            above &= above - 1

    cdef tuple ranked(self):
        """Ids and values, by topic and from the highest down. Where there are too few words, -1 and 0."""
        keys = np.sort(np.asarray(self.heaps)[:, :self.size])[:, ::-1]
        return ~keys.astype(np.intc), (keys >> 32).astype(np.uint32).view(np.float32)

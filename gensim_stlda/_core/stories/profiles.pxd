# Sparse vectors over words, and the ranking that picks their best entries.

from libc.math cimport sqrtf

from .tables cimport KEYWORDS, PROFILE_WORDS, Profile, Tables


cdef inline int rank(int* items, float* values, int size, int most, int item, float value) noexcept nogil:
    """Insert into a list that is sorted from the largest down and holds `most` items. Returns its new size."""
    if size == most and value <= values[size - 1]:
        return size
    cdef int i = min(size, most - 1)
    while i and values[i - 1] < value:
        items[i], values[i] = items[i - 1], values[i - 1]
        i -= 1
    items[i], values[i] = item, value
    return min(size + 1, most)


cdef inline void scatter(Tables* tables, const Profile* profile) noexcept nogil:
    cdef int i
    for i in range(profile.size):
        tables.dense[profile.words[i]] = profile.weights[i]


cdef inline void clear(Tables* tables, const Profile* profile) noexcept nogil:
    cdef int i
    for i in range(profile.size):
        tables.dense[profile.words[i]] = 0


cdef inline float overlap(const Tables* tables, const Profile* profile) noexcept nogil:
    """The dot product with the scattered profile, less part of its largest term: one shared word proves little."""
    cdef float total = 0, largest = 0, term
    cdef int i
    for i in range(profile.size):
        term = profile.weights[i] * tables.dense[profile.words[i]]
        total += term
        largest = max(largest, term)
    return total - <float>tables.tuning.best_word_discount * largest


cdef inline void add(Tables* tables, Profile* profile, const Profile* other) noexcept nogil:
    """profile = fading * profile + other, cut back to its best words if it overflows."""
    cdef float fading = 1 - 1 / tables.tuning.profile_memory, squares = 0
    cdef int words[2 * PROFILE_WORDS]
    cdef float weights[2 * PROFILE_WORDS]
    cdef int i, place, size = profile.size
    for i in range(size):
        words[i], weights[i] = profile.words[i], fading * profile.weights[i]
        tables.places[words[i]] = i + 1
    for i in range(other.size):
        place = tables.places[other.words[i]]
        if place:
            weights[place - 1] += other.weights[i]
        else:
            words[size], weights[size] = other.words[i], other.weights[i]
            size += 1
    for i in range(size):
        tables.places[words[i]] = 0
        squares += weights[i] * weights[i]
    profile.norm = sqrtf(squares)
    if size <= PROFILE_WORDS:
        profile.size = size
        for i in range(size):
            profile.words[i], profile.weights[i] = words[i], weights[i]
    else:
        profile.size = 0
        for i in range(size):
            profile.size = rank(profile.words, profile.weights, profile.size, KEYWORDS, words[i], weights[i])

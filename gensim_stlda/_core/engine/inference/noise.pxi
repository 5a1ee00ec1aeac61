# Exponential-race (Gumbel-max) sampling: the k with the largest weight[k] / Exp(1) is drawn in proportion to weight[k].
# Unlike a running sum, a maximum is vectorised. The noise is read from a random place in one shuffled table.

cdef enum:
    NOISE_STARTS = 4096

cdef float INVERSE_EXPONENTIALS[NOISE_STARTS + TAG_MASK + 1]
cdef float NO_NOISE[TAG_MASK + 1]


cdef void fill_noise() noexcept:
    cdef uint64_t state = 0
    cdef int i, other
    for i in range(NOISE_STARTS):
        other = next_random(&state) % (i + 1)
        INVERSE_EXPONENTIALS[i] = INVERSE_EXPONENTIALS[other]
        INVERSE_EXPONENTIALS[other] = -1 / log((i + 0.5) / NOISE_STARTS)
    for i in range(NOISE_STARTS, NOISE_STARTS + TAG_MASK + 1):
        INVERSE_EXPONENTIALS[i] = INVERSE_EXPONENTIALS[i % NOISE_STARTS]
    for i in range(TAG_MASK + 1):
        NO_NOISE[i] = 1


fill_noise()


cdef inline const lanes* race_noise(uint64_t* random) noexcept nogil:
    """A row of draws of 1 / Exp(1), as long as any row of topics."""
    return <lanes*>(INVERSE_EXPONENTIALS + next_random(random) % NOISE_STARTS)

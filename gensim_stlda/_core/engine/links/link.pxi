# What a link between consecutive documents must answer. The two models differ in nothing else.
# To add one, subclass `Link` in a file of its own, and include it in the list at the end of this one.

@cython.auto_pickle(False)
cdef class Link:
    """Offers one Dirichlet prior for each strength λ: α plus a combination of `num_shifts` rows.

    A key's state is an opaque block of `state_rows` rows. A link holds nothing that changes between documents,
    so threads share it.
    """

    cdef readonly tuple strengths
    cdef readonly int state_rows
    cdef int num_shifts, num_topics, width
    cdef double coefficients[GRID][GRID]  # By shift, then by strength.
    cdef float[::1] alpha_array
    cdef lanes* alpha
    cdef float alpha_mass

    def __init__(self, strengths, alpha, int num_topics):
        self.strengths, self.num_topics = tuple(strengths), num_topics
        self.alpha_array = alpha.copy()
        self.alpha, self.width = <lanes*>&self.alpha_array[0], self.alpha_array.shape[0] // LANES
        self.alpha_mass = row_sum(self.alpha, self.width)

    cdef void shifts(self, const lanes* state, lanes* shifts) noexcept nogil:
        """Write the rows by which the previous document can shift α."""

    cdef void advance(
        self, const lanes* state, const double* posterior, const lanes* prior, const lanes* counts, lanes* after
    ) noexcept nogil:
        """Write a key's state after a document with these topic counts. `state` is NULL for its first document.

        `posterior` gives each strength's probability, and `prior` is the blend of their priors.
        `after` never overlaps `state`.
        """


include "dirichlet.pxi"
include "frank.pxi"

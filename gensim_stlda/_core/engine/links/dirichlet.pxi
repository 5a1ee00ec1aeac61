# ST-LDA-D of Amoualian et al. (2016): θ ~ Dirichlet(α + λ θ_previous).

@cython.final
cdef class DirichletLink(Link):
    """A key's state is its previous mixture."""

    def __init__(self, strengths, alpha, num_topics):
        super().__init__(strengths, alpha, num_topics)
        self.state_rows = self.num_shifts = 1
        for g, strength in enumerate(self.strengths[:GRID]):
            self.coefficients[0][g] = strength

    cdef void shifts(self, const lanes* state, lanes* shifts) noexcept nogil:
        copy(shifts, state, self.width)

    cdef void advance(
        self, const lanes* state, const double* posterior, const lanes* prior, const lanes* counts, lanes* after
    ) noexcept nogil:
        cdef int j, width = self.width
        cdef float scale = 1 / (row_sum(prior, width) + row_sum(counts, width))
        for j in range(width):
            after[j] = (prior[j] + counts[j]) * scale

# ST-LDA-C of Amoualian et al. (2016): θ is a normalised row of Gamma(α) variables T, each
# bound to its predecessor by a Frank copula.

cdef enum:
    CELLS = 16

NUM_CELLS = CELLS

cdef float LEAST_DISPERSION = 1e-4  # Keeps the concentration finite.


@cython.final
cdef class FrankLink(Link):
    """A key's state is each topic's distribution over the cells of its Gamma variable: one row for each cell.

    `gensim_stlda.links.frank` computes the tables.
    """

    cdef int num_strengths
    cdef float[:, :, ::1] transitions  # By strength, from cell, to cell.
    cdef float[:, ::1] means           # Of T, by cell and topic.
    cdef float[:, ::1] log_means
    cdef float[:, :, :, ::1] moments   # The next T's mean and mean square, by strength, cell, moment and topic.

    def __init__(self, strengths, alpha, num_topics, transitions, means, moments):
        super().__init__(strengths, alpha, num_topics)
        self.num_strengths = len(self.strengths)
        self.state_rows, self.num_shifts = CELLS, self.num_strengths - 1
        self.transitions, self.means, self.log_means, self.moments = transitions, means, np.log(means), moments
        for shift in range(min(self.num_shifts, GRID - 1)):
            self.coefficients[shift][shift + 1] = 1

    cdef void shifts(self, const lanes* state, lanes* shifts) noexcept nogil:
        """For each strength, the Dirichlet whose mixture has the copula's mean and total variance, less α."""
        cdef int g, i, j, width = self.width
        cdef lanes mean, square, variance, spread, tilt
        cdef const lanes* moments
        cdef lanes* shift
        cdef float mass, purity, dispersion, concentration, least_weight = tuning.FRANK_LEAST_WEIGHT
        for g in range(1, self.num_strengths):
            shift, moments = shifts + (g - 1) * width, <lanes*>&self.moments[g, 0, 0, 0]
            spread, tilt = splat(0), splat(0)
            for j in range(width):
                mean, square = splat(0), splat(0)
                for i in range(CELLS):
                    mean = mean + state[i * width + j] * moments[2 * i * width + j]
                    square = square + state[i * width + j] * moments[(2 * i + 1) * width + j]
                shift[j], variance = mean, square - mean * mean
                spread, tilt = spread + variance, tilt + variance * mean
            # T's variance over its mean, each topic weighted by how far it moves the mixture. It is 1 at λ = 0.
            mass = row_sum(shift, width)
            purity = dot(shift, shift, width) / (mass * mass)
            dispersion = (lane_sum(spread) * (1 + purity + least_weight) - 2 * lane_sum(tilt) / mass) / (
                mass * (1 - purity + least_weight)
            )
            concentration = 1 / max(dispersion, LEAST_DISPERSION)
            for j in range(width):
                shift[j] = shift[j] * concentration - self.alpha[j]

    cdef void advance(
        self, const lanes* state, const double* posterior, const lanes* prior, const lanes* counts, lanes* after
    ) noexcept nogil:
        cdef float blend[CELLS * CELLS]
        cdef lanes cells[CELLS]
        cdef int g, i, j, to, width = self.width
        memset(blend, 0, sizeof(blend))
        for g in range(self.num_strengths):
            add_scaled(<lanes*>blend, <lanes*>&self.transitions[g, 0, 0], posterior[g], CELLS * CELLS // LANES)
        # What each topic's T would be before this document's words are seen.
        for j in range(width):
            for to in range(CELLS):
                cells[to] = splat(0 if state else blend[to])
            for i in range(CELLS if state else 0):
                for to in range(CELLS):
                    cells[to] = cells[to] + state[i * width + j] * blend[i * CELLS + to]
            for to in range(CELLS):
                after[to * width + j] = cells[to]
        # The likelihood's (ΣT)^-N ties the topics together. Linearised, it is a factor exp(-rate T) on each.
        cdef float rate = row_sum(counts, width) / dot(after, <lanes*>&self.means[0, 0], CELLS * width)
        for j in range(width):
            self.weigh_cells(after + j, j, counts[j], rate)

    cdef inline void weigh_cells(self, lanes* cells, int j, lanes count, float rate) noexcept nogil:
        """Multiply by T^count exp(-rate T) and normalise. A fractional count blends the whole counts on each side."""
        cdef const lanes* means = <lanes*>&self.means[0, 0] + j
        cdef const lanes* log_means = <lanes*>&self.log_means[0, 0] + j
        cdef lanes exponents[CELLS]
        cdef lanes whole = truncated(count), top = splat(-3e38), below = splat(0), above = splat(0)
        cdef int i, width = self.width
        for i in range(CELLS):
            exponents[i] = whole * log_means[i * width] - means[i * width] * rate
            top = larger(top, exponents[i])
        for i in range(CELLS):
            cells[i * width] = (cells[i * width] + <float>1e-20) * exp_lanes(exponents[i] - top)
            below = below + cells[i * width]
            above = above + cells[i * width] * means[i * width]
        cdef lanes fraction = count - whole
        below, above = (<float>1 - fraction) / below, fraction / above
        for i in range(CELLS):
            cells[i * width] = cells[i * width] * (below + above * means[i * width]) + <float>1e-9

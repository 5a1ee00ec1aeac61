# Each dependency is inferred on a grid of values. The first is always 0, for no dependency.

cdef enum:
    GRID = 8


cdef struct Grid:
    int size
    bint fixed       # All the weight is on the last value.
    double[GRID] values
    double* learned  # A running mean of posteriors, in `State`.


cdef struct Belief:
    # One document's view of a grid.
    double[GRID] prior
    double[GRID] posterior
    # Each value's likelihood, up to a constant, is ratio * exp(log_ratio). Most documents need no logarithm.
    double[GRID] ratio
    double[GRID] log_ratio
    bint has_logs


cdef struct Likelihood:
    double ratio, log_ratio


cdef Grid make_grid(values, double* learned):
    cdef Grid grid
    if not 1 <= len(values) <= GRID:
        raise ValueError(f"a grid has 1 to {GRID} values")
    grid.size, grid.fixed, grid.learned = len(values), len(values) <= 2, learned
    grid.values = [*values, *[0] * (GRID - grid.size)]
    return grid


cdef inline void forget_evidence(Belief* belief) noexcept nogil:
    cdef int g
    for g in range(GRID):
        belief.ratio[g], belief.log_ratio[g] = 1, 0
    belief.has_logs = False


cdef inline void add_evidence(Belief* belief, const double* ratios) noexcept nogil:
    """Multiply the likelihoods by these, which lie between 1e-200 and 1e200."""
    cdef bint extreme = False
    cdef int g
    for g in range(GRID):
        belief.ratio[g] *= ratios[g]
        extreme |= (belief.ratio[g] < 1e-50) | (belief.ratio[g] > 1e50)
    for g in range(GRID if extreme else 0):
        belief.log_ratio[g] += log(belief.ratio[g])
        belief.ratio[g], belief.has_logs = 1, True


cdef void believe_prior(const Grid* grid, bint applies, Belief* belief) noexcept nogil:
    cdef int g
    memset(belief.prior, 0, sizeof(belief.prior))
    forget_evidence(belief)
    if grid.fixed or not applies:
        belief.prior[grid.size - 1 if applies else 0] = 1
    else:
        for g in range(grid.size):
            belief.prior[g] = (1 - grid.size * tuning.GRID_FLOOR) * grid.learned[g] + tuning.GRID_FLOOR
    memcpy(belief.posterior, belief.prior, sizeof(belief.prior))


cdef Likelihood mean_ratio(const Belief* belief, int first, double* posterior) noexcept nogil:
    """The prior mean of the likelihood, over the values from `first` on, and the posterior among them."""
    cdef double top = -INFINITY if belief.has_logs else 0, total = 0, mass = 0
    cdef int g
    for g in range(first, GRID if belief.has_logs else 0):
        if belief.prior[g] > 0:
            top = max(top, belief.log_ratio[g])
    for g in range(first, GRID):
        posterior[g] = belief.prior[g] * belief.ratio[g]
        if belief.has_logs and belief.prior[g] > 0:
            posterior[g] *= exp(belief.log_ratio[g] - top)
        total += posterior[g]
        mass += belief.prior[g]
    for g in range(first, GRID):
        posterior[g] /= total
    return Likelihood(total / mass, top)


cdef inline double log_of(Likelihood likelihood) noexcept nogil:
    return log(likelihood.ratio) + likelihood.log_ratio


cdef double posterior_mean(const Grid* grid, const Belief* belief) noexcept nogil:
    cdef double mean = 0
    cdef int g
    for g in range(grid.size):
        mean += belief.posterior[g] * grid.values[g]
    return mean


cdef double posterior_geometric_mean(const Grid* grid, const Belief* belief) noexcept nogil:
    """Of 1 + value, less 1: the middle of a grid that spans orders of magnitude."""
    cdef double mean = 0
    cdef int g
    for g in range(grid.size):
        mean += belief.posterior[g] * log1p(grid.values[g])
    return expm1(mean)


cdef void learn_prior(Grid* grid, const double* posterior, long long documents) noexcept nogil:
    """Online EM for the grid's prior: a running mean of the documents' posteriors."""
    cdef double rate = max(tuning.GRID_RATE, 1 / (documents + tuning.GRID_PRIOR_DOCUMENTS))
    cdef int g
    for g in range(grid.size):
        grid.learned[g] += rate * (posterior[g] - grid.learned[g])

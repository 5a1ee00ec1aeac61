# Each dependency is inferred on a grid of values. The first is always 0, for no dependency.

cdef enum:
    GRID = 8

cdef double GRID_RATE = 0.005   # How fast a grid's prior follows the documents' posteriors.
cdef double GRID_FLOOR = 0.002


cdef struct Grid:
    int size
    bint fixed       # All the weight is on the last value.
    double[GRID] values
    double* learned  # A running mean of posteriors, in `State`.


cdef struct Belief:
    # One document's view of a grid.
    double[GRID] prior
    double[GRID] posterior
    double[GRID] log_ratio  # The log-likelihood of each value, up to a constant.


cdef Grid make_grid(values, double* learned):
    cdef Grid grid
    if not 1 <= len(values) <= GRID:
        raise ValueError(f"a grid has 1 to {GRID} values")
    grid.size, grid.fixed, grid.learned = len(values), len(values) <= 2, learned
    grid.values = [*values, *[0] * (GRID - grid.size)]
    return grid


cdef void believe_prior(const Grid* grid, bint applies, Belief* belief) noexcept nogil:
    cdef int g
    memset(belief, 0, sizeof(Belief))
    if grid.fixed or not applies:
        belief.prior[grid.size - 1 if applies else 0] = 1
    else:
        for g in range(grid.size):
            belief.prior[g] = (1 - grid.size * GRID_FLOOR) * grid.learned[g] + GRID_FLOOR
    memcpy(belief.posterior, belief.prior, sizeof(belief.prior))


cdef double log_mean_ratio(const Belief* belief, int first, double* posterior) noexcept nogil:
    """The log of the prior mean of the likelihood, over the values from `first` on, and the posterior among them."""
    cdef double top = -INFINITY, total = 0, mass = 0
    cdef int g
    for g in range(first, GRID):
        if belief.prior[g] > 0:
            top = max(top, belief.log_ratio[g])
    for g in range(first, GRID):
        posterior[g] = belief.prior[g] * expf(belief.log_ratio[g] - top) if belief.prior[g] > 0 else 0
        total += posterior[g]
        mass += belief.prior[g]
    for g in range(first, GRID):
        posterior[g] /= total
    return top + log(total / mass)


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
    cdef double rate = max(GRID_RATE, 1 / (documents + 10.0))
    cdef int g
    for g in range(grid.size):
        grid.learned[g] += rate * (posterior[g] - grid.learned[g])

"""The part of a Dirichlet's divergence from its prior that is a sum over its cells."""

from cython cimport floating
from libc.math cimport fabs, log

cdef double NEGLIGIBLE = 1e-3  # A count that is this small beside its prior adds only the square of their ratio.
cdef double SHIFT = 6          # From here on, Stirling's series is good to ten digits.


cdef struct Rising:
    double value, slope


cdef inline Rising rising_factorial(double x) noexcept nogil:
    """Γ(x + SHIFT) / Γ(x), and its derivative."""
    cdef double value = x, slope = 1
    cdef int i
    for i in range(1, <int>SHIFT):
        value, slope = value * (x + i), slope * (x + i) + value
    return Rising(value, slope)


cdef inline double log_gamma_tail(double x) noexcept nogil:
    cdef double r = 1 / x, s = r * r
    return r * (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680))))


cdef inline double digamma_tail(double x) noexcept nogil:
    cdef double r = 1 / x, s = r * r
    return -0.5 * r - s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s * (1.0 / 132)))))


cdef inline double cell_term(double count, double prior) noexcept nogil:
    """Together, the three functions share their logarithms, and their largest terms cancel on paper."""
    cdef Rising after = rising_factorial(prior + count), before = rising_factorial(prior)
    cdef double x = prior + count + SHIFT, y = prior + SHIFT
    return (
        (y - 0.5) * log(x / y) - log(after.value / before.value) + log_gamma_tail(x) - log_gamma_tail(y)
        - count * (1 + digamma_tail(x) - after.slope / after.value)
    )


def cell_terms(const floating[:, :] counts not None, const floating[:, :] priors not None):
    """The sum of log Γ(prior + count) - log Γ(prior) - count ψ(prior + count)."""
    cdef Py_ssize_t i, k
    cdef double total = 0
    if counts.shape[0] != priors.shape[0] or counts.shape[1] != priors.shape[1]:
        raise ValueError("the counts and the priors do not match")
    with nogil:
        for i in range(counts.shape[0]):
            for k in range(counts.shape[1]):
                if fabs(counts[i, k]) > NEGLIGIBLE * min(priors[i, k], 1):
                    total += cell_term(counts[i, k], priors[i, k])
    return total

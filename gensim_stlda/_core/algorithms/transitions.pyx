"""TM-LDA's least squares, kept solved as documents arrive.

Over the pairs (a, b) of consecutive mixtures, T = (Σ aᵀa + εI)⁻¹ (Σ aᵀb + ε T0), where each row of T0 is the mean
mixture. The first sum is held as its factors UᵀDU. Adding a pair to those takes O(K²), as does a forecast, and
rounding errors do not compound as they do in an updated inverse.

To forget, each document weighs more than the one before. Once a half-life the sums are scaled back, and ε, which
faded with them, is restored.
"""

cimport cython
from libc.math cimport exp2, log

from ..io.keys cimport Keys

import numpy as np

cdef double UNIFORM_SHARE = 0.01  # No forecast rules a topic out.


cdef inline void add_scaled(double* row, const double* other, double scale, Py_ssize_t size) noexcept:
    cdef Py_ssize_t k
    for k in range(size):
        row[k] += scale * other[k]


cdef inline double dot(const double* a, const double* b, Py_ssize_t size) noexcept:
    """Four running sums, so that no addition waits for the one before."""
    cdef double[4] sums = [0, 0, 0, 0]
    cdef Py_ssize_t k, lane, whole = size - size % 4
    for k in range(0, whole, 4):
        for lane in range(4):
            sums[lane] += a[k + lane] * b[k + lane]
    for k in range(whole, size):
        sums[0] += a[k] * b[k]
    return sums[0] + sums[1] + sums[2] + sums[3]


cdef inline double total_of(const double* row, Py_ssize_t size) noexcept:
    cdef double total = 0
    cdef Py_ssize_t k
    for k in range(size):
        total += row[k]
    return total


cdef void make_distribution(double* row, Py_ssize_t size) noexcept:
    """Move to the nearest point of the simplex, by Michelot's method, and mix in a little of the uniform."""
    cdef Py_ssize_t k, kept = size, before = size + 1
    cdef double total = total_of(row, size), cut = 0
    while 0 < kept < before:
        cut, before = (total - 1) / kept, kept
        total, kept = 0, 0
        for k in range(size):
            total += row[k] * (row[k] > cut)
            kept += row[k] > cut
    for k in range(size):
        row[k] = (1 - UNIFORM_SHARE) * max(row[k] - cut, 0) + UNIFORM_SHARE / size


def make_distributions(double[:, ::1] rows not None):
    """Turn each row of least-squares values into a forecast, in place."""
    for i in range(rows.shape[0]):
        make_distribution(&rows[i, 0], rows.shape[1])


@cython.final
@cython.auto_pickle(False)
cdef class Transitions:
    """The sums, and the last `window` errors. `arrays` holds them all, and is updated in place."""

    cdef readonly dict arrays
    cdef readonly double ridge
    cdef double half_life
    cdef Py_ssize_t size
    cdef const float[::1] alpha
    cdef double[:, ::1] factors, products  # D on the diagonal and U above it; Σ aᵀb.
    cdef double[::1] mixture_sum, solution
    # Row 0 is for keys' first documents, which are harder to forecast, and row 1 for the rest.
    cdef float[:, ::1] errors
    cdef long long[::1] documents
    cdef long long[::1] age  # Documents since ε was last restored.

    def __init__(self, alpha, double ridge, half_life, Py_ssize_t window, arrays=None):
        self.alpha, self.size, self.ridge = alpha, len(alpha), ridge
        self.half_life = np.inf if half_life is None else half_life
        self.arrays = {
            "factors": np.diag(np.full(self.size, ridge)),
            "products": np.zeros((self.size, self.size)),
            "mixture_sum": alpha / alpha.sum(dtype=float).reshape(1),
            "errors": np.zeros((2, window), np.float32),
            "documents": np.zeros(2, np.longlong),
            "age": np.zeros(1, np.longlong),
        }
        for name, blank in self.arrays.items() if arrays is not None else ():
            if arrays[name].shape != blank.shape or not np.isfinite(arrays[name]).all():
                raise ValueError(f"{name} is not a finite array of shape {blank.shape}")
            self.arrays[name] = np.require(arrays[name], blank.dtype, ["C", "A", "W"])
        self.factors, self.products, self.mixture_sum, self.errors, self.documents, self.age = self.arrays.values()
        if min(self.documents) < 0 or min(window, self.size, min(self.mixture_sum), np.diag(self.factors).min()) <= 0:
            raise ValueError("a count or a weight of the transitions is not positive")
        self.solution = np.empty(self.size)

    def forecast(self, const float[::1] previous):
        """The mixture that follows `previous`, or a key's first for None."""
        if previous is not None and previous.shape[0] != self.size:
            raise ValueError("the mixture does not match the topics")
        forecast = np.empty(self.size)
        cdef double[::1] out = forecast
        self.predict(NULL if previous is None else <float*>&previous[0], &out[0])
        return forecast

    def follow(self, const float[:, ::1] gammas not None, list names, Keys keys not None, bint learn):
        """Forecast and score documents in order, given each one's α plus topic counts, and its key's name.

        Each gets a row: its mixture, its forecast, its error and its p-value. Only `keys` changes unless `learn`.
        """
        cdef Py_ssize_t d, k, size = self.size
        cdef int slot
        cdef bint has_words, paired
        cdef double total
        cdef float* previous
        cdef float* row
        if gammas.shape[1] != size or keys.width != size or (names is not None and len(names) != gammas.shape[0]):
            raise ValueError("the documents do not match the topics or the keys")
        reports = np.empty((gammas.shape[0], 2 * size + 2), np.float32)
        cdef float[:, ::1] out = reports
        cdef double[:, ::1] scratch = np.empty((2, size))
        cdef double* mixture = &scratch[0, 0]
        cdef double* forecast = &scratch[1, 0]
        for d in range(gammas.shape[0]):
            name, row = None if names is None else names[d], &out[d, 0]
            has_words, total = False, 0
            for k in range(size):
                has_words |= gammas[d, k] > self.alpha[k]
                total += gammas[d, k]
            slot = keys.slot_for(name) if has_words else keys.slots.get(name, -1)
            paired = slot >= 0
            previous = keys.data + (slot if paired else ~slot) * size
            self.predict(previous if paired else NULL, forecast)
            for k in range(size):
                row[k] = gammas[d, k] / total if has_words else forecast[k]
                row[size + k], mixture[k] = forecast[k], row[k]
            if not has_words:
                row[2 * size], row[2 * size + 1] = 0, 1
                continue
            row[2 * size] = divergence(mixture, forecast, size)
            row[2 * size + 1] = self.p_value(row[2 * size], paired)
            if learn:
                self.learn(previous if paired else NULL, mixture, row[2 * size])
            for k in range(size):
                previous[k] = row[k]
        return reports

    cdef void predict(self, const float* previous, double* forecast) noexcept:
        cdef Py_ssize_t j, k, size = self.size
        cdef double* x = &self.solution[0]
        cdef const double* row
        cdef double pull = 1
        if previous:
            for k in range(size):
                x[k] = previous[k]
            for j in range(size):
                row = &self.factors[j, j]
                add_scaled(x + j + 1, row + 1, -x[j], size - j - 1)
                x[j] /= row[0]
            for j in range(size - 2, -1, -1):
                x[j] -= dot(&self.factors[j, j + 1], x + j + 1, size - j - 1)
            pull = self.ridge * total_of(x, size)
        pull /= total_of(&self.mixture_sum[0], size)
        for k in range(size):
            forecast[k] = pull * self.mixture_sum[k]
        for j in range(size if previous else 0):
            add_scaled(forecast, &self.products[j, 0], x[j], size)
        make_distribution(forecast, size)

    cdef double p_value(self, float error, bint paired) noexcept:
        """The share of recent errors, this one among them, that are at least as large."""
        cdef int i, as_large = 0, known = min(self.documents[paired], self.errors.shape[1])
        cdef const float* errors = &self.errors[paired, 0]
        for i in range(known):
            as_large += errors[i] >= error
        return (as_large + 1.0) / (known + 1.0)

    cdef void learn(self, const float* previous, const double* mixture, float error) noexcept:
        cdef Py_ssize_t k, size = self.size
        cdef bint paired = previous != NULL
        self.errors[paired, self.documents[paired] % self.errors.shape[1]] = error
        self.documents[paired] += 1
        self.age[0] += 1
        cdef double weight = exp2(self.age[0] / self.half_life)
        add_scaled(&self.mixture_sum[0], mixture, weight, size)
        if paired:
            for k in range(size):
                self.solution[k] = previous[k]
                add_scaled(&self.products[k, 0], mixture, weight * previous[k], size)
            self.add_to_factors(&self.solution[0], 0, weight)
        if self.age[0] >= self.half_life:
            self.rescale(1 / weight)

    cdef void add_to_factors(self, double* a, Py_ssize_t first, double weight) noexcept:
        """Add `weight` aᵀa to UᵀDU, where `a` is 0 before `first`. It uses `a` up."""
        cdef Py_ssize_t j, k
        cdef double* row
        cdef double lead, gain, pivot
        for j in range(first, self.size):
            row, lead = &self.factors[j, 0], a[j]
            pivot = row[j] + weight * lead * lead
            gain, weight = weight * lead / pivot, weight * row[j] / pivot
            row[j] = pivot
            for k in range(j + 1, self.size):
                a[k] -= lead * row[k]
                row[k] += gain * a[k]

    cdef void rescale(self, double scale) noexcept:
        cdef Py_ssize_t j, k
        self.age[0] = 0
        for j in range(self.size):
            self.factors[j, j] *= scale
            self.mixture_sum[j] *= scale
            for k in range(self.size):
                self.products[j, k] *= scale
        for j in range(self.size):
            for k in range(j, self.size):
                self.solution[k] = k == j
            self.add_to_factors(&self.solution[0], j, (1 - scale) * self.ridge)


cdef double divergence(const double* mixture, const double* forecast, Py_ssize_t size) noexcept:
    cdef double total = 0
    cdef Py_ssize_t k
    for k in range(size):
        total += mixture[k] * log(mixture[k] / forecast[k])
    return max(total, 0)

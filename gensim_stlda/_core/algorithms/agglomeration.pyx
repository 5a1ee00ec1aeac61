"""Merges clusters, the cheapest pair first.

A pair costs (1 - cosine)² times the harmonic mean of the two sizes. Ward's method has the distance to the first power,
and so would rather join two small, unrelated clusters than the halves of a large one.
"""

cimport cython
from libc.math cimport INFINITY, sqrt

import numpy as np


@cython.final
cdef class Agglomeration:
    cdef float[:, ::1] products
    cdef float[::1] sizes, per_norm, costs  # A cost is that of a cluster and its nearest.
    cdef float[::1] pair_costs
    cdef int[::1] nearest, merged_into
    cdef int count

    cdef void find_nearest(self, int a) noexcept nogil:
        cdef const float* products = &self.products[a, 0]
        cdef const float* sizes = &self.sizes[0]
        cdef const float* per_norm = &self.per_norm[0]
        cdef float* costs = &self.pair_costs[0]
        cdef float distance, size = sizes[a], scale = per_norm[a], least = INFINITY
        cdef int b, nearest = a
        for b in range(self.count):  # Apart from the comparisons, so that it is vectorised.
            distance = <float>1 - products[b] * scale * per_norm[b]
            costs[b] = distance * distance * size * sizes[b] / (size + sizes[b])
        for b in range(self.count):
            if costs[b] < least and b != a and self.merged_into[b] == b:
                least, nearest = costs[b], b
        self.costs[a], self.nearest[a] = least, nearest

    cdef void measure(self, int a) noexcept nogil:
        self.per_norm[a] = 1 / sqrt(self.products[a, a] + 1e-12)

    cdef void merge_cheapest(self) noexcept nogil:
        cdef int k, a = 0, b
        for k in range(self.count):
            a = k if self.costs[k] < self.costs[a] else a
        b = self.nearest[a]
        for k in range(self.count):
            self.products[a, k] += self.products[b, k]
        self.products[a, a] += self.products[a, b]
        for k in range(self.count):
            self.products[k, a] = self.products[a, k]
            self.merged_into[k] = a if self.merged_into[k] == b else self.merged_into[k]
        self.sizes[a], self.costs[b] = self.sizes[a] + self.sizes[b], INFINITY
        self.measure(a)
        for k in range(self.count):
            if self.merged_into[k] == k and (k == a or self.nearest[k] == a or self.nearest[k] == b):
                self.find_nearest(k)


def merged(products, sizes, int wanted):
    """Each cluster's number among the `wanted` that are left, given the inner products of the clusters' vectors."""
    cdef Agglomeration merging = Agglomeration()
    cdef int k, count = len(sizes)
    if products.shape != (count, count) or wanted < 1 or not np.isfinite(products).all():
        raise ValueError("the products do not match the clusters")
    merging.count, merging.products = count, np.array(products, np.float32, order="C")
    merging.sizes = np.maximum(sizes, 1e-3).astype(np.float32)
    merging.per_norm, merging.costs, merging.pair_costs = np.empty((3, count), np.float32)
    merging.nearest, merging.merged_into = np.tile(np.arange(count, dtype=np.intc), (2, 1))
    with nogil:
        for k in range(count):
            merging.measure(k)
        for k in range(count):
            merging.find_nearest(k)
        for _ in range(count - wanted):
            merging.merge_cheapest()
    return np.unique(merging.merged_into, return_inverse=True)[1]

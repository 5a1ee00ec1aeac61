# The largest values of a row, in order: an exact top-k with few branches.

cdef enum:
    MAX_SELECTED = 128
    GROUP_LANES = 2 * MAX_SELECTED / LANES


cdef inline int floor_for(const tags* values, int width, int size) noexcept nogil:
    """By bisection, a number that `size` of these distinct values exceed, and not many more."""
    cdef int j, above = width * LANES, least = INT_MAX, most = INT_MIN
    for j in range(width * LANES):
        least, most = min(least, (<const int*>values)[j]), max(most, (<const int*>values)[j])
    cdef long long low = least - 1LL, high = most, middle
    while not size <= above <= size + size // 8:
        middle, above = (low + high) >> 1, 0
        for j in range(width):
            above += count_bits(tags_above(values[j], middle))
        low, high = middle if above >= size else low, high if above >= size else middle
    return low


cdef inline void select_largest(lanes* row, int width, int size, int* places, lanes* space) noexcept nogil:
    """Write the places of the `size` largest values, from the largest down. `row` and `space` are overwritten."""
    cdef tags maxima[GROUP_LANES]
    cdef tags* values = <tags*>row
    cdef int* candidates = <int*>space
    cdef tags best, rank, numbers = first_places()
    cdef int i, j, groups = min(2 * size // LANES, width)
    # If `size` groups have a maximum above some floor, so do all the values that are wanted.
    for j in range(width):
        values[j], numbers = tagged(row[j], numbers), numbers + LANES
    for i in range(groups):
        best, j = values[i], i + groups
        while j < width:
            best, j = higher(best, values[j]), j + groups
        maxima[i] = best
    cdef int found = 0, floor = floor_for(maxima, groups, size)
    for j in range(width):
        found += append_above(values + j, floor, candidates + found)
    # A candidate's rank is how many others are larger. Those that miss the list are written past its end.
    for j in range((found + LANES - 1) // LANES):
        rank = no_tags()
        for i in range(found):
            rank = rank + one_if_below((<tags*>candidates)[j], candidates[i])
        values[j] = rank
    cdef int ranked[MAX_SELECTED + 1]
    for i in range(found):
        ranked[min((<int*>values)[i], size)] = candidates[i] & TAG_MASK
    memcpy(places, ranked, size * sizeof(int))

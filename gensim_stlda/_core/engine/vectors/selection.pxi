# The largest values of a row, in order: an exact top-k with few branches.

cdef enum:
    MAX_SELECTED = 128
    GROUP_LANES = 2 * MAX_SELECTED / LANES


cdef inline int floor_for(const tags* values, int width, int size) noexcept nogil:
    """By bisection, a number that `size` of these distinct values exceed, and not many more."""
    cdef long long low = INT_MIN, high = INT_MAX, middle
    cdef int j, above = width * LANES
    while above > size + size // 4 or above < size:
        middle, above = (low + high) >> 1, 0
        for j in range(width):
            above += count_bits(tags_above(values[j], middle))
        low, high = middle if above >= size else low, high if above >= size else middle
    return low


cdef inline int keep_above(const tags* values, int width, int floor, int* kept) noexcept nogil:
    cdef int block, j, size = 0, step = 64 // LANES
    cdef uint64_t above
    for block in range((width + step - 1) // step):
        above = 0
        for j in range(min(step, width - block * step)):
            above |= <uint64_t>tags_above(values[block * step + j], floor) << (j * LANES)
        while above:
            kept[size] = (<const int*>values)[64 * block + lowest_bit(above)]
            size, above = size + 1, above & (above - 1)
    return size


cdef inline void select_largest(lanes* row, int width, int size, int* places, lanes* space) noexcept nogil:
    """Write the places of the `size` largest values, from the largest down. `row` and `space` are overwritten."""
    cdef tags maxima[GROUP_LANES]
    cdef tags* values = <tags*>row
    cdef int* candidates = <int*>space
    cdef tags rank, numbers = first_places()
    cdef int i, j, group = 0, groups = min(2 * size // LANES, width)
    # If `size` groups have a maximum above some floor, so do all the values that are wanted.
    for j in range(width):
        values[j], numbers = tagged(row[j], numbers), numbers + LANES
        maxima[group] = higher(maxima[group], values[j]) if j >= groups else values[j]
        group = group + 1 if group + 1 < groups else 0
    cdef int found = keep_above(values, width, floor_for(maxima, groups, size), candidates)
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

from libc.stdint cimport int64_t

from .tables cimport Profile, Tables


cdef struct Assignment:
    int slot
    float similarity  # To the closest story there was.
    int64_t merged    # The id of a story that this document caused to be merged into its own, or -1.


cdef Assignment assign(Tables* tables, const Profile* document) noexcept nogil


cdef inline int home(const Tables* tables, int slot) noexcept nogil:
    """Where the story in this slot is now."""
    return <int>tables.stories[slot].home

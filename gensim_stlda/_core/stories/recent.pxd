from libc.stdint cimport int64_t

from .tables cimport MAX_DOCUMENTS, MAX_MENTIONS, Document, Mention, Profile, Tables


cdef float find_earlier(Tables* tables, const Profile* document, int story, int64_t* earlier) noexcept nogil
cdef void remember(Tables* tables, const Profile* document, int story, double weight) noexcept nogil
cdef void recall(const Tables* tables, const Document* document, Profile* profile) noexcept nogil


cdef inline Document* document_at(const Tables* tables, int64_t position) noexcept nogil:
    return tables.documents + (position & (MAX_DOCUMENTS - 1))


cdef inline Mention* mention_at(const Tables* tables, int64_t number) noexcept nogil:
    return tables.mentions + (number & (MAX_MENTIONS - 1))


cdef inline int64_t position_of(const Tables* tables, int64_t row) noexcept nogil:
    return tables.feed.position - ((tables.feed.position - row) & (MAX_DOCUMENTS - 1))


cdef inline int64_t oldest_mention(const Tables* tables) noexcept nogil:
    """The first mention whose document will still be in its row when the present one has been written."""
    return max(document_at(tables, tables.feed.position + 1).mention, 1)


cdef inline int64_t mention_before(const Tables* tables, int64_t number) noexcept nogil:
    """The previous mention of the same word, or 0."""
    return number - mention_at(tables, number).back if mention_at(tables, number).back else 0

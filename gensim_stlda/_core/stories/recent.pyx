"""The latest documents, in a ring. Each word's mentions are chained, which makes an inverted index of fixed size."""

from libc.stdint cimport uint32_t

from .clusters cimport home
from .profiles cimport clear, rank, scatter
from .tables cimport EARLIER, KEYWORDS, Word

cdef enum:
    DEPTH = 3       # Mentions of each word that vote for their documents.
    CANDIDATES = 5  # Documents that are compared in full.


cdef float find_earlier(Tables* tables, const Profile* document, int story, int64_t* earlier) noexcept nogil:
    """The cosine with the closest recent document of the story in this slot.

    earlier: OUT, of length EARLIER. The closest documents' positions, closest first, padded with -1.
    """
    cdef int candidates[CANDIDATES]
    cdef int rows[EARLIER]
    cdef float cosines[EARLIER]
    cdef int i, row, size = 0, count = nominate(tables, document, story, candidates)
    cdef float cosine
    cdef Mention* mention
    scatter(tables, document)
    for row in candidates[:count]:
        cosine = 0
        for i in range(tables.documents[row].size):
            mention = mention_at(tables, tables.documents[row].mention + i)
            cosine += mention.weight * tables.dense[mention.word]
        size = rank(rows, cosines, size, EARLIER, row, cosine)
    clear(tables, document)
    for i in range(EARLIER):
        earlier[i] = position_of(tables, rows[i]) if i < size else -1
    return cosines[0] if size else 0


cdef int nominate(Tables* tables, const Profile* document, int story, int* candidates) noexcept nogil:
    """candidates: OUT, the rows of the story's documents that have most of the latest mentions. Returns how many."""
    cdef int voted[KEYWORDS * DEPTH]
    cdef float best[CANDIDATES]
    cdef int i, row, _depth, count = 0, size = 0
    cdef int64_t number, oldest = oldest_mention(tables)
    cdef Mention* mention
    for i in range(document.size):
        number = tables.words[document.words[i]].mention
        for _depth in range(DEPTH):
            if number < oldest:
                break
            mention = mention_at(tables, number)
            voted[count] = mention.document
            count += tables.votes[mention.document] == 0
            tables.votes[mention.document] += mention.weight * document.weights[i]
            number = mention_before(tables, number)
    for row in voted[:count]:
        # A slot may have been reused, and then its story began after the document.
        if home(tables, tables.documents[row].story) == story and position_of(tables, row) >= tables.stories[story].id:
            size = rank(candidates, best, size, CANDIDATES, row, tables.votes[row])
        tables.votes[row] = 0
    return size


cdef void remember(Tables* tables, const Profile* document, int story, double weight) noexcept nogil:
    """Write the present document over the oldest."""
    cdef int64_t number = tables.feed.mentions, position = tables.feed.position, back
    cdef int i
    cdef Word* word
    document_at(tables, position)[0] = Document(number + 1, 0, tables.feed.activity.clock, document.size, story, weight)
    for i in range(document.size):
        number += 1
        word = tables.words + document.words[i]
        back = number - word.mention if word.mention and number - word.mention < MAX_MENTIONS else 0
        mention_at(tables, number)[0] = Mention(
            document.words[i], document.weights[i], <uint32_t>back, position & (MAX_DOCUMENTS - 1)
        )
        word.mention = number
    tables.feed.mentions = number


cdef void recall(const Tables* tables, const Document* document, Profile* profile) noexcept nogil:
    """profile: OUT, a recent document's keywords, without those that the dictionary has dropped."""
    cdef int i
    cdef Mention* mention
    profile.size = 0
    for i in range(document.size):
        mention = mention_at(tables, document.mention + i)
        profile.words[profile.size], profile.weights[profile.size] = mention.word, mention.weight
        profile.size += mention.weight > 0

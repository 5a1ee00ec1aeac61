"""Single-pass clustering of tf-idf vectors, as in topic detection and tracking (Allan et al., 1998).

A document d joins the story s with the highest

    similarity = overlap(d, s) / (|s| + shrinkage) * recency(s) / sqrt(max(words of d / short, 1))

or starts a story if that is too low. The shrinkage asks more of a match with a story of few documents. The last
factor asks more of a long document, which shares a few words with everything.
"""

from libc.math cimport log2, sqrt

from .profiles cimport add, clear, overlap, rank, scatter
from .tables cimport KEYWORDS, MAX_STORIES, POSTINGS, Story, Word

cdef enum:
    CANDIDATES = 6  # Stories that are compared in full.
    RETIREES = 8    # Slots among which one is chosen to be reused.


cdef Assignment assign(Tables* tables, const Profile* document) noexcept nogil:
    """Add a document to its story, and merge that with the runner-up if the two have grown alike."""
    cdef int slots[2]
    cdef float similarities[2]
    similarities[0] = similarities[1] = 0
    closest_two(tables, document, slots, similarities)
    cdef Assignment result = Assignment(slots[0], similarities[0], -1)
    if similarities[0] < tables.tuning.join_similarity:
        result.slot = start_story(tables)
    cdef Story* story = tables.stories + result.slot
    add(tables, &story.profile, document)
    story.documents += 1
    story.clock = tables.feed.activity.clock
    if similarities[1] >= tables.tuning.join_similarity and are_alike(tables, story, tables.stories + slots[1]):
        result.merged = max(story.id, tables.stories[slots[1]].id)
        result.slot = merge(tables, slots[0], slots[1])
    post(tables, document, result.slot)
    return result


cdef void closest_two(Tables* tables, const Profile* document, int* slots, float* similarities) noexcept nogil:
    """slots and similarities: OUT, of length 2. They are left alone where there are fewer candidates."""
    cdef int candidates[CANDIDATES]
    cdef int slot, size = 0, count = nominate(tables, document, candidates)
    cdef double length = sqrt(max(document.size / tables.tuning.short_document_words, 1.0)), similarity
    cdef Story* story
    scatter(tables, document)
    for slot in candidates[:count]:
        story = tables.stories + slot
        similarity = overlap(tables, &story.profile) / shrunk_norm(tables, story) * recency(tables, story) / length
        size = rank(slots, similarities, size, 2, slot, <float>similarity)
    clear(tables, document)


cdef int nominate(Tables* tables, const Profile* document, int* candidates) noexcept nogil:
    """candidates: OUT, the stories that are posted most strongly under the document's words. Returns how many."""
    cdef int voted[KEYWORDS * POSTINGS]
    cdef float best[CANDIDATES]
    cdef int i, j, slot, count = 0, size = 0
    cdef float vote
    cdef Word* word
    for i in range(document.size):
        word = tables.words + document.words[i]
        for j in range(POSTINGS):
            vote = word.strengths[j] * document.weights[i]
            if vote > 0:
                slot = home(tables, word.stories[j])
                voted[count] = slot
                count += tables.votes[slot] == 0
                tables.votes[slot] += vote
    for slot in voted[:count]:
        if tables.stories[slot].documents:
            size = rank(candidates, best, size, CANDIDATES, slot, tables.votes[slot])
        tables.votes[slot] = 0
    return size


cdef void post(Tables* tables, const Profile* document, int slot) noexcept nogil:
    """List the story under each of the document's words, in place of the weakest story there."""
    cdef Profile* profile = &tables.stories[slot].profile
    cdef float decay = tables.tuning.posting_decay
    cdef int i, j, place
    cdef Word* word
    scatter(tables, profile)
    for i in range(document.size):
        word, place = tables.words + document.words[i], 0
        for j in range(POSTINGS):
            # The floor keeps a strength that is never renewed out of the slow, subnormal floats.
            word.strengths[j] = word.strengths[j] * decay if word.strengths[j] > 1e-9 else 0
        for j in range(POSTINGS):
            if word.stories[j] == slot:
                place = j
                break
            if word.strengths[j] < word.strengths[place]:
                place = j
        word.stories[place], word.strengths[place] = slot, tables.dense[document.words[i]] / profile.norm
    clear(tables, profile)


cdef inline double shrunk_norm(const Tables* tables, const Story* story) noexcept nogil:
    return story.profile.norm + tables.tuning.profile_shrinkage


cdef inline double recency(const Tables* tables, const Story* story) noexcept nogil:
    cdef double age = (tables.feed.activity.clock - story.clock) / tables.tuning.recency_windows
    return tables.tuning.recency_floor + (1 - tables.tuning.recency_floor) / (1 + age)


cdef bint are_alike(Tables* tables, const Story* story, const Story* other) noexcept nogil:
    scatter(tables, &story.profile)
    cdef double similarity = overlap(tables, &other.profile) / shrunk_norm(tables, story) / shrunk_norm(tables, other)
    clear(tables, &story.profile)
    return similarity > tables.tuning.merge_similarity


cdef int merge(Tables* tables, int slot, int other) noexcept nogil:
    """The larger story's slot is kept, since more postings lead to it, and the older one's id."""
    if tables.stories[other].documents > tables.stories[slot].documents:
        slot, other = other, slot
    cdef Story* kept = tables.stories + slot
    cdef Story* gone = tables.stories + other
    add(tables, &kept.profile, &gone.profile)
    kept.id, kept.clock = min(kept.id, gone.id), tables.feed.activity.clock
    kept.documents += gone.documents
    gone.documents, gone.profile.size, gone.home = 0, 0, slot
    return slot


cdef int start_story(Tables* tables) noexcept nogil:
    cdef int slot = <int>tables.feed.stories
    if slot < MAX_STORIES:
        tables.feed.stories += 1
    else:
        slot = retire(tables)
    cdef Story* story = tables.stories + slot
    story.id, story.documents, story.home, story.profile.size = tables.feed.position, 0, slot, 0
    return slot


cdef int retire(Tables* tables) noexcept nogil:
    """Of the next few slots, the one that has been idle longest for the size of its story."""
    cdef int i, slot, chosen = 0
    cdef double idle, longest = -1
    for i in range(RETIREES):
        slot = (tables.feed.hand + i) & (MAX_STORIES - 1)
        idle = (tables.feed.activity.clock - tables.stories[slot].clock) / log2(tables.stories[slot].documents + 1.1)
        if idle > longest:
            chosen, longest = slot, idle
    tables.feed.hand = (tables.feed.hand + RETIREES) & (MAX_STORIES - 1)
    return chosen

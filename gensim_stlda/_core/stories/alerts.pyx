"""Events as they happen, from the past alone.

A word surges when its recent count is too high for its own past, given the feed's volume. A surging word joins the
open event that has its documents. Failing that it opens one, if those documents are of one story. An event closes
when none of its words has been near its peak for a window.
"""

from libc.math cimport log

from .clusters cimport home
from .profiles cimport add, rank
from .recent cimport document_at, mention_at, mention_before, oldest_mention, position_of, recall
from .tables cimport KEYWORDS, Document, Word

cdef enum:
    WITNESSES = 32  # The most documents of a surge that are looked at.
    LEAST_WITNESSES = 3


cdef int watch(Tables* tables, const Profile* document, int source, double share, list news) except -1:
    """Count the words of the document that was just remembered, and give it to an event if they surge.

    share: its source's usual share of the feed.
    news: OUT, gains (is open, position, the bytes of its row) for each event that opens or closes.
    """
    cdef Document* present = document_at(tables, tables.feed.position)
    cdef int surging[KEYWORDS]
    cdef float scores[KEYWORDS]
    cdef int i, count = count_words(tables, document, present.weight, source, share, surging, scores)
    cdef Word* word
    cdef Event* event
    for i in range(count):
        word = tables.words + surging[i]
        event = open_event(tables, word.event)
        if event == NULL and scores[i] >= tables.tuning.alert_evidence:
            event = place_surge(tables, word, scores[i], news)
        if event != NULL:
            event.score = max(event.score, scores[i])
            if scores[i] >= tables.tuning.alert_member_evidence * event.score:
                event.clock = tables.feed.activity.clock
                enrol(tables, event, tables.feed.position)
    return 0


cdef int count_words(
    Tables* tables, const Profile* document, double weight, int source, double share, int* surging, float* scores
) noexcept nogil:
    """surging and scores: OUT, the words that stand above their past, strongest first. Returns how many."""
    cdef Activity* feed = &tables.feed.activity
    # When the feed falls quiet, the words that remain have not risen.
    cdef double exposure = max(
        feed.recent / feed.total, 1 / (tables.tuning.past_windows * tables.tuning.volume_tolerance)
    )
    cdef double recent, past
    cdef int i, count = 0
    cdef Word* word
    for i in range(document.size):
        word = tables.words + document.words[i]
        fade(tables, &word.activity, feed.clock)
        if word.event and open_event(tables, word.event) == NULL:
            # Its event is over. The present level becomes the usual one, so that only a new rise is announced.
            word.event, word.activity.total = 0, max(word.activity.total, word.activity.recent / exposure)
        # A source that repeats itself is one witness, unless it is most of the feed.
        word.activity.recent += weight * (share * share if word.source == source else 1)
        word.activity.total += 1
        word.source = source
        recent, past = word.activity.recent, word.activity.total - word.activity.recent
        if recent > LEAST_WITNESSES - 1 and recent * (1 - exposure) > tables.tuning.alert_ratio * past * exposure:
            count = rank(surging, scores, count, KEYWORDS, document.words[i], <float>evidence(recent, past, exposure))
    return count


cdef inline double evidence(double recent, double past, double exposure) noexcept nogil:
    """The log-likelihood ratio of two Poisson rates against one. `exposure` is the recent share of the volume."""
    cdef double total = recent + past
    if recent <= total * exposure:
        return 0
    return recent * log(recent / (total * exposure)) + (past * log(past / (total * (1 - exposure))) if past > 0 else 0)


cdef Event* place_surge(Tables* tables, Word* word, double score, list news) except? NULL:
    """The event that a surging word belongs to, which may be a new one, or NULL."""
    cdef int64_t positions[WITNESSES]
    cdef int64_t events[WITNESSES]
    cdef int64_t stories[WITNESSES]
    cdef int i, count = find_witnesses(tables, word, positions), votes = 0
    cdef Document* document
    for i in range(count):
        document = document_at(tables, positions[i])
        events[i] = document.event if open_event(tables, document.event) != NULL else -1
        stories[i] = tables.stories[home(tables, document.story)].id
    cdef Event* event = open_event(tables, commonest(events, count, &votes))
    cdef int64_t story
    cdef bint is_new = False
    if event == NULL or votes < tables.tuning.alert_overlap * count:
        story = commonest(stories, count, &votes)
        if votes < max(tables.tuning.event_story_share * count, LEAST_WITNESSES):
            return NULL
        event = event_of_story(tables, story)
        if event == NULL:
            event, is_new = start_event(tables, story, score, news), True
    word.event = event.id
    if score >= tables.tuning.alert_member_evidence * event.score:
        for i in reversed(range(count)):
            enrol(tables, event, positions[i])
    if is_new:
        announce(tables, event, True, news)
    return event


cdef int find_witnesses(const Tables* tables, const Word* word, int64_t* positions) noexcept nogil:
    """positions: OUT, the word's documents, latest first, back to the likeliest start of its surge."""
    cdef const Activity* feed = &tables.feed.activity
    cdef int64_t number = word.mention, oldest = oldest_mention(tables)
    cdef double past = word.activity.total - word.activity.recent + 1, recent = 0, best = 0, volume, score
    cdef int count = 0, chosen = 0
    cdef Document* document
    while number >= oldest and count < WITNESSES:
        positions[count] = position_of(tables, mention_at(tables, number).document)
        document = document_at(tables, positions[count])
        if feed.clock - document.clock > 2:
            break
        recent += document.weight
        # Documents of one day or hour may come in any order, so a surge is never taken to be very short.
        volume = tables.feed.position - positions[count] + feed.recent / 4
        score = evidence(recent, past, volume / (volume + feed.total - feed.recent))
        count += 1
        if score > best:
            best, chosen = score, count
        number = mention_before(tables, number)
    return chosen


cdef int64_t commonest(const int64_t* ids, int count, int* votes) noexcept nogil:
    """The id that occurs most, other than -1. votes: OUT, how often it does."""
    cdef int64_t chosen = -1
    cdef int i, j, same
    votes[0] = 0
    for i in range(count):
        same = 0
        for j in range(i, count):
            same += ids[j] == ids[i]
        if ids[i] >= 0 and same > votes[0]:
            chosen, votes[0] = ids[i], same
    return chosen


cdef Event* event_of_story(const Tables* tables, int64_t story) noexcept nogil:
    cdef int row
    for row in range(MAX_EVENTS):
        if tables.events[row].id and tables.events[row].story == story:
            return tables.events + row
    return NULL


cdef Event* start_event(Tables* tables, int64_t story, double score, list news) except NULL:
    tables.feed.events += 1
    cdef Event* event = tables.events + (tables.feed.events & (MAX_EVENTS - 1))
    if event.id:
        announce(tables, event, False, news)
    event.id, event.story, event.first, event.documents = tables.feed.events, story, tables.feed.position, 0
    event.score, event.clock, event.profile.size = score, tables.feed.activity.clock, 0
    return event


cdef void enrol(Tables* tables, Event* event, int64_t position) noexcept nogil:
    cdef Document* document = document_at(tables, position)
    cdef Profile profile
    if open_event(tables, document.event) == NULL:
        document.event = event.id
        event.first = min(event.first, position)
        event.documents += 1
        recall(tables, document, &profile)
        add(tables, &event.profile, &profile)


cdef int close_quiet_events(Tables* tables, list news) except -1:
    cdef int row
    cdef Event* event
    if tables.feed.activity.clock <= tables.feed.next_close:
        return 0
    tables.feed.next_close = tables.feed.activity.clock + 1
    for row in range(MAX_EVENTS):
        event = tables.events + row
        if event.id and tables.feed.activity.clock > event.clock + 1:
            announce(tables, event, False, news)
            event.id = 0
        elif event.id:
            tables.feed.next_close = min(tables.feed.next_close, event.clock + 1)
    return 0


cdef int announce(const Tables* tables, const Event* event, bint is_open, list news) except -1:
    news.append((is_open, tables.feed.position, (<const char*>event)[:sizeof(Event)]))
    return 0

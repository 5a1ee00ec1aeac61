"""The tracker's loop: for each document its keywords, story, novelty, earlier documents and event."""

cimport cython
from libc.math cimport exp, isnan, log, logf, pow, sqrt, sqrtf
from libc.stdint cimport int64_t, uint8_t

from ..io.chunk cimport Chunk, Entry, prefetch
from ..io.keys cimport Keys
from .alerts cimport close_quiet_events, fade, open_event, watch
from .clusters cimport Assignment, assign
from .profiles cimport rank
from .recent cimport document_at, find_earlier, remember
from .tables cimport (
    EARLIER, KEYWORDS, MAX_DOCUMENTS, MAX_SOURCES, Activity, Document, Event, Feed, Mention, Profile, Story, Tables,
    Tuning, Word,
)

import numpy as np

from .tables import layout

cdef double DAY = 86400  # In seconds.
cdef double MINUTE = 60 / DAY  # In days. It is the shortest window.
cdef int STRAY_RUN = 100  # After so many late documents in a row, it was the latest time that was wrong.


cdef struct Report:
    int64_t story
    double novelty
    int64_t earlier[EARLIER]
    int64_t event   # 0 for none.
    int64_t position
    int64_t merged  # A story that was merged into this one here, or -1.
    double clock
    float weight    # How much it counts as evidence of an event.
    float share     # Its source's usual share of the feed.
    int source
    int keywords    # How many.
    int is_original  # Neither empty nor a copy of an earlier document.


cdef Report blank
REPORT = np.asarray(<Report[:1]>&blank).dtype


cdef void* address(array, tuple shape) except NULL:
    dtype, rows = shape
    if array.dtype != dtype or len(array) < rows:
        raise ValueError("a table has the wrong shape")
    cdef uint8_t[::1] memory = array.view(np.uint8)
    return &memory[0]


@cython.final
@cython.auto_pickle(False)
cdef class Tracker:
    """Works in place on the tables of `layout`, whose indices its owner has checked."""

    cdef Tables tables
    cdef Py_ssize_t terms
    cdef tuple arrays

    def __init__(self, dict tables, Tuning tuning):
        shapes = layout()
        self.terms = len(tables["words"])
        dense, places = np.zeros(self.terms, np.float32), np.zeros(self.terms, np.uint8)
        votes = np.zeros(MAX_DOCUMENTS, np.float32)
        self.arrays = dict(tables), dense, places, votes
        self.tables.tuning = tuning
        self.tables.feed = <Feed*>address(tables["feed"], shapes["feed"])
        self.tables.words = <Word*>address(tables["words"], shapes["words"])
        self.tables.stories = <Story*>address(tables["stories"], shapes["stories"])
        self.tables.documents = <Document*>address(tables["documents"], shapes["documents"])
        self.tables.mentions = <Mention*>address(tables["mentions"], shapes["mentions"])
        self.tables.events = <Event*>address(tables["events"], shapes["events"])
        self.tables.sources = <Activity*>address(tables["sources"], shapes["sources"])
        self.tables.dense = <float*>address(dense, (np.float32, 1))
        self.tables.places = <uint8_t*>address(places, (np.uint8, 1))
        self.tables.votes = <float*>address(votes, (np.float32, 1))

    def follow(self, Chunk chunk not None, const double[::1] times, Keys keys not None, merges):
        """Learn the documents. `times` are in seconds, and NaN where unknown. `merges` gains old ids' new ones.

        Returns a `REPORT` for each document, all their keywords and the keywords' weights, and the news of `watch`.
        """
        if chunk.num_terms > self.terms or times.shape[0] != chunk.size or keys.max_keys > MAX_SOURCES:
            raise ValueError("the chunk, the times or the keys do not fit the tables")
        cdef Py_ssize_t d, i, filled = 0, most = min(chunk.num_entries, KEYWORDS * chunk.size)
        reports, words, weights = np.empty(chunk.size, REPORT), np.empty(most, np.int32), np.empty(most, np.float32)
        cdef Report[::1] report_view = reports
        cdef int[::1] word_view = words
        cdef float[::1] weight_view = weights
        cdef Profile document
        cdef list news = []
        keys.assign(chunk)
        for d in range(chunk.size):
            if d + 1 < chunk.size:
                prefetch_words(&self.tables, chunk.entries + chunk.spans[d + 1].start, chunk.spans[d + 1].size)
            find_keywords(&self.tables, chunk.entries + chunk.spans[d].start, chunk.spans[d].size, &document)
            track(&self.tables, &document, times[d], chunk.spans[d].slot, &report_view[d], news)
            if report_view[d].merged >= 0:
                merges[report_view[d].merged] = report_view[d].story
            for i in range(document.size):
                word_view[filled], weight_view[filled] = document.words[i], document.weights[i]
                filled += 1
        return reports, words[:filled], weights[:filled], news


cdef int track(Tables* tables, const Profile* document, double time, int source, Report* report, list news) except -1:
    cdef Assignment assignment
    cdef float closeness
    cdef int i
    report[0] = blank
    report.position = report.story = tables.feed.position
    report.merged, report.keywords = -1, document.size
    for i in range(EARLIER):
        report.earlier[i] = -1
    advance_clock(tables, time)
    report.clock = tables.feed.activity.clock
    close_quiet_events(tables, news)
    if document.size:
        assignment = assign(tables, document)
        report.story, report.merged = tables.stories[assignment.slot].id, assignment.merged
        report.novelty = novelty(tables, assignment.similarity)
        closeness = find_earlier(tables, document, assignment.slot, report.earlier)
        report.is_original = closeness < tables.tuning.copy_similarity
        report.source = source if source >= 0 else ~source
        if source < 0:
            tables.sources[report.source] = Activity(0, 0, 0)
        if report.is_original:
            weigh(tables, report)
        remember(tables, document, assignment.slot, report.weight)
        if report.is_original:
            watch(tables, document, report.source, report.share, news)
        elif open_event(tables, document_at(tables, report.earlier[0]).event) != NULL:
            document_at(tables, tables.feed.position).event = document_at(tables, report.earlier[0]).event
        report.event = document_at(tables, tables.feed.position).event
    else:
        remember(tables, document, 0, 0)
    tables.feed.position += 1
    return 0


cdef inline void prefetch_words(const Tables* tables, const Entry* entries, int size) noexcept nogil:
    cdef int i
    for i in range(min(size, 4 * KEYWORDS)):
        prefetch(tables.words + entries[i].id)
        prefetch(tables.words[entries[i].id].strengths)


cdef void find_keywords(Tables* tables, const Entry* entries, int size, Profile* document) noexcept nogil:
    """document: OUT, the words of highest sqrt(count) * log(documents / documents with the word), at length 1."""
    cdef double documents = tables.feed.position + 1 + tables.tuning.idf_prior_documents, squares = 0
    cdef float weight
    cdef int i
    document.size, document.norm = 0, 1
    for i in range(size):
        tables.words[entries[i].id].documents += 1
        # The floor is for a word in every document, once rounding has hidden the prior.
        weight = sqrtf(entries[i].count) * max(logf(<float>(documents / tables.words[entries[i].id].documents)), 1e-6)
        document.size = rank(document.words, document.weights, document.size, KEYWORDS, entries[i].id, weight)
    for i in range(document.size):
        squares += <double>document.weights[i] * document.weights[i]
    for i in range(document.size):
        document.weights[i] *= <float>(1 / sqrt(squares))


cdef void advance_clock(Tables* tables, double time) noexcept nogil:
    """Move the clock on by the time since the latest document, in windows.

    A window is the span over which news is sudden. It shrinks as the root of the feed's rate, so a busier feed has
    both shorter windows and more documents in each. A document without a time is taken to come at the usual pace.
    """
    cdef Feed* feed = tables.feed
    cdef const Tuning* tuning = &tables.tuning
    cdef double days = usual_pace(tables), gap
    if not isnan(time):
        feed.late = feed.late + 1 if time < feed.time else 0
        if feed.timed == 0 or feed.late > STRAY_RUN:
            feed.time = time
        days = max(time - feed.time, 0.0) / DAY
        # One long silence, or a placeholder such as 1970, must not set the pace.
        gap = min(days, max(tuning.longest_step_windows * window_days(tables), 1.0))
        feed.pace += (gap - feed.pace) / min(max(<double>feed.timed, 1.0), tuning.pace_memory)
        feed.time = max(feed.time, time)
        feed.timed += 1
    cdef double step = max(days / window_days(tables), 1 / tuning.window_most_documents)
    fade(tables, &feed.activity, feed.activity.clock + min(step, tuning.longest_step_windows))


cdef inline double usual_pace(const Tables* tables) noexcept nogil:
    return tables.feed.pace if tables.feed.timed > 1 else 1 / tables.tuning.untimed_documents_per_day


cdef inline double window_days(const Tables* tables) noexcept nogil:
    cdef double pace = usual_pace(tables)
    return max(tables.tuning.window_days_at_one_a_day * sqrt(pace), tables.tuning.window_least_documents * pace, MINUTE)


cdef double novelty(Tables* tables, double similarity) noexcept nogil:
    """A logistic regression on the closest story's similarity and on how often stories have been starting."""
    cdef const Tuning* tuning = &tables.tuning
    cdef double rate = min(max(tables.feed.birth_rate, 0.001), 0.999)
    cdef double logit = (
        tuning.novelty_intercept
        + tuning.novelty_slope * log(similarity + tuning.novelty_offset)
        + tuning.novelty_birth_slope * log(rate / (1 - rate))
    )
    tables.feed.birth_rate += ((similarity < tuning.join_similarity) - rate) / min(
        tables.feed.position + 2.0, tuning.birth_rate_memory
    )
    return 1 / (1 + exp(-logit))


cdef void weigh(Tables* tables, Report* report) noexcept nogil:
    """Count the document, and discount it if its source has far more of the feed than it used to.

    That is so when the source has just joined, or floods the feed, and when another source has left.
    """
    cdef Activity* feed = &tables.feed.activity
    cdef Activity* source = tables.sources + report.source
    fade(tables, source, feed.clock)
    source.recent += 1
    source.total += 1
    feed.recent += 1
    feed.total += 1
    cdef double share = (source.total - source.recent + 1e-9) / (feed.total - feed.recent + 1e-9)
    # Where sources take turns, the one that has the floor is the feed, however new it is.
    share = min(max(share, pow(source.recent / feed.recent, tables.tuning.sole_source_power)), 1.0)
    cdef double allowed = tables.tuning.volume_tolerance * share * feed.recent + tables.tuning.source_allowance
    report.share, report.weight = <float>share, <float>min(allowed / source.recent, 1.0)

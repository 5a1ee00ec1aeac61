# What a tracker remembers. No struct has padding, so NumPy sees each as a record with the same fields.
# `clock` is always the feed's clock, in windows: see `advance_clock` in tracker.pyx.

from libc.stdint cimport int64_t, uint8_t, uint32_t

cdef enum:
    KEYWORDS = 32                        # Kept of each document.
    PROFILE_WORDS = 2 * KEYWORDS         # The most that a profile holds. A full one is cut back to its best half.
    POSTINGS = 4                         # Stories listed under each word.
    EARLIER = 3                          # Earlier documents reported for each one.
    MAX_STORIES = 1 << 14
    MAX_DOCUMENTS = 1 << 15
    MAX_MENTIONS = KEYWORDS * MAX_DOCUMENTS
    MAX_EVENTS = 1 << 8
    MAX_SOURCES = 10000


cdef struct Profile:  # A sparse vector over words: one document's tf-idf of length 1, or a sum of them.
    int size
    float norm
    int words[PROFILE_WORDS]
    float weights[PROFILE_WORDS]


cdef struct Activity:  # A count of documents, fading at two rates.
    double clock
    double recent  # Over about one window.
    double total   # Over `past_windows`, the recent ones included.


cdef struct Word:
    double documents
    int64_t mention  # Its latest, or 0.
    int64_t event    # The id of the event that it surged in, or 0.
    int64_t source   # The slot of the key that used it last.
    Activity activity
    int stories[POSTINGS]  # Slots. They only suggest candidates, so a stale one does no harm.
    float strengths[POSTINGS]


cdef struct Story:
    int64_t id         # The position of its first document.
    int64_t documents  # 0 once it is merged into another.
    int64_t home       # Its own slot, or that of the story that it was merged into.
    double clock
    Profile profile


cdef struct Document:  # Document d is in row d % MAX_DOCUMENTS.
    int64_t mention  # Its first.
    int64_t event
    double clock
    int size
    int story  # A slot.
    double weight  # How much it counts as evidence of an event, from 0 to 1.


cdef struct Mention:  # One keyword of a recent document. Mention m is in row m % MAX_MENTIONS, and the first is 1.
    int word
    float weight
    uint32_t back      # How many mentions ago the word was last used, or 0.
    uint32_t document  # A row.


cdef struct Event:  # Event e is in row e % MAX_EVENTS while it is open.
    int64_t id  # 0 once it is closed.
    int64_t story
    int64_t first
    int64_t documents
    double score
    double clock  # When it last showed life.
    Profile profile


cdef struct Feed:
    int64_t position  # Documents so far, which is the position of the next.
    int64_t mentions
    int64_t stories   # Slots that have been used.
    int64_t hand      # Where the search for a story to retire goes on.
    int64_t events
    int64_t timed     # Documents that had a time.
    int64_t late      # How many in a row were before `time`.
    double time       # The latest, in seconds.
    double pace       # Days from one document to the next, on average.
    double birth_rate
    double next_close  # No event goes quiet before this clock.
    Activity activity


cdef struct Tuning:  # The constants of the same names in stories/tuning.py.
    double idf_prior_documents
    double join_similarity, merge_similarity, short_document_words, best_word_discount, profile_shrinkage
    double recency_windows, recency_floor, profile_memory, posting_decay
    double novelty_intercept, novelty_slope, novelty_offset, novelty_birth_slope, birth_rate_memory
    double window_days_at_one_a_day, window_least_documents, window_most_documents, untimed_documents_per_day
    double pace_memory, longest_step_windows, past_windows
    double copy_similarity, volume_tolerance, source_allowance, sole_source_power
    double alert_evidence, alert_ratio, alert_member_evidence, alert_overlap, event_story_share


cdef struct Tables:
    Feed* feed
    Word* words
    Story* stories
    Document* documents
    Mention* mentions
    Event* events
    Activity* sources
    Tuning tuning
    # Scratch space, which is all zeros between uses.
    float* dense     # For each word, its weight in one profile.
    uint8_t* places  # For each word, one more than its place in one profile.
    float* votes     # For each story's slot or document's row.

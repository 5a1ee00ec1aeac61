"""The tables' shapes, for NumPy."""

import numpy as np


def layout():
    """Each table's dtype and rows. The words' table grows with the dictionary."""
    cdef Feed feed
    cdef Word word
    cdef Story story
    cdef Document document
    cdef Mention mention
    cdef Event event
    cdef Activity source
    return {
        "feed": (np.asarray(<Feed[:1]>&feed).dtype, 1),
        "words": (np.asarray(<Word[:1]>&word).dtype, 1),
        "stories": (np.asarray(<Story[:1]>&story).dtype, MAX_STORIES),
        "documents": (np.asarray(<Document[:1]>&document).dtype, MAX_DOCUMENTS),
        "mentions": (np.asarray(<Mention[:1]>&mention).dtype, MAX_MENTIONS),
        "events": (np.asarray(<Event[:1]>&event).dtype, MAX_EVENTS),
        "sources": (np.asarray(<Activity[:1]>&source).dtype, MAX_SOURCES),
    }


NUM_KEYWORDS = KEYWORDS

"""Finds groups of documents that a topic of their own would predict better than the model's topics did.

With p a word's probability under the model, and q its frequency in the group's other documents, a document gains

    Σ_words count * log(1 - μ + μ q / p)

nats from giving the share μ of its mixture to the new topic. A group starts as one document, and grows by hard EM.
"""

cimport cython
from libc.math cimport fabs
from libc.string cimport memset

from ..io.occurrence cimport Occurrence

import numpy as np

from ... import tuning

cdef float MIXTURE_SHARE = tuning.THEME_MIXTURE_SHARE
cdef int STEPS = tuning.THEME_STEPS
cdef float SAME_COUNT = 0.2  # Of a word's mean count, which a few altered copies move a little.
cdef float TAKEN = -1e30
cdef float LEAST_PROBABILITY = 1e-9

cdef enum:
    HASHED_WORDS = 8192


cdef union Bits:
    float value
    int whole


cdef inline float rough_log(float x) noexcept nogil:
    """To within 0.04: a positive float's bits, read as an integer, are nearly linear in its logarithm."""
    cdef Bits bits
    bits.value = x
    return (bits.whole - 1064866805) * <float>8.262958e-8


def summary(const Occurrence[::1] occurrences not None):
    """Two quick figures that a change in the stream moves: the mean of -log p, and the log of a word's mean repeats."""
    cdef unsigned char seen[HASHED_WORDS]
    cdef float surprise = 0
    cdef int i, size = occurrences.shape[0], different = 0
    memset(seen, 0, HASHED_WORDS)
    for i in range(size):
        surprise -= rough_log(occurrences[i].probability + LEAST_PROBABILITY)
        different += not seen[<unsigned>occurrences[i].id % HASHED_WORDS]
        seen[<unsigned>occurrences[i].id % HASHED_WORDS] = True
    return [surprise / size, rough_log(size / <float>different)]


@cython.final
@cython.auto_pickle(False)
cdef class ThemeFinder:
    """`find_group` searches the documents that no earlier group took.

    The attributes describe the group that it found last, or at first the whole window.
    """

    cdef readonly int documents
    cdef readonly float gain, tokens
    cdef readonly float share    # Of the window's tokens.
    cdef readonly float overlap  # The share of its entries whose word is in most of its documents, as often in each.

    cdef const Occurrence[::1] occurrences
    cdef int size, num_documents
    cdef float all_tokens
    cdef object memory
    # For each occurrence. A word is numbered by its first occurrence, and so indexes these arrays too.
    cdef int* words
    cdef float* counts  # The word's tokens in the group.
    cdef int* holders   # The group's documents that have the word.
    # For each document.
    cdef int* starts
    cdef int* is_member
    cdef float* lengths
    cdef float* gains
    cdef float* promise  # Its gain from a topic of the whole window, which is high if others share its unusual words.

    def __init__(self, const Occurrence[::1] occurrences not None):
        cdef int i, d = -1, size = occurrences.shape[0]
        cdef int[:, ::1] memory = np.zeros((8, size + 1), np.intc)
        self.occurrences, self.size, self.memory = occurrences, size, memory
        self.words, self.counts, self.holders = &memory[0, 0], <float*>&memory[1, 0], &memory[2, 0]
        self.starts, self.is_member, self.lengths = &memory[3, 0], &memory[4, 0], <float*>&memory[5, 0]
        self.gains, self.promise = <float*>&memory[6, 0], <float*>&memory[7, 0]
        self.number_words()
        for i in range(size):
            d += i == 0 or occurrences[i].document != occurrences[i - 1].document
            self.starts[d + 1], self.is_member[d] = i + 1, True
            self.lengths[d] += occurrences[i].count
        self.num_documents = d + 1
        self.all_tokens = self.score(self.promise)
        self.describe_group()

    cdef int number_words(self) except -1:
        cdef int i, bits = (4 * self.size + 1).bit_length()
        cdef int[::1] table = np.zeros(1 << bits, np.intc)  # Open addressing. A slot holds an occurrence, plus 1.
        cdef unsigned slot
        for i in range(self.size):
            slot = (<unsigned>self.occurrences[i].id * 2654435769U) >> (32 - bits)
            while table[slot] and self.occurrences[table[slot] - 1].id != self.occurrences[i].id:
                slot = (slot + 1) & ((1U << bits) - 1)
            table[slot] = table[slot] or i + 1
            self.words[i] = table[slot] - 1
        return 0

    cdef float count_words(self) noexcept nogil:
        """Count the members' words, and return their tokens."""
        cdef float tokens = 0
        cdef int d, i
        memset(self.counts, 0, self.size * sizeof(float))
        memset(self.holders, 0, self.size * sizeof(int))
        for d in range(self.num_documents):
            if self.is_member[d]:
                tokens += self.lengths[d]
                for i in range(self.starts[d], self.starts[d + 1]):
                    self.counts[self.words[i]] += self.occurrences[i].count
                    self.holders[self.words[i]] += 1
        return tokens

    cdef float score(self, float* gains) noexcept nogil:
        """Each document's gain from the members' topic. A member is left out of its own q. Returns their tokens."""
        cdef float tokens = self.count_words(), gain, own, scale, in_others
        cdef Occurrence word
        cdef int d, i
        for d in range(self.num_documents):
            own, gain = self.is_member[d], 0
            scale = MIXTURE_SHARE / max(tokens - own * self.lengths[d], <float>1)
            for i in range(self.starts[d], self.starts[d + 1]):
                word = self.occurrences[i]
                in_others = max(self.counts[self.words[i]] - own * word.count, <float>0)
                gain += word.count * rough_log(
                    <float>1 - MIXTURE_SHARE + scale * in_others / (word.probability + LEAST_PROBABILITY)
                )
            gains[d] = gain
        return tokens

    def find_group(self):
        cdef int d, step, seed = 0
        for d in range(self.num_documents):
            seed = d if self.promise[d] > self.promise[seed] else seed
        for d in range(self.num_documents):
            self.is_member[d] = d == seed
        for step in range(STEPS):
            self.score(self.gains)
            self.documents = self.gain = 0
            for d in range(self.num_documents):
                # At first the seed has no others to gain from.
                self.is_member[d] = self.promise[d] > TAKEN and (self.gains[d] > 0 or (d == seed and step == 0))
                self.documents += self.is_member[d]
                self.gain += self.is_member[d] * self.gains[d]
            if self.documents < 2:
                break
        for d in range(self.num_documents):
            if self.is_member[d] or d == seed:
                self.promise[d] = TAKEN
        self.count_words()
        self.describe_group()

    cdef void describe_group(self) noexcept nogil:
        """After `count_words`."""
        cdef int d, i, word, copied = 0, entries = 0
        self.documents = self.tokens = 0
        for d in range(self.num_documents):
            if self.is_member[d]:
                self.documents, self.tokens = self.documents + 1, self.tokens + self.lengths[d]
        for d in range(self.num_documents):
            for i in range(self.starts[d], self.starts[d + 1] if self.is_member[d] else 0):
                word, entries = self.words[i], entries + 1
                copied += 2 * self.holders[word] > self.documents and (
                    fabs(self.occurrences[i].count - self.counts[word] / self.holders[word]) < SAME_COUNT
                )
        self.share, self.overlap = self.tokens / self.all_tokens, copied / <float>max(entries, 1)

    def group_words(self):
        """The ids of the group's words, their tokens, and how many of its documents have each."""
        holders = np.asarray(<int[:self.size]>self.holders)
        held = holders.nonzero()[0]
        return self.occurrences.base["id"][held], np.asarray(<float[:self.size]>self.counts)[held], holders[held]

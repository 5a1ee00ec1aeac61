"""Splits strings into words, in one scan and with no Python object for a token.

A word is plain if it has only ASCII letters and digits. Those are read eight characters at a time. Python is asked
about any other spelling, but only once.
"""

cimport cython
from cpython cimport array
from cpython.object cimport Py_SIZE
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_DecodeASCII, PyUnicode_FromKindAndData
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .characters cimport (
    APOSTROPHE,
    DIGIT,
    HAN,
    HIRAGANA,
    KATAKANA,
    PUNCTUATION,
    SOUTHEAST_ASIAN,
    end_of_character,
    end_of_initials,
    end_of_link,
    end_of_word,
    kind_of,
    plain,
    starts_link,
)
from .table cimport Slot, Table, extend, find, first_place
from .tokens cimport BREAK, END_OF_TEXT, FIRST_WORD, LINK, MENTION, NUMBER

from array import array as new_array

import numpy as np


cdef extern from "Python.h":
    uint32_t* PyUnicode_AsUCS4(object text, void* buffer, Py_ssize_t size, int copy_null) except NULL
    int trailing_zeros "__builtin_ctzll"(uint64_t bits)
    void prefetch "__builtin_prefetch"(const void* address)


cdef enum:
    MAX_WORD_LENGTH = 64  # Anything longer is a code, not a word.
    BATCH = 64  # Plain words are looked up this many at a time, so that their cache misses overlap.

cdef struct PlainWord:
    uint64_t fingerprint
    char* letters
    Py_ssize_t length
    int32_t* token

TEXT_END = END_OF_TEXT
NOT_WORDS = {"links": LINK, "mentions": MENTION, "numbers": NUMBER}


cdef inline Py_ssize_t read_plain(const uint8_t* start, uint64_t* fingerprint) noexcept:
    """The length and the fingerprint of a run of bytes below 128. A 0 ends it, and seven more bytes can be read."""
    cdef uint64_t block, zeros
    cdef Py_ssize_t length = 0
    fingerprint[0] = 0
    while True:
        memcpy(&block, start + length, 8)
        zeros = (block - 0x0101010101010101ULL) & 0x8080808080808080ULL  # Its lowest bit is in the first zero byte.
        block &= (zeros & (0 - zeros)) - 1
        fingerprint[0] = extend(extend(fingerprint[0], <uint32_t>block), block >> 32)
        if zeros:
            return length + trailing_zeros(zeros) // 8
        length += 8


cdef uint64_t fingerprint_of(str word) noexcept:
    """A plain word's is the one that `read_plain` gives."""
    cdef uint8_t[MAX_WORD_LENGTH + 8] letters
    cdef uint64_t fingerprint = 1
    cdef Py_ssize_t length = 0
    cdef Py_UCS4 character
    for character in word:
        fingerprint = extend(fingerprint, <uint32_t>character)
        if length < MAX_WORD_LENGTH and 0 < plain(character) == <uint32_t>character:
            letters[length] = <uint8_t>character
            length += 1
    if length == len(word):
        memset(letters + length, 0, 8)
        read_plain(letters, &fingerprint)
    return fingerprint


cdef inline bint is_whole_word(uint32_t* start, uint32_t* stop) except -1:
    """Whether these plain characters are a word as they stand, and not the start of a longer one or of a link."""
    return stop - start > 1 and end_of_word(stop) == stop and not starts_link(start, stop)


cdef inline int reserve(array.array buffer, Py_ssize_t size) except -1:
    return array.resize(buffer, size + size // 2) if Py_SIZE(buffer) < size else 0


@cython.final
cdef class Scanner:
    """Numbers words as it meets them.

    :param fold: Gives a spelling's word, or "" if it is no word. ASCII letters and digits are only put in lower case.
    :param strip_markup: Is given each text that has a `&` or a `<`.
    """

    cdef readonly list words  # By token. Tokens that are no words have "".
    cdef Table tokens  # Of words.
    cdef Table spellings  # The tokens of spellings that are not plain.
    cdef object fold, strip_markup
    cdef array.array characters  # The current text, and a 0.
    cdef array.array letters  # The same through `plain`, and eight 0s.
    cdef Py_ssize_t length

    def __init__(self, fold, strip_markup):
        self.words, self.tokens, self.spellings = [""] * FIRST_WORD, Table(), Table()
        self.tokens.add(fingerprint_of(""), BREAK)
        self.fold, self.strip_markup = fold, strip_markup
        self.characters, self.letters = new_array("I"), new_array("B")

    def __len__(self):
        """How many spellings and words it remembers."""
        return self.spellings.size + self.tokens.size

    def __contains__(self, str word not None):
        return find(self.tokens, fingerprint_of(word)).key != 0

    def token(self, str word not None):
        """The word's token, which may be new."""
        cdef Slot* slot = find(self.tokens, fingerprint_of(word))
        return slot.value if slot.key else self.add_word(fingerprint_of(word), word)

    def scan(self, texts, Py_ssize_t enough):
        """The tokens of an iterator's next texts, until there are `enough`. A text is a string or a list of words."""
        cdef array.array tokens = new_array("i")
        cdef Py_ssize_t size = 0
        cdef int32_t* out
        for text in texts:
            if isinstance(text, list):
                reserve(tokens, size + len(text) + 1)
                for word in tuple(text):
                    tokens.data.as_ints[size] = self.token(word)
                    size += 1
            else:
                if self.load(text):
                    self.load(self.strip_markup(text))
                reserve(tokens, size + 2 * self.length + 1)
                out = <int32_t*>tokens.data.as_ints
                size = self.scan_text(out + size) - out
            tokens.data.as_ints[size] = END_OF_TEXT
            size += 1
            if size >= enough:
                break
        return np.frombuffer(tokens, np.int32, size)

    cdef int load(self, str text) except -1:
        """Make this the current text, and return whether it has a `&` or a `<`."""
        cdef Py_ssize_t i, length = len(text)
        reserve(self.characters, length + 1)
        reserve(self.letters, length + 8)
        cdef uint32_t* characters = PyUnicode_AsUCS4(text, self.characters.data.as_voidptr, length + 1, True)
        cdef uint8_t* letters = self.letters.data.as_uchars
        cdef uint8_t has_markup = False
        for i in range(length):
            letters[i] = plain(characters[i])
            has_markup |= (characters[i] == c"&") | (characters[i] == c"<")
        memset(letters + length, 0, 8)
        self.length = length
        return has_markup

    cdef int32_t* scan_text(self, int32_t* out) except NULL:
        """Write the current text's tokens, two at most for each character, and return where they stop."""
        cdef uint32_t* text = self.characters.data.as_uints
        cdef uint32_t* at = text
        cdef uint32_t* end = text + self.length
        cdef uint32_t* start
        cdef uint8_t* letters = self.letters.data.as_uchars
        cdef uint64_t fingerprint
        cdef uint8_t kind
        cdef PlainWord[BATCH] batch
        cdef Py_ssize_t waiting = 0
        while at < end:
            start = at
            if letters[at - text] >= c"a":
                at += read_plain(letters + (at - text), &fingerprint)
                if at[0] == c" " or is_whole_word(start, at):
                    prefetch(self.tokens.slots + first_place(self.tokens, fingerprint))
                    batch[waiting] = PlainWord(fingerprint, <char*>letters + (start - text), at - start, out)
                    at, out, waiting = at + (at[0] == c" "), out + 1, waiting + 1
                    if waiting == BATCH:
                        self.look_up(batch, waiting)
                        waiting = 0
                    continue
            kind = kind_of(start[0])
            if kind <= DIGIT:
                at = self.scan_word(start, out)
                out += 1
            elif kind == KATAKANA or kind == HIRAGANA:
                while kind_of(at[0]) == kind:
                    at = end_of_character(at)
                # Hiragana that follow another script are its endings and particles.
                is_grammar = kind == HIRAGANA and start > text and kind_of((start - 1)[0]) < APOSTROPHE
                out[0] = BREAK if is_grammar else self.spelled(start, at)
                out += 1
            elif kind == HAN or kind == SOUTHEAST_ASIAN:
                at = self.scan_unspaced(at, 2 if kind == HAN else 3, &out)
            elif kind != PUNCTUATION:
                at += 1
            elif at[0] == c"@" and kind_of(at[1]) <= DIGIT:
                at, out[0] = end_of_word(at + 1), MENTION
                out += 1
            else:
                at, out[0] = at + 1, BREAK
                out += 1
        self.look_up(batch, waiting)
        return out

    cdef uint32_t* scan_word(self, uint32_t* start, int32_t* out) except NULL:
        """Write the token of a word, a number or a link."""
        cdef uint32_t* stop = end_of_word(start)
        if starts_link(start, stop):
            out[0] = LINK
            return end_of_link(stop)
        if kind_of(start[0]) == DIGIT and not (stop - start == 2 and plain(start[1]) >= c"a"):  # 5G is a word.
            out[0] = NUMBER
            while (stop[0] == c"." or stop[0] == c",") and kind_of(stop[1]) == DIGIT:
                stop = end_of_word(stop + 1)
            return stop
        if stop - start == 1 and plain(start[0]):
            stop = end_of_initials(start)
        out[0] = self.spelled(start, stop)
        return stop

    cdef uint32_t* scan_unspaced(self, uint32_t* at, int n, int32_t** out) except NULL:
        """Write a run's overlapping n-grams, or the whole run if it is shorter."""
        cdef uint8_t kind = kind_of(at[0])
        cdef uint32_t* stop = at
        for _ in range(n):
            if kind_of(stop[0]) == kind:
                stop = end_of_character(stop)
        while True:
            out[0][0], out[0][1] = self.spelled(at, stop), BREAK
            out[0] += 2
            if kind_of(stop[0]) != kind:
                return stop
            at, stop = end_of_character(at), end_of_character(stop)

    cdef int look_up(self, PlainWord* words, Py_ssize_t size) except -1:
        """Write the tokens of these words. By now their slots are in the cache."""
        cdef PlainWord* word = words
        cdef Slot* slot
        while word < words + size:
            slot = find(self.tokens, word.fingerprint)
            if slot.key:
                word.token[0] = slot.value
            elif word.length > MAX_WORD_LENGTH:
                word.token[0] = BREAK
            else:
                word.token[0] = self.add_word(word.fingerprint, PyUnicode_DecodeASCII(word.letters, word.length, NULL))
            word += 1
        return 0

    cdef int32_t spelled(self, uint32_t* start, uint32_t* stop) except -1:
        if stop - start > MAX_WORD_LENGTH:
            return BREAK
        cdef uint64_t fingerprint = 0
        cdef Py_ssize_t i
        for i in range(stop - start):
            fingerprint = extend(fingerprint, start[i])
        if not find(self.spellings, fingerprint).key:
            spelling = PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, start, stop - start)
            self.spellings.add(fingerprint, self.token(self.fold(spelling)))
        return find(self.spellings, fingerprint).value

    cdef int32_t add_word(self, uint64_t fingerprint, str word) except -1:
        self.words.append(word)
        self.tokens.add(fingerprint, len(self.words) - 1)
        return len(self.words) - 1

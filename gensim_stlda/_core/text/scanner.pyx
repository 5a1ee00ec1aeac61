"""Splits strings into words, in one scan and with no Python object for a token.

Python is asked once about each new character, and once about each new spelling that is not plain ASCII.
"""

cimport cython
from cpython cimport array
from cpython.object cimport Py_SIZE
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from .table cimport Slot, Table, extend, find
from .tokens cimport BREAK, END_OF_TEXT, FIRST_WORD, LINK, MENTION, NUMBER

import unicodedata
from array import array as new_array

import numpy as np


cdef extern from "Python.h":
    uint32_t* PyUnicode_AsUCS4(object text, void* buffer, Py_ssize_t size, int copy_null) except NULL


cdef enum:
    MAX_WORD_LENGTH = 64  # Anything longer is a code, not a word.
    MAX_HOST_LENGTH = 80

# The kinds of character.
cdef enum:
    UNKNOWN
    LETTER
    DIGIT
    MARK  # It belongs to the character before it.
    KATAKANA
    HIRAGANA
    HAN
    SOUTHEAST_ASIAN
    APOSTROPHE
    SPACE  # Or a hyphen, which a phrase may cross too.
    PUNCTUATION

cdef uint8_t KINDS[0x110000]
cdef uint8_t PLAIN[128]  # An ASCII letter or digit in lower case, and 0 for the rest.
PLAIN[:] = [ord(chr(code).lower()) * chr(code).isalnum() for code in range(128)]

SCRIPTS = {"CJK": HAN, "IDEOGRAPHIC": HAN, "HIRAGANA": HIRAGANA, "KATAKANA": KATAKANA, "KATAKANA-HIRAGANA": KATAKANA}
SCRIPTS |= dict.fromkeys(["THAI", "LAO", "KHMER", "MYANMAR"], SOUTHEAST_ASIAN)
TEXT_END = END_OF_TEXT
NOT_WORDS = {"links": LINK, "mentions": MENTION, "numbers": NUMBER}


cdef uint8_t classify(uint32_t code) except UNKNOWN:
    cdef str character = chr(code)
    category, usual = unicodedata.category(character), unicodedata.normalize("NFKC", character)[0]
    if usual in "'’ʼ":
        return APOSTROPHE
    if character in "\t-‐‑\u200b" or category == "Zs":
        return SPACE
    if category == "Cf" or unicodedata.category(usual)[0] == "M":
        return MARK
    if category[0] == "L":
        return SCRIPTS.get(unicodedata.name(usual, "").partition(" ")[0], LETTER)
    return DIGIT if category == "Nd" else PUNCTUATION


cdef inline uint8_t kind_of(uint32_t code) except UNKNOWN:
    if KINDS[code] == UNKNOWN:
        KINDS[code] = classify(code)
    return KINDS[code]


cdef inline uint32_t plain(uint32_t code) noexcept:
    return PLAIN[code] if code < 128 else 0


# The functions below take a place in a text that ends in a 0, and return the place where something stops.

cdef uint32_t* end_of_word(uint32_t* at) except NULL:
    """Letters, digits and marks, with any apostrophes and underscores between them."""
    while kind_of(at[0]) <= MARK or ((KINDS[at[0]] == APOSTROPHE or at[0] == c"_") and kind_of(at[1]) <= DIGIT):
        at += 1
    return at


cdef uint32_t* end_of_character(uint32_t* at) except NULL:
    at += 1
    while kind_of(at[0]) == MARK:
        at += 1
    return at


cdef uint32_t* end_of_initials(uint32_t* at) except NULL:
    """A name such as U.S., C++ or C#. If there is none, its first letter."""
    if at[1] == c"+" and at[2] == c"+":
        return at + 3
    if at[1] == c"#" and kind_of(at[2]) > DIGIT:
        return at + 2
    cdef uint32_t* stop = at + 1
    while stop[0] == c"." and plain(stop[1]) >= c"a" and kind_of(stop[2]) > MARK:
        stop += 2
    return stop + (stop - at > 1 and stop[0] == c".")


cdef bint starts_link(uint32_t* start, uint32_t* stop) noexcept:
    """Whether this word starts a link or an e-mail address: https://, www., bit.ly/ or name@host."""
    cdef uint32_t* at = stop
    cdef Py_ssize_t letters = -MAX_HOST_LENGTH  # Since the last dot.
    if at[0] == c":":
        return at[1] == c"/" and at[2] == c"/"
    if stop - start == 3 and at[0] == c"." and plain(start[0]) == plain(start[1]) == plain(start[2]) == c"w":
        return True
    while at - stop < MAX_HOST_LENGTH and (plain(at[0]) or at[0] == c"." and plain(at[1])):
        letters = 0 if at[0] == c"." else letters + 1 if plain(at[0]) >= c"a" else -MAX_HOST_LENGTH
        at += 1
    return (at[0] == c"/" and 2 <= letters <= 4) or (at[0] == c"@" and plain(at[1]))


cdef uint32_t* end_of_link(uint32_t* at) except NULL:
    while 32 < at[0] < 127 or kind_of(at[0]) <= MARK:
        at += 1
    return at


cdef inline bint has_markup(uint32_t* text, Py_ssize_t length) noexcept:
    cdef Py_ssize_t i
    cdef uint32_t found = 0
    for i in range(length):
        found |= (text[i] == c"&") | (text[i] == c"<")
    return found


cdef inline int reserve(array.array buffer, Py_ssize_t size) except -1:
    return array.resize(buffer, size + size // 2) if Py_SIZE(buffer) < size else 0


cdef inline str as_string(uint32_t* start, uint32_t* stop):
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, start, stop - start)


cdef inline uint64_t fingerprint_of(str word) noexcept:
    cdef uint64_t fingerprint = 0
    cdef Py_UCS4 character
    for character in word:
        fingerprint = extend(fingerprint, <uint32_t>character)
    return fingerprint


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
    cdef array.array characters

    def __init__(self, fold, strip_markup):
        self.words, self.tokens, self.spellings = [""] * FIRST_WORD, Table(), Table()
        self.tokens.add(fingerprint_of(""), BREAK)
        self.fold, self.strip_markup, self.characters = fold, strip_markup, new_array("I")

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
        cdef Py_ssize_t size = 0, length
        cdef int32_t* out
        for text in texts:
            if isinstance(text, list):
                reserve(tokens, size + len(text) + 1)
                for word in tuple(text):
                    tokens.data.as_ints[size] = self.token(word)
                    size += 1
            else:
                length = self.load(text)
                if has_markup(self.characters.data.as_uints, length):
                    length = self.load(self.strip_markup(text))
                reserve(tokens, size + 2 * length + 1)
                out = <int32_t*>tokens.data.as_ints
                size = self.scan_text(length, out + size) - out
            tokens.data.as_ints[size] = END_OF_TEXT
            size += 1
            if size >= enough:
                break
        return np.frombuffer(tokens, np.int32, size)

    cdef Py_ssize_t load(self, str text) except -1:
        reserve(self.characters, len(text) + 1)
        PyUnicode_AsUCS4(text, self.characters.data.as_voidptr, len(text) + 1, True)
        return len(text)

    cdef int32_t* scan_text(self, Py_ssize_t length, int32_t* out) except NULL:
        """Write the loaded text's tokens, two at most for each character, and return where they stop."""
        cdef uint32_t* at = self.characters.data.as_uints
        cdef uint32_t* end = at + length
        cdef uint32_t* start
        cdef uint64_t fingerprint
        cdef uint32_t lower
        cdef uint8_t kind
        while at < end:
            start, kind = at, kind_of(at[0])
            if kind <= DIGIT:
                fingerprint, lower = 0, plain(at[0])
                while lower:
                    fingerprint, at[0] = extend(fingerprint, lower), lower
                    at += 1
                    lower = plain(at[0])
                if at[0] == c" " and kind == LETTER:  # Most words are this simple.
                    out[0] = self.plain_word(fingerprint, start, at)
                    at += 1
                else:
                    at = self.finish_word(fingerprint, start, at, out)
                out += 1
            elif kind == KATAKANA or kind == HIRAGANA:
                while kind_of(at[0]) == kind:
                    at = end_of_character(at)
                out[0] = self.spelled(start, at)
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
        return out

    cdef uint32_t* finish_word(self, uint64_t fingerprint, uint32_t* start, uint32_t* at, int32_t* out) except NULL:
        """Write the token that starts at `start`, and is plain up to `at`, with this fingerprint."""
        cdef uint32_t* stop = end_of_word(at)
        if (stop[0] == c"." or stop[0] == c":" or stop[0] == c"@") and starts_link(start, stop):
            out[0] = LINK
            return end_of_link(stop)
        if KINDS[start[0]] == DIGIT and not (stop - start == 2 and plain(start[1]) >= c"a"):  # 5G is a word.
            out[0] = NUMBER
            while (stop[0] == c"." or stop[0] == c",") and kind_of(stop[1]) == DIGIT:
                stop = end_of_word(stop + 1)
            return stop
        if stop == at == start + 1:
            stop = end_of_initials(start)
        out[0] = self.plain_word(fingerprint, start, stop) if stop == at else self.spelled(start, stop)
        return stop

    cdef uint32_t* scan_unspaced(self, uint32_t* at, int n, int32_t** out) except NULL:
        """Write a run's overlapping n-grams, or the whole run if it is shorter."""
        cdef uint8_t kind = KINDS[at[0]]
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

    cdef inline int32_t plain_word(self, uint64_t fingerprint, uint32_t* start, uint32_t* stop) except -1:
        cdef Slot* slot = find(self.tokens, fingerprint)
        if slot.key:
            return slot.value
        return BREAK if stop - start > MAX_WORD_LENGTH else self.add_word(fingerprint, as_string(start, stop))

    cdef int32_t spelled(self, uint32_t* start, uint32_t* stop) except -1:
        if stop - start > MAX_WORD_LENGTH:
            return BREAK
        cdef uint64_t fingerprint = 0
        cdef Py_ssize_t i
        for i in range(stop - start):
            fingerprint = extend(fingerprint, start[i])
        if not find(self.spellings, fingerprint).key:
            self.spellings.add(fingerprint, self.token(self.fold(as_string(start, stop))))
        return find(self.spellings, fingerprint).value

    cdef int32_t add_word(self, uint64_t fingerprint, str word) except -1:
        self.words.append(word)
        self.tokens.add(fingerprint, len(self.words) - 1)
        return len(self.words) - 1

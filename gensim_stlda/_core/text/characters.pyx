"""The kinds of character, each learned from `unicodedata` when it is first met, and where words and links stop."""

import unicodedata


cdef enum:
    MAX_HOST_LENGTH = 80

SCRIPTS = {"CJK": HAN, "IDEOGRAPHIC": HAN, "HIRAGANA": HIRAGANA, "KATAKANA": KATAKANA, "KATAKANA-HIRAGANA": KATAKANA}
SCRIPTS |= dict.fromkeys(["THAI", "LAO", "KHMER", "MYANMAR"], SOUTHEAST_ASIAN)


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
    if at[0] != c".":
        return at[0] == c"@" and plain(at[1])
    if stop - start == 3 and plain(start[0]) == plain(start[1]) == plain(start[2]) == c"w":
        return True
    while at - stop < MAX_HOST_LENGTH and (plain(at[0]) or at[0] == c"." and plain(at[1])):
        letters = 0 if at[0] == c"." else letters + 1 if plain(at[0]) >= c"a" else -MAX_HOST_LENGTH
        at += 1
    return (at[0] == c"/" and 2 <= letters <= 4) or (at[0] == c"@" and plain(at[1]))


cdef uint32_t* end_of_link(uint32_t* at) except NULL:
    while 32 < at[0] < 127 or kind_of(at[0]) <= MARK:
        at += 1
    return at

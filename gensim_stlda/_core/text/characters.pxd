from libc.stdint cimport uint8_t, uint32_t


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

cdef uint8_t classify(uint32_t code) except UNKNOWN
cdef uint32_t* end_of_word(uint32_t* at) except NULL
cdef uint32_t* end_of_character(uint32_t* at) except NULL
cdef uint32_t* end_of_initials(uint32_t* at) except NULL
cdef uint32_t* end_of_link(uint32_t* at) except NULL
cdef bint starts_link(uint32_t* start, uint32_t* stop) noexcept


cdef inline uint8_t kind_of(uint32_t code) except UNKNOWN:
    if KINDS[code] == UNKNOWN:
        KINDS[code] = classify(code)
    return KINDS[code]


cdef inline uint8_t plain(uint32_t code) noexcept:
    """An ASCII letter or digit in lower case, and 0 for any other character. It has no branch, so loops vectorise."""
    cdef uint8_t byte = <uint8_t>code
    return (byte | 32) * ((code < 128) & ((<uint8_t>((byte | 32) - 97) < 26) | (<uint8_t>(byte - 48) < 10)))

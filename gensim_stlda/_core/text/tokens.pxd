# A run of texts is one array of int32 tokens. A token is a word's number in the scanner, or one of these.

cdef enum:
    END_OF_TEXT
    BREAK  # Punctuation, which no phrase crosses.
    LINK
    MENTION
    NUMBER
    FIRST_WORD

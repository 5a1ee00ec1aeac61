cdef struct Occurrence:
    # One word type of one document.
    int document
    int id
    float count
    float probability  # Under the long-run topics, given the document's earlier words, before it was learned.

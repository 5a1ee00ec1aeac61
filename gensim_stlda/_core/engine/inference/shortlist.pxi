# With many topics, a document is fitted against the few that it is likely to use.

cdef enum:
    SCORED_TOGETHER = 4  # Rows. Memory delivers several streams faster than one.


cdef inline void add_rows(lanes* total, const lanes** rows, const float* factors, int width) noexcept nogil:
    cdef int i, j
    cdef lanes sums
    for j in range(width):
        sums = total[j]
        for i in range(SCORED_TOGETHER):
            sums = sums + rows[i][j] * factors[i]
        total[j] = sums


cdef void score_words(Fit fit, lanes* scores) noexcept nogil:
    """scores[k] += Σ_i count[i] long_run[word i, k]."""
    cdef const lanes* rows[SCORED_TOGETHER]
    cdef float counts[SCORED_TOGETHER]
    cdef int group, i, place, size = fit.doc.size, width = fit.tables.width
    cdef Py_ssize_t row
    for group in range((size + SCORED_TOGETHER - 1) // SCORED_TOGETHER):
        for i in range(SCORED_TOGETHER):
            place = group * SCORED_TOGETHER + i
            row = fit.tables.row_of(fit.doc.entries[min(place, size - 1)].id)
            rows[i] = fit.tables.long_run + row * width
            counts[i] = fit.doc.entries[place].count if place < size else 0
            if row < fit.tables.num_seeded:
                add_scaled(scores, fit.tables.seeds + row * width, counts[i] / (1 + fit.tables.count_of(row)), width)
        add_rows(scores, rows, counts, width)


cdef void score_topics(Fit fit, lanes* scores) noexcept nogil:
    """How much the document's words, and its predecessor, favour each topic."""
    cdef int j, width = fit.tables.width
    cdef const lanes* noise = race_noise(&fit.random) if fit.random else <lanes*>NO_NOISE
    cdef const lanes* prior = fit.all_prior
    cdef const lanes* alpha = fit.link.alpha
    cdef const lanes* per_token = fit.all_of_counts
    cdef float mean_alpha = fit.link.alpha_mass / fit.tables.num_topics
    cdef float pull = tuning.SHORTLIST_NOISE * fit.doc.size
    cdef lanes max_boost = splat(tuning.SHORTLIST_MAX_BOOST)
    # In learning, noise lets in topics that no word favours yet.
    for j in range(width):
        scores[j] = larger(prior[j] - alpha[j] + mean_alpha, splat(0)) * noise[j] * pull
    score_words(fit, scores)
    # A word's probability under a topic is its count there over the topic's size. Without that, small topics starve.
    cdef float mean_tokens = 1 + fit.total_tokens / fit.tables.num_topics
    for j in range(width):
        scores[j] = scores[j] * smaller(per_token[j] * mean_tokens, max_boost)


cdef void choose_topics(Fit fit) noexcept nogil:
    """The best first, since only the head of the list meets the recent table."""
    score_topics(fit, fit.scores)
    if fit.tables.num_seed_words:
        list_seeded_topics(fit, fit.scores)
    select_largest(fit.scores, fit.tables.width, fit.doc.width * LANES, fit.doc.topics, fit.candidates)

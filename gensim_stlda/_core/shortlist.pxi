# With many topics, a document is fitted against the few that it is likely to use.

cdef void score_topics(Fit fit, lanes* scores) noexcept nogil:
    """How much the document's words, and its predecessor, favour each topic."""
    cdef int i, j, width = fit.tables.width, size = fit.draft.size
    cdef const lanes* race = fit.next_race()
    cdef const lanes* shares
    cdef const lanes* following
    cdef Py_ssize_t row
    cdef float count, mean_alpha = fit.link.alpha_mass / fit.tables.num_topics
    # The race lets in topics that no word favours yet.
    for j in range(width):
        scores[j] = larger(fit.all_prior[j] - fit.link.alpha[j] + mean_alpha, splat(0)) * race[j]
    multiply(scores, 0.04 * size, width)
    for i in range(size):
        row, count = fit.tables.row_of(fit.draft.entries[i].id), fit.draft.entries[i].count
        shares = fit.tables.long_run + row * width
        following = fit.tables.long_run + fit.tables.row_of(fit.draft.entries[min(i + 1, size - 1)].id) * width
        for j in range(width):
            prefetch(following + j)
            scores[j] = scores[j] + shares[j] * count
        if row < fit.tables.num_seeded:
            add_scaled(scores, fit.tables.seeds + row * width, count / (1 + fit.tables.count_of(row)), width)
    # A word's chance under a topic is its share over the topic's size. Without that, small topics starve.
    cdef float mean_tokens = 1 + fit.all_scales.tokens / fit.tables.num_topics
    for j in range(width):
        scores[j] = scores[j] * smaller(fit.all_scales.of_counts[j] * mean_tokens, splat(30))


cdef void choose_topics(Fit fit) noexcept nogil:
    """Make the shortlist. Each lane keeps its own best few, so that nothing is sorted."""
    cdef int j, rank, depth = fit.draft.width
    cdef tags best[MAX_SHORTLIST]
    cdef tags candidate, runner_up, places = first_places()
    score_topics(fit, fit.spare)
    for rank in range(depth):
        best[rank] = no_tags()
    for j in range(fit.tables.width):
        candidate, places = tagged(fit.spare[j], places), places + LANES
        for rank in range(depth):
            runner_up = lower(best[rank], candidate)
            best[rank] = higher(best[rank], candidate)
            candidate = runner_up
    for j in range(depth * LANES):
        fit.draft.topics[j] = (<int*>best)[j] & TAG_MASK

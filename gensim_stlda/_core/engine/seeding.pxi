# What tells topics apart before they have learned anything: the user's seeds, or chance.

cdef const lanes* follow_seeds(Fit fit) noexcept nogil:
    """Open the topics whose seeds the document holds to its other words, and return the odds of favouring each.

    Seeds take most of a small topic's probability, so it would lose every other word to the topics that have none.
    In these topics, a word's chance is now at least what it would be with no seeds.
    """
    cdef int i, j, k, width = fit.draft.width
    cdef Py_ssize_t row
    cdef float count, eta
    cdef Clock* clock = fit.tables.clock
    cdef const lanes* shares
    cdef lanes* chances
    cdef lanes* odds = fit.scale_space.kept  # `load` has finished with these two rows.
    cdef lanes* unseeded_scales = fit.scale_space.of_recent
    clear(odds, width)
    clear(unseeded_scales, width)
    for i in range(fit.draft.size):
        row = fit.draft.entries[i].id
        if row < fit.tables.num_seeded:
            add_scaled(odds, fit.narrow(fit.tables.seeds + row * fit.tables.width, fit.spare), 1, width)
    cdef bint holds_seeds = row_sum(odds, width) > 0
    for j in range(width * LANES):
        k = fit.draft.topics[j] if fit.draft.topics else j
        if floats(odds)[j] > 0:
            floats(unseeded_scales)[j] = 1 / (fit.tables.totals[k] / clock.count_unit + clock.eta_total)
        elif not holds_seeds:
            floats(odds)[j] = floats(fit.scales.of_counts)[j] * (1e-6 if fit.tables.seed_totals[k] else 1)
    for i in range(fit.draft.size if holds_seeds else 0):
        row, chances = fit.tables.row_of(fit.draft.entries[i].id), fit.chances + i * width
        count, eta = fit.tables.count_of(row), fit.tables.words[row].eta
        shares = fit.narrow(fit.tables.long_run + row * fit.tables.width, fit.spare)
        for j in range(width):
            chances[j] = larger(chances[j], (shares[j] * count + eta) * unseeded_scales[j])
    return odds


cdef void favour_a_topic(Fit fit, const lanes* odds) noexcept nogil:
    """Lean the document towards a random topic, most likely a small one. Nothing else tells new topics apart."""
    cdef const float* race = floats(fit.next_race())
    cdef int k, best = 0
    for k in range(fit.draft.width * LANES):
        best = max(best, tag(floats(odds)[k] * race[k], k))
    floats(fit.prior)[best & TAG_MASK] += fit.length / 2
    floats(fit.weights)[best & TAG_MASK] += fit.length / 2

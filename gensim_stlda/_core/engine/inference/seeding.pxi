# What tells topics apart before they have learned anything: the user's seeds, or a random nudge.

cdef const lanes* follow_seeds(Fit fit) noexcept nogil:
    """Open the topics whose seeds the document holds to its other words, and return the odds of favouring each.

    Seeds take most of a small topic's probability, so it would lose every other word to the topics that have none.
    In these topics, a word's probability is now at least what it would be with no seeds.
    """
    cdef int i, j, k, width = fit.doc.width
    cdef Py_ssize_t row
    cdef float count, eta
    cdef Clock* clock = fit.tables.clock
    cdef const lanes* resp
    cdef lanes* probabilities
    cdef lanes* odds = fit.seed_odds
    cdef lanes* unseeded_scales = fit.unseeded_scales
    clear(odds, width)
    clear(unseeded_scales, width)
    for i in range(fit.doc.size):
        row = fit.doc.entries[i].id
        if row < fit.tables.num_seeded:
            add_scaled(odds, fit.narrow(fit.tables.seeds + row * fit.tables.width), 1, width)
    cdef bint holds_seeds = row_sum(odds, width) > 0
    for j in range(width * LANES):
        k = fit.doc.topics[j] if fit.doc.topics else j
        if floats(odds)[j] > 0:
            floats(unseeded_scales)[j] = 1 / (fit.tables.totals[k] / clock.count_unit + clock.eta_total)
        elif not holds_seeds:
            floats(odds)[j] = floats(fit.scales.of_counts)[j] * (1e-6 if fit.tables.seed_totals[k] else 1)
    for i in range(fit.doc.size if holds_seeds else 0):
        row, probabilities = fit.tables.row_of(fit.doc.entries[i].id), fit.probabilities + i * width
        count, eta = fit.tables.count_of(row), fit.tables.words[row].eta
        resp = fit.narrow(fit.tables.long_run + row * fit.tables.width)
        for j in range(width):
            probabilities[j] = larger(probabilities[j], (resp[j] * count + eta) * unseeded_scales[j])
    return odds


cdef void break_symmetry(Fit fit, const lanes* odds) noexcept nogil:
    """Lean the document towards a random topic, most likely a small one. Nothing else tells new topics apart."""
    cdef const float* noise = floats(race_noise(&fit.random))
    cdef int k, best = 0
    for k in range(fit.doc.width * LANES):
        best = max(best, tag(floats(odds)[k] * noise[k], k))
    floats(fit.prior)[best & TAG_MASK] += fit.length * tuning.SYMMETRY_PULL
    floats(fit.weights)[best & TAG_MASK] += fit.length * tuning.SYMMETRY_PULL

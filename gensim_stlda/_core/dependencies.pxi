# How strongly a document depends on the one before it (λ) and on recent word use (w).

cdef enum:
    FLUSH_EVERY = 16  # Likelihood ratios are multiplied this many at a time between logarithms.


cdef struct Report:
    double topic_dependency, word_dependency, link, surprise, new_words, length


cdef void collect_evidence(Fit fit, bint of_words) noexcept nogil:
    """The first sweep, left to right under α. Each word type counts once, or bursty words would fake a dependency."""
    cdef int i, shift, size = fit.draft.size, width = fit.draft.width, lag = size > LONG_DOCUMENT
    cdef int num_shifts = fit.link.num_shifts if fit.previous else 0
    cdef const lanes* shifts[GRID]
    cdef Evidence* evidence
    cdef Token* token
    for shift in range(num_shifts):
        shifts[shift] = fit.narrow(fit.all_shifts + shift * fit.tables.width, fit.shift_space + shift * width)
    for i in range(size):
        evidence, token = fit.evidence + i, fit.draft.tokens + i
        if of_words:
            evidence.long_run = dot(fit.draft.shares + i * width, fit.weights, width)
        fit.share_out(i)
        evidence.per_current = token.scale
        for shift in range(num_shifts):
            evidence.shifts[shift] = dot(fit.chances + i * width, shifts[shift], width)
        token.held, token.topic = min(token.count, 1), HELD_SOFTLY
        if i >= lag:
            fit.put_back(i - lag)
    if lag:
        fit.put_back(size - 1)


cdef inline void flush(Belief* belief, double* above, double* below) noexcept nogil:
    cdef int g
    for g in range(GRID):
        belief.log_ratio[g] += log(above[g] / below[g])
        above[g] = below[g] = 1


cdef void weigh_strengths(Fit fit) noexcept nogil:
    cdef double above[GRID]
    cdef double below[GRID]
    cdef double ratios[GRID]
    cdef double seen = 0, gain
    cdef int i, g, shift, size = fit.draft.size
    for g in range(GRID):
        above[g] = below[g] = 1
    for i in range(size):
        for g in range(GRID):
            ratios[g] = 1
        for shift in range(fit.link.num_shifts):
            gain = fit.evidence[i].shifts[shift] * fit.evidence[i].per_current
            for g in range(GRID):
                ratios[g] += fit.link.coefficients[shift][g] * gain
        for g in range(GRID):
            above[g] *= max(ratios[g], 1e-6) * (fit.masses[0] + seen)
            below[g] *= fit.masses[g] + seen
        seen += fit.draft.tokens[i].held
        if i % FLUSH_EVERY == FLUSH_EVERY - 1 or i == size - 1:
            flush(&fit.topic_belief, above, below)


cdef void weigh_word_weights(Fit fit, const Grid* grid) noexcept nogil:
    """A word's chance is linear in w, so its values at 0 and at the prior mean give all the others."""
    cdef double above[GRID]
    cdef double below[GRID]
    cdef double at_zero, slope
    cdef int i, g, size = fit.draft.size
    for g in range(GRID):
        above[g] = below[g] = 1
    for i in range(size):
        at_zero = fit.evidence[i].long_run * fit.evidence[i].per_current
        slope = (1 - at_zero) / fit.word_dependency
        for g in range(GRID):
            above[g] *= max(at_zero + slope * grid.values[g], 1e-12)
        if i % FLUSH_EVERY == FLUSH_EVERY - 1 or i == size - 1:
            flush(&fit.word_belief, above, below)


cdef double weigh(Fit fit, const Grid* word_weights) noexcept nogil:
    """Sweep once and find both posteriors. Returns what the dependencies add to the words' log-likelihood."""
    cdef double gain = 0
    collect_evidence(fit, not word_weights.fixed)
    if fit.previous:
        weigh_strengths(fit)
        gain += log_mean_ratio(&fit.topic_belief, 0, fit.topic_belief.posterior)
    if not word_weights.fixed:
        weigh_word_weights(fit, word_weights)
        gain += log_mean_ratio(&fit.word_belief, 0, fit.word_belief.posterior)
    return gain


cdef Report report_on(Fit fit, const Grid* strengths, const Grid* word_weights, double gain) noexcept nogil:
    """What `weigh` found, which returned `gain`."""
    cdef double linked[GRID]
    cdef double log_likelihood = gain, seen = 0, length = fit.length or 1
    cdef int i
    for i in range(fit.draft.size):
        log_likelihood -= fit.draft.tokens[i].count * log(fit.evidence[i].per_current * (fit.masses[0] + seen))
        seen += fit.draft.tokens[i].held
    return Report(
        posterior_geometric_mean(strengths, &fit.topic_belief),
        posterior_mean(word_weights, &fit.word_belief),
        log_mean_ratio(&fit.topic_belief, 1, linked) if fit.previous and fit.draft.size else 0,
        -log_likelihood / length if fit.draft.size else 0,
        fit.unknown / length,
        fit.length,
    )

# How strongly a document depends on the one before it (λ) and on recent word use (w).

cdef enum:
    FLUSH_EVERY = 16  # Likelihood ratios are multiplied this many at a time between checks of their range.


# One sweep commits early to a reading of the document, and then hardly needs the previous one. The link score
# discounts that reading, which separates related from unrelated neighbours better.
cdef double LINK_TRUST = 0.05


cdef struct Report:
    double topic_dependency, word_dependency, link, surprise, new_words, length


cdef int scrambling_step(int size) noexcept nogil:
    """A step near the golden section that visits each of `size` places once."""
    cdef int step = <int>(0.618 * size), a = 0, b
    while a != 1:
        step += 1
        a, b = size, step
        while b:
            a, b = b, a % b
    return step


cdef void collect_evidence(Fit fit, bint of_words, bint for_link) noexcept nogil:
    """The first sweep, under α, which notes each word's chance given the words before it.

    Each word type counts once, or bursty words would fake a dependency. So would the order of the ids, in which
    common words come first, so it is scrambled.
    """
    cdef int size = fit.draft.size, width = fit.draft.width, step = scrambling_step(size)
    cdef int turn, shift, i = 0, last = 0, num_shifts = fit.link.num_shifts if fit.previous else 0
    cdef bint lag = size > MEDIUM_DOCUMENT
    cdef float seen = 0
    cdef const lanes* shifts[GRID]
    cdef Evidence* evidence
    cdef Token* token
    for shift in range(num_shifts):
        shifts[shift] = fit.narrow(fit.all_shifts + shift * fit.tables.width, fit.shift_space + shift * width)
    for turn in range(size):
        evidence, token = fit.evidence + turn, fit.draft.tokens + i
        if of_words:
            evidence.long_run = dot(fit.draft.shares + i * width, fit.weights, width)
        share_out(fit, i)
        evidence.count, evidence.seen, evidence.per_current = token.count, seen, token.scale
        for shift in range(num_shifts):
            evidence.shifts[shift] = dot(fit.chances + i * width, shifts[shift], width)
        evidence.of_alpha = dot(fit.chances + i * width, fit.prior, width) * token.scale if for_link else 0
        token.held, token.topic = min(token.count, 1), HELD_SOFTLY
        if turn >= lag:
            put_back(fit, last if lag else i)
            seen += fit.draft.tokens[last if lag else i].held
        last, i = i, i + step - (size if i + step >= size else 0)
    if lag:
        put_back(fit, last)


cdef inline void flush(Belief* belief, double* above, double* below) noexcept nogil:
    cdef int g
    for g in range(GRID):
        above[g] /= below[g]
    add_evidence(belief, above)
    for g in range(GRID):
        above[g] = below[g] = 1


cdef void weigh_strengths(Fit fit, Belief* belief, double trust) noexcept nogil:
    """Add the words' likelihood under each λ to `belief`. Each word counts for `trust` in predicting the next."""
    cdef double above[GRID]
    cdef double below[GRID]
    cdef double ratios[GRID]
    cdef double seen, gain
    cdef const Evidence* evidence
    cdef int i, g, shift, size = fit.draft.size
    for g in range(GRID):
        above[g] = below[g] = 1
    for i in range(size):
        evidence, seen = fit.evidence + i, trust * fit.evidence[i].seen
        for g in range(GRID):
            ratios[g] = trust + (1 - trust) * evidence.of_alpha
        for shift in range(fit.link.num_shifts):
            gain = evidence.shifts[shift] * evidence.per_current
            for g in range(GRID):
                ratios[g] += fit.link.coefficients[shift][g] * gain
        for g in range(GRID):
            above[g] *= max(ratios[g], 1e-6) * (fit.masses[0] + seen)
            below[g] *= fit.masses[g] + seen
        if i % FLUSH_EVERY == FLUSH_EVERY - 1 or i == size - 1:
            flush(belief, above, below)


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


cdef double weigh(Fit fit, const Grid* word_weights, bint to_report) noexcept nogil:
    """Sweep once and find both posteriors. For a report, returns what they add to the words' log-likelihood."""
    cdef Likelihood of_topics = Likelihood(1, 0), of_words = Likelihood(1, 0)
    collect_evidence(fit, not word_weights.fixed, to_report)
    if fit.previous:
        weigh_strengths(fit, &fit.topic_belief, 1)
        of_topics = mean_ratio(&fit.topic_belief, 0, fit.topic_belief.posterior)
    if not word_weights.fixed:
        weigh_word_weights(fit, word_weights)
        of_words = mean_ratio(&fit.word_belief, 0, fit.word_belief.posterior)
    return log_of(of_topics) + log_of(of_words) if to_report else 0


cdef double link_score(Fit fit) noexcept nogil:
    """The log Bayes factor of λ > 0 against λ = 0."""
    cdef Belief belief = fit.topic_belief
    if fit.previous == NULL or fit.draft.size == 0:
        return 0
    forget_evidence(&belief)
    weigh_strengths(fit, &belief, LINK_TRUST)
    return log_of(mean_ratio(&belief, 1, belief.posterior)) - log_of(Likelihood(belief.ratio[0], belief.log_ratio[0]))


cdef Report report_on(Fit fit, const Grid* strengths, const Grid* word_weights, double gain) noexcept nogil:
    """What `weigh` found, which returned `gain`."""
    cdef double log_likelihood = 0, length = fit.length or 1
    cdef Evidence word
    for word in fit.evidence[:fit.draft.size]:
        log_likelihood -= word.count * log(word.per_current * (fit.masses[0] + word.seen))
        log_likelihood += gain * min(word.count, 1) / fit.draft.size
    return Report(
        posterior_geometric_mean(strengths, &fit.topic_belief),
        posterior_mean(word_weights, &fit.word_belief),
        link_score(fit),
        -log_likelihood / length if fit.draft.size else 0,
        fit.unknown / length,
        fit.length,
    )

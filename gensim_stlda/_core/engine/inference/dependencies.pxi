# How strongly a document depends on the one before it (λ) and on recent word use (w).
#
# Each has a posterior on a grid. Its likelihood is a product over the words of p(word | the words before it), which
# one sweep estimates from left to right. The other dependency is held fixed meanwhile.

cdef enum:
    FLUSH_EVERY = 16  # Likelihood ratios are multiplied this many at a time between checks of their range.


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
    """The first sweep, under α, which notes each word's probability given the words before it.

    Each word type counts once, or bursty words would fake a dependency. So would the order of the ids, in which
    common words come first, so it is scrambled.
    """
    cdef int size = fit.doc.size, width = fit.doc.width, step = scrambling_step(size)
    cdef int turn, shift, i = 0, last = 0, num_shifts = fit.link.num_shifts if fit.previous else 0
    cdef bint lag = size > PIPELINED_DOCUMENT
    cdef float seen = 0
    cdef const lanes* shifts[GRID]
    cdef Evidence* evidence
    cdef WordType* word
    for shift in range(num_shifts):
        shifts[shift] = pick(fit.all_shifts + shift * fit.tables.width, fit.topics, width, fit.shifts + shift * width)
    for turn in range(size):
        evidence, word = fit.evidence + turn, fit.doc.types + i
        if of_words:  # Until its responsibilities are set, a word's row holds its φ.
            evidence.long_run = dot(fit.doc.resp + i * width, fit.weights, width)
        set_responsibilities(fit, i)
        evidence.word, evidence.count, evidence.seen, evidence.per_current = i, word.count, seen, word.scale
        for shift in range(num_shifts):
            evidence.shifts[shift] = dot(fit.probabilities + i * width, shifts[shift], width)
        evidence.of_alpha = dot(fit.probabilities + i * width, fit.prior, width) * word.scale if for_link else 0
        word.held, word.topic = min(word.count, 1), SOFT
        if turn >= lag:
            put_back(fit, last if lag else i)
            seen += fit.doc.types[last if lag else i].held
        last, i = i, i + step - (size if i + step >= size else 0)
    if lag:
        put_back(fit, last)


cdef inline void flush(Belief* belief, double* numerators, double* denominators) noexcept nogil:
    cdef int g
    for g in range(GRID):
        numerators[g] /= denominators[g]
    add_evidence(belief, numerators)
    for g in range(GRID):
        numerators[g] = denominators[g] = 1


cdef void add_strength_likelihoods(Fit fit, Belief* belief, double trust) noexcept nogil:
    """Add the words' likelihood under each λ to `belief`. With a[g] the g-th λ's prior, and t = `trust`:

        p(word i | earlier words, λ) = Σ_k current[k, word i] (a[g, k] + t n[k]) / (Σ_k a[g, k] + t seen)

    where n is the earlier words' topic counts. Only ratios between the λs matter.
    """
    cdef double numerators[GRID]
    cdef double denominators[GRID]
    cdef double ratios[GRID]
    cdef double seen, gain
    cdef const Evidence* evidence
    cdef int i, g, shift, size = fit.doc.size
    for g in range(GRID):
        numerators[g] = denominators[g] = 1
    for i in range(size):
        evidence, seen = fit.evidence + i, trust * fit.evidence[i].seen
        for g in range(GRID):
            ratios[g] = trust + (1 - trust) * evidence.of_alpha
        for shift in range(fit.link.num_shifts):
            gain = evidence.shifts[shift] * evidence.per_current
            for g in range(GRID):
                ratios[g] += fit.link.coefficients[shift][g] * gain
        for g in range(GRID):
            numerators[g] *= max(ratios[g], 1e-6) * (fit.masses[0] + seen)
            denominators[g] *= fit.masses[g] + seen
        if i % FLUSH_EVERY == FLUSH_EVERY - 1 or i == size - 1:
            flush(belief, numerators, denominators)


cdef void add_word_weight_likelihoods(Fit fit, const Grid* grid) noexcept nogil:
    """A word's probability is linear in w, so its values at 0 and at the prior mean give all the others."""
    cdef double numerators[GRID]
    cdef double denominators[GRID]
    cdef double at_zero, slope
    cdef int i, g, size = fit.doc.size
    for g in range(GRID):
        numerators[g] = denominators[g] = 1
    for i in range(size):
        at_zero = fit.evidence[i].long_run * fit.evidence[i].per_current
        slope = (1 - at_zero) / fit.word_dependency
        for g in range(GRID):
            numerators[g] *= max(at_zero + slope * grid.values[g], 1e-12)
        if i % FLUSH_EVERY == FLUSH_EVERY - 1 or i == size - 1:
            flush(&fit.word_belief, numerators, denominators)


cdef double infer_dependencies(Fit fit, const Grid* word_weights, bint to_report) noexcept nogil:
    """Sweep once and find both posteriors. For a report, returns what they add to the words' log-likelihood."""
    cdef Likelihood of_topics = Likelihood(1, 0), of_words = Likelihood(1, 0)
    collect_evidence(fit, fit.word_dependency > 0, to_report)
    if fit.previous:
        add_strength_likelihoods(fit, &fit.topic_belief, 1)
        of_topics = mean_ratio(&fit.topic_belief, 0, fit.topic_belief.posterior)
    if not word_weights.fixed:
        add_word_weight_likelihoods(fit, word_weights)
        of_words = mean_ratio(&fit.word_belief, 0, fit.word_belief.posterior)
    return log_of(of_topics) + log_of(of_words) if to_report else 0


cdef inline void note_predictions(Fit fit) noexcept nogil:
    cdef Evidence word
    for word in fit.evidence[:fit.doc.size]:
        fit.doc.predicted[word.word] = word.long_run / (<float>fit.masses[0] + word.seen)


cdef double link_score(Fit fit) noexcept nogil:
    """The log Bayes factor of λ > 0 against λ = 0."""
    cdef Belief belief = fit.topic_belief
    if fit.previous == NULL or fit.doc.size == 0:
        return 0
    forget_evidence(&belief)
    add_strength_likelihoods(fit, &belief, tuning.LINK_SCORE_TRUST)
    return log_of(mean_ratio(&belief, 1, belief.posterior)) - log_of(Likelihood(belief.ratio[0], belief.log_ratio[0]))


cdef Report report_on(Fit fit, const Grid* strengths, const Grid* word_weights, double gain) noexcept nogil:
    """A document's scores. `gain` is what `infer_dependencies` returned."""
    cdef double log_likelihood = 0, length = fit.length or 1
    cdef Evidence word
    for word in fit.evidence[:fit.doc.size]:
        log_likelihood -= word.count * log(word.per_current * (fit.masses[0] + word.seen))
        log_likelihood += gain * min(word.count, 1) / fit.doc.size
    return Report(
        posterior_geometric_mean(strengths, &fit.topic_belief),
        posterior_mean(word_weights, &fit.word_belief),
        link_score(fit),
        -log_likelihood / length if fit.doc.size else 0,
        fit.unknown / length,
        fit.length,
    )

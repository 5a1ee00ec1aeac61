# Which sweeps settle the responsibilities that a document adds to the tables.

cdef struct Pass:
    # As in the Python class of that name.
    bint first, last, in_order


cdef void assign_topics(Fit fit, Pass kind, long long visit, const lanes* learning_alpha) noexcept nogil:
    """End with Gibbs sweeps, because CVB0 alone lets topics blur into each other. `visit` is the model's age."""
    cdef int j, width = fit.tables.width, size = fit.doc.size
    cdef float per_topic = visit / <float>fit.tables.num_topics
    cdef lanes* prior = fit.all_prior
    # The link helps to place a document seen for the first time, once the topics are more than noise.
    cdef float trust = min(per_topic / tuning.SETTLED_DOCUMENTS_PER_TOPIC, 1) if kind.in_order and kind.first else 0
    cdef const lanes* alpha = fit.link.alpha
    for j in range(width):
        prior[j] = learning_alpha[j] + larger(prior[j] - alpha[j], splat(0)) * trust
    fit.adopt_prior()
    cdef const lanes* odds = follow_seeds(fit) if fit.tables.num_seeded else fit.scales.of_counts
    if fit.tables.num_seed_words:
        odds = follow_seed_words(fit, odds, min(per_topic / tuning.SEED_DOCUMENTS_PER_TOPIC, 1))
    if per_topic < tuning.SYMMETRY_DOCUMENTS_PER_TOPIC:
        break_symmetry(fit, odds)
    cdef bint is_long = size > tuning.LONG_DOCUMENT
    if size <= tuning.SHORT_DOCUMENT:
        # A few words have several modes, which CVB0 averages. A fresh chain picks one of them.
        forget_assignments(fit)
        sweep_gibbs(fit, tuning.GIBBS_SWEEPS)
    elif kind.in_order:
        sweep_gibbs(fit, tuning.WARM_GIBBS_SWEEPS)
    else:
        # Starting with CVB0 makes topics more coherent, but slows their separation in the first pass.
        sweep_cvb0(fit, is_long + (not kind.first))
        sweep_gibbs(fit, tuning.WARM_GIBBS_SWEEPS if is_long else tuning.GIBBS_SWEEPS)

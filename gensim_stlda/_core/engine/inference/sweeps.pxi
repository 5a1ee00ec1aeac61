# Sweeps over a loaded document. θ is integrated out, and each word type i in turn is reassigned given the others:
#
#     r[i, k] ∝ current[k, word i] (prior[k] + n[k] without word i)
#
# `fit.weights` is prior + n, where n is the document's topic counts. A CVB0 sweep puts count[i] r[i] back into n.
# A Gibbs sweep draws one topic from r[i], and puts the count there.

cdef inline void take_out(Fit fit, int i) noexcept nogil:
    cdef WordType word = fit.doc.types[i]
    cdef int j, width = fit.doc.width
    cdef const lanes* resp = fit.doc.resp + i * width
    cdef const lanes* prior = fit.prior
    cdef lanes* weights = fit.weights
    cdef float scale = word.held * word.scale
    if word.topic >= 0:
        floats(weights)[word.topic] = max(floats(weights)[word.topic] - word.held, floats(prior)[word.topic])
    elif word.topic == SOFT:
        for j in range(width):
            weights[j] = larger(weights[j] - resp[j] * scale, prior[j])


cdef inline void set_responsibilities(Fit fit, int i) noexcept nogil:
    cdef int j, width = fit.doc.width
    cdef const lanes* probabilities = fit.probabilities + i * width
    cdef const lanes* weights = fit.weights
    cdef lanes* resp = fit.doc.resp + i * width
    cdef lanes joint, total = splat(1e-36)
    for j in range(width):
        joint = probabilities[j] * weights[j]
        resp[j] = joint
        total = total + joint
    fit.doc.types[i].scale = 1 / lane_sum(total)


cdef inline void put_back(Fit fit, int i) noexcept nogil:
    cdef WordType word = fit.doc.types[i]
    add_scaled(fit.weights, fit.doc.resp + i * fit.doc.width, word.held * word.scale, fit.doc.width)


cdef inline void reassign_repeats(Fit fit) noexcept nogil:
    """A CVB0 step for each word that occurs more than once. One draw for all its tokens would be too coarse."""
    cdef int turn, i, lag = fit.doc.size > PIPELINED_DOCUMENT
    for turn in range(fit.num_singles, fit.doc.size):
        i = fit.order[turn]
        take_out(fit, i)
        set_responsibilities(fit, i)
        fit.doc.types[i].held, fit.doc.types[i].topic = fit.doc.types[i].count, SOFT
        if turn - lag >= fit.num_singles:
            put_back(fit, fit.order[turn - lag])
    if lag and fit.doc.size > fit.num_singles:
        put_back(fit, fit.order[fit.doc.size - 1])


cdef inline void draw_singles(Fit fit, bint keep_resp) noexcept nogil:
    """A Gibbs step for each word that occurs once. `keep_resp` also stores its responsibilities.

    So that the processor can work on two words at once, each draw starts before the last word is put back. That
    raises only the last word's topic, whose entry in the race is then corrected, so the draw is still exact.
    The weights change only by whole vectors, because a vector load must wait for a store to one of its floats.
    """
    cdef int turn, i, j, own, last = 0, earlier = 0, width = fit.doc.width
    cdef lanes* weights = fit.weights
    cdef const lanes* prior = fit.prior
    cdef const lanes* noise
    cdef const lanes* probabilities
    cdef lanes* resp
    cdef WordType* word
    cdef lanes joint, total
    cdef tags best, places
    cdef float held, raised, waiting = 0, returning = 0
    for turn in range(fit.num_singles):
        i, noise = fit.order[turn], race_noise(&fit.random)
        word, probabilities, resp = fit.doc.types + i, fit.probabilities + i * width, fit.doc.resp + i * width
        own, held = word.topic, word.held
        if own == SOFT:
            take_out(fit, i)
        best, places, total = no_tags(), first_places(), splat(1e-36)
        for j in range(width):
            joint = larger(weights[j] + (only_at(places, earlier, returning) - only_at(places, own, held)), prior[j])
            weights[j] = joint
            joint = joint * probabilities[j]
            best, places = higher(best, tagged(joint * noise[j], places)), places + LANES
            if keep_resp:
                resp[j], total = joint, total + joint
        raised = floats(probabilities)[last] * (floats(weights)[last] + waiting)
        if keep_resp:
            floats(resp)[last] = raised
            word.scale = 1 / (lane_sum(total) + floats(probabilities)[last] * waiting)
        earlier, returning = last, waiting
        last = max(highest(best), tag(raised * floats(noise)[last], last)) & TAG_MASK
        waiting = word.held = word.count
        word.topic = last
    floats(weights)[earlier] += returning
    floats(weights)[last] += waiting


cdef void sweep_cvb0(Fit fit, int sweeps) noexcept nogil:
    """CVB0 sweeps. One fused loop puts a word back, takes the next out and computes its responsibilities.

    In all but a short document each word goes back a step late, so that the processor can work on two at once.
    """
    cdef int i, j, size = fit.doc.size, width = fit.doc.width, lag = 1 + (size > PIPELINED_DOCUMENT)
    cdef WordType* types = fit.doc.types
    cdef const lanes* prior = fit.prior
    cdef lanes* weights = fit.weights
    cdef const lanes* probabilities
    cdef const lanes* leaving
    cdef const lanes* returning
    cdef lanes* resp
    cdef lanes weight, total
    cdef float out, back
    for _ in range(sweeps):
        for i in range(size):
            resp, probabilities = fit.doc.resp + i * width, fit.probabilities + i * width
            out = types[i].held * types[i].scale
            leaving = resp if out else weights  # Multiplied by 0, so any finite row will do.
            back = types[i - lag].count * types[i - lag].scale if i >= lag else 0
            returning = resp - lag * width if i >= lag else weights
            total = splat(1e-36)
            for j in range(width):
                weight = larger(weights[j] - leaving[j] * out + returning[j] * back, prior[j])
                weights[j] = weight
                weight = weight * probabilities[j]
                resp[j] = weight
                total = total + weight
            types[i] = WordType(types[i].count, types[i].count, 1 / lane_sum(total), SOFT)
        for i in range(max(size - lag, 0), size):
            put_back(fit, i)


cdef void sweep_gibbs(Fit fit, int sweeps) noexcept nogil:
    """Gibbs sweeps. Words are first sorted into singles and repeats, to spare the processor an unpredictable branch."""
    cdef int i, singles = 0, repeats = 0, size = fit.doc.size
    cdef bint single
    for i in range(size):
        single = fit.doc.types[i].count <= 1
        fit.order[singles] = fit.order[size - 1 - repeats] = i
        singles, repeats = singles + single, repeats + 1 - single
    fit.num_singles = singles
    for i in range(sweeps):
        reassign_repeats(fit)
        if i + 1 < sweeps:
            draw_singles(fit, False)
    draw_singles(fit, True)


cdef void forget_assignments(Fit fit) noexcept nogil:
    cdef int i
    copy(fit.weights, fit.prior, fit.doc.width)
    for i in range(fit.doc.size):
        fit.doc.types[i].topic = UNASSIGNED


cdef void add_polished_mixture(Fit fit, float* mixture) noexcept nogil:
    """Sweep some more, on copies, so that reporting on a document does not change how it is learned."""
    cdef Document doc = fit.doc
    cdef lanes* weights = fit.weights
    memcpy(fit.polished_resp, doc.resp, <size_t>doc.size * doc.width * sizeof(lanes))
    memcpy(fit.polished_types, doc.types, doc.size * sizeof(WordType))
    copy(fit.polished_weights, weights, doc.width)
    fit.doc.resp, fit.doc.types, fit.weights = fit.polished_resp, fit.polished_types, fit.polished_weights
    sweep_cvb0(fit, tuning.REPORT_SWEEPS)
    fit.count_topics()
    fit.add_mixture(mixture, 1)
    fit.doc, fit.weights = doc, weights

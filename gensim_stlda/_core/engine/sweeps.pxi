# Sweeps over a loaded document, in which each word is reassigned given the others.

cdef inline void take_out(Fit fit, int i) noexcept nogil:
    cdef Token token = fit.draft.tokens[i]
    cdef int j, width = fit.draft.width
    cdef const lanes* shares = fit.draft.shares + i * width
    cdef const lanes* prior = fit.prior
    cdef lanes* weights = fit.weights
    cdef float scale = token.held * token.scale
    if token.topic >= 0:
        floats(weights)[token.topic] = max(floats(weights)[token.topic] - token.held, floats(prior)[token.topic])
    elif token.topic == HELD_SOFTLY:
        for j in range(width):
            weights[j] = larger(weights[j] - shares[j] * scale, prior[j])


cdef inline void share_out(Fit fit, int i) noexcept nogil:
    cdef int j, width = fit.draft.width
    cdef const lanes* chances = fit.chances + i * width
    cdef const lanes* weights = fit.weights
    cdef lanes* shares = fit.draft.shares + i * width
    cdef lanes share, total = splat(1e-36)
    for j in range(width):
        share = chances[j] * weights[j]
        shares[j] = share
        total = total + share
    fit.draft.tokens[i].scale = 1 / lane_sum(total)


cdef inline void put_back(Fit fit, int i) noexcept nogil:
    cdef Token token = fit.draft.tokens[i]
    add_scaled(fit.weights, fit.draft.shares + i * fit.draft.width, token.held * token.scale, fit.draft.width)


cdef inline void share_repeats(Fit fit) noexcept nogil:
    """Reassign each word that occurs more than once, softly."""
    cdef int turn, i, lag = fit.draft.size > MEDIUM_DOCUMENT
    for turn in range(fit.num_singles, fit.draft.size):
        i = fit.order[turn]
        take_out(fit, i)
        share_out(fit, i)
        fit.draft.tokens[i].held, fit.draft.tokens[i].topic = fit.draft.tokens[i].count, HELD_SOFTLY
        if turn - lag >= fit.num_singles:
            put_back(fit, fit.order[turn - lag])
    if lag and fit.draft.size > fit.num_singles:
        put_back(fit, fit.order[fit.draft.size - 1])


cdef inline void draw_singles(Fit fit, bint shared) noexcept nogil:
    """Give each word that occurs once to a drawn topic. `shared` asks for its shares too.

    A draw is made before the last one is put back, so that the processor can work on both. Putting back raises
    one topic alone, which then gets to challenge the winner.
    """
    cdef int turn, i, j, last = 0, width = fit.draft.width
    cdef lanes* weights = fit.weights
    cdef const lanes* race
    cdef const lanes* chances
    cdef lanes* shares
    cdef Token* token
    cdef lanes share, total
    cdef tags best, places
    cdef float waiting = 0, raised
    for turn in range(fit.num_singles):
        i, race = fit.order[turn], fit.next_race()
        token, chances, shares = fit.draft.tokens + i, fit.chances + i * width, fit.draft.shares + i * width
        take_out(fit, i)
        best, places, total = no_tags(), first_places(), splat(1e-36)
        for j in range(width):
            share = chances[j] * weights[j]
            best, places = higher(best, tagged(share * race[j], places)), places + LANES
            if shared:
                shares[j], total = share, total + share
        floats(weights)[last] += waiting
        raised = floats(chances)[last] * floats(weights)[last]
        if shared:
            floats(shares)[last] = raised
            token.scale = 1 / (lane_sum(total) + floats(chances)[last] * waiting)
        last = max(highest(best), tag(raised * floats(race)[last], last)) & TAG_MASK
        waiting = token.held = token.count
        token.topic = last
    floats(weights)[last] += waiting


cdef void soften(Fit fit, int sweeps) noexcept nogil:
    """Sweeps with no draws. One loop puts a word back, takes the next out and shares it.

    In all but a short document each word goes back a step late, so that the processor can work on two at once.
    """
    cdef int i, j, size = fit.draft.size, width = fit.draft.width, lag = 1 + (size > MEDIUM_DOCUMENT)
    cdef Token* tokens = fit.draft.tokens
    cdef const lanes* prior = fit.prior
    cdef lanes* weights = fit.weights
    cdef const lanes* chances
    cdef const lanes* leaving
    cdef const lanes* returning
    cdef lanes* shares
    cdef lanes weight, total
    cdef float out, back
    for _ in range(sweeps):
        for i in range(size):
            shares, chances = fit.draft.shares + i * width, fit.chances + i * width
            out = tokens[i].held * tokens[i].scale
            leaving = shares if out else weights  # Any row will do for nothing, if it is finite.
            back = tokens[i - lag].count * tokens[i - lag].scale if i >= lag else 0
            returning = shares - lag * width if i >= lag else weights
            total = splat(1e-36)
            for j in range(width):
                weight = larger(weights[j] - leaving[j] * out + returning[j] * back, prior[j])
                weights[j] = weight
                weight = weight * chances[j]
                shares[j] = weight
                total = total + weight
            tokens[i] = Token(tokens[i].count, tokens[i].count, 1 / lane_sum(total), HELD_SOFTLY)
        for i in range(max(size - lag, 0), size):
            put_back(fit, i)


cdef void sample(Fit fit, int sweeps) noexcept nogil:
    """Sweeps that draw. Words are split by kind first, since the processor cannot guess which comes next."""
    cdef int i, singles = 0, repeats = 0, size = fit.draft.size
    cdef bint single
    for i in range(size):
        single = fit.draft.tokens[i].count <= 1
        fit.order[singles] = fit.order[size - 1 - repeats] = i
        singles, repeats = singles + single, repeats + 1 - single
    fit.num_singles = singles
    for i in range(sweeps):
        share_repeats(fit)
        if i + 1 < sweeps:
            draw_singles(fit, False)
    draw_singles(fit, True)


cdef void forget_assignments(Fit fit) noexcept nogil:
    cdef int i
    copy(fit.weights, fit.prior, fit.draft.width)
    for i in range(fit.draft.size):
        fit.draft.tokens[i].topic = NOT_HELD


cdef void add_polished_mixture(Fit fit, float* mixture) noexcept nogil:
    """Sweep twice more, on copies, so that reporting on a document does not change how it is learned."""
    cdef Draft draft = fit.draft
    cdef lanes* weights = fit.weights
    memcpy(fit.spare_shares, draft.shares, <size_t>draft.size * draft.width * sizeof(lanes))
    memcpy(fit.spare_tokens, draft.tokens, draft.size * sizeof(Token))
    copy(fit.shift_space, weights, draft.width)
    fit.draft.shares, fit.draft.tokens, fit.weights = fit.spare_shares, fit.spare_tokens, fit.shift_space
    soften(fit, 2)
    fit.count_topics()
    fit.add_mixture(mixture, 1)
    fit.draft, fit.weights = draft, weights

# The user's `seed_words`. They steer how a document's words are assigned in learning, and are no part of the topics.
#
# A seeded topic k is steered only as hard as it needs to be. Its health is the probability of its seeds, over the
# least that they should have, which is SEED_SHARE for each seed that has occurred, up to SEED_MAX_SHARE:
#
#     h = Σ_{v in k's seeds} φ[k, v] / least
#
# Every word's probability under k is multiplied by
#
#     1 + SEED_BOOST (tokens of k's seeds) / (all tokens) / max(h, 1)²     in a document that has some of k's seeds,
#     min(h, maturity)²                                                    in any other.
#
# Maturity rises from 0 to 1 while a new model's other themes find topics of their own.
#
# So a topic waits, empty, until its seeds arrive. It then takes in documents that have none, for as long as they do not
# crowd its seeds out. And a seed goes to no other topic while its own holds less than SEED_KEPT of it.

cdef float CLOSED = 1e-4  # Above 0, so that a document has somewhere to go when every topic is seeded.


cdef inline bint seek_word(const Document* doc, int word, int* place) noexcept nogil:
    """Move `place` forward to the word, and return whether the document has it."""
    while place[0] < doc.size and doc.entries[place[0]].id < word:
        place[0] += 1
    return place[0] < doc.size and doc.entries[place[0]].id == word


cdef inline float part_held(Tables tables, SeedWord seed) noexcept nogil:
    return floats(tables.long_run + tables.row_of(seed.id) * tables.width)[seed.topic]


cdef bint count_seed_words(Fit fit) noexcept nogil:
    """Set `seed_tokens` to the document's tokens of each topic's seeds, and return whether it has any."""
    cdef const SeedWord* seeds = fit.tables.seed_words
    cdef int s, i = 0
    cdef bint found = False
    clear(fit.seed_tokens, fit.tables.width)
    for s in range(fit.tables.num_seed_words):
        if seek_word(&fit.doc, seeds[s].id, &i):
            floats(fit.seed_tokens)[seeds[s].topic] += fit.doc.entries[i].count
            found = True
    return found


cdef void list_seeded_topics(Fit fit, lanes* scores) noexcept nogil:
    """Put the topics whose seeds the document holds at the head of its shortlist."""
    if count_seed_words(fit):
        add_scaled(scores, fit.seed_tokens, row_sum(scores, fit.tables.width) + 1, fit.tables.width)


cdef void weigh_seeded_topics(Fit fit, float maturity) noexcept nogil:
    """Set `seed_factors` to the multipliers above, after `count_seed_words`."""
    cdef const SeedWord* seeds = fit.tables.seed_words
    cdef const float* tokens = floats(fit.seed_tokens)
    cdef float* factors = floats(fit.seed_factors)
    cdef float* least = floats(fit.least_seeds)
    cdef int s, k
    cdef float count, health
    clear(fit.seed_factors, fit.tables.width)
    clear(fit.least_seeds, fit.tables.width)
    for s in range(fit.tables.num_seed_words):
        k, count = seeds[s].topic, fit.tables.count_of(fit.tables.row_of(seeds[s].id))
        factors[k] += count * part_held(fit.tables, seeds[s]) * floats(fit.all_of_counts)[k]
        least[k] = min(least[k] + (tuning.SEED_SHARE if count else <float>1e-20), tuning.SEED_MAX_SHARE)
    for k in range(fit.tables.num_topics):
        health = factors[k] / least[k] if least[k] else 1
        if not least[k]:
            factors[k] = 1
        elif tokens[k]:
            factors[k] = 1 + tuning.SEED_BOOST * tokens[k] / fit.length / max(health * health, <float>1)
        else:
            factors[k] = min(health, maturity) ** 2 + CLOSED


cdef void confine_seed(Fit fit, int i, const SeedWord* seeds, int size) noexcept nogil:
    """Keep word i to the topics that it seeds, unless they hold enough of it."""
    cdef int s, j, width = fit.doc.width
    cdef lanes* probabilities = fit.probabilities + i * width
    cdef float held = 0, total = row_sum(probabilities, width)
    for s in range(size):
        held += part_held(fit.tables, seeds[s])
    if held >= tuning.SEED_KEPT:
        return
    multiply(probabilities, CLOSED, width)
    for s in range(size):
        for j in range(width * LANES):
            if (fit.doc.topics[j] if fit.doc.topics else j) == seeds[s].topic:
                floats(probabilities)[j] = total


cdef const lanes* follow_seed_words(Fit fit, const lanes* odds, float maturity) noexcept nogil:
    """Steer a loaded document. `odds` are for `break_symmetry`, and are returned as the seeds change them."""
    cdef const SeedWord* seeds = fit.tables.seed_words
    cdef bint has_seeds = count_seed_words(fit)
    cdef int s, j, first = 0, i = 0, width = fit.doc.width, size = fit.tables.num_seed_words
    for s in range(1, size + 1 if has_seeds else 0):
        if s == size or seeds[s].id != seeds[first].id:
            if seek_word(&fit.doc, seeds[first].id, &i):
                confine_seed(fit, i, seeds + first, s - first)
            first = s
    weigh_seeded_topics(fit, maturity)
    cdef const lanes* factors = fit.narrow(fit.seed_factors)
    for i in range(fit.doc.size):
        for j in range(width):
            fit.probabilities[i * width + j] = fit.probabilities[i * width + j] * factors[j]
    if has_seeds:
        return fit.narrow(fit.seed_tokens)
    cdef const lanes* least = fit.narrow(fit.least_seeds)
    for j in range(width * LANES):
        floats(fit.seed_odds)[j] = floats(odds)[j] * (CLOSED if floats(least)[j] else 1)
    return fit.seed_odds

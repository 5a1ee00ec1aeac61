# Clustering for the search: each document has one topic, as in a mixture of unigrams, and counts as a set of words.
#
# A sweep moves each document in turn to the cluster k with the best score, with the document itself left out:
#
#     score[k] = Σ_v weight[v] log(1 + p(v | k) / p(v))
#
# That is the log-likelihood ratio of an even blend of the cluster and the whole corpus, so a general word costs a
# document little. A word's weight is the root of its Gini purity, Σ_k p(k | v)², so words that mark one cluster decide.

cdef extern from "rough_log.h" nogil:
    lanes rough_log(lanes x)  # To within 0.06 nats, in units of which ROUGH_NAT make a nat.

cdef float ROUGH_NAT = 2.0 ** 23 / log(2)


cdef struct ClusteredWord:
    double squares  # Σ_k counts[k]²
    float documents, weight, rarity


cdef inline float row_max(const lanes* row, int width) noexcept nogil:
    cdef lanes best = row[0]
    cdef int j
    for j in range(1, width):
        best = larger(best, row[j])
    cdef float top = floats(&best)[0]
    for j in range(1, LANES):
        top = max(top, floats(&best)[j])
    return top


cdef inline int row_argmax(const lanes* row, int width) noexcept nogil:
    cdef lanes top = splat(row_max(row, width))
    cdef unsigned reached
    cdef int j
    for j in range(width):
        reached = ~lanes_above(top, row[j]) & ((1 << LANES) - 1)
        if reached:
            return j * LANES + lowest_bit(reached)
    return 0


@cython.final
@cython.auto_pickle(False)
cdef class Clusters:
    """A partition of the rows of a CSR matrix. `labels` has each row's cluster or -1, and is updated in place.

    `rare_word` documents are added to a word's count in its purity, and `smoothing` times the mean size to a cluster's.
    """

    cdef const int[::1] ends, ids
    cdef int[::1] labels
    cdef int size, width, num_words
    cdef float rare_word, prior_size
    cdef Rows memory
    cdef Scratch word_space
    cdef ClusteredWord* words
    cdef lanes* counts     # By word: each cluster's documents that have it.
    cdef lanes* sizes      # Each cluster's entries.
    cdef lanes* per_entry  # 1 / (size + prior size)
    cdef lanes* own        # 1 for the document's own cluster.
    cdef lanes* padding    # 0 for a cluster, and -inf after the last.
    cdef lanes* scores

    def __init__(self, matrix, labels, int size, float rare_word, float smoothing):
        self.ends, self.ids = np.asarray(matrix.indptr, np.intc), np.asarray(matrix.indices, np.intc)
        self.num_words, self.labels = matrix.shape[1], labels
        if not (0 < size <= TAG_MASK and len(labels) == matrix.shape[0] and np.all((labels >= -1) & (labels < size))):
            raise ValueError("the labels do not match the documents or the clusters")
        self.size, self.width = size, (size + LANES - 1) // LANES
        self.rare_word, self.prior_size = rare_word, smoothing * matrix.nnz / size + 1e-3
        self.memory, self.word_space = Rows(), Scratch()
        self.words = <ClusteredWord*>self.word_space.reserve(self.num_words * sizeof(ClusteredWord))
        self.counts = self.memory.zeros(self.num_words * self.width)
        self.sizes, self.per_entry = self.memory.zeros(self.width), self.memory.zeros(self.width)
        self.own, self.padding = self.memory.zeros(self.width), self.memory.zeros(self.width)
        self.scores = self.memory.zeros(self.width)
        with nogil:
            self.count()

    cdef void count(self) noexcept nogil:
        cdef int d, i, k, documents = self.labels.shape[0]
        for k in range(self.width * LANES):
            floats(self.per_entry)[k] = 1 / self.prior_size
            floats(self.padding)[k] = 0 if k < self.size else -INFINITY
        for i in range(self.ends[documents]):
            self.words[self.ids[i]].documents += 1
        for i in range(self.num_words):
            self.words[i].rarity = self.ends[documents] / max(self.words[i].documents, 1)
        for d in range(documents):
            self.add(d, self.labels[d], 1)

    cdef inline void add(self, int d, int k, float sign) noexcept nogil:
        cdef int i
        cdef float* count
        if k < 0:
            return
        for i in range(self.ends[d], self.ends[d + 1]):
            count = floats(self.counts + self.ids[i] * self.width) + k
            self.words[self.ids[i]].squares += 2 * sign * count[0] + 1
            count[0] += sign
        floats(self.sizes)[k] += sign * (self.ends[d + 1] - self.ends[d])
        floats(self.per_entry)[k] = 1 / (floats(self.sizes)[k] + self.prior_size)

    cdef void weigh_words(self, float focus) noexcept nogil:
        cdef ClusteredWord* word
        cdef int v
        for v in range(self.num_words):
            word = self.words + v
            word.weight = word.squares ** 0.5 / (word.documents + self.rare_word)
            if focus != 1:
                word.weight = word.weight ** focus

    cdef inline void score(self, int d) noexcept nogil:
        cdef int i, j, k = self.labels[d], width = self.width, last = self.ends[self.labels.shape[0]] - 1
        cdef const int* ids = &self.ids[0]
        cdef lanes* scores = self.scores
        cdef const lanes* own = self.own
        cdef const lanes* per_entry = self.per_entry
        cdef const lanes* counts
        cdef float others, rarity, weight, usual = floats(per_entry)[max(k, 0)]
        if k >= 0:
            floats(own)[k] = 1
            others = floats(self.sizes)[k] - (self.ends[d + 1] - self.ends[d])
            floats(per_entry)[k] = 1 / (max(others, 0) + self.prior_size)
        for j in range(width):
            scores[j] = splat(0)
        for i in range(self.ends[d], self.ends[d + 1]):
            prefetch_row(self.counts + ids[min(i + 8, last)] * width, width, False)
            counts, rarity, weight = self.counts + ids[i] * width, self.words[ids[i]].rarity, self.words[ids[i]].weight
            for j in range(width):
                scores[j] = scores[j] + rough_log((counts[j] - own[j]) * per_entry[j] * rarity + <float>1) * weight
        floats(own)[max(k, 0)], floats(per_entry)[max(k, 0)] = 0, usual

    def sweep(self, Py_ssize_t first, float temperature, float focus, uint64_t random):
        """Move the documents from `first` on, and return how many moved. Weights are raised to the power `focus`.

        Scores get Gumbel noise of `temperature` times the best one's lead over their mean, whatever a document's size.
        """
        cdef int d, j, best, moved = 0
        cdef const lanes* noise
        cdef float top, scale
        with nogil:
            self.weigh_words(focus)
            for d in range(max(first, 0), self.labels.shape[0]):
                self.score(d)
                top, noise = row_max(self.scores, self.width), race_noise(&random)
                scale = temperature * (top - row_sum(self.scores, self.width) / self.size) / ROUGH_NAT
                for j in range(self.width):
                    self.scores[j] = self.scores[j] + rough_log(noise[j]) * scale + self.padding[j]
                best = row_argmax(self.scores, self.width)
                if top > 0 and best != self.labels[d]:
                    self.add(d, self.labels[d], -1)
                    self.add(d, best, 1)
                    self.labels[d], moved = best, moved + 1
        return moved

    def products(self):
        """Σ_v weight[v] counts[v, a] counts[v, b], for each pair of clusters."""
        products = np.zeros((self.size, self.width * LANES), np.float32)
        cdef lanes* rows = <lanes*>first_float(products)
        cdef const lanes* counts
        cdef unsigned held
        cdef int v, j, k, width = self.width
        with nogil:
            self.weigh_words(1)
            for v in range(self.num_words):
                counts = self.counts + v * width
                for j in range(width):
                    held = lanes_above(counts[j], splat(0))
                    while held:
                        k, held = j * LANES + lowest_bit(held), held & (held - 1)
                        add_scaled(rows + k * width, counts, floats(counts)[k] * self.words[v].weight, width)
        return products[:, :self.size]

# Clustering for the search: each document has one topic, as in a mixture of unigrams, and counts as a set of words.
#
# A sweep moves each document in turn to the cluster k with the best score, with the document itself left out:
#
#     score[k] = Σ_v weight[v] log(1 + p(v | k) / p(v))
#
# That is the log-likelihood ratio of an even blend of the cluster and the whole corpus, so a general word costs a
# document little. A word's weight is the root of its Gini purity, Σ_k p(k | v)², so words that mark one cluster decide.

from libc.math cimport powf, sqrt

from ..memory import aligned_bytes


cdef extern from "rough_log.h" nogil:
    # A constant plus log x, to within 0.06 nats, in units of which ROUGH_NAT make a nat.
    lanes rough_logs(lanes x)
    float rough_log(float x)

cdef float ROUGH_NAT = 2.0 ** 23 / log(2)
cdef float TINY = 2.0 ** -126  # Scaling x by this shrinks the constant to log 2, so it costs the sums no precision.


cdef struct ClusteredWord:
    double squares  # Σ_k counts[k]²
    float documents, weight, rarity


@cython.final
@cython.auto_pickle(False)
cdef class Clusters:
    """A partition of the rows of a CSR matrix. `labels` has each row's cluster or -1, and is updated in place.

    `rare_word` documents are added to a word's count in its purity, and `smoothing` times the mean size to a cluster's.
    """

    cdef const int[::1] ends, ids
    cdef int[::1] labels
    cdef unsigned char[::1] stays  # By document: 0 if it moved at its last visit, or else the sweeps since.
    cdef int size, width, num_words
    cdef float rare_word, prior_size
    cdef object table
    cdef Rows memory
    cdef Scratch word_space
    cdef ClusteredWord* words
    cdef lanes* counts     # By word: each cluster's documents that have it.
    cdef lanes* sizes      # Each cluster's entries.
    cdef lanes* per_entry  # 1 / (size + prior size)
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
        self.table = aligned_bytes(self.num_words * self.width * sizeof(lanes))  # NumPy asks for huge pages.
        self.counts = <lanes*>first_float(self.table)
        self.sizes, self.per_entry = self.memory.zeros(self.width), self.memory.zeros(self.width)
        self.padding, self.scores = self.memory.zeros(self.width), self.memory.zeros(self.width)
        self.stays = np.zeros(len(labels), np.uint8)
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
            self.words[i].rarity = self.ends[documents] / max(self.words[i].documents, 1) * TINY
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
            word.weight = sqrt(word.squares) / (word.documents + self.rare_word)
            if focus != 1:
                word.weight = powf(word.weight, focus)

    cdef inline void score(self, int d) noexcept nogil:
        cdef int i, j, k = max(self.labels[d], 0), width = self.width, start = self.ends[d], stop = self.ends[d + 1]
        cdef int last = self.ends[self.labels.shape[0]] - 1
        cdef const int* ids = &self.ids[0]
        cdef lanes* scores = self.scores
        cdef const lanes* per_entry = self.per_entry
        cdef const lanes* counts
        cdef float rarity, weight, tiny = TINY, own = 0
        cdef float per_other = 1 / (max(floats(self.sizes)[k] - (stop - start), 0) + self.prior_size)
        for j in range(width):
            scores[j] = splat(0)
        for i in range(start, stop):
            prefetch_row(self.counts + ids[min(i + 8, last)] * width, width, False)
            counts, rarity, weight = self.counts + ids[i] * width, self.words[ids[i]].rarity, self.words[ids[i]].weight
            for j in range(width):
                scores[j] = scores[j] + rough_logs(counts[j] * per_entry[j] * rarity + tiny) * weight
            own += rough_log((floats(counts)[k] - 1) * per_other * rarity + tiny) * weight
        if self.labels[d] >= 0:
            floats(scores)[k] = own

    cdef inline int draw(self, float temperature, const lanes* noise) noexcept nogil:
        """The cluster whose score is best with the noise added, or -1 if the scores are all alike."""
        cdef int j, width = self.width
        cdef const lanes* scores = self.scores
        cdef const lanes* padding = self.padding
        cdef tags best = no_tags(), places = first_places()
        cdef lanes total = splat(0)
        for j in range(width):
            best, places, total = higher(best, tagged(scores[j], places)), places + LANES, total + scores[j]
        cdef int leader = highest(best) & TAG_MASK
        cdef float top = floats(scores)[leader], blank = floats(scores)[width * LANES - 1]
        cdef float lead = top - (lane_sum(total) - (width * LANES - self.size) * blank) / self.size
        if not lead > 1e-3 * top:
            return -1
        cdef float scale = temperature * lead / ROUGH_NAT, shift = -scale * rough_log(1)
        best, places = no_tags(), first_places()
        for j in range(width):
            best = higher(best, tagged(scores[j] + rough_logs(noise[j]) * scale + (padding[j] + shift), places))
            places = places + LANES
        return highest(best) & TAG_MASK

    def sweep(self, Py_ssize_t first, float temperature, float focus, int rest, uint64_t random):
        """Move the documents from `first` on. Words' weights are raised to the power `focus`.

        Scores get Gumbel noise of `temperature` times the best one's lead over their mean, whatever a document's size.
        A document that has stayed where it is skips the next `rest` sweeps.
        """
        cdef int d, best
        with nogil:
            self.weigh_words(focus)
            for d in range(max(first, 0), self.labels.shape[0]):
                self.stays[d] += 1
                if 1 < self.stays[d] <= rest + 1:
                    continue
                self.score(d)
                best = self.draw(temperature, race_noise(&random))
                self.stays[d] = best < 0 or best == self.labels[d]
                if not self.stays[d]:
                    self.add(d, self.labels[d], -1)
                    self.add(d, best, 1)
                    self.labels[d] = best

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

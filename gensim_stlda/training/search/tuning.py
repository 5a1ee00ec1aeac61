# The search behind passes="auto". NMI is with the labels of Stack Overflow, news titles, BANKING77, TREC tweets and
# Reuters, and overlap is of two seeds' top words. docs/benchmarks.md describes both.

# The sample, in word types over all its documents. It bounds the search's time and memory. Reuters just fits.
SAMPLE_ENTRIES = 2**20
# With fewer documents than this for each topic there is nothing to cluster, and the corpus gets plain passes.
SEARCH_DOCUMENTS_PER_TOPIC = 2
SMALL_CORPUS_PASSES = 10
# In a corpus larger than the sample, a word with this many tokens in the sample keeps its clusters. Others go on
# learning. It is a judgement: passes over clusters cost about 0.02 of NMI, and a rare word's row is mostly noise.
WELL_SEEN = 30

# Copies of a document beyond these are left out, so that a flood cannot claim clusters. One copy alone would leave a
# repeated document with no word in common with any other.
CLUSTER_MAX_COPIES = 3
# Words times clusters. Beyond it, only the commonest words are clustered on.
CLUSTER_CELLS = 2**25
# A power of two. On BANKING77, the hardest to settle, four runs gave an overlap of 0.77, eight 0.81 and sixteen 0.79.
CLUSTER_RUNS = 8
CLUSTER_SWEEPS = 10
# The sweeps that a document skips when it has stayed in its cluster.
CLUSTER_REST = 2
# Words reach their full weights over these sweeps. Without weights, NMI on Stack Overflow falls from 0.71 to 0.54.
CLUSTER_FOCUS_SWEEPS = 4
# Temperatures from about half to five thirds of these move NMI by 0.007 at most.
CLUSTER_TEMPERATURE = 0.15
CROSSING_TEMPERATURE = 0.1
CROSSING_SWEEPS = 6
# The largest cells that a crossing merges. On Reuters, 3 for each topic gave NMI 0.560 and NPMI 0.261, and 2 gave 0.549
# and 0.253. Merging takes the square of their number in memory, which the second bounds.
CROSSING_CELLS_PER_TOPIC = 3
CROSSING_MAX_EXTRA = 1000
# Documents added to a word's count in its purity, so that a word seen twice does not seem to mark a cluster.
CLUSTER_RARE_WORD = 5
# A part of the mean size, added to each cluster's. From 0.02 to 0.4, NMI moves by 0.012 at most.
CLUSTER_SMOOTHING = 0.1

# The documents that are held out to judge the passes of LDA, at most a tenth of the sample.
PROBE_DOCUMENTS = 2000
# The nats a word that a first pass must gain for documents to count as mixtures. Five streams of titles and tweets
# lose 0.01 to 0.06, and planted short mixtures gain 0.04 to 0.06.
MIXTURE_MIN_GAIN = 0.02
# From this mean size in word types they always count as mixtures. NIPS loses in its first pass, and gains 30% in all.
MIXTURE_CERTAIN_SIZE = 20
# Longer documents than this take steps that are larger in proportion. On NIPS, 60 gave NPMI 0.138 and perplexity 1,176,
# and 150 gave 0.120 and 1,200. On Reuters, 20 costs 0.006 of NMI.
MIXTURE_STEP_SIZE = 60
# The passes stop when the last few together gain less than this many nats a word. Reuters stops after eight, and eight
# more would lower its perplexity by 0.5%.
MIXTURE_PATIENCE = 3
MIXTURE_SETTLED_GAIN = 0.005
MIXTURE_MAX_PASSES = 10
# These then average over the noise of the steps.
MIXTURE_LAST_PASSES = 2
# The passes are divided among this many workers, whatever the threads.
MIXTURE_WORKERS = 2

# num_topics="auto".

# The part of the sample that is used, in word types, and the most topics that it is asked to support.
CHOICE_ENTRIES = 2**18
CHOICE_DOCUMENTS_PER_TOPIC = 10
CHOICE_MAX_TOPICS = 640
# The number doubles from the first. Agreement is erratic below the second, so the doubling always gets that far.
CHOICE_START = 5
CHOICE_REACHED = 40
# It stops when the score is below this share of the best. On a plateau, neighbours differ by less.
CHOICE_CLEAR_FALL = 0.96
# Up to this many topics, the steps at the end are of one.
CHOICE_EXACT = 16
# Where agreement is flat, as from 40 to 320 topics on BANKING77 and on health tweets, the data do not settle the
# number. The choice then falls near this times the root of the number of documents.
CHOICE_USUAL_SCALE = 1 / 3
# Powers of the number of topics that divide the score. The first breaks ties. The second applies beyond the usual
# number, and makes a doubling cost 12% in all. At 0.1, BANKING77 got up to 226 topics and health tweets up to 320.
CHOICE_COST = 0.025
CHOICE_EXTRA_COST = 0.14
# In predicting held-out words: the share of them that any cluster leaves to the whole corpus, and how many words of a
# document count in full. Neither was tuned.
CHOICE_BACKGROUND = 0.3
CHOICE_INDEPENDENT_WORDS = 4

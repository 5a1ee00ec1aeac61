"""Every tuned number, with its reason and the measurement behind it.

The compiled engine copies its numbers once, when it is imported. `python tests/benchmarks/tuning.py NAME VALUE...`
measures other values. Unless a comment says otherwise, figures are from that script: held-out perplexity, and perhaps
NPMI, on the State of the Union at 80 topics, as a mean of two seeds, which differ by about 1%. A number with no figure
was set by hand and has not been varied alone.
"""

# The step size. Document t weighs about (t + delay)^power in a word's running mean: see `Tables.tick`.

# A higher power forgets early, badly assigned documents sooner, and averages over fewer of the later ones.
# 1, 3.5 and 8 give 2,251, 2,320 and 2,562, with an NPMI of .153, .160 and .142.
STEP_POWER_ONLY_PASS = 3.5
# Of several passes, the early ones search and the last one averages. In three passes, early powers from 3.5 to 16
# are within 1.2% of each other, and a last power of 8 is 2% worse than 0.5 or 2.
STEP_POWER_EARLY_PASS = 8
STEP_POWER_LAST_PASS = 2
# The delay is this many documents, plus as many as hold this many word types. It damps the first steps.
# In one pass, 0, 6,000 and 30,000 word types give 2,379, 2,320 and 2,356, and 0 documents 2,341.
STEP_DELAY_DOCUMENTS = 20
STEP_DELAY_WORD_TYPES = 6000
# The age t stops at this many times the corpus, so that the steps of further passes stop shrinking. Ten passes are no
# worse without it: 1,914 against 1,916.
MAX_REVISITS = 3.5
# In a single pass, a topic whose recent share is below this part of its long-run share begins to keep its old words.
# 0, 0.5 and 1 give 2,415, 2,320 and 2,283, but 1 costs .01 of NMI on shuffled Stack Overflow titles.
DORMANT_BELOW = 0.5
# The mean size of a document, which sets the delay and α, is a running mean over this many.
MEAN_SIZE_DOCUMENTS = 10_000

# The topics' probabilities.

# In documents. Saved recent counts are stored in terms of it, so it belongs to the file format.
RECENT_HALF_LIFE = 200
# Tokens' worth of the long-run topic in each recent one, so that a topic that is out of use falls back on it.
RECENT_PRIOR_TOKENS = 15
# An empty topic gets the part of η that this many tokens would. It only has to be above 0.
EMPTY_TOPIC_TOKENS = 1e-3
# Once a document has had this many times the mean size in tokens, `predict_words` sums the topics over every word
# and does not trust their running totals. Below it, the expired recent counts that those still hold are under 0.4%.
HUGE_DOCUMENT = 1000

# alpha="auto" and eta="auto".

# α's total is SCALE * size^SIZE_POWER * K^TOPICS_POWER, for documents of that mean size in word types.
# In one pass, scales of 0.2, 0.4 and 0.8 give 2,340, 2,320 and 2,362.
ALPHA_SCALE = 0.4
ALPHA_SIZE_POWER = 0.28
ALPHA_TOPICS_POWER = 0.25
ALPHA_MIN_SIZE = 4
# This much of the total is divided by how many documents use each topic, and the rest evenly.
ALPHA_BY_USAGE = 0.8
# α is rounded to steps of 4%, so that the copula can reuse its tables.
ALPHA_STEPS_PER_DOUBLING = 16
# Words are learned under a smaller, flatter α, for sharper topics. Its total is sqrt(K size) / DIVISOR, or MIN.
# In three passes, 0.5, 1 and 3 for MIN give an NPMI of .191, .193 and .189, and perplexities within 1%.
LEARNING_ALPHA_DIVISOR = 40
LEARNING_ALPHA_MIN = 1.0
LEARNING_ALPHA_BY_USAGE = 0.5
# α is refreshed whenever the model's age has doubled, within these bounds in documents, and past usage then fades.
MIN_ALPHA_INTERVAL = 32
MAX_ALPHA_INTERVAL = 2048
USAGE_KEPT = 0.3
# A word's η, summed over the topics, is AUTO_ETA plus AUTO_ETA_PER_COUNT for each occurrence. Very few topics get less.
# Three passes hardly notice either: 0.5 to 5, and 0.001 to 0.05, stay within about 1%.
AUTO_ETA = 1.5
AUTO_ETA_PER_COUNT = 0.015
MAX_AUTO_ETA_PER_TOPIC = 0.25

# Sweeps. A document's size is its number of word types.

# A short document is sampled afresh. A long one converges in fewer Gibbs sweeps, after one more of CVB0.
# With no short documents, 40 passes over Stack Overflow titles match their tags at an NMI of .58, against .63.
SHORT_DOCUMENT = 14
LONG_DOCUMENT = 128
# Gibbs sweeps in learning, from a cold start and after CVB0 sweeps. In three passes, 2 to 5 cold ones are within 1%.
GIBBS_SWEEPS = 3
WARM_GIBBS_SWEEPS = 2
# CVB0 sweeps in `inference`, and for a document up to the given size.
INFERENCE_SWEEPS = 3
SHORT_INFERENCE_SWEEPS = 2
SHORT_INFERENCE_DOCUMENT = 24
# CVB0 sweeps for the mixture that `observe` reports, after the two that learning makes, and for a prediction.
# docs/models.md has the errors that they leave.
REPORT_SWEEPS = 2
PREDICT_SWEEPS = 3

# Young topics.

# Until each topic has had this many documents, one random topic gets this share of a document's length as extra prior.
# Without it, one pass is no worse here, but 1.5% worse on NIPS papers and 1.9% on health tweets, with one seed.
SYMMETRY_DOCUMENTS_PER_TOPIC = 2
SYMMETRY_PULL = 0.5
# Until each has had this many, the topics are mostly noise, and the link's say in learning is scaled down.
SETTLED_DOCUMENTS_PER_TOPIC = 10

# Shortlists, above 128 topics.

# Documents up to these sizes are fitted against 32 and 64 topics, and longer ones against 128. With 64 in place of
# 128, NIPS papers at 1,000 topics are learned about 20% sooner, and their perplexity is 5% worse.
SMALL_SHORTLIST_DOCUMENT = 64
MEDIUM_SHORTLIST_DOCUMENT = 256
# The weight, for each word type, of the noise that lets in topics which no word favours yet.
SHORTLIST_NOISE = 0.04
# A small topic's score is scaled up to that of a topic of the mean size, by at most this factor.
SHORTLIST_MAX_BOOST = 30

# The dependencies λ and w.

# The values among which each is inferred. Saved models hold a weight for each, so they belong to the file format.
DIRICHLET_STRENGTHS = (0, 0.5, 1.5, 4, 12, 40, 150, 1000)
FRANK_STRENGTHS = (0, 4, 15, 60, 400)
WORD_WEIGHTS = (0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9)
# A new model puts this much prior probability on no dependency, and spreads the rest evenly.
GRID_START_AT_ZERO = 0.5
# A grid's prior is a running mean of posteriors. It starts as if from this many documents, and its rate has a floor.
GRID_PRIOR_DOCUMENTS = 10
GRID_RATE = 0.005
# Every value on a grid keeps this much prior probability, whatever the stream has shown so far.
GRID_FLOOR = 0.002
# One sweep settles early on a document's topics, and then hardly needs the previous document. The link score gives
# earlier words this weight in predicting later ones, which separates related from unrelated neighbours better.
LINK_SCORE_TRUST = 0.05
# The copula's least weight for a topic's variance. A topic that fills the mixture can still leave it, which the
# linearised weights miss. docs/models.md has the errors against quadrature.
FRANK_LEAST_WEIGHT = 0.1

# Threads. An entry is one word type of one document.

# The topics are frozen during a block, and young ones change fast, so a block is at most the model's age over this.
AGE_PER_BLOCK = 32
# A thread is started for no less work than this.
ENTRIES_PER_THREAD = 1024
# Smaller jobs keep the GIL, since taking it back from a busy thread can cost more than they do.
ENTRIES_WORTH_THE_GIL = 2000

# New themes and floods, in a single pass. "Sorted" figures are the NMI with the labels after one pass over
# Reuters-21578, sorted by label, at 40 topics, as a mean of four seeds. Compare them only within a comment.

# The documents between two stops of the engine, and the most entries of theirs that are kept for the search.
WINDOW_DOCUMENTS = 128
WINDOW_ENTRIES = 8192
# Passes that have no window to search stop this many times less often.
WINDOWS_BETWEEN_STOPS = 8
# Documents before the first search. Until then almost any group beats the topics.
THEME_WARM_UP = 500
# After a search that changes nothing, this many windows go unsearched, unless their surprise or repeats
# change by this much, in logarithms.
QUIET_WINDOWS = 7
NOTABLE_CHANGE = 0.25
# The share μ of a document that a new topic is tried with, the steps of EM, and the groups tried in one window.
# Sorted: .43, .49 and .47 for μ of 0.3, 0.5 and 0.8, and .50 for both 4 steps and 6.
THEME_MIXTURE_SHARE = 0.5
THEME_STEPS = 4
THEMES_PER_WINDOW = 3
# A theme needs this many documents, and this gain in nats: in all, and for each token. With no least total, 500,000
# planted documents on fixed themes caused over 100 reseeds, against one or two.
THEME_DOCUMENTS = 6
THEME_GAIN = 150
THEME_GAIN_PER_TOKEN = 0.4
# A merge may lose this many times what the theme has gained so far, since a theme usually goes on.
# Sorted: .44, .50 and .54 for 1, 2 and 4.
THEME_PAYOFF = 4
# Topics within these squared Hellinger distances are duplicates, and similar. Two topics on one planted theme were 0.06
# to 0.21 apart, but so were related topics on health tweets, such as mental health and insurance.
DUPLICATE_DISTANCE = 0.08
SIMILAR_DISTANCE = 0.3
# That distance is estimated on this many common words, for this many topics: the unused, then the smallest.
COMPARED_WORDS = 1024
COMPARED_TOPICS = 64
# A topic is dead below this part of the mean size.
DEAD_SIZE = 0.05
# It is unused if its shares of the last few hundred and the last few thousand documents are below these parts of its
# long-run share. The first alone is too noisy for a small topic. It is abandoned if both are below the third.
UNUSED_BELOW = 0.5
FADING_BELOW = 0.8
ABANDONED_BELOW = 0.1
# The topic that a new theme has landed in is abandoned if the use of its own words is below this part of the usual.
# Words that the two share count as its own, so it is higher.
HOST_ABANDONED_BELOW = 0.35
# When a new theme fills this share of the window, every topic counts as unused.
MOVED_ON_SHARE = 0.7
# A theme persists once this many searches in a row have found half of its top words.
THEME_SIGHTINGS = 4
THEME_TOP_WORDS = 8
# Looking for room is the costly step. After a failure it waits for this much more gain, a bar that each search lowers.
# Sorted: .53, against .56 with no bar.
BAR_OVER_GAIN = 1.5
BAR_KEPT = 0.95
# Documents are copies if they have this share of their words in common. So many floods are remembered.
FLOOD_OVERLAP = 0.7
MAX_FLOODS = 4

# Steering. The seeds' figures are for coffee, gold, sugar and shipping in 5,000 Reuters articles, at 15 topics.

# How much a document's density of seed words favours their topic. In one pass the gold topic gathers 77% of its
# articles at 50, and 84% at 150. But a planted topic in mixed documents is then recovered to 0.83, against 0.91.
SEED_BOOST = 100
# The part of a seed's tokens that its topic must hold. The rest are free for the word's other senses. 0.8 does as well.
SEED_KEPT = 0.6
# Seeded topics open to documents without seeds over this many. Open from the start, they took a second planted theme in
# 8 of 12 single passes, against 1 at 30 and none at 100. At 100 they gather up to 6 points fewer of their articles.
SEED_DOCUMENTS_PER_TOPIC = 50
# The share of a topic that each seed should keep. More keeps topics purer: 26% of the sugar topic's labelled articles
# are on sugar at 0.008, and 70% at 0.02. But they then miss documents that have no seed: seeded with "wheat" alone, a
# topic gathers 90% of the articles on grain at 0.008, and 73% at 0.03.
SEED_SHARE = 0.02
SEED_MAX_SHARE = 0.08
# A cluster of the search becomes a seeded topic if the seeds have this part of that share in it. Seeded with "commit"
# and "branch", a topic then gathers 92% of Stack Overflow's titles on Subversion, and otherwise 16%.
SEED_CLAIM = 0.25
# Topics are compared by the cosine of their counts to this power. Its average precision for pairs of topics with the
# same commonest label, over five labelled models, is 0.34, against 0.26 at 0.5 (Hellinger). At 1 it is 0.39, but
# only 13 of the 29 pairs within MERGE_DISTANCE then share a label.
SIMILARITY_POWER = 0.75
SIMILARITY_WORDS = 2**14
# In those models, 8 of the 10 pairs that are closer than this have the same label.
MERGE_DISTANCE = 0.35
# A split is searched for in this many word types. These three are judgements.
SPLIT_ENTRIES = 2**17
# The search counts a word as present or absent, so a word that is mostly another topic's must be left out.
SPLIT_LEAST_TOKENS = 0.3
# Tokens added to each word, so that one which was seen once, or never, is divided about as the whole topic is.
SPLIT_PRIOR_TOKENS = 0.5
# Clustering left under this share in one half for 3 of the first 14 topics of the UN debates.
SPLIT_LEAST_SHARE = 0.1

"""Every tuned number, with its reason and the measurement behind it.

The compiled engine copies its numbers once, when it is imported. `python tests/benchmarks/tuning.py NAME VALUE...`
measures other values. In the first part, figures are from that script: held-out perplexity, and perhaps
NPMI, on the State of the Union at 80 topics, as a mean of two seeds, which differ by about 1%. A number with no figure
was set by hand and has not been varied alone.
"""

# ---- The engine, late themes and steering ----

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

# ---- The search, and the number of topics ----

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
SEARCH_WORKERS = 2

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

# ---- Text ----
# NMI is against the labels of BANKING77 and Reuters, with as many topics as labels.

# Stop words

# No language is detected unless its list holds this share of the words. Prose and headlines have 30% or more.
MIN_STOP_WORD_SHARE = 0.03
# A text is in another language than the corpus's main one only if that list holds this many more of its words. One
# word is no evidence: "war" is on the German list.
LANGUAGE_MARGIN = 2
# A language counts if it has this share of the texts. Fewer than that cannot make a topic of their stop words.
MIN_LANGUAGE_SHARE = 0.01
# The tokens from which languages are detected: a thousand tweets, or 64 pieces of articles.
LANGUAGE_SAMPLE_TOKENS = 2**14
# A sample is made of runs this long, which is a paragraph or two.
SAMPLE_RUN_TOKENS = 256

# Phrases

# The tokens in which phrases are sought. A phrase rarer than five in a million is no topic's top word.
PHRASE_SAMPLE_TOKENS = 2**20
# Below this count, NPMI is noise.
MIN_PHRASE_COUNT = 5
# The least NPMI of a phrase, by the counted words of the average text, and linear between. 0.5 takes in "interest
# rates" and "health care", and raises NMI on Reuters by 0.005. In a very short text, a phrase and its words outweigh
# the rest: on BANKING77, NMI is 0.676 with no phrases, 0.664 at 0.7 and 0.658 at 0.5. Stack Overflow titles and
# headlines go the same way.
MIN_PHRASE_NPMI = {4: 0.7, 8: 0.5}
# Two rounds reach four words, which is as long as a label can use.
PHRASE_ROUNDS = 2
# A word with this share of its occurrences in one phrase counts there only as the phrase, or "states" would lead every
# topic that has "united states". Other words count as well: when phrases always replace their words, NMI on BANKING77
# falls by 0.01 to 0.02.
ABSORBED_SHARE = 0.5

# Pruning

# The usual limits of topic modelling.
AUTO_MIN_DF = 3
AUTO_MAX_DF = 0.5
# An automatic limit gives way if it would drop more than this share of the tokens. In real corpora both limits
# together drop a few percent.
MAX_PRUNED_SHARE = 0.5
# Among fewer texts, a word can be in half of them by being their subject.
MIN_TEXTS_FOR_MAX_DF = 20

# Memory

# A block is 4 MB of tokens: small beside memory, and large beside the work for each word of the vocabulary.
BLOCK_TOKENS = 2**20
BLOCKS_IN_MEMORY = 16
# The spellings that a reader remembers, about 30 MB. Tweets bring 26,000 in their first 60,000.
MAX_SPELLINGS = 2**18
# The words that wait for a place in a full dictionary, about 10 MB.
MAX_WAITING_WORDS = 2**17

# A feed that was never fitted detects its languages after each of the first texts, so that few stop words reach the
# dictionary, and then after each doubling of their number, up to the second figure.
EAGER_TEXTS = 32
WARM_UP_TEXTS = 1024

# Tables

# A column with this many words in the average cell holds sentences, and not names or categories.
PROSE_WORDS = 4

# ---- Stories and events ----
# A pair of figures is B-cubed F1 on TREC tweets and on Google News titles, where the defaults give .818 and .730.
# `tests/benchmarks/stories.py` measures it. The events' numbers were chosen by reading the largest events of
# Wikipedia's Current Events, Reuters-21578 and health news tweets, each tokenised in three ways.

# Stories.

# Added to the count of documents in the idf, so that the first document's words have a weight.
IDF_PRIOR_DOCUMENTS = 10
# A document joins a story from this similarity. At 0.02, F1 is .05 lower. At 0.04 there are a quarter more stories.
JOIN_SIMILARITY = 0.028
# Two stories are merged from this similarity. Merging costs .01 on tweets, whose labels part related subjects, and
# gains .015 on titles, which come shuffled and so start many stories twice.
MERGE_SIMILARITY = 0.2
# More is asked of a document with more keywords than this. It is worth .07 on documents made of six tweets each.
SHORT_DOCUMENT_WORDS = 7
# The part of the best shared word that does not count. It is worth .02 and .05.
BEST_WORD_DISCOUNT = 0.5
# In documents, added to a story's norm. Without it there are half as many stories again, at a lower F1.
PROFILE_SHRINKAGE = 2
# A story's pull is halved after this many idle windows, and falls to the floor. It is worth .08 on tweets.
RECENCY_WINDOWS = 2
RECENCY_FLOOR = 0.1
# The documents over which a story's words fade, so that it can develop. F1 is the same from 30 up.
PROFILE_MEMORY = 100
# A story's place under a word fades by this at each use of the word. Without it there are a tenth more stories.
POSTING_DECAY = 0.9
# A logistic regression for "is a first story", fitted to both streams. Fitted to one, it has the same AUC on the other.
NOVELTY_INTERCEPT = -11.26
NOVELTY_SLOPE, NOVELTY_OFFSET = -3.7, 0.03
NOVELTY_BIRTH_SLOPE = 0.55
# The documents over which the rate of new stories is measured. It carries between streams better than 500 does.
BIRTH_RATE_MEMORY = 100

# The clock. These follow from what is sudden to a reader, and were not fitted.

# A window is this many days over the root of the documents a day: a week at 16 a day, and 34 hours at 400.
WINDOW_DAYS_AT_ONE_A_DAY = 28
# But it has enough documents to show a rise, and few enough for two windows to be among the recent documents.
WINDOW_LEAST_DOCUMENTS, WINDOW_MOST_DOCUMENTS = 100, 8192
# The rate that is assumed without times, which makes a window 560 documents.
UNTIMED_DOCUMENTS_PER_DAY = 400
# The documents over which the rate is measured. It spans a newswire's weekends.
PACE_MEMORY = 4096
# A silence counts as this many windows at most.
LONGEST_STEP_WINDOWS = 3
# What is usual is measured over this many. A shorter past gives small events too little evidence.
PAST_WINDOWS = 20

# Events and alerts.

# From this cosine with an earlier document of its story, a document is a copy.
COPY_SIMILARITY = 0.9
# The feed's volume, or a source's share of it, may move by this factor before it is taken to have changed.
VOLUME_TOLERANCE = 1.5
# The documents in a window that any source, however new, may add in full.
SOURCE_ALLOWANCE = 3
# A source's usual share is at least its present share to this power, which is large only when it is nearly alone.
SOLE_SOURCE_POWER = 2
# Documents are of one story if the tracker put this share of them together.
EVENT_STORY_SHARE = 0.4

# Alerts.

# The nats that open an event. Of 18 well-known events, 10 nats announce 11, and 8 nats announce 12 with twice the
# alerts. At 7, shuffled feeds begin to raise some.
ALERT_EVIDENCE = 8
# A surging word has this many times its usual rate.
ALERT_RATIO = 3
# A word keeps its event open, and brings it documents, while it has this share of the event's best evidence.
ALERT_MEMBER_EVIDENCE = 0.4
# A surging word joins the open event that has this share of its documents.
ALERT_OVERLAP = 0.4

# Events.

# A subject's share of the feed drifts by this factor without any news. With no allowance for it, a rise takes in the
# broad subject around it, and a slight swell of a common subject outranks news.
SUBJECT_DRIFT = 1.5
# The steps in which an event is dated: a day where the window is a week.
PERIODS_PER_WINDOW = 7
# An event is scored on at most this many windows. Fewer find fewer well-known events, and more would favour eras.
RISE_WINDOWS = 3
# The words in a rise's profile. With all its words, a rise drifts to whatever else its period holds.
RISE_WORDS = 30
# The nats that a rise needs beyond what its seed did, since its documents were chosen to give the most.
RISE_EVIDENCE = 2
# A document is never part of a rise with less than this share of the best closeness, as from one stray word.
RISE_LEAST_CLOSENESS = 0.05
# A rise starts when it has the lesser of this share of its peak's rate and this many times its usual rate. The first
# leaves out the build-up to an invasion, and the second keeps the first reports of a coup.
RISE_START_RATE, RISE_START_RATIO = 0.75, 8
# It lasts while it has this share of its peak's rate.
RISE_STOP_RATE = 0.25
# Documents are also of one story if their mean cosine, without their commonest word, is this high.
RISE_COHESION = 0.04
# A rise with less unity than this can only be part of another's event.
LEAST_UNITY = 0.5
# A brief rise counts in full if one document follows for each so many that it had. At 8, a five-day war is lost.
DOCUMENTS_PER_ECHO = 15
# The least that is left of a rise's evidence by a swelling feed, and by a lack of echo. Without those two factors,
# the day on which Reuters-21578 has the wire's price tables is among its first three events.
LEAST_NEWS_FACTOR = 0.2
# Two rises are one event from this cosine of their risen words. Unrelated ones mostly stay below 0.05.
SAME_EVENT_SIMILARITY = 0.12
# The cosine is scaled by the share of the weaker rise that lies within the stronger one's dates, or by this.
SAME_EVENT_LEAST_OVERLAP = 0.33
# An event falls under the topics that have this share of it.
EVENT_TOPIC_SHARE = 0.1

# Times that have a lower rank correlation with the documents' order are refused. Two sorted files end to end have 0.5.
LEAST_TIME_ORDER = 0.9

# ---- Analysis of a trace ----

# Periods, when the choice is ours. These are judged by eye, on plots.

MOST_CHOSEN_PERIODS = 300
FEWEST_CHOSEN_PERIODS = 12
FEWEST_DOCUMENTS_IN_A_PERIOD = 25  # On average.
# A longer period is taken if it fills this share as many periods: yearly speeches fill as many hours as years.
LONGER_PERIOD_SHARE = 0.8

# Segments. These were chosen on the boundaries between speeches in docs/analysis.md, for the lowest Pk.

# The nats that a cut must gain where λ is 1, and how many more for each factor of e in λ plus the floor.
SEGMENT_PENALTY = 14.0
SEGMENT_PENALTY_PER_LOG_DEPENDENCY = 6.0
SEGMENT_DEPENDENCY_FLOOR = 0.02
# The link counts as if every document were this long, so that a heading or a greeting can cut.
SEGMENT_LINK_TOKENS = 40
# The keywords on each side that make up the background, so that an era's words do not bind a segment.
SEGMENT_BACKGROUND_KEYWORDS = 40_000
# The background's weight against a segment's own words, as a share of its size.
SEGMENT_BACKGROUND_WEIGHT = 0.2

# Keywords. Words seen less often than this are all about equally telling.
KEYWORD_RARE_COUNT = 20

# Effects.

# A token is worth as much as its word says of its topic, which is measured on this many tokens.
INFORMATION_SAMPLE_TOKENS = 512
# But at least this, since words in a document say more together than apart. State of the Union paragraphs (80 topics)
# thinned from 92 tokens to 7 keep 52% of an effect uncorrected, and 175% with no floor. `tests/benchmarks/effects.py`
# measures this floor, and docs/comparing.md has its figures.
LEAST_TOKEN_INFORMATION = 0.4
# A topic recurs if its shares correlate this well with its partner's under every other seed. On the UN debates
# (80 topics), partners above it read as one theme, and those below 0.5 as different ones.
RECURRING_CORRELATION = 0.7
# The correlations are over about this many documents at most, which gives them to within 0.01.
MATCHED_DOCUMENTS = 40_000

# Typical documents. These are judged by reading the documents chosen.

# A candidate has at least this part of the topic's largest share in any document.
LEAST_TYPICAL_SHARE = 0.25
# A document with this part of the candidates' median length counts half.
TYPICAL_LENGTH_SHARE = 0.25
# Two documents are near-copies if they have this part of their keywords in common.
NEAR_COPY_KEYWORDS = 0.6

# Surges and bursts. These were judged by reading the bursts of Reuters-21578, and leave it none when it is shuffled.

# A surge has at least this many times its usual rate, and this many documents or their worth in shares.
SURGE_RATIO = 2.0
SURGE_COUNT = 5
# The nats that a burst needs beyond what the best of so many windows scores by chance.
BURST_EVIDENCE = 3.0
# The periods that say what is usual, or four times the burst's length if that is more.
BURST_HISTORY = 60
# A burst is short enough for this many to fit in the trace.
BURSTS_END_TO_END = 5
# A document is part of a topic's burst from this share, or if the topic is its largest.
BURST_MEMBER_SHARE = 0.25
# A burst's commonest words must have risen by this ratio, or it shows only that the model was still learning.
BURST_JUDGED_WORDS = 20
BURST_WORD_RATIO = 1.5
# Beyond this rise, a word's count matters more than its novelty in naming a burst.
BURST_MOST_LOG_RATIO = 4.0

# ---- Evaluation ----

# A document is folded in until a sweep moves less than this share of its mixture, or for this many sweeps.
# On the State of the Union with 40 topics, the perplexity is then within 0.003% of that at a tolerance of 1e-6.
FOLD_IN_TOLERANCE = 1e-4
MOST_FOLD_IN_SWEEPS = 1000

# ---- Plots ----

# A period with less than this share of the median period's documents is mostly noise, and does not set a row's scale.
SOLID_PERIOD = 0.2
# With intervals, a row is this many times as high as its peak, so that most bands fit. Judged by eye.
ROOM_FOR_INTERVALS = 1.5

# ---- The report and the live command ----
# Those about looks were judged on pages of real text.

# Below this, each step of `analyze` is over before a progress bar could be read.
DOCUMENTS_FOR_BARS = 200_000

# Texts with fewer counted words than this, on average, get no phrases. With 4.2, 4.6 and 5.4 words, phrases lower NMI
# by 0.011 on BANKING77, 0.003 on Stack Overflow titles and 0.009 on headlines. Tweets have 6.5.
WORDS_FOR_PHRASES = 6

# A main topic has at least this part of the document's largest share. Against taking the largest, NMI with labels
# rises by 0.002 on BANKING77, 0.007 on Reuters and 0.02 on Stack Overflow titles.
MAIN_TOPIC_SHARE = 0.25

# Rows without times have events only if one has this much evidence, in nats. Shuffled corpora score well
# below it, and streams in order of time above 100.
ORDERED_ROWS_EVIDENCE = 10
# Keys take turns if each comes this often at most. With its presidents as sources, the State of the Union has 32
# events, and without them it has 87.
TURNS_PER_KEY = 2

# Each group that is compared with the rest costs a regression.
GROUPS_COMPARED = 20

# The printed summary fits on one screen.
SUMMARY_TOPICS = 8
SUMMARY_EVENTS = 6

# What a page holds

# A list opens with this many entries. Alone on the page, the topics have room for more.
ENTRIES_AT_FIRST, LONE_TOPICS_AT_FIRST, TERMS_AT_FIRST = 10, 25, 4
TITLE_LENGTH = 52
# A title is chosen from this many words. From more, rare phrases take the place of common words.
TITLE_CANDIDATES = 5
TOPIC_WORDS_SHOWN = 12
TYPICAL_DOCUMENTS_SHOWN = 5
SOURCES_SHOWN = 8
RELATED_TOPICS_SHOWN = 4
# These limits keep all but the documents within about a megabyte.
PAGE_TOPICS = 500
PAGE_EVENTS = 200
PAGE_TERMS = 40
PAGE_EFFECTS_PER_TERM = 8
PAGE_WORD_LENGTH = 80
# The documents fill the page up to this size, which is under the 5 MB that mail servers accept everywhere.
PAGE_BYTES = 4_800_000
# English compresses to a third and base64 adds a third, so this much text is about what fits.
PAGE_TEXT_BYTES = 9_000_000
PAGE_DOCUMENTS = 70_000
# Texts are cut as little as lets them all fit, but to no less than a tweet, and a typical one to no less than the most.
EXCERPT_SHORTEST, EXCERPT_LONGEST = 280, 1500
HEADLINE_LENGTH = 220
# In a sample, each event has at least this many of its documents.
PAGE_DOCUMENTS_PER_EVENT = 40

# In a title, two words are forms of one if they differ only in an ending, as "ukraine" and "ukrainian" do.
SHORTEST_STEM, LONGEST_ENDING = 4, 3
# An event's headline comes from this share of its documents, and from this many at most.
OPENING_SHARE, OPENING_DOCUMENTS = 0.1, 20

# The time axis

# More columns than this are thinner than a pixel on a phone.
AXIS_PERIODS = 300
AXIS_FEWEST_PERIODS = 8
AXIS_TICKS = 7
# A time is a stray, such as 1970 for "unknown", if it lies half the span beyond all but this share at either end.
AXIS_STRAY_SHARE = 0.005
# A period with less than this part of the median period's documents has no shares drawn. One document would be 100%.
THIN_PERIOD_SHARE = 0.1

# "Lately" is this part of the periods that have documents.
LATELY_SHARE = 0.15
# A topic rises or falls if its share changes by this factor, with this much evidence in nats: p is about 0.0001.
TREND_RATIO = 1.3
TREND_EVIDENCE = 7.5
TRENDS_SHOWN = 5

# From these values of `model.stability` on, a topic is called so. They are the bands of docs/topics.md.
STABILITY_GRADES = {"stable": 0.8, "fairly stable": 0.5, "unstable": 0.0}

# follow

FOLLOW_TOPICS = 50
# A smaller share is mostly the prior's.
FOLLOW_LEAST_SHARE = 0.1
# Labels are renewed at each doubling of the documents, and at least this often. It costs as much as a hundred tweets.
FOLLOW_LABEL_DOCUMENTS = 4096
CHECKPOINT_SECONDS = 30.0
# Input that begins with this many of the lines with which an earlier run began is a replay of that run.
REPLAY_OPENING_LINES = 16
REPLAY_RUNS_KEPT = 1000

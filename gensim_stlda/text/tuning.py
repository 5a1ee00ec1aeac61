"""The tuned numbers of text preparation. NMI is against people's labels, with as many topics as labels."""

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

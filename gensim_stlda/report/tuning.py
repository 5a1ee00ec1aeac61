"""The tuned numbers of the report and the command line. Those about looks were judged on pages of real text."""

# Below this, each step of `analyze` is over before a progress bar could be read.
DOCUMENTS_FOR_BARS = 200_000

# Texts with fewer counted words than this, on average, get no phrases. With 4.2, 4.6 and 5.4 words, phrases lower NMI
# by 0.011 on BANKING77, 0.003 on Stack Overflow titles and 0.009 on headlines. Tweets have 6.5.
WORDS_FOR_PHRASES = 6

# A main topic has at least this part of the document's largest share. Against taking the largest, NMI with labels
# rises by 0.002 on BANKING77, 0.007 on Reuters and 0.02 on Stack Overflow titles.
MAIN_TOPIC_SHARE = 0.25

# Rows without times have events only if one has this much evidence, in nats. The best of three shuffled corpora
# has 3.5, and two streams in order of time have 120 and 140.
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

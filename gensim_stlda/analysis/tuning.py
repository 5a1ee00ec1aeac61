"""The tuned numbers of the analyses, each with its reason and the measurement behind it."""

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

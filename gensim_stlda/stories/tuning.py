"""The story tracker's tuned numbers, each with its reason and the measurement behind it.

A pair of figures is B-cubed F1 on TREC tweets and on Google News titles, where the defaults give .818 and .730.
`tests/benchmarks/stories.py` measures it. The events' numbers were chosen by reading the largest events of Wikipedia's
Current Events, Reuters-21578 and health news tweets, each tokenised in three ways.
"""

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

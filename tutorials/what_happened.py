"""What happened, by the State of the Union: its largest events, the alerts of a live reader, and what was new."""

import textwrap

from gensim_stlda import StoryTracker, StreamingLdaModel, Vectorizer, plots
from gensim_stlda.experiments.stream import state_of_the_union


def quote(row):
    return textwrap.shorten(paragraphs.text[row], 100, placeholder="...")


paragraphs = state_of_the_union().frame
vectorizer = Vectorizer()
corpus = vectorizer.fit_transform(paragraphs.text)

stories = StoryTracker(vectorizer.dictionary).trace(corpus, paragraphs.date)

# With each story as a key, the model learns a paragraph together with the last one on the same subject.
model = StreamingLdaModel(num_topics=60, id2word=vectorizer.dictionary, random_state=0)
topics = model.trace(corpus, keys=stories.story)

print("The largest events, each with its topic and its most typical paragraph:\n")
events = stories.events(topics)
for event in events[:12]:
    print(f"  {event.start:%Y} to {event.stop:%Y}  {', '.join(event.words[:6])}  [{topics.labels[event.topics[0][0]]}]")
    print(f"        {quote(event.typical[0])}")
plots.events(events, topn=30).figure.savefig("events.png")

print("\nWhat a live reader would have been told from 2001 to 2005, from the past alone:\n")
for alert in stories.alerts:
    if alert.is_open and "2001" <= (date := paragraphs.date[alert.position]) < "2006":
        print(f"  {date}  {', '.join(alert.words[:6])}")

print("\nThe first paragraphs of the largest stories since 1945:\n")
frame = stories.to_frame()
recent = frame[frame.story >= paragraphs.date.searchsorted("1945")]
for story, size in recent.story.value_counts().head(6).items():
    print(f"  {paragraphs.date[story]}  {size} paragraphs, novelty {frame.novelty[story]:.2f}: {quote(story)}")
print("\nSaved events.png.")

"""A live feed: start with no vocabulary, learn each address as it arrives, and survive a restart from a checkpoint."""

import tempfile
from collections import deque
from pathlib import Path

from gensim_stlda import StreamingLdaModel, Trace, Vectorizer, plots
from gensim_stlda.experiments.stream import state_of_the_union

REMEMBERED = 40  # Addresses whose traces are kept, to tell what is new.

feed = [list(address.itertuples()) for _, address in state_of_the_union().frame.groupby("speech", sort=False)]
recent = deque(maxlen=REMEMBERED)


def follow(model, addresses, checkpoint):
    for address in addresses:
        corpus = [model.vectorizer.doc2bow(paragraph.text, allow_update=True) for paragraph in address]
        remember(model.trace(corpus), address)
        if address[0].date >= "1995":
            report(model, address)
            model.save(checkpoint)  # The file is replaced in one step, so a crash leaves the last good one.


def remember(trace, address):
    recent.append((trace, [paragraph.date for paragraph in address]))


def remembered():
    return Trace.concatenate(trace for trace, _ in recent), [date for _, dates in recent for date in dates]


def report(model, address):
    """Name the topic that this address has most beyond the recent ones."""
    trace, _ = remembered()
    today = len(trace) - len(address)
    rise = trace.topics[today:].mean(axis=0) - trace.topics[:today].mean(axis=0)
    words = ", ".join(word for word, _ in model.show_topic(rise.argmax(), 6))
    print(f"{address[0].date}  {model.num_terms:6,} words, {trace.new_words[today:].mean():3.0%} new  {words}")


with tempfile.TemporaryDirectory() as folder:
    checkpoint = str(Path(folder, "feed.model"))
    vectorizer = Vectorizer()
    model = StreamingLdaModel(num_topics=40, id2word=vectorizer.dictionary, random_state=0)
    model.vectorizer = vectorizer
    follow(model, feed[:-10], checkpoint)

    model = StreamingLdaModel.load(checkpoint)  # The vectoriser comes back too.
    recent.clear()  # Traces are not in the checkpoint. Pickle them, or read the latest addresses again as here.
    for address in feed[-10 - REMEMBERED : -10]:
        remember(model.trace(model.vectorizer.transform(p.text for p in address), learn=False), address)
    print(f"\nRestarted after {model.num_updates:,} paragraphs.\n")
    follow(model, feed[-10:], checkpoint)

plots.prevalence(*remembered(), by="year").figure.savefig("live_feed.png")
print("\nSaved live_feed.png.")

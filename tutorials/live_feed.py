"""A live feed: start with no vocabulary, learn each address as it arrives, and survive a restart from a checkpoint."""

import tempfile
from collections import deque
from itertools import groupby
from pathlib import Path

from gensim.corpora import Dictionary
from speeches import paragraphs

from gensim_stlda import StreamingLdaModel, Trace, plots

MOST_WORDS = 12_000
REMEMBERED = 40  # Addresses whose traces are kept, to tell what is new.

feed = [list(address) for _, address in groupby(paragraphs(), lambda paragraph: paragraph.speech)]
recent = deque(maxlen=REMEMBERED)


def follow(model, addresses, checkpoint):
    dictionary = model.id2word
    for address in addresses:
        corpus = [dictionary.doc2bow(paragraph.tokens, allow_update=True) for paragraph in address]
        remember(model.trace(corpus), address)
        if len(dictionary) > MOST_WORDS:
            # This renumbers the words, and the model follows them.
            dictionary.filter_extremes(no_below=1, no_above=1.0, keep_n=MOST_WORDS * 3 // 4)
        if address[0].date >= "1995":
            report(model, address)
            model.save(checkpoint)  # The file is replaced in one step, so a crash leaves the last good one.


def remember(trace, address):
    recent.append((trace, [paragraph.date for paragraph in address]))


def remembered():
    return Trace.concatenate(trace for trace, _ in recent), [date for _, dates in recent for date in dates]


def report(model, address):
    trace, dates = remembered()
    today = len(trace) - len(address)
    news = [burst for burst in trace.bursts(dates, by="year", topn=5) if min(burst.documents) >= today]
    words = " ".join(news[0].words) if news else "-"
    print(f"{address[0].date}  {model.num_terms:6,} words, {trace.new_words[today:].mean():3.0%} new  {words}")


with tempfile.TemporaryDirectory() as folder:
    checkpoint = str(Path(folder, "feed.model"))
    follow(StreamingLdaModel(num_topics=40, id2word=Dictionary(), random_state=0), feed[:-10], checkpoint)

    model = StreamingLdaModel.load(checkpoint)  # The dictionary comes back too, as model.id2word.
    recent.clear()  # Traces are not in the checkpoint. Pickle them, or read the latest addresses again as here.
    for address in feed[-10 - REMEMBERED : -10]:
        remember(model.trace([model.id2word.doc2bow(paragraph.tokens) for paragraph in address], learn=False), address)
    print(f"\nRestarted after {model.num_updates:,} paragraphs.\n")
    follow(model, feed[-10:], checkpoint)

plots.prevalence(*remembered(), by="year").figure.savefig("live_feed.png")
print("\nSaved live_feed.png.")

"""What presidents have talked about since 1790: topics through time, bursts, segments and a topic's changing words."""

import textwrap

from gensim_stlda import StreamingLdaModel, Vectorizer, plots
from gensim_stlda.experiments.stream import state_of_the_union

paragraphs = state_of_the_union().frame
vectorizer = Vectorizer()
corpus, dates = vectorizer.fit_transform(paragraphs.text), paragraphs.date

# The archive is finished, so learn it first, and then read every year with the same topics.
model = StreamingLdaModel(corpus, num_topics=60, id2word=vectorizer.dictionary, passes=5, random_state=0)
trace = model.trace(corpus, learn=False)

print("The topic that stood out most in each decade:\n")
by_decade = trace.prevalence(dates, by="decade")
for decade, label in (by_decade / by_decade.mean()).idxmax(axis=1).items():
    print(f"  {decade:%Y}s  {label}")

subjects = "indians", "mexico", "constitution", "gold", "interstate", "communist", "energy", "schools", "iraq"
topics = [max(model.get_term_topics(word, 0), key=lambda pair: pair[1])[0] for word in subjects]
ax = plots.prevalence(trace, dates, by="year", topics=list(dict.fromkeys(topics)))
ax.set_title("Topics of the State of the Union, by year", loc="left")
ax.figure.savefig("two_centuries.png")

print("\nThe strongest bursts of up to ten years, each with its most typical paragraph:\n")
bursts = [burst for burst in trace.bursts(dates, by="year") if burst.stop.year - burst.start.year <= 10]
for burst in bursts[:10]:
    typical = paragraphs.iloc[burst.documents[0]]
    print(f"  {burst.start:%Y}  {', '.join(burst.words)}")
    print(f"        {typical.president}: {textwrap.shorten(typical.text, 90, placeholder='...')}")
plots.bursts(bursts).figure.savefig("bursts.png")

segments = trace.segments()
print(f"\n{len(segments)} segments in {paragraphs.speech.nunique()} addresses.")
plots.dependency(trace, segments, start=10_000, stop=10_500).figure.savefig("segments.png")

energy = topics[subjects.index("energy")]
plots.topic_history(model, energy).figure.savefig("topic_history.png")
plots.word_drift(model, energy).figure.savefig("word_drift.png")
print("Saved two_centuries.png, bursts.png, segments.png, topic_history.png and word_drift.png.")

"""Learn which subject presidents turn to next, forecast the latest address, and find where it broke the pattern."""

import textwrap

import numpy as np

from gensim_stlda import StreamingLdaModel, TmLdaModel, Vectorizer, plots
from gensim_stlda.experiments.stream import state_of_the_union

paragraphs = state_of_the_union().frame
vectorizer = Vectorizer()
corpus = vectorizer.fit_transform(paragraphs.text)
presidents, last = paragraphs.president.tolist(), paragraphs.iloc[-1]
cut = (paragraphs.speech == last.speech).argmax()

lda = StreamingLdaModel(corpus[:cut], 20, vectorizer.dictionary, passes=3, keys=presidents[:cut], random_state=0)
model = TmLdaModel(lda, corpus[:cut], keys=presidents[:cut])
names = [", ".join(model.topic_words(topic, 3)) for topic in range(model.num_topics)]

print("The strongest transitions from one paragraph to the next:")
for move in model.top_transitions(6):
    print(f"  {move.probability:4.0%}  {names[move.source]}  ->  {names[move.target]}")

print("\nWhat each president would have turned to, had he gone on:")
for president in "George Washington", "Abraham Lincoln", "Franklin D. Roosevelt", "Ronald Reagan":
    forecast = model.predict_topics(key=president)
    print(f"  {forecast.max():4.0%}  {president}: {names[forecast.argmax()]}")

trace = model.trace(corpus[cut:], keys=presidents[cut:])
hits = np.mean(trace.forecast.argmax(axis=1) == trace.topics.argmax(axis=1))
print(f"\n{last.president}, {last.date}: the main topic of {hits:.0%} of paragraphs was forecast.")
print("The least expected paragraphs, by p-value:")
for place in np.argsort(trace.p_value)[:4]:
    excerpt = textwrap.shorten(paragraphs.text[cut + place], 100, placeholder="...")
    print(f"  {trace.p_value[place]:.3f}  {excerpt}")

plots.transitions(model).figure.savefig("transitions.png", dpi=130)
print("\nSaved transitions.png")

"""Learn which subject presidents turn to next, forecast the latest address, and find where it broke the pattern."""

import textwrap

import numpy as np
from speeches import make_dictionary, paragraphs

from gensim_stlda import StreamingLdaModel, TmLdaModel, plots

stream = list(paragraphs())
dictionary = make_dictionary(stream)
corpus = [dictionary.doc2bow(paragraph.tokens) for paragraph in stream]
presidents = [paragraph.president for paragraph in stream]
cut = next(place for place, paragraph in enumerate(stream) if paragraph.speech == stream[-1].speech)

lda = StreamingLdaModel(corpus[:cut], 20, dictionary, passes=3, keys=presidents[:cut], random_state=0)
model = TmLdaModel(lda, corpus[:cut], keys=presidents[:cut])
names = [" ".join(model.topic_words(topic, 3)) for topic in range(model.num_topics)]

print("The strongest transitions from one paragraph to the next:")
for move in model.top_transitions(6):
    print(f"  {move.probability:4.0%}  {names[move.source]}  ->  {names[move.target]}")

print("\nWhat each president would have turned to, had he gone on:")
for president in "George Washington", "Abraham Lincoln", "Franklin D. Roosevelt", "Ronald Reagan":
    forecast = model.predict_topics(key=president)
    print(f"  {forecast.max():4.0%}  {president}: {names[forecast.argmax()]}")

trace = model.trace(corpus[cut:], keys=presidents[cut:])
hits = np.mean(trace.forecast.argmax(axis=1) == trace.topics.argmax(axis=1))
print(f"\n{stream[-1].president}, {stream[-1].date}: the main topic of {hits:.0%} of paragraphs was forecast.")
print("The least expected paragraphs, by p-value:")
for place in np.argsort(trace.p_value)[:4]:
    print(f"  {trace.p_value[place]:.3f}  {textwrap.shorten(stream[cut + place].text, 100, placeholder='...')}")

plots.transitions(model).figure.savefig("transitions.png", dpi=130)
print("\nSaved transitions.png")

"""Learn two centuries of the State of the Union, then follow the latest address as it is spoken."""

import textwrap
import time

from gensim_stlda import StreamingLdaModel, Vectorizer
from gensim_stlda.experiments.stream import state_of_the_union

paragraphs = state_of_the_union().frame
last = paragraphs.iloc[-1]
past, latest = paragraphs.text[paragraphs.speech != last.speech], paragraphs.text[paragraphs.speech == last.speech]

start = time.perf_counter()
vectorizer = Vectorizer()
counts = vectorizer.fit_transform(past)
model = StreamingLdaModel(counts, num_topics=40, id2word=vectorizer.dictionary, random_state=0)
print(f"From {len(past):,} paragraphs of text to topics in {time.perf_counter() - start:.1f} s.\n")

for topic, words in model.show_topics(num_topics=12, num_words=8, formatted=False):
    print(f"{topic:5}  {', '.join(word for word, _ in words)}")

print(f"\n{last.president}, {last.date}. A link above 0 says that a paragraph continues the one before.\n")
print(" link  topic")
for text in latest[:15]:
    step = model.observe(vectorizer.doc2bow(text))
    print(f"{step.link:+5.1f}  {step.topics.argmax():5}  {textwrap.shorten(text, 80, placeholder='...')}")

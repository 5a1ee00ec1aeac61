"""Learn two centuries of the State of the Union from disk, then follow the latest address as it is spoken."""

import tempfile
import textwrap
import time
from pathlib import Path

from gensim.corpora import MmCorpus
from speeches import make_dictionary, paragraphs

from gensim_stlda import StreamingLdaModel

stream = list(paragraphs())
dictionary = make_dictionary(stream)
latest = [paragraph for paragraph in stream if paragraph.speech == stream[-1].speech]
past = stream[: -len(latest)]

with tempfile.TemporaryDirectory() as folder:
    path = str(Path(folder, "sotu.mm"))
    MmCorpus.serialize(path, (dictionary.doc2bow(paragraph.tokens) for paragraph in past))
    start = time.perf_counter()
    model = StreamingLdaModel(MmCorpus(path), num_topics=40, id2word=dictionary, passes=3, random_state=0)
    print(f"Learned {len(past):,} paragraphs from disk in {time.perf_counter() - start:.1f} s.\n")

for topic, words in model.show_topics(num_topics=12, num_words=8, formatted=False):
    print(f"{topic:5}  {' '.join(word for word, _ in words)}")

print(f"\n{latest[0].president}, {latest[0].date}. A link above 0 says that a paragraph continues the one before.\n")
print(" link  topic")
for paragraph in latest:
    step = model.observe(dictionary.doc2bow(paragraph.tokens))
    print(f"{step.link:+5.1f}  {step.topics.argmax():5}  {textwrap.shorten(paragraph.text, 80, placeholder='...')}")

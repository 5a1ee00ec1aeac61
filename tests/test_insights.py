from xml.etree import ElementTree

import numpy as np
from streams import with_topics

from gensim_stlda import StreamingLdaModel


def test_labels_pass_over_a_word_that_every_topic_uses(model_class):
    topics = np.hstack([np.full((5, 1), 0.4), np.kron(np.eye(5), [0.35, 0.25])])
    model = with_topics(model_class, topics)
    assert model.show_topic(1, 1)[0][0] == "w0"
    assert model.topic_labels(2)[:2] == ["0: w1, w2", "1: w3, w4"]


def test_labels_match_their_definition(lee):
    dictionary, corpus, _ = lee
    model = StreamingLdaModel(corpus, 40, dictionary, random_state=0)
    counts = np.array(model.state.sstats, float)
    best = (counts**2 / counts.sum(axis=0)).argmax(axis=1)
    assert model.topic_labels(1) == [f"{topic}: {dictionary[word]}" for topic, word in enumerate(best)]


def test_a_blank_model_has_numbers_or_its_seed_words():
    assert StreamingLdaModel(num_topics=2).topic_labels() == ["0", "1"]
    assert "learned nothing" in StreamingLdaModel(num_topics=2)._repr_html_()
    seeded = StreamingLdaModel(num_topics=2, id2word={0: "a", 1: "b"}, eta=np.array([[0.1, 9], [9, 0.1]]))
    assert seeded.topic_labels(1) == ["0: b", "1: a"]


def test_the_summary_keeps_words_as_text(model_class):
    words = ["<b>", "$x$", "a&amp;b", "</table><script>"]
    html = model_class([[(i, 4 - i) for i in range(4)]], 1, dict(enumerate(words)))._repr_html_()
    assert "".join(ElementTree.fromstring(html).findall(".//td")[-1].itertext()) == ", ".join(words)
    assert "$x$" not in html


def test_the_summary_of_many_topics_is_short(planted):
    page = ElementTree.fromstring(StreamingLdaModel(planted.corpus[:100], 80)._repr_html_())
    shares = [float(row[1].text.rstrip("%")) for row in page.findall(".//tr")[1:]]
    assert len(shares) == 20
    assert shares == sorted(shares, reverse=True)

"""An MmCorpus's file is parsed here, and must give the documents that gensim's own reader does."""

import numpy as np
import pytest
from gensim.corpora import MmCorpus, UciCorpus
from gensim.models import TfidfModel
from scipy import io, sparse
from streams import assert_same_model, planted_stream

from gensim_stlda import DocumentError, StreamingLdaModel

BANNER = "%%MatrixMarket matrix coordinate real general\n% A comment\n"
HEADER = f"{BANNER}7 5 6\n"
LINES = ["2 1 1", "2 4 12", "3 2 3.0", "3 5 0.25", "3 2 1", "5 3 2.5e1"]
DOCUMENTS = [[], [(0, 1), (3, 12)], [(1, 4), (4, 0.25)], [], [(2, 25)], [], []]


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "corpus.mm").write_bytes(text.encode())
        return MmCorpus(str(tmp_path / "corpus.mm"))

    return write


def lengths_and_model(corpus):
    model = StreamingLdaModel(None, 3, random_state=0)
    return model.trace(corpus).tokens.tolist(), model


@pytest.mark.parametrize(
    "body",
    [
        "\n".join(LINES) + "\n",
        "\n".join(LINES),
        "\r\n".join(LINES) + "\r\n",
        "\n\n".join(LINES) + "\n \n",
        "".join(f" {line.replace(' ', chr(9))} \n" for line in LINES),
    ],
    ids=["plain", "no last newline", "CRLF", "blank lines", "tabs and spaces"],
)
def test_every_layout_gives_the_same_documents(write, body):
    (lengths, model), (_, expected) = map(lengths_and_model, (write(HEADER + body), DOCUMENTS))
    assert lengths == [0, 13, 4.25, 0, 25, 0, 0]
    assert_same_model(model, expected)


def test_a_file_of_many_blocks_is_read_as_gensim_reads_it(tmp_path):
    random = np.random.default_rng(0)
    corpus = [[(word, count * random.choice([1, 0.37])) for word, count in bow] for bow in planted_stream().corpus]
    MmCorpus.serialize(str(tmp_path / "corpus.mm"), corpus)
    on_disk = MmCorpus(str(tmp_path / "corpus.mm"))
    assert_same_model(lengths_and_model(on_disk)[1], lengths_and_model(list(on_disk))[1])


def test_documents_may_be_the_columns(write):
    corpus = write(f"{BANNER}5 2 2\n4 1 2\n1 2 3\n")
    corpus.transposed = False
    assert_same_model(lengths_and_model(corpus)[1], lengths_and_model([[(3, 2)], [(0, 3)]])[1])


def test_a_subclass_is_read_through_its_own_iterator(write):
    class Doubled(MmCorpus):
        def __iter__(self):
            return ([(word, 2 * count) for word, count in bow] for bow in super().__iter__())

    assert lengths_and_model(Doubled(write(f"{BANNER}7 5 1\n1 1 3").input))[0][0] == 6


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2 1", "not three numbers"),
        ("2 one 1", "not three numbers"),
        ("8 1 1", "from 1 to the header's 7"),
        ("2 0 1", "word id -1 is negative"),
        ("2 1 nan", "NaN"),
        (f"2 {10**17} 1", "out of range"),
    ],
)
def test_a_bad_line_is_named_and_the_documents_before_it_are_learned(write, line, cause):
    model = StreamingLdaModel(None, 3)
    with pytest.raises(DocumentError, match=f"document 1: .*{cause}.* 1 document"):
        model.update(write(f"{BANNER}7 5 3\n1 1 1\n2 2 1\n{line}\n"))
    assert model.num_updates == 1


@pytest.mark.parametrize("cls", [MmCorpus, UciCorpus])
@pytest.mark.parametrize("lines", [0, 1, 199, 200, 1999])
def test_a_file_that_was_cut_short_is_an_error_and_teaches_no_fragment(tmp_path, cls, lines):
    path, model = tmp_path / "corpus", StreamingLdaModel(None, 2)
    cls.serialize(str(path), [[(0, 1), (1, 2)]] * 1000, id2word={0: "a", 1: "b"})
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[: lines - 2000]))
    with pytest.raises(DocumentError, match=f"cut short. It ends after {lines:,} of the 2,000"):
        model.update(cls(str(path)))
    assert model.num_updates == max(lines - 1, 0) // 2
    assert model.state.sstats.sum() == pytest.approx(3 * model.num_updates)


@pytest.mark.parametrize("text", ["", BANNER])
def test_a_file_that_ends_within_its_header_is_not_an_empty_corpus(write, text):
    assert StreamingLdaModel(write(f"{BANNER}0 0 0\n"), 2).num_updates == 0
    with pytest.raises(ValueError, match="ends before"):
        StreamingLdaModel(write(text), 2)


def test_a_file_behind_a_transformation_is_checked_too(write):
    weights = TfidfModel(DOCUMENTS)
    assert StreamingLdaModel(weights[write(HEADER + "\n".join(LINES))], 2).num_updates == 3
    with pytest.raises(DocumentError, match="after 5 of the 6"):
        StreamingLdaModel(weights[write(HEADER + "\n".join(LINES[:5]))], 2)


def test_an_open_file_is_checked_too(write):
    with open(write(HEADER + "\n".join(LINES[:4])).input, "rb") as file, pytest.raises(DocumentError, match="cut"):
        StreamingLdaModel(MmCorpus(file), 2)


@pytest.mark.parametrize(("turn", "cause"), [("T", "transposed"), ("columns", "not sorted"), ("any", "not sorted")])
@pytest.mark.parametrize("documents", [30, 3000])
def test_another_librarys_layout_is_refused_at_once_with_advice_that_works(tmp_path, turn, cause, documents):
    random, path = np.random.default_rng(0), tmp_path / "counts.mtx"
    counts = sparse.csr_array(random.poisson(1, (documents, 20)).astype(float))
    cells, order = counts.tocoo(), random.permutation(counts.nnz)
    shuffled = sparse.coo_array((cells.data[order], (cells.row[order], cells.col[order])), counts.shape)
    io.mmwrite(path, {"T": counts.T.tocsr(), "columns": counts.tocsc(), "any": shuffled}[turn])
    model, expected = (
        StreamingLdaModel(None, 3, dict(enumerate("abcdefghijklmnopqrst")), random_state=0) for _ in "ab"
    )
    with pytest.raises(ValueError, match=rf"{cause}.*scipy\.io\.mmread"):
        model.update(MmCorpus(str(path)), passes=1)
    assert model.num_updates == 0
    model.update(io.mmread(path).T if turn == "T" else io.mmread(path), passes=1)
    expected.update(counts, passes=1)
    assert_same_model(model, expected)

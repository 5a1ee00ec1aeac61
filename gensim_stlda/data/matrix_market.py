"""The file behind an `MmCorpus` or a `UciCorpus`, checked, and where possible read without gensim's tuples."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice, pairwise
from typing import IO, Any

from gensim.corpora import MmCorpus, UciCorpus
from gensim.interfaces import TransformedCorpus
from gensim.utils import open_file

from .._core.io.rows import check_entries, matrix_market_rows

FIRST_LINES = 1000


def file_behind(corpus: Any) -> Any:
    """The corpus on disk that this one is, or that it transforms, as `tfidf[corpus]` does. Otherwise None."""
    while isinstance(corpus, TransformedCorpus):
        corpus = getattr(corpus, "corpus", None)
    return corpus if isinstance(corpus, MmCorpus | UciCorpus) and corpus.input is not None else None


def documents_of(corpus: Any, on_disk: Any) -> Iterator:
    """A subclass or a transformation may yield anything, so it is iterated, once its file is known to be whole."""
    with open_file(on_disk.input) as file:
        if all(line.startswith(b"%") for line in file):  # gensim takes this for an empty corpus.
            raise ValueError("the corpus's file is empty, or ends before the line that gives its size")
    with _body(on_disk) as file:
        _check_order(islice(file, FIRST_LINES + on_disk.num_docs + on_disk.num_terms), on_disk.transposed)
    with _body(on_disk) as file:
        if type(corpus) in (MmCorpus, UciCorpus):
            yield from matrix_market_rows(file, corpus.num_docs, corpus.num_nnz, corpus.transposed)
            return
        lines, block = 0, b"\n"
        for block in iter(partial(file.read, 2**20), b""):
            lines += block.count(b"\n")
        check_entries(0, lines + (not block.endswith(b"\n")), on_disk.num_nnz)
    yield from corpus


@contextmanager
def _body(on_disk: Any) -> Iterator[IO[bytes]]:
    with open_file(on_disk.input) as file:
        on_disk.skip_headers(file)
        yield file


def _check_order(lines: Iterable[bytes], documents_first: bool) -> None:
    """Refuse a file that is not sorted by document, before any fragment of a document is learned.

    If it is sorted by word instead, the document number falls before the word number ever does.
    """
    words_fell = False
    for number, (before, after) in enumerate(pairwise(_places(lines, documents_first))):
        if after[0] < before[0]:
            raise ValueError(
                "this file's lines are not sorted by document, so gensim's reader cannot serve. R and SciPy write "
                "such files. Pass scipy.io.mmread(path) instead, or its .T if the rows are words"
            )
        words_fell |= after[1] < before[1]
        if words_fell and number >= FIRST_LINES:
            return


def _places(lines: Iterable[bytes], documents_first: bool) -> Iterator[tuple[int, int]]:
    """Each line's document and word. A line that has none is left for the parser to report."""
    for fields in map(bytes.split, lines):
        if len(fields) > 1 and fields[0].isdigit() and fields[1].isdigit():
            yield int(fields[not documents_first]), int(fields[documents_first])

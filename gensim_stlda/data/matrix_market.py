"""The file behind an `MmCorpus` or a `UciCorpus`, read without gensim's tuples."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

from gensim.utils import open_file

from .._core.io.rows import Row, matrix_market_rows

FIRST_LINES = 1000


def file_rows(corpus: Any) -> Iterator[Row]:
    with open_file(corpus.input) as file:
        corpus.skip_headers(file)
        _check_order(islice(file, FIRST_LINES + corpus.num_docs + corpus.num_terms), corpus.transposed)
    with open_file(corpus.input) as file:
        corpus.skip_headers(file)
        yield from matrix_market_rows(file, corpus.num_docs, corpus.num_nnz, corpus.transposed)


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

"""The bar behind `progress=True`."""

from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from ..extras import require

Batch = TypeVar("Batch", bound=Sized)


def with_progress(batches: Iterable[Batch], wanted: bool, total: int | None, title: str) -> Iterable[Batch]:
    """The same batches of documents, counted on a tqdm bar if one is wanted. `total` may be unknown."""
    return _counted(batches, total, title) if wanted else batches


def _counted(batches: Iterable[Batch], total: int | None, title: str) -> Iterator[Batch]:
    tqdm = require("tqdm.auto", "progress=True").tqdm
    with tqdm(total=total, desc=title, unit=" docs") as bar:
        for batch in batches:
            yield batch
            bar.update(len(batch))

from collections.abc import Hashable, Iterator
from typing import Any

from ...data.vocabulary import Vocabulary
from .chunk import Chunk

class Reader(Iterator[Chunk]):
    position: int
    given_ids: list[list[int]] | None
    def __init__(
        self,
        documents: Any,
        keys: Any,
        vocabulary: Vocabulary,
        max_documents: int,
        max_entries: int,
        ahead: bool = False,
    ) -> None: ...
    def __next__(self) -> Chunk: ...

def gaps_as_none(value: Any) -> Any: ...
def pack(document: Any, key: Hashable, vocabulary: Vocabulary) -> Chunk: ...

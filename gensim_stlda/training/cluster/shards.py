"""A corpus in shards, and the blocks of checked documents that a worker makes of each."""

import sys
from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from ..._core.io.chunk import Chunk
from ...data.corpus import as_corpus, chunk_entries, count_documents, read_chunks, sniff
from ...data.spool import in_chunks
from ...data.vocabulary import Vocabulary
from ...errors import DocumentError
from ...limits import max_terms

BLOCK_DOCUMENTS = 32


@dataclass
class Blocks:
    """Runs of consecutive documents, packed, and each run's keys."""

    packed: list[bytes]
    keys: list[list | None]
    sizes: np.ndarray  # For each block, its documents and its entries.

    def __sizeof__(self) -> int:
        """Dask moves and spills by this."""
        return sum(map(len, self.packed)) + 8 * sum(len(keys or ()) for keys in self.keys)

    def take(self, numbers: np.ndarray) -> "Blocks":
        return Blocks([self.packed[i] for i in numbers], [self.keys[i] for i in numbers], self.sizes[numbers])


def is_sharded(corpus: Any) -> bool:
    """Whether this is a Dask bag or a list of corpora, rather than a corpus."""
    if not isinstance(corpus, list | tuple):
        return _is_instance(corpus, "dask.bag", "Bag")
    for item in corpus:
        if _is_lazy(item) or sparse.issparse(item):
            return True
        if isinstance(item, str | bytes | Iterator) or not isinstance(item, Iterable):
            return False
        if not isinstance(item, list | tuple) or item:  # An empty list may be either.
            return not sniff(item)[0]
    return False


def _is_lazy(part: Any) -> bool:
    """Whether this is delayed, or is on the workers already, as `scatter` and `submit` leave it."""
    return _is_instance(part, "dask.delayed", "Delayed") or _is_instance(part, "distributed", "Future")


def _is_instance(value: Any, module: str, name: str) -> bool:
    """Nobody holds one of Dask's objects without having imported it."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def shards_of(corpus: Any) -> list:
    return corpus.to_delayed() if _is_instance(corpus, "dask.bag", "Bag") else list(corpus)


def keys_by_shard(keys: Any, shards: Sequence) -> list:
    """Each shard's keys, from keys that are sharded alike or from one key for each document."""
    if keys is None:
        return [None] * len(shards)
    if isinstance(keys, str | bytes) or not (_is_instance(keys, "dask.bag", "Bag") or isinstance(keys, Iterable)):
        raise TypeError("keys takes one key for each document, or a list of them for each shard")
    keys = shards_of(keys)
    if all(_is_lazy(item) or _is_key_list(item) for item in keys):
        if len(keys) != len(shards):
            raise DocumentError(f"there are keys for {len(keys)} shards, and {len(shards)} shards of documents")
        return keys
    lengths = [None if _is_lazy(shard) else count_documents(shard) for shard in shards]
    if None in lengths:
        raise TypeError("these shards' lengths are unknown, so shard the keys alike: a bag, or a list for each shard")
    if sum(filter(None, lengths)) != len(keys):
        raise DocumentError(f"there are {len(keys)} keys for {sum(filter(None, lengths))} documents. Give one key each")
    remaining = iter(keys)
    return [list(islice(remaining, length)) for length in lengths]


def _is_key_list(item: Any) -> bool:
    return isinstance(item, Sized) and not isinstance(item, Hashable)


def pack_shard(shard: Any, keys: Any, number: int, num_topics: int, num_terms: int | None) -> Blocks:
    """Read and check a shard. A worker needs only the dictionary's size."""
    vocabulary = Vocabulary.of_ids(num_terms, max_terms(num_topics))
    packed, block_keys, sizes = [], [], []
    try:
        for chunk in read_chunks(as_corpus(shard), keys, vocabulary, num_topics, BLOCK_DOCUMENTS):
            packed.append(chunk.packed(sys.maxsize)[0])
            block_keys.append(chunk.keys)
            sizes.append((len(chunk), chunk.num_entries))
    except DocumentError as error:
        raise DocumentError(f"shard {number}, {error}") from None
    return Blocks(packed, block_keys, np.array(sizes, np.int64).reshape(-1, 2))


def chunks_of(parts: Sequence[Blocks], order: np.ndarray, num_topics: int) -> Iterator[Chunk]:
    """The parts' blocks, numbered end to end, in this order. A chunk lasts until the next."""
    packed = [block for part in parts for block in part.packed]
    keys = [block for part in parts for block in part.keys]
    chunk = Chunk()
    for group in in_chunks(order, np.array([len(packed[i]) for i in order]), chunk_entries(num_topics)):
        chunk.refill(packed[i] for i in group)
        chunk.keys = [key for i in group for key in keys[i] or ()] or None
        yield chunk

"""What the user has said about topics: their names, and their seed words."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from gensim.corpora import HashDictionary

from ..data.vocabulary import Vocabulary
from ..limits import MAX_TERMS, MAX_TOPICS, check_whole
from ..text.spelling import fold

UNKNOWN = -1


class Seed(NamedTuple):
    id: int  # UNKNOWN while the dictionary lacks the word.
    topic: int
    word: str  # As the user spelled it.


@dataclass(frozen=True)
class Steering:
    names: dict[int, str] = field(default_factory=dict)
    seeds: tuple[Seed, ...] = ()

    @classmethod
    def of(cls, seed_words: Any, num_topics: int) -> Self:
        """From the constructor's argument, for a model of at most this many topics."""
        if not isinstance(seed_words, Mapping):
            raise TypeError("seed_words takes a dict of names to lists of words, such as {'energy': ['oil', 'gas']}")
        if len(seed_words) > num_topics:
            raise ValueError(f"seed_words has {len(seed_words):,} themes, but there are only {num_topics:,} topics")
        names = {topic: _checked_name(name) for topic, name in enumerate(seed_words)}
        lists = [_checked_words(name, words) for name, words in seed_words.items()]
        return cls(names, tuple(Seed(UNKNOWN, topic, word) for topic, words in enumerate(lists) for word in words))

    @property
    def seeded_topics(self) -> list[int]:
        return sorted({seed.topic for seed in self.seeds})

    def pairs(self, num_topics: int) -> np.ndarray:
        """The distinct (id, topic) rows, sorted, of the topics below `num_topics`."""
        pairs = sorted({seed[:2] for seed in self.seeds if seed.topic < num_topics})
        return np.array(pairs, np.intc).reshape(-1, 2)

    def topic_of(self, words: np.ndarray) -> int | None:
        """The topic that has most of these ids as seeds, if any has one."""
        ids = set(words.tolist())
        topics = [seed.topic for seed in self.seeds if seed.id in ids]
        return max(topics, key=topics.count, default=None)

    def renamed(self, names: Any, num_topics: int) -> Self:
        if not isinstance(names, Mapping):
            raise TypeError("rename_topics takes a dict of topics to names, such as {3: 'energy'}")
        given = {check_whole("a topic", topic, 0, num_topics - 1): name for topic, name in names.items()}
        every = sorted((self.names | given).items())
        return replace(self, names={topic: _checked_name(name) for topic, name in every if name is not None})

    def for_vocabulary(self, vocabulary: Vocabulary) -> Self:
        if not self.seeds:
            return self
        if isinstance(vocabulary.id2word, HashDictionary):
            return self.with_ids(vocabulary.id_of(seed.word) for seed in self.seeds)
        if (numbering := vocabulary.numbering()) is None:
            raise ValueError("seed_words needs id2word, the dictionary in which to look the words up")
        return self.found_in(numbering)

    def found_in(self, numbering: Mapping[Any, int]) -> Self:
        """With each word's id as it is written, or else as `Vectorizer` spells it."""
        return self.with_ids(_find(seed.word, numbering) for seed in self.seeds)

    def with_ids(self, ids: Iterable[int]) -> Self:
        return replace(self, seeds=tuple(Seed(int(i), *seed[1:]) for i, seed in zip(ids, self.seeds, strict=True)))

    def renumbered(self, old_ids: np.ndarray) -> Self:
        """For a numbering whose word i had the id `old_ids[i]`."""
        kept = np.flatnonzero(np.isin(old_ids, [seed.id for seed in self.seeds if seed.id != UNKNOWN]))
        new_ids = dict(zip(old_ids[kept].tolist(), kept.tolist(), strict=True))
        return self.with_ids(new_ids.get(seed.id, UNKNOWN) for seed in self.seeds)

    def moved(self, new_topics: list[int]) -> Self:
        """With each topic's new number. Topics that come to share one keep the first of their names."""
        names = {new_topics[topic]: name for topic, name in sorted(self.names.items(), reverse=True)}
        seeds = tuple(seed._replace(topic=new_topics[seed.topic]) for seed in self.seeds)
        return type(self)(dict(sorted(names.items())), seeds)

    def to_record(self) -> dict[str, Any]:
        return {"names": dict(self.names), "seeds": [tuple(seed) for seed in self.seeds]}

    @classmethod
    def from_record(cls, values: dict[str, Any]) -> Self:
        seeds = tuple(
            Seed(check_whole("an id", i, UNKNOWN, MAX_TERMS), check_whole("a topic", topic, 0, MAX_TOPICS), str(word))
            for i, topic, word in values.get("seeds", ())
        )
        return cls(seeds=seeds).renamed(values.get("names", {}), MAX_TOPICS)


def warn_of_unknown_seeds(steering: Steering, vocabulary: Vocabulary) -> None:
    """The warning points at the line that called the caller."""
    seeds = steering.for_vocabulary(vocabulary).seeds
    if unknown := ", ".join(dict.fromkeys(repr(seed.word) for seed in seeds if seed.id == UNKNOWN)):
        warnings.warn(f"these seed words have no effect until they are in the dictionary: {unknown}", stacklevel=3)


def _find(word: str, numbering: Mapping[Any, int]) -> int:
    spellings = word, fold(" ".join(word.split())), word.encode("utf-8", "surrogatepass")
    return next((numbering[spelling] for spelling in spellings if spelling in numbering), UNKNOWN)


def _checked_name(name: Any) -> str:
    if not (isinstance(name, str) and name.strip()):
        raise ValueError(f"a topic's name must be a string that is not blank, not {name!r}")
    return str(name)


def _checked_words(name: str, words: Any) -> list[str]:
    listed = list(words) if isinstance(words, Iterable) and not isinstance(words, str | Mapping) else []
    if not (listed and all(isinstance(word, str) and word.strip() for word in listed)):
        raise ValueError(f"seed_words[{name!r}] must be a list of one or more words, not {words!r:.60}")
    return sorted(set(map(str, listed)))

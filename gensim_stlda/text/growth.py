"""How a vocabulary grows on a live feed, in bounded memory and without ever renumbering a word."""

from dataclasses import dataclass, field

from .. import tuning
from .._core.text.scanner import Scanner
from . import stop_words


@dataclass
class WaitingList:
    """Counts the texts in which each new word was seen, once the dictionary is too full to take them all."""

    sightings: dict[str, int] = field(default_factory=dict)

    def admit(self, words: list[str], known: dict[str, int], max_words: int) -> list[str]:
        """Those of a text's words that are known or may now become so.

        Up to `max_words` a new word enters at once. Beyond, the sightings that it needs double each time that the
        room left below `2 * max_words` halves, so the dictionary stays below that, yet open to a word in wide use.
        """
        size, refused = len(known), set()
        for word in dict.fromkeys(word for word in words if word not in known):
            sightings = self.sightings.pop(word, 0) + 1
            if sightings * (2 * max_words - size) > max_words:
                size += 1
            else:
                refused.add(word)
                self.sightings[word] = sightings
        if len(self.sightings) > tuning.MAX_WAITING_WORDS:  # The half that has not been seen for longest goes.
            self.sightings = dict(list(self.sightings.items())[-tuning.MAX_WAITING_WORDS // 2 :])
        return [word for word in words if word not in refused] if refused else words


@dataclass
class LanguageSample:
    """The first texts of a feed, from which a vectoriser that was never fitted learns the languages."""

    texts: list[list[str]] = field(default_factory=list)

    def add(self, words: list[str]) -> bool:
        """Take a text's words, and say whether it is time to look at the languages again."""
        self.texts.append(words[: tuning.SAMPLE_RUN_TOKENS])
        return len(self.texts) <= tuning.EAGER_TEXTS or len(self.texts).bit_count() == 1

    @property
    def is_complete(self) -> bool:
        return len(self.texts) >= tuning.WARM_UP_TEXTS

    def detect(self) -> tuple[list[str], set[str]]:
        scanner = Scanner(str, str)
        return stop_words.detect(scanner.scan(iter(self.texts), tuning.BLOCK_TOKENS), scanner.words)

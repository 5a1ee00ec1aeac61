from collections.abc import Callable, Iterator

import numpy as np

TEXT_END: int
NOT_WORDS: dict[str, int]

class Scanner:
    words: list[str]
    tokens: dict[str, int]
    def __init__(self, fold: Callable[[str], str], strip_markup: Callable[[str], str]) -> None: ...
    def __len__(self) -> int: ...
    def token(self, word: str) -> int: ...
    def scan(self, texts: Iterator[str | list[str]], enough: int) -> np.ndarray: ...

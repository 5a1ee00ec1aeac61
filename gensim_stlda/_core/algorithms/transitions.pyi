from collections.abc import Hashable

import numpy as np

from ..io.keys import Keys

def make_distributions(rows: np.ndarray) -> None: ...

class Transitions:
    arrays: dict[str, np.ndarray]
    ridge: float
    def __init__(
        self,
        alpha: np.ndarray,
        ridge: float,
        half_life: float | None,
        window: int,
        arrays: dict[str, np.ndarray] | None = None,
    ) -> None: ...
    def forecast(self, previous: np.ndarray | None) -> np.ndarray: ...
    def follow(self, gammas: np.ndarray, names: list[Hashable] | None, keys: Keys, learn: bool) -> np.ndarray: ...

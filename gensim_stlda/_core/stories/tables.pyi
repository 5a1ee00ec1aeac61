import numpy as np

NUM_KEYWORDS: int

def layout() -> dict[str, tuple[np.dtype, int]]: ...

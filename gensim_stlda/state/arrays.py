"""The layout of the arrays that the engine borrows, and how they are made and checked."""

import mmap

import numpy as np

from .._core.memory import aligned_bytes

# These mirror the structs in _core/engine/model/tables.pxi, which describe the fields.
WORD = np.dtype([("count", "f8"), ("weight", "f8"), ("stamp", "i8"), ("period", "f4"), ("eta", "f4")])
CLOCK = np.dtype(
    [(name, "i8") for name in ("documents", "counted", "visits", "due_visit", "due_document", "terms")]
    + [(name, "f8") for name in ("mean_size", "eta_total", "count_unit", "weight_unit", "longest")]
)
# And this one mirrors _core/io/occurrence.pxd.
OCCURRENCE = np.dtype([("document", "i4"), ("id", "i4"), ("count", "f4"), ("probability", "f4")])
LONG_RUN, RECENT, SEEDED, USAGE = range(4)  # The rows of `totals`.
SMALL_ARRAYS = ("alpha", "learning_alpha", "clock", "totals", "grid_priors", "dormancy")


def aligned_zeros(rows: int, width: int) -> np.ndarray:
    return aligned_bytes(4 * rows * width).view(np.float32).reshape(rows, width)


def spread(rows: np.ndarray, places: np.ndarray, size: int) -> np.ndarray:
    """A table that is blank but for these rows. NumPy's huge pages would make a few rows take all of its memory."""
    if size > 8 * len(rows) > 0:
        memory = mmap.mmap(-1, size * rows[0].nbytes, access=mmap.ACCESS_COPY)
        table = np.frombuffer(memory, np.float32).reshape(size, -1)
    else:
        table = aligned_zeros(size, rows.shape[1])
    table[places] = rows
    return table


def checked(arrays: dict[str, np.ndarray], name: str, like: np.ndarray, rows: int | None = None) -> np.ndarray:
    """The named array, if it is shaped and typed `like` this one, finite and not negative."""
    array, shape = arrays[name], (len(like) if rows is None else rows, *like.shape[1:])
    if array.shape != shape or array.dtype != like.dtype:
        raise ValueError(f"{name} is {array.dtype} {array.shape}, not {like.dtype} {shape}")
    for field in [array[field] for field in array.dtype.names] if array.dtype.names else [array]:
        if not 0 <= field.min(initial=0) <= field.max(initial=0) < np.inf:
            raise ValueError(f"{name} holds a value that is negative or not finite")
    return np.require(array, requirements=["C", "A", "W"])


def from_version_1(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Format 1 has no window, no dormancy and no longest document, and a fifth row of totals that nothing reads now."""
    return arrays | {
        "window": np.zeros(0, OCCURRENCE),
        "dormancy": np.zeros(arrays["totals"].shape[-1], np.float32),
        "clock": np.array([(*clock, 0) for clock in arrays["clock"].tolist()], CLOCK),
        "totals": arrays["totals"][: USAGE + 1],
    }

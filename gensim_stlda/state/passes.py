"""How a pass over documents treats them."""

from typing import NamedTuple


class Pass(NamedTuple):
    """A pass that is all three is the only one, and is how a live document is learned."""

    first: bool
    """It adds to the words' counts."""
    last: bool
    """It adds to the documents and the history, and settles the topics where earlier passes search."""
    in_order: bool
    """It follows the stream: documents depend on their keys' last, and on the recent topics, and add to both."""


ONLY_PASS = Pass(True, True, True)
END_DOCUMENTS = 2048  # The recent topics reach no further back.

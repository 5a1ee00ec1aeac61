"""How a document's mixture depends on the previous one's."""

"""From any corpus to checked chunks, and from a changing dictionary to rows that follow their words."""

"""The loops that teach a state."""

"""Loops that stand apart from the engine."""

"""Strings to tokens, and tokens to counts."""

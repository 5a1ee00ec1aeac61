"""Inference and learning. It is compiled once for each instruction set."""

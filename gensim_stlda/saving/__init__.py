"""One file for a model, wherever it is kept."""

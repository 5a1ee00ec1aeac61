"""Checked documents in, and gensim's lists out."""

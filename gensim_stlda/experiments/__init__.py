"""The Streaming-LDA paper's comparison, on any stream: `python -m gensim_stlda.experiments [stream.jsonl]`."""

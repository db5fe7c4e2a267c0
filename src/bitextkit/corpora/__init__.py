"""Whole corpora: joining bitexts, and cutting train, dev and test sets."""

"""The lexical translation model that sentence alignment, mining and document pairing share.

It relates terms, not words: each engine says what the terms of a word are, such as its stem.
"""

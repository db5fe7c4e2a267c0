"""The default word aligner."""

"""The default sentence aligner."""

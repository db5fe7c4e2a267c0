"""A phrase table that does not fit in memory: extracted in pieces, and merged exactly."""

"""Adding documents to an earlier run."""

"""One tree of documents in several languages."""

"""The whole chain, from documents to a folder of results."""

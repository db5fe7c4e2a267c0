"""Finding which documents translate each other."""

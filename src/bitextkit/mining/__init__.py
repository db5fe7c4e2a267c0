"""Finding translations in text that is merely comparable."""

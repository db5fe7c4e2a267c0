"""The rules by which text is cut: where sentences end, and which elided words are tokens."""

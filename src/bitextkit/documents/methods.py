"""The ways to pair documents, apart from their engines so that a command's help need not load those."""

WAYS = ("auto", "names", "content", "structure")

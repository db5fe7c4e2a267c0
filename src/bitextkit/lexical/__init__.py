"""The lexical translation model that sentence alignment, mining and document pairing share."""

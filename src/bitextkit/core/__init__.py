"""Data types, errors and the machinery for kernels and threads."""

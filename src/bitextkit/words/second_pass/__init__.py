"""The second pass of the default word engine, which judges unsure links again."""

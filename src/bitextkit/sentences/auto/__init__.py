"""The default sentence aligner. `engine` has the outline, and docs/sentence-model.md the whole model."""

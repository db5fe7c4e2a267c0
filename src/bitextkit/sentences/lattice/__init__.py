"""The search for a path of beads, which every sentence aligner shares."""

"""The workspace that `review --serve` opens: a translator's jobs on disk, and the pages that work on them."""

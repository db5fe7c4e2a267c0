"""Word links from vectors, as in SimAlign."""

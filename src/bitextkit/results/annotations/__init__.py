"""What rides along with a text and is no part of it: inline codes, and what a memory says about its units."""

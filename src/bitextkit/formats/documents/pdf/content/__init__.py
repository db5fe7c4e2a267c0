"""What a PDF holds, as it is written: fonts, drawing commands and tags."""

"""Reading a PDF as its reader does: from glyphs to runs, lines, blocks and paragraphs."""

"""What TMX and XLIFF share: translation units with their details, and the inline codes of their segments."""

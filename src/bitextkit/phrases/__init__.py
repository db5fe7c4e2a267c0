"""What is built from word links."""

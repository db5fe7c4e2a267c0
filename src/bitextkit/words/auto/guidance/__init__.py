"""What an encoder adds to the default engine."""

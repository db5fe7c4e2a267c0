"""The default miner."""

"""Working in shards: within a memory limit, on a cluster, and on from where a killed run stopped."""

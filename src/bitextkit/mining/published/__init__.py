"""The published mining methods, as short recipes over shared retrievers, features and judges."""

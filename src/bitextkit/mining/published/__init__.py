"""The published mining methods, as short recipes over shared retrieval, features and classifiers."""

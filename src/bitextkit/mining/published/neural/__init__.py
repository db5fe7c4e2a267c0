"""The recipes that train neural networks. They need the extra `bitextkit[torch]`."""

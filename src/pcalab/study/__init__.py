"""A whole study: its file, its schema, and the Python interface."""

"""Which components of a table to trust, and how many rows a study needs."""

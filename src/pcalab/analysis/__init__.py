"""From a table as it was read to the numbers that PCA takes."""

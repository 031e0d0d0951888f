"""From a table as it was read to its components, their verdicts and their loadings."""

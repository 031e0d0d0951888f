"""Principal component analysis. Rows are observations; nothing here changes its input."""

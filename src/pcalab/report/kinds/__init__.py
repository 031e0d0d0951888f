"""For each kind of experiment, a `build` function that returns what its `.qmd` shows."""

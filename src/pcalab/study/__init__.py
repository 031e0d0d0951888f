"""From a config to tables of results: validation, seeds, stored blocks and summaries."""

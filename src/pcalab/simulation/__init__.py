"""From a config to tables of results: settings, replicates, the cache and summaries."""

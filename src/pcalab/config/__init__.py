"""The grammar of config.yaml, and the messages for what breaks it."""

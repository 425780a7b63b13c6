"""The annotation keys that the layer evaluates. Every run imports this module, cached ones too."""

KEYS = frozenset({"args", "compare", "rtol", "atol", "threads", "exit", "env"})

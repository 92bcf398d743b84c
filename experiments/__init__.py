"""Published results, reproduced through the public API. Run each with `python -m`."""

"""The Pitman-Yor engine: counts in, posterior draws out."""

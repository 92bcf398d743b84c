"""Segments, features, changes, repairs and English spelling."""

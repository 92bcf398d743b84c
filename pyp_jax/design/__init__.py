"""Planning a study: its items, and how many participants it needs."""

"""Human data, and how well models fit it."""

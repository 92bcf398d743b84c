"""The cache folder, JAX settings, progress and errors."""

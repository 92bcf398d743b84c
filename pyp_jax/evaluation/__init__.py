"""Fit to human data, held-out accuracy and sampler diagnostics."""

"""Measures the pipeline and its baselines on held-out works."""
